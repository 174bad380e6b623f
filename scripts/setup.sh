# Sourced by the other scripts: installs what clcheck needs on Debian or Ubuntu, and clcheck itself in .venv.
cd "$(dirname "$0")/.." || exit

install_packages() {
  local missing=() package as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Takes the project with its extras, as in '.[dev]'. Each call rebuilds the shim.
install_clcheck() {
  install_packages gcc libc6-dev binutils python3-dev python3-venv opencl-c-headers ocl-icd-opencl-dev pocl-opencl-icd
  [[ -x .venv/bin/pip ]] || python3 -m venv .venv
  .venv/bin/pip install --quiet --disable-pip-version-check --editable "$1"
  .venv/bin/python -m compileall -q clcheck # as an ordinary install would
  export PATH=$PWD/.venv/bin:$PATH
}
