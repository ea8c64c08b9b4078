"""Finds a row of totals among the forecasts, which would be learnt as one huge observation."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from poise._forecast.dates import Dates, Timestamps, describe
from poise._forecast.input import Forecasts
from poise._tables.summaries import SUMMARY_WORD, is_sum


def check_no_totals(table: Forecasts, dates: Dates) -> None:
    """For a table with named columns. A row with no target is never learnt, and does no harm."""
    learnt = np.flatnonzero(~np.isnan(table.targets))
    if table.names is None or len(learnt) < 2:
        return
    undated = learnt[np.isnan(next(iter(dates.values()))[learnt])] if dates else learnt
    labelled = _labelled_as_summaries(table, undated.tolist())
    row = int(learnt[-1])
    if labelled and (dates or _are_summaries(table, labelled, np.setdiff1d(learnt, labelled))):
        row, sign = labelled[0], "sums up the others; remove it"
    elif dates and undated.tolist() == [row]:
        sign = "is without a date; correct it, or if it is a row of totals, remove it"
    elif row in undated[-1:] and _holds_sums(table, row):
        sign = "holds the sums of the others; remove it"
    else:
        return
    raise ValueError(f"row {row + 1} ({describe(table.carried, row)}) {sign}")


def _labelled_as_summaries(table: Forecasts, rows: list[int]) -> list[int]:
    for _, cells in table.carried if rows else ():
        if not isinstance(cells, Timestamps):
            labels = [cells[row] for row in rows]
            if SUMMARY_WORD.search("\n".join(set(labels))):
                return [row for row in rows if SUMMARY_WORD.search(cells[row])]
    return []


def _are_summaries(table: Forecasts, rows: list[int], others: NDArray[np.intp]) -> bool:
    """A word alone, such as average for the weather, proves nothing."""
    if len(others) < 2 * len(rows):
        return False
    found, rest = table.targets[rows], table.targets[others]
    mean = rows == [others[-1] + 1] and np.isclose(found[0], rest.mean(), rtol=0.01)
    return bool(
        mean or is_sum(found[-1:], rest[:, None]) or abs(found).min() > 1.5 * abs(rest).max()
    )


def _holds_sums(table: Forecasts, last: int) -> bool:
    targets = table.targets
    # Growth that doubles each time also gives the sum of all that came before.
    stands_out = abs(targets[last]) > 2.5 * np.nanmax(np.abs(targets[:last]))
    return bool(stands_out) and all(
        is_sum(numbers[last], numbers[:last]) for numbers in (targets[:, None], table.values)
    )
