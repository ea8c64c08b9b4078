"""Keywords that the three loops share."""

from __future__ import annotations

from numbers import Real
from typing import Any

import numpy as np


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


def check_columns(columns: int, **tables: Any) -> None:
    """Refuse a table that is transposed, which its flat entries would no longer show."""
    for name, table in tables.items():
        shape = np.shape(table)
        if sum(length > 1 for length in shape) > 1 and shape[-1] != columns:
            raise ValueError(
                f"{name} has shape {shape}; give it a column for each action or coordinate of one, "
                f"{columns} in all"
            )
