"""Reads entry points and constants from the system's Khronos headers."""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from pycparser import CParser, c_ast, c_generator

HEADER = Path(__file__).with_name("opencl.h")
TYPE_NAME = re.compile(r"\b(?:cl_\w+|CL[a-z]\w*|size_t|u?intptr_t)\b")
# Stubs for these would do harm: loaders find drivers through them, they are callbacks and not entry points,
# or their parameters differ from one revision of a provisional extension to the next.
LEFT_ALONE = re.compile(r"clIcd|clLogMessages|clCommand(?!NDRangeKernel)|clUpdateMutable")


class MissingHeadersError(Exception):
    pass


class Parameter(NamedTuple):
    name: str
    type: str  # without const, such as "cl_event *"


class Function(NamedTuple):
    name: str
    result: str
    parameters: list[Parameter]


def _preprocess(compiler: list[str], *flags: str) -> str:
    done = subprocess.run([*compiler, "-E", *flags, str(HEADER)], capture_output=True, text=True)
    if done.returncode:
        raise MissingHeadersError(
            "clcheck needs the OpenCL 3.0 headers to build. Install opencl-c-headers (Debian, Ubuntu) "
            f"or opencl-headers (Fedora, Arch).\nThe compiler said: {done.stderr.strip()}"
        )
    return done.stdout


def _spelling(node: c_ast.Node) -> str:
    if isinstance(node, c_ast.FuncDecl):
        return "function"
    if isinstance(node, (c_ast.PtrDecl, c_ast.ArrayDecl)):
        return f"{_spelling(node.type)} *"
    return str(c_generator.CGenerator().visit(node.type))


def read_functions(compiler: list[str]) -> list[Function]:
    """Sorted by name, which makes a function's index its number on the wire."""
    text = _preprocess(compiler, "-P", "-D__attribute__(x)=")
    prototypes = "\n".join(re.findall(r"\bextern\s[^;{}()]*\bcl[A-Z]\w*\s*\([^;{}]*;", text))
    # Only the spelling of each type matters, so the rest of the headers need not be parsed.
    typedefs = "".join(f"typedef int {name};" for name in set(TYPE_NAME.findall(prototypes)))
    functions = {}
    for node in CParser().parse(typedefs + prototypes).ext:
        if isinstance(node, c_ast.Decl) and not LEFT_ALONE.match(node.name):
            parameters = [Parameter(each.name, _spelling(each.type)) for each in node.type.args.params if each.name]
            functions[node.name] = Function(node.name, _spelling(node.type.type), parameters)
    return sorted(functions.values())


def read_constants(compiler: list[str]) -> dict[str, int]:
    """Integer macros without their CL_ prefix, in the headers' order, which puts core names first."""
    constants = {}
    pattern = r"^#define CL_(\w+) \(?(-?\d+|0x[0-9a-fA-F]+)(?: << (\d+))?\)?$"
    for name, value, shift in re.findall(pattern, _preprocess(compiler, "-dD"), re.MULTILINE):
        constants[name] = int(value, 0) << int(shift or 0)
    return constants
