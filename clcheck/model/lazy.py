"""A cached property with no lock.

Before Python 3.12, that of functools holds one lock for all instances. A question that gave up its turn for an errand
inside one would then deadlock with the next question to need the same property.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class lazy(Generic[T]):
    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, owner: object, _: type | None = None) -> T:
        if owner is None:
            return self  # type: ignore[return-value]
        value = owner.__dict__[self.compute.__name__] = self.compute(owner)
        return value
