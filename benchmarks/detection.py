"""Runs each rule's examples under Oclgrind and under loader layers, and prints what they say only of the bad one.

Usage: python -m benchmarks.detection [LAYER.so...]
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from clcheck.rules.manual import MAIN
from clcheck.settings import EXAMPLES

# Khronos's parameter layer would otherwise refuse legal calls too, such as one with CL_DEVICE_TYPE_ALL.
LAYER_SETTINGS = {"OPENCL_PARAM_VERIFICATION_TRANSPARENT": "yes"}
# Its lifetime layer writes through a NULL errcode_ret here.
PRELUDE = """
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#define clCreateContext(a, b, c, d, e, errcode_ret) clCreateContext(a, b, c, d, e, &(cl_int){0})
"""


def _lines(command: list[str], variables: dict[str, str], *, with_leaks: bool) -> list[str]:
    done = subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, errors="replace", timeout=120
    )
    text = done.stderr if with_leaks else done.stderr.partition("OpenCL object leaks:")[0]
    lines = [re.sub(r"0x[0-9a-f]+", "0x", line).strip() for line in text.splitlines()]
    return [*filter(None, lines), *([f"[signal {-done.returncode}]"] if done.returncode < 0 else [])]


def main(layers: list[str]) -> None:
    tools: dict[str, tuple[list[str], dict[str, str]]] = {"Oclgrind": (["oclgrind", "--check-api"], {})}
    tools |= {Path(each).name: ([], LAYER_SETTINGS | {"OPENCL_LAYERS": os.path.abspath(each)}) for each in layers}
    with tempfile.TemporaryDirectory() as folder:
        app = f"{folder}/app"
        for example in sorted(Path(EXAMPLES).glob("*.c")):
            source = f'{PRELUDE}#include "{example}"\n{MAIN}'
            subprocess.run(["cc", "-xc", "-", "-o", app, "-lOpenCL"], input=source, text=True, check=True)
            print(example.stem)
            for name, (prefix, variables) in tools.items():
                bad, good = (
                    _lines([*prefix, app, *words], variables, with_leaks=example.stem == "leak")
                    for words in ([], ["good"])
                )
                said = " ".join(Counter(bad) - Counter(good)) or "-"
                print(f"  {name}: {said}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
