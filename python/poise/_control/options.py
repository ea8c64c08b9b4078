"""Keywords that the three loops share."""

from __future__ import annotations

from numbers import Real
from typing import Any


def whole(value: Any, name: str, least: int = 0) -> int:
    if not (isinstance(value, Real) and least <= float(value) < 2**63 and float(value) % 1 == 0):
        raise ValueError(f"{name} is {value!r:.60}; it must be a whole number, at least {least}")
    return int(value)  # type: ignore[call-overload, no-any-return]


def method_name(method: object) -> str:
    return "auto" if method is None else str(method).lower().replace("_", "-")


def is_first(value: object, name: str, first: str, second: str) -> bool | None:
    """Which of two names an option holds; None if it is left out."""
    if value is None:
        return None
    if (chosen := method_name(value)) not in (first, second):
        raise ValueError(f"{name} is {value!r:.60}; choose {first!r} or {second!r}")
    return chosen == first
