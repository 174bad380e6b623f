"""The built-in scalar and vector types."""

INTEGER_SIZES = {"char": 1, "uchar": 1, "short": 2, "ushort": 2, "int": 4, "uint": 4, "long": 8, "ulong": 8}
ADDRESS_SIZED = frozenset({"size_t", "ptrdiff_t", "intptr_t", "uintptr_t"})

# A vector of three takes the room of four.
_LANES = {"": 1, "2": 2, "3": 4, "4": 4, "8": 8, "16": 16}
SIZES = {
    scalar + suffix: size * lanes
    for scalar, size in {**INTEGER_SIZES, "half": 2, "float": 4, "double": 8}.items()
    for suffix, lanes in _LANES.items()
}


def canonical_name(type_name: str) -> str:
    """OpenCL's one-word spelling of a C integer type: `long unsigned int` is `ulong`. Other names stay."""
    words = type_name.split()
    width = " ".join(word for word in words if word not in ("signed", "unsigned", "int"))
    if not words or width not in ("", "char", "short", "long"):
        return " ".join(words)
    return ("u" if "unsigned" in words else "") + (width or "int")


def builtin_size(type_name: str, address_bits: int) -> int | None:
    """The size of a built-in scalar or vector, which is also its alignment; None for any other type."""
    name = canonical_name(type_name)
    return address_bits // 8 if name in ADDRESS_SIZED else SIZES.get(name)
