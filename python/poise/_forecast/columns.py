"""Tells the experts among a table's columns from its dates and text, for files and DataFrames."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from poise._arrays import Array
from poise._forecast.dates import COMPACT_DATE, TIME_NAME

SAMPLE_CELLS = 200
"""How many of a column's filled cells decide what it is."""

_DAYS_APART = (1, 7, 14, 28, 29, 30, 31, 90, 91, 92, 365, 366)
_CHOOSE = "name the experts with --experts (experts= in Python)"
_LABEL_NAME = re.compile(
    rf"|#|no\.?|row|round|step|index|(.*[ _.-])?id|unnamed: \d+|weekday|{TIME_NAME.pattern}",
    re.IGNORECASE,
)


class Column(NamedTuple):
    name: str
    numeric: bool
    """Whether most of its filled cells are numbers; false if none is filled."""
    sample: list[str]
    """Its first filled cells."""


def find_column(names: Sequence[str], wanted: str) -> int:
    """The column with this name, in any letter case if none has it exactly."""
    exact = [j for j, name in enumerate(names) if name == wanted]
    found = exact or [j for j, name in enumerate(names) if name.casefold() == wanted.casefold()]
    if not found:
        shown = ", ".join(names[:20]) + ", ..." * (len(names) > 20)
        raise ValueError(f"there is no column {wanted!r}; the columns are {shown:.400}")
    if len(found) > 1:
        raise ValueError(f"{len(found)} columns are called {wanted!r}; give each its own name")
    return found[0]


def choose_experts(
    columns: list[Column],
    target: int | None,
    experts: Sequence[str] | None,
    expected: list[str] | None,
) -> list[int]:
    """The experts' columns: those that the caller or a saved state names, or else the numbers."""
    names = [column.name for column in columns]
    if experts is None:
        chosen = [j for j, column in enumerate(columns) if j != target and _is_expert(column)]
    else:
        wanted = [experts] if isinstance(experts, str) else experts
        chosen = [find_column(names, str(name)) for name in wanted]
    if expected is not None:
        saved = [find_column(names, name) for name in expected]
        if others := set(chosen) - set(saved):
            raise ValueError(
                f"the column {names[min(others)]!r} is not an expert of the saved state; "
                f"{_CHOOSE}, or start again with no state"
            )
        chosen = saved
    if not chosen:
        raise ValueError(f"found no column of forecasts beside the target; add one, or {_CHOOSE}")
    if target in chosen or len(set(chosen)) < len(chosen):
        raise ValueError("the experts must differ from each other and from the target")
    return [find_column(names, names[j]) for j in chosen]


def _is_expert(column: Column) -> bool:
    dated = _LABEL_NAME.fullmatch(column.name) or all(map(COMPACT_DATE.fullmatch, column.sample))
    return column.numeric and not dated


def check_no_counter(names: list[str], values: Array, targets: Array) -> None:
    """Refuse to guess about a column that counts the rows, as row numbers and serial dates do."""
    known = targets[~np.isnan(targets)]
    if len(values) < 5 or (np.diff(known, 2) == 0).all():
        return
    for j in np.flatnonzero(np.isin(values[1] - values[0], _DAYS_APART)):
        steps = set(np.diff(values[:, j]).tolist())
        serial = 20_000 < values[0, j] < 80_000 and steps <= set(_DAYS_APART)
        # Months differ in length, unlike the steps of a trend.
        if steps == {1} or (serial and (len(steps) > 1 or min(steps) % 7 == 0)):
            raise ValueError(
                f"the column {names[j]!r} counts {values[0, j]:g}, {values[1, j]:g}, ..., like row "
                f"numbers or dates; call it index, or {_CHOOSE}"
            )
