"""A description in the making, which passes from one clearance to the next in the carried registers."""

from clcheck._shim import lib
from clcheck.hooks.effects import on_success
from clcheck.hooks.functions.listings import Listing
from clcheck.model import descriptions
from clcheck.model.call import Call
from clcheck.model.declarations import TYPE_QUERIES, argument_query, can_tell_of_kernels
from clcheck.model.kernels import Device, Traits
from clcheck.model.opencl import cl
from clcheck.model.trace import Query
from clcheck.model.world import KernelCounter

LISTING, BLOCK, COUNT, INDEX = range(lib.REG_CARRIED, lib.REG_ZERO)
BUILD_QUERIES = (cl.KERNEL_WORK_GROUP_SIZE, cl.KERNEL_COMPILE_WORK_GROUP_SIZE)
NO_DECLARATION = "struct sizes and program-scope __constant data of kernel {!r}: its declaration cannot be read"


class Draft:
    def __init__(self, call: Call) -> None:
        self.call, self.devices = call, call.context_devices
        self.listing, self.block = Listing(call, call.register(LISTING)), call.register(BLOCK)
        self.count, self.index = call.register(COUNT), call.register(INDEX)  # of the parameters; the one at hand

    def word(self, offset: int) -> int:
        return self.call.trace.field(self.block, offset)

    @property
    def traits(self) -> Traits:
        return self.call.objects["program"].traits

    @property
    def declaration(self) -> tuple[int, int]:
        return self.listing.declaration(self.index, self.count)

    @property
    def type_queries(self) -> list[Query]:
        names = TYPE_QUERIES if can_tell_of_kernels(self.devices) else ()
        return [argument_query(self.call.result, self.index, each) for each in names]

    def build_query(self, device: Device, name: int) -> Query:
        return Query("clGetKernelWorkGroupInfo", (self.call.result, device.handle, name))

    @property
    def build_queries(self) -> list[Query]:
        return [self.build_query(device, name) for device in self.devices for name in BUILD_QUERIES]

    def note_gap(self, sentence: str) -> None:
        """The summary puts each such kernel's name into the sentence."""
        counters = on_success(self.call, lib.OP_LOAD, self.block, offset=descriptions.COUNTERS)
        on_success(self.call, lib.OP_MARK, counters, self.call.world.mark_of_gap(sentence), KernelCounter.GAPS)
