"""The shim itself, built with sanitizers, under a program that keeps it busy from many threads."""

import subprocess
import sys
from pathlib import Path

import pytest
from harness import ROOT, TIMEOUT, compile_c
from process.running import compile_starters

ROUNDS = 6 * 400  # as in stress.c
SIGNS = {"address,undefined": [b"__asan_report_load8", b"__ubsan_handle_"], "thread": [b"__tsan_read8"]}


@pytest.mark.parametrize("sanitizers", SIGNS)
def test_the_shim_runs_clean(tmp_path, start, sanitizers):
    flags = ["-g", "-O1", f"-fsanitize={sanitizers}", "-fno-sanitize-recover=all"]
    shim = tmp_path / "sanitized.so"
    subprocess.run([sys.executable, "-m", "shim.library", shim, *flags], cwd=ROOT, check=True)
    assert all(each in shim.read_bytes() for each in SIGNS[sanitizers])
    programs = [compile_c(tmp_path, Path(__file__).with_name("stress.c").read_text(), *flags)]
    if sanitizers != "thread":  # which turns vfork into fork
        programs.append(compile_starters(tmp_path, *flags))

    # The checker keeps the ordinary build, which any Python can import; the programs join its run from outside.
    running = start(["sh", "-c", 'echo "$CLCHECK_CHANNEL"; cat'])
    joined = {"CLCHECK_CHANNEL": running.line(), "CLCHECK_SHIM": str(shim), "LD_PRELOAD": str(shim)}
    # The driver's compiler leaks whenever its cache is cold. The shim has no C++.
    (tmp_path / "leaks").write_text("leak:libLLVM\nleak:libclang\nleak:libpocl\nleak:operator new\n")
    joined["LSAN_OPTIONS"] = f"suppressions={tmp_path / 'leaks'}:print_suppressions=0"
    # Up to GCC 13, the leak check misreads a library's thread-local block at some heap addresses, and crashes.
    joined["ASAN_OPTIONS"] = "intercept_tls_get_addr=0"
    # Older sanitizers cannot start under the wider address randomisation of newer kernels.
    fixed = ["setarch", "-R"] if not subprocess.run(["setarch", "-R", "true"], capture_output=True).returncode else []
    done = [
        subprocess.run(
            [*fixed, "env", *(f"{name}={value}" for name, value in joined.items()), each],
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
        )
        for each in programs
    ]
    run = running.finish()
    assert [(each.returncode, each.stderr) for each in done] == [(0, "")] * len(done)
    assert done[0].stdout == f"{shim}\n"
    assert (run.summary["launches"], run.summary["failures"]) == (ROUNDS, [])
    assert [run.summary["counts"][each["id"]] for each in run.findings][:3] == [ROUNDS, ROUNDS, 1]
