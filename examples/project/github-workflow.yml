# Copy this to .github/workflows/, and set the repository variable CLCHECK_GIT_URL to where your copy of clcheck is.
name: OpenCL checks
on: [push, pull_request]
permissions:
  contents: read
  security-events: write
jobs:
  clcheck:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install PoCL and clcheck
        env:
          CLCHECK_GIT_URL: ${{ vars.CLCHECK_GIT_URL }}
        run: |
          sudo apt-get update
          sudo apt-get install -y pocl-opencl-icd ocl-icd-opencl-dev
          pip install "git+$CLCHECK_GIT_URL"
      - run: cmake -B build -DCMAKE_BUILD_TYPE=Debug
      - run: cmake --build build
      - run: ctest --test-dir build --output-on-failure
      - if: ${{ !cancelled() }}
        run: clcheck report build/*.jsonl --format sarif --output clcheck.sarif --fail-on never
      - if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: clcheck.sarif
