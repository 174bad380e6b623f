"""Kernel signatures and `__constant` data, read from OpenCL C source.

The stages, in order: text (comments out), directives (conditionals and includes), outline (macros expanded, split into
declarations), syntax (pycparser), scope (types and sizes), reader (the results). They are imported only when needed.
"""

from collections.abc import Mapping
from types import MappingProxyType

from clcheck.signatures.api import (
    Compiler,
    ConstantData,
    KernelSource,
    LocalData,
    SourceError,
    SourceInfo,
    SourceParameter,
)
from clcheck.signatures.precheck import may_define_constants, may_define_locals
from clcheck.signatures.scalars import builtin_size

__all__ = [
    "Compiler",
    "ConstantData",
    "KernelSource",
    "LocalData",
    "SourceError",
    "SourceInfo",
    "SourceParameter",
    "builtin_size",
    "may_define_constants",
    "may_define_locals",
    "read_source",
]


def read_source(
    source: str,
    options: str,
    compiler: Compiler,
    *,
    cwd: str,
    headers: Mapping[str, str] = MappingProxyType({}),
    with_locals: bool = False,
) -> SourceInfo:
    """Read a program as `compiler` would when given `options` in the directory `cwd`, or raise SourceError.

    `headers` holds clCompileProgram's embedded headers by include name. `with_locals` costs more, since it reads more
    function bodies.
    """
    from clcheck.signatures.reader import read

    try:
        return read(source, options, compiler, cwd, headers, with_locals)
    except RecursionError:
        raise SourceError("the source is nested too deeply") from None
