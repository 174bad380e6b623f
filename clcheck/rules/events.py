"""What may be done with an event."""

from collections.abc import Iterator

from clcheck.model.call import Call
from clcheck.model.objects import NUMBER, USER_FINISHED, USER_PENDING
from clcheck.model.opencl import cl
from clcheck.rules.api import Problem, rule


@rule("user-event", code="INVALID_OPERATION")
def user_event(call: Call) -> Iterator[Problem]:
    """A status is set twice, on an event that is not a user event, or to neither CL_COMPLETE nor an error."""
    if call.name != "clSetUserEventStatus":
        return
    event = call.objects["event"]
    if event.field(NUMBER) == USER_FINISHED:
        yield Problem("the event's status has already been set", "create a user event for each use", "event")
    elif event.field(NUMBER) != USER_PENDING:
        message, hint = "event is not a user event", "create it with clCreateUserEvent"
        yield Problem(message, hint, "event", code="INVALID_EVENT", history=event.history)
    elif cl.COMPLETE < call["execution_status"] < 2**31:
        message = f"execution_status is {call['execution_status']}"
        yield Problem(message, "pass CL_COMPLETE, or a negative error code", "execution_status", code="INVALID_VALUE")


@rule("event-profiling", "warning", refused=True)
def event_profiling(call: Call) -> Iterator[Problem]:
    """The times of an event are asked for, and its queue does not record them."""
    if call.was_refused_with("PROFILING_INFO_NOT_AVAILABLE") and "event" in call.objects:
        event = call.objects["event"]
        if event.field(NUMBER):
            yield Problem("a user event has no times", "ask the event of a command", "event", history=event.history)
        elif not event.flags & cl.QUEUE_PROFILING_ENABLE:
            hint = "create the queue with CL_QUEUE_PROFILING_ENABLE; the call fails, and leaves the variable as it was"
            yield Problem("the event's queue does not record times", hint, "event", history=event.history)
