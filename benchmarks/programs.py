"""Builds the benchmarks' C programs."""

import subprocess
import sys
from functools import cache
from pathlib import Path

from clcheck.settings import EXAMPLES

HERE = Path(__file__).resolve().parent
CLCHECK = [sys.executable, "-m", "clcheck"]


@cache
def compile_program(name: str, folder: Path, *flags: str) -> Path:
    output = folder / "".join([name, *flags])
    command = ["cc", "-O2", "-g", f"-I{EXAMPLES}", *flags, str(HERE / f"{name}.c"), "-o", str(output)]
    subprocess.run([*command, "-lOpenCL", "-lpthread", "-ldl"], check=True)
    return output
