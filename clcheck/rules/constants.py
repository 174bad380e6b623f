"""Constant memory: the size of each __constant argument, their number, and their total."""

from collections.abc import Iterator

from clcheck.model.arguments import Argument, SetArgument
from clcheck.model.building import BuildProgram
from clcheck.model.call import Call
from clcheck.model.launch import Launch
from clcheck.model.numbers import shown
from clcheck.model.objects import Object
from clcheck.model.profile import Profile
from clcheck.rules.api import Breach, Problem, over, over_all, rule

SVM = "SVM allocation"


def _limit(profile: Profile) -> int | None:
    return profile.max_constant_buffer_size


def _oversized(call: Call) -> Iterator[tuple[Argument, Object, Breach]]:
    """At the set if no device of the program can take it; otherwise at the launch, when the device is known."""
    if isinstance(call, SetArgument):
        if call.argument and call.argument.parameter.constant and call.bound:
            breach = over_all(call.size, call, _limit)
            if breach:
                yield call.argument, call.bound, breach
    elif isinstance(call, Launch):
        limits = [_limit(build.device.profile) or 0 for build in call.shape.builds]
        quiet_up_to = min([max(limits, default=0), *filter(None, map(_limit, call.world.targets))])
        for argument in call.constant_arguments if (_limit(call.device.profile) or 0) < quiet_up_to else ():
            breach = over(argument.size, call.devices, _limit)
            if breach and argument.size <= quiet_up_to:
                yield argument, argument.object, breach


@rule("constant-arg-size", on=SetArgument, code="OUT_OF_RESOURCES")
def constant_arg_size(call: Call) -> Iterator[Problem]:
    """A buffer for a __constant argument is larger than CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE."""
    for argument, memory, breach in _oversized(call):
        if memory.kind == "memory":
            hint = f"declare it '__global const', or pass a sub-buffer of at most {breach.limit:,} bytes"
            yield Problem(f"__constant {argument} has {breach.actual:,} bytes; {breach}", hint, argument, breach)


@rule("constant-svm-size", on=SetArgument, code="OUT_OF_RESOURCES")
def constant_svm_size(call: Call) -> Iterator[Problem]:
    """An SVM or USM allocation for a __constant argument is larger than CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE."""
    for argument, memory, breach in _oversized(call):
        if memory.kind == SVM and breach.actual == memory.size:
            message = f"__constant {argument} points to an allocation of {breach.actual:,} bytes; {breach}"
            hint = f"declare it '__global const', or allocate at most {breach.limit:,} bytes for it"
            yield Problem(message, hint, argument, breach)


@rule("constant-svm-tail", "warning", on=SetArgument)
def constant_svm_tail(call: Call) -> Iterator[Problem]:
    """A pointer into an SVM or USM allocation, for a __constant argument, has more than the limit after it."""
    for argument, memory, breach in _oversized(call):
        if memory.kind == SVM and breach.actual != memory.size:
            message = f"__constant {argument} can reach {breach.actual:,} bytes, to the end of its allocation; {breach}"
            hint = (
                "a driver cannot tell how much the kernel reads; declare it '__global const', or allocate it separately"
            )
            yield Problem(message, hint, argument, breach)


for _rule in (constant_arg_size, constant_svm_size, constant_svm_tail):
    _rule.also(on=Launch)(_rule.find)


@constant_arg_size.also(on=Launch, refused=True)
def _refused_for_size(launch: Launch) -> Iterator[Problem]:
    if any(over(each.size, launch.devices, _limit) for each in launch.constant_arguments):
        yield Problem("reported when it was set", is_echo=True)


def _fewest_to_move(items: list[tuple[int, str]], limit: int) -> list[str]:
    left, moved = sum(size for size, _ in items), []
    for size, name in items:
        if left > limit:
            left -= size
            moved.append(name)
    return moved


@rule("constant-total-size", "warning", on=Launch, code="OUT_OF_RESOURCES")
def constant_total_size(launch: Launch) -> Iterator[Problem]:
    """A kernel's __constant arguments and program-scope data are over the limit together."""
    breach = over(launch.constant_bytes, launch.profiles, _limit)
    arguments = [each for each in launch.constant_arguments if each.size] if breach else []
    if not breach or not arguments or len(arguments) + len(launch.tables) < 2:
        return
    items = [(shown(each.size), repr(each.name) if each.name else f"argument {each.index}") for each in arguments]
    items += [(size, repr(name)) for name, size in launch.tables]
    items.sort(key=lambda item: -item[0])
    listing = ", ".join(f"{name} {size:,}" for size, name in items)
    moved = ", ".join(_fewest_to_move(items, breach.limit))
    yield Problem(
        f"kernel {launch.kernel.name!r} uses {breach.actual:,} bytes of constant memory ({listing}); {breach}",
        f"some devices put them all in one bank; move {moved} to '__global const'",
        breach=breach,
    )


@rule("constant-arg-count", on=Launch, code="OUT_OF_RESOURCES")
def constant_arg_count(launch: Launch) -> Iterator[Problem]:
    """A kernel with more __constant arguments than CL_DEVICE_MAX_CONSTANT_ARGS is launched."""
    if breach := over(launch.constant_count, launch.profiles, lambda each: each.max_constant_args):
        yield Problem(
            f"kernel {launch.kernel.name!r} has {breach.actual} __constant arguments; {breach}",
            f"declare {breach.actual - breach.limit} of them '__global const', or gather the small ones in one struct",
            breach=breach,
        )


@rule("constant-program-size", on=BuildProgram, code="BUILD_PROGRAM_FAILURE")
def constant_program_size(call: BuildProgram) -> Iterator[Problem]:
    """A program's own __constant data is larger than CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE."""
    # Separately compiled units are judged together, at the link.
    if call.name == "clCompileProgram" or "-create-library" in call.options or not call.program.may_define_constants:
        return
    items = sorted(
        ((each.size, repr(each.name)) for info in call.program.read() for each in info.constants if each.size),
        reverse=True,
    )
    if breach := over(sum(size for size, _ in items), call.profiles, _limit):
        moved = _fewest_to_move(items, breach.limit)
        yield Problem(
            f"the program defines {breach.actual:,} bytes of __constant data, "
            f"{items[0][0]:,} of them in {items[0][1]}; {breach}",
            f"pass {', '.join(moved)} in a '__global const' buffer",
            breach=breach,
            code="LINK_PROGRAM_FAILURE" if call.name == "clLinkProgram" else None,
            variant=items[0][1],
        )


@rule("constant-arg-extent", "warning", on=SetArgument)
def constant_arg_extent(call: SetArgument) -> Iterator[Problem]:
    """A buffer is smaller than the struct or array that its __constant parameter declares."""
    argument = call.argument
    extent = argument.parameter.extent if argument else None
    if extent and call.bound and call.size < extent:
        yield Problem(
            f"__constant {argument} declares {extent:,} bytes, and is given {call.size:,}",
            "OpenCL C aligns each member to its size; use the cl_ types in the host's struct, and compare the sizes",
            argument,
            actual=call.size,
            limit=extent,
        )
