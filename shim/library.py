"""Compiles the one library that is both preloaded into programs and imported by the checker.

python -m shim.library OUTPUT [COMPILER FLAG...]
"""

import json
import os
import shlex
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cffi import FFI

from shim.headers import read_constants, read_functions
from shim.stubs import describe, generate_stubs

SHIM = Path(__file__).resolve().parent
NATIVE = SHIM.parent / "native"
COMPILE = ["-O3", "-fPIC", "-fvisibility=hidden", "-fno-plt", "-fasynchronous-unwind-tables", "-Wall", "-Wextra"]
# -Bsymbolic keeps the shim's view of its own stubs; nodelete keeps its fork handlers valid.
LINK = ["-shared", "-static-libgcc", "-Wl,-Bsymbolic", "-Wl,-z,nodelete", "-pthread", "-ldl"]
DIGEST = "uint64_t digest_of(uint64_t status, const void *data, size_t size);"


def _write_glue(path: Path, description: str) -> None:
    ffi = FFI()
    ffi.cdef((NATIVE / "wire.h").read_text())
    ffi.cdef("static const char *const description; int become_subreaper(void); int new_memory_file(void);")
    ffi.cdef(DIGEST)
    ffi.set_source(
        "clcheck._shim",
        f"""
        #include <stdint.h>
        #include <sys/mman.h>
        #include <sys/prctl.h>
        #include "wire.h"
        {DIGEST}
        static const char *const description = {json.dumps(description)};
        static int become_subreaper(void) {{ return prctl(PR_SET_CHILD_SUBREAPER, 1); }}
        static int new_memory_file(void) {{ return memfd_create("clcheck", MFD_CLOEXEC); }}
        """,
        compiler_verbose=False,
    )
    ffi.emit_c_code(str(path))


def build(output: Path, flags: Sequence[str] = ()) -> None:
    compiler = [*shlex.split(os.environ.get("CC", "cc")), *shlex.split(os.environ.get("CPPFLAGS", ""))]
    flags = [*shlex.split(os.environ.get("CFLAGS", "")), *flags]
    functions = read_functions(compiler)
    with tempfile.TemporaryDirectory() as folder:
        stubs, glue = Path(folder, "stubs.c"), Path(folder, "glue.c")
        stubs.write_text(generate_stubs(functions))
        _write_glue(glue, describe(functions, read_constants(compiler)))
        includes = [f"-I{NATIVE}", f"-I{SHIM}", "-isystem", sysconfig.get_path("include")]
        glue_flags = ["-DPy_LIMITED_API=0x030A0000", "-Wno-missing-field-initializers", "-Wno-unused-parameter"]
        glue_flags.append("-fno-lto")  # objcopy has to find its symbols in the object

        def compile_one(source: Path) -> str:
            target = str(Path(folder, source.stem + ".o"))
            own = glue_flags if source == glue else []
            subprocess.run([*compiler, *COMPILE, *includes, *flags, *own, "-c", str(source), "-o", target], check=True)
            if source == glue:  # a program that is not Python has none of these
                subprocess.run(["objcopy", "--wildcard", "-W", "Py*", "-W", "_Py*", target], check=True)
            return target

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(compile_one, [stubs, glue, *sorted(NATIVE.glob("*.c"))]))
        output.parent.mkdir(parents=True, exist_ok=True)
        draft = output.with_name(f"{os.getpid()}.{output.name}")  # a running program may have the old one mapped
        subprocess.run([*compiler, *flags, *objects, *LINK, "-o", str(draft)], check=True)
        draft.replace(output)


if __name__ == "__main__":
    build(Path(sys.argv[1]), sys.argv[2:])
