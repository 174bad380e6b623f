"""One parameter of a new kernel function."""

from typing import cast

from clcheck._shim import lib
from clcheck.hooks.functions.draft import NO_DECLARATION, Draft
from clcheck.hooks.functions.listings import Standing
from clcheck.model.answers import as_text
from clcheck.model.declarations import argument_query, as_parameter, from_driver, merge, needs_source
from clcheck.model.kernels import Parameter, Traits
from clcheck.model.opencl import cl
from clcheck.signatures import SourceParameter

REMEDIES = {
    "binary": "delete the cached binary, so that it is built from source under clcheck",
    "built-in program": "only its driver can tell",
    "IL": "run the kernel from OpenCL C source, or keep the argument metadata in the IL",
}


class SourceNeededError(Exception):
    """The program has a source, and the kernel has no listing yet."""


def _lack_of_information(traits: Traits) -> str:
    if traits.has_source or traits.origin == "source":
        return "neither the driver nor its source gives argument information; simplify its declaration"
    origin = "binary" if traits.origin == "link" else traits.origin
    return f"its {origin} has no argument information; {REMEDIES[origin]}"


def _names_agree(draft: Draft, digest_in_source: int) -> bool:
    """Comparing digests spares the clearance the name itself. A driver that gives none does not disagree."""
    trace, query = draft.call.trace, argument_query(draft.call.result, draft.index, cl.KERNEL_ARG_NAME)
    return trace.compute(lib.OP_QUERY, *query.operands) == digest_in_source or not as_text(*trace.ask([query]))


def _with_source(draft: Draft, driver: SourceParameter | None) -> SourceParameter | None:
    if not draft.listing.address and draft.traits.has_source:
        raise SourceNeededError
    number, name = draft.declaration
    source = cast("SourceParameter | None", draft.call.world.facts.values[number])
    if driver:
        if driver.address == "constant" and draft.listing.standing == Standing.UNDECLARED:
            draft.note_gap(NO_DECLARATION)
        return merge(driver, source) if source and _names_agree(draft, name) else driver
    if source and draft.listing.standing == Standing.SURE:
        return source
    draft.note_gap(f"the arguments of kernel {{!r}}: {_lack_of_information(draft.traits)}")
    return None


def read_parameter(draft: Draft) -> Parameter:
    declared, address_bits = None, draft.devices[0].compiler.address_bits if draft.devices else 64
    if queries := draft.type_queries:
        declared = from_driver(draft.call.trace.ask(queries), address_bits)
    return as_parameter(_with_source(draft, declared) if needs_source(declared) else declared)
