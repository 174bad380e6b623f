"""Calls that give back a pointer."""

from clcheck._shim import lib
from clcheck.model.call import LONGEST_LIST, Call
from clcheck.model.lazy import lazy
from clcheck.model.objects import Object


class Free(Call):
    """Frees SVM or USM allocations."""

    functions = "cl(Enqueue)?SVMFree(ARM)?|clMem(Blocking)?FreeINTEL"

    @lazy
    def allocations(self) -> list[Object]:
        """What each pointer other than NULL points into."""
        if "svm_pointers" not in self:
            pointers: tuple[int, ...] = (self.get("svm_pointer", "ptr"),)
        else:
            count = min(int(self["num_svm_pointers"]), LONGEST_LIST) if self["svm_pointers"] else 0
            pointers = self.trace.array(self["svm_pointers"], count)
        return [self.find_allocation(pointer) for pointer in pointers if pointer]


class Unmap(Call):
    functions = "clEnqueue(UnmapMemObject|SVMUnmap(ARM)?)"

    @property
    def parameter(self) -> str:
        """The one with the pointer."""
        return "mapped_ptr" if "memobj" in self else "svm_ptr"

    @lazy
    def memory(self) -> Object:
        """The memory object or the SVM allocation."""
        return self.objects["memobj"] if "memobj" in self else self.find_allocation(self["svm_ptr"])

    @lazy
    def mapping(self) -> Object:
        """Each pair of a pointer and a memory object has a record, with a reference for each map."""
        return self.find(self.trace.compute(lib.OP_MIX, self[self.parameter], self.memory.ref))
