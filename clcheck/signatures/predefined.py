"""The macros that a compiler defines before it reads the source."""

import re

from clcheck.signatures.api import Compiler, SourceError
from clcheck.signatures.options import Options

# The definitions that a macro may have, the likeliest first. Each is the text after the name; None is "undefined".
Alternatives = tuple[str | None, ...]

UNKNOWN = "__clcheck_unknown"  # stands for whatever the compiler may have defined
UNKNOWN_MACRO: Alternatives = (None, f" {UNKNOWN}")

_VERSIONS = ((1, 0), (1, 1), (1, 2), (2, 0), (3, 0))
_INTEGER_LIMITS = {
    "CHAR_BIT": "8",
    "CHAR_MAX": "127",
    "CHAR_MIN": "(-128)",
    "SCHAR_MAX": "127",
    "SCHAR_MIN": "(-128)",
    "UCHAR_MAX": "255",
    "SHRT_MAX": "32767",
    "SHRT_MIN": "(-32768)",
    "USHRT_MAX": "65535",
    "INT_MAX": "2147483647",
    "INT_MIN": "(-2147483647 - 1)",
    "UINT_MAX": "0xffffffff",
    "LONG_MAX": "0x7fffffffffffffffL",
    "LONG_MIN": "(-0x7fffffffffffffffL - 1)",
    "ULONG_MAX": "0xffffffffffffffffUL",
}
_OTHER_LANGUAGES = ("__cplusplus", "__OPENCL_CPP_VERSION__", "__CUDACC__", "__HIPCC__", "__METAL_VERSION__")
# Reserved names, and the families that the standard's or a vendor's built-in header defines.
_COMPILERS_OWN = re.compile(
    r"(?!__opencl_c_)_[_A-Z]|(?:CLK?|FP|POCL|ATOMIC)_|(?:FLT|DBL|HALF)_(?:DIG|MANT|MAX|MIN|RADIX|EPSILON)"
    r"|M_(?:E|LOG2E|LOG10E|LN2|LN10|PI|PI_[24]|[12]_PI|2_SQRTPI|SQRT2|SQRT1_2)(?:_[FH])?$"
    r"|(?:MAXFLOAT|HUGE_VALF?|INFINITY|NAN|NULL|linux|unix|cl_clang_\w+)$"
)


def compiler_may_define(name: str) -> bool:
    return _COMPILERS_OWN.match(name) is not None


def predefined_macros(compiler: Compiler, options: Options) -> dict[str, Alternatives]:
    macros: dict[str, Alternatives] = {name: (f" {body}",) for name, body in _INTEGER_LIMITS.items()}
    flags = {
        **dict.fromkeys(_OTHER_LANGUAGES, False),
        **dict.fromkeys(compiler.extensions, True),
        "__IMAGE_SUPPORT__": compiler.image_support,
        "__ENDIAN_LITTLE__": compiler.little_endian,
        "__FAST_RELAXED_MATH__": options.fast_relaxed_math,
    }
    macros.update({name: (" 1" if on else None,) for name, on in flags.items()})
    for version in _VERSIONS:
        # Clang names every version; other compilers name only those that they support.
        number = _number(version)
        macros["CL_VERSION_{}_{}".format(*version)] = (number,) if version <= compiler.version else (number, None)
    macros["__OPENCL_VERSION__"] = (_number(compiler.version),)
    macros["__OPENCL_C_VERSION__"] = tuple(map(_number, _language_versions(compiler, options)))
    macros["__kernel_exec"] = macros["kernel_exec"] = ("(size, type) __kernel",)
    return macros


def _language_versions(compiler: Compiler, options: Options) -> list[tuple[int, int]]:
    if not options.standard:
        # The standard says the newest 1.x, but some drivers take the newest of all.
        newest = max((version for version in _VERSIONS if version <= compiler.version), default=_VERSIONS[0])
        return sorted({min(newest, (1, 2)), newest})
    match = re.fullmatch(r"CL(\d)\.(\d)", options.standard)
    if not match:
        raise SourceError(f"-cl-std={options.standard} is not OpenCL C")
    return [(int(match[1]), int(match[2]))]


def _number(version: tuple[int, int]) -> str:
    return f" {version[0] * 100 + version[1] * 10}"
