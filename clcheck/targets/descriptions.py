"""Builds a device's description from its answers to queries, whether asked live or read from clinfo."""

import re
from collections.abc import Mapping

from clcheck.targets.limits import QUERIES
from clcheck.targets.making import Description


def name_for(text: str) -> str:
    """A target's name from a device's or a file's: 'Intel(R) Arc(TM) A770' gives 'intel-arc-a770'."""
    words = re.findall(r"[^\W_]+", re.sub(r"\((r|tm)\)", " ", text[:200].lower()))
    return "-".join(words)[:48].rstrip("-")


def from_answers(answers: Mapping[str, object], *, fallback_name: str, source: str) -> Description:
    def text(query: str) -> str:
        answer = answers.get(query)
        return " ".join(answer.split()) if isinstance(answer, str) else ""

    # clinfo --json wraps the type in an object, and --raw spells it CL_DEVICE_TYPE_GPU.
    kind = re.search("GPU|CPU|ACCELERATOR|CUSTOM", str(answers.get("CL_DEVICE_TYPE")).upper())
    return {
        "name": name_for(text("CL_DEVICE_NAME")) or name_for(fallback_name) or "device",
        "device": text("CL_DEVICE_NAME"),
        "device_type": kind[0] if kind else "",
        "vendor": text("CL_DEVICE_VENDOR"),
        "platform": text("CL_PLATFORM_NAME"),
        "driver": text("CL_DRIVER_VERSION"),
        "version": text("CL_DEVICE_VERSION"),
        "source": source,
        "limits": {query: answers[query] for query in QUERIES.values() if query in answers},
    }
