"""The public names for writing a rule; see docs/writing-a-rule.md."""

from clcheck.model.arguments import Argument, SetArgument
from clcheck.model.building import BuildProgram
from clcheck.model.call import Call
from clcheck.model.creation import CreateImage, CreateMemory, CreateSubBuffer
from clcheck.model.freeing import Free, Unmap
from clcheck.model.launch import Launch
from clcheck.model.numbers import shown
from clcheck.model.objects import Object
from clcheck.model.opencl import cl
from clcheck.model.profile import Profile
from clcheck.model.queries import GetInfo
from clcheck.model.transfer import Transfer
from clcheck.rules.api import Breach, Problem, Rule, over, rule

__all__ = [
    "Argument",
    "Breach",
    "BuildProgram",
    "Call",
    "CreateImage",
    "CreateMemory",
    "CreateSubBuffer",
    "Free",
    "GetInfo",
    "Launch",
    "Object",
    "Problem",
    "Profile",
    "Rule",
    "SetArgument",
    "Transfer",
    "Unmap",
    "cl",
    "every_call",
    "over",
    "rule",
    "shown",
]


def every_call(call: Call) -> None:
    """For a rule that keeps state: later calls like this one come to the rules too, in place of the fast path."""
    call.trace.reusable = False
