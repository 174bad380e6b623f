"""Asks the installed drivers for their devices, through pyopencl."""

from collections.abc import Callable
from typing import Any

from clcheck.targets.descriptions import from_answers
from clcheck.targets.limits import QUERIES
from clcheck.targets.making import Description, make_profile

_TEXTS = ("CL_DEVICE_NAME", "CL_DEVICE_VENDOR", "CL_DEVICE_VERSION", "CL_DRIVER_VERSION")


def _describe(cl: Any, platform: Any, device: Any) -> Description:
    answers = {"CL_PLATFORM_NAME": platform.name, "CL_DEVICE_TYPE": cl.device_type.to_string(device.type, "%d")}
    for query in (*_TEXTS, *QUERIES.values()):
        try:
            answers[query] = device.get_info(getattr(cl.device_info, query.removeprefix("CL_").removeprefix("DEVICE_")))
        except (cl.Error, AttributeError, UnicodeError):
            continue  # a query of a later version or of another vendor
    description = from_answers(answers, fallback_name="", source="queried by 'clcheck devices'")
    # Only sound limits are kept, or a saved profile could not be read back.
    profile = make_profile(**description)
    sound = {query: getattr(profile, field) for field, query in QUERIES.items() if query in answers}
    description["limits"] = {query: limit for query, limit in sound.items() if limit is not None}
    return description


def installed_devices(complain: Callable[[str], None]) -> list[Description]:
    """The devices that answer. What goes wrong with a loader or a driver is told to `complain`."""
    try:
        import pyopencl as cl
    except (ImportError, OSError) as error:
        complain(f"cannot list installed devices, because pyopencl does not load: {error}")
        return []
    try:
        platforms = cl.get_platforms()
    except cl.Error as error:
        complain(f"no OpenCL driver is installed ({error})")
        return []
    devices = []
    for index, platform in enumerate(platforms):
        try:
            devices += [_describe(cl, platform, device) for device in platform.get_devices()]
        except cl.Error as error:
            complain(f"cannot list the devices of platform {index}: {error}")
    return devices
