"""Targets: the limits of devices that need not be installed."""

from clcheck.targets.limits import QUERIES, unknown_limits
from clcheck.targets.lookup import resolve
from clcheck.targets.making import make_profile

__all__ = ["QUERIES", "make_profile", "resolve", "unknown_limits"]
