"""Finds a row of totals among the forecasts, which would be learnt as one huge observation."""

from __future__ import annotations

import numpy as np

from poise._forecast.dates import Dates, Timestamps, describe
from poise._forecast.input import Forecasts
from poise._tables.summaries import Statistic, holds, statistic_named

_MOST_SUSPECTS = 20


def check_no_totals(table: Forecasts, dates: Dates) -> None:
    """For a table with named columns. A row with no target is never learnt, and does no harm."""
    learnt = np.flatnonzero(~np.isnan(table.targets))
    if table.names is None or len(learnt) < 2:
        return
    sizes = np.abs(table.targets[learnt])
    if dates:
        suspects = learnt[np.isnan(next(iter(dates.values()))[learnt])]
    else:
        # A subtotal has at least two rows in it.
        suspects = np.union1d(
            learnt[1:][sizes[1:] > 1.5 * np.maximum.accumulate(sizes)[:-1]], learnt[-1:]
        )
    for row in map(int, [*suspects[:_MOST_SUSPECTS], *suspects[-1:]]):
        if statistic := _statistic_of(table, row):
            is_summary = bool(dates) or _holds(statistic, table, row)
        else:
            # Growth that doubles each time also gives the sum of all that came before.
            stands_out = row == learnt[-1] and sizes[-1] > 2.5 * sizes[:-1].max()
            is_summary = stands_out and _holds(np.nansum, table, row)
        if is_summary:
            label = describe(table.carried, row)
            raise ValueError(f"row {row + 1} ({label}) sums up the others; remove it")


def _statistic_of(table: Forecasts, row: int) -> Statistic | None:
    labels = (cells[row] for _, cells in table.carried if not isinstance(cells, Timestamps))
    return next(filter(None, map(statistic_named, labels)), None)


def _holds(statistic: Statistic, table: Forecasts, row: int) -> bool:
    """Whether the row has that of all above it, as the first subtotal has too."""
    numbers = np.column_stack([table.targets[: row + 1], table.values[: row + 1]])
    return row > 1 and holds(statistic, numbers[-1], numbers[:-1])
