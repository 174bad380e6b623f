"""The words of a kernel's description in the shim, which native/wire.h has as `struct kernel` and `struct slot`."""

from clcheck._shim import ffi, lib
from clcheck.model.kernels import Parameter
from clcheck.model.opencl import HANDLE_SIZE
from clcheck.model.world import World

# Ever fewer kernels have these in common: the shape's number, a hash of the slots' kinds, and the name's counters.
SHAPE, PARAMETERS, COUNTERS = (ffi.offsetof("struct kernel", "filing", i) for i in range(lib.FILING_WORDS))
# The first three are sums over the parameters. With them, one clearance can serve launches of any parameter list.
# The last two are of the __constant tables that it uses: their bytes together, and their list's number among the facts.
PARAMETER_BYTES, CONSTANT_COUNT, LOCAL_PADDING, LOCAL_MEM_SIZE, PROGRAM, TAG, TABLE_BYTES, TABLES = (
    ffi.offsetof("struct kernel", "fields", i) for i in range(8)
)
SLOTS: int = ffi.sizeof("struct kernel")
SLOT_SIZE: int = ffi.sizeof("struct slot")
SLOT_REF, SLOT_BYTES, SLOT_KIND = (ffi.offsetof("struct slot", name) for name in ("ref", "bytes", "kind"))
REFUSED = 2**64 - 1  # the bytes of an argument that is unset because a reported call failed

# The low bits of a kind, by which a step picks slots. The rest is the parameter's number.
IS_CONSTANT, MAY_BE_LOCAL, IS_WRITABLE, FIRST_KIND = 1, 2, 4, 8
LARGEST_ALIGNMENT = 128  # of a built-in type: that of long16


def kind_of(world: World, parameter: Parameter) -> int:
    marks = IS_CONSTANT * parameter.constant | MAY_BE_LOCAL * parameter.may_be_local | IS_WRITABLE * parameter.writable
    return (world.parameters.number(parameter) + 1) * FIRST_KIND | marks


def parameter_of(world: World, kind: int) -> Parameter:
    return world.parameters.values[kind // FIRST_KIND - 1]


def shares_of(parameter: Parameter) -> dict[int, int]:
    """What it adds to each of the sums."""
    shares = {
        PARAMETER_BYTES: HANDLE_SIZE if parameter.kind == "local" else parameter.size or 0,
        CONSTANT_COUNT: int(parameter.constant),
        LOCAL_PADDING: max(LARGEST_ALIGNMENT, parameter.alignment or 0) * parameter.may_be_local,
    }
    return {offset: share for offset, share in shares.items() if share}
