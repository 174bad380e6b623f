"""Builds the benchmarks' C programs."""

import subprocess
import sys
from pathlib import Path

from clcheck.settings import EXAMPLES

HERE = Path(__file__).resolve().parent
CLCHECK = [sys.executable, "-m", "clcheck"]


def compile_program(name: str, folder: Path) -> Path:
    output = folder / name
    command = ["cc", "-O2", "-g", f"-I{EXAMPLES}", str(HERE / f"{name}.c"), "-o", str(output)]
    subprocess.run([*command, "-lOpenCL", "-lpthread", "-ldl"], check=True)
    return output
