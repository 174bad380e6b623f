"""Hooks keep the model in step with the program. They run after the rules, on the same trace, so what they do
to the shim's records becomes part of the call's clearance."""

import re
from functools import cache

from clcheck.hooks import (
    added_option,
    builds,
    devices,
    functions,
    kernels,
    launches,
    lifetimes,
    memory,
    programs,
    queries,
)
from clcheck.hooks.effects import Hook

_MODULES = (lifetimes, devices, memory, programs, builds, added_option, kernels, functions, launches, queries)


@cache
def hooks_for(function: str, phase: int) -> list[Hook]:
    every = [each for module in _MODULES for each in vars(module).values() if isinstance(each, Hook)]
    return [each for each in every if each.phase == phase and re.fullmatch(each.functions, function)]
