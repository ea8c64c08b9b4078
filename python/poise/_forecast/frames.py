"""Forecasts from a pandas DataFrame."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from poise._arrays import Array, as_real
from poise._forecast import columns as roles
from poise._forecast.dates import Timestamps, texts_of
from poise._forecast.input import Forecasts, target_vector
from poise._tables.numbers import is_number


def from_frame(
    frame: Any, target: Any, experts: Sequence[str] | None, expected: list[str] | None
) -> Forecasts:
    series = [frame.iloc[:, j] for j in range(frame.shape[1])]
    columns = [_describe(one) for one in series]
    names = [column.name for column in columns]
    place: int | None
    if isinstance(target, str | int):
        place = roles.find_column(names, str(target))
        targets = _numbers(series[place]).copy()
    else:
        # A column of the frame that is passed as the target must not forecast itself.
        place = next((j for j, one in enumerate(series) if _is_same_column(one, target)), None)
        if hasattr(target, "iloc") and not target.index.equals(frame.index):
            raise ValueError("the target's index differs from the forecasts'; align them first")
        targets = target_vector(_numbers(target) if hasattr(target, "iloc") else target, len(frame))

    chosen = roles.choose_experts(columns, place, experts, expected)
    values = np.column_stack([_numbers(series[j]) for j in chosen])
    if experts is None and expected is None:
        roles.check_no_counter([names[j] for j in chosen], values, targets)
        # An expert can be right every time about a target with few values.
        if place is None and len(np.unique(targets)) >= 5:
            _check_no_copy([names[j] for j in chosen], values, targets)
    others = [one for j, one in enumerate(series) if j != place and j not in chosen]
    levels = [frame.index.get_level_values(k) for k in range(frame.index.nlevels)]
    others[:0] = [
        level.to_series(name=level.name or "index")
        for level in levels
        if level.dtype.kind not in "iu" or level.name
    ]
    return Forecasts(
        values,
        targets,
        [names[j] for j in chosen],
        "target" if place is None else names[place],
        tuple(
            (str(one.name), Timestamps(one.copy()) if one.dtype.kind == "M" else texts_of(one))
            for one in others
        ),
    )


def _check_no_copy(names: list[str], values: Array, targets: Array) -> None:
    for name, column in zip(names, values.T, strict=True):
        if np.array_equal(column, targets, equal_nan=True):
            raise ValueError(
                f"the column {name!r} equals the target, and would forecast itself; pass "
                f"target={name!r}, or name the experts with experts="
            )


def _describe(series: Any) -> roles.Column:
    sample = [str(cell) for cell in series.dropna().iloc[: roles.SAMPLE_CELLS].tolist()]
    kind = series.dtype.kind
    # Numbers held as text count, so that they are refused rather than carried along unnoticed.
    numeric = kind in "iuf" or (kind == "O" and 2 * sum(map(is_number, sample)) > len(sample))
    return roles.Column(str(series.name), numeric and bool(sample), sample)


def _is_same_column(series: Any, target: Any) -> bool:
    if hasattr(target, "iloc"):
        return bool(getattr(target, "name", None) == series.name and series.equals(target))
    return isinstance(target, np.ndarray) and np.shares_memory(series.to_numpy(), target)


def _numbers(series: Any) -> Array:
    cells = series.to_numpy()
    if cells.dtype == object:
        cells = series.to_numpy(object, na_value=None)
    return np.asarray(as_real(cells, f"the column {getattr(series, 'name', 'target')!r}"), float)
