"""Which rows of tables a state has learnt, so that none is learnt twice or passed over."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

import numpy as np

from poise._arrays import Array
from poise._forecast.dates import Dates, describe
from poise._forecast.input import Forecasts


class History(NamedTuple):
    dates: dict[str, list[float]]
    """Of the rows that were learnt or skipped, in order, under each reading as in `Dates`."""
    digest: str
    """Of the numbers in the latest of those rows."""


def rows_learnt(history: History | None, table: Forecasts, dates: Dates) -> int:
    """How many rows at the top of `table` are in the past. An array's rows are always new."""
    if history is None or table.names is None:
        return 0
    rows = _teaching(table)
    undated = [row for one in dates.values() for row in np.array(rows)[np.isnan(one[rows])][:1]]
    if undated:
        row = int(undated[0])
        raise _ask(
            f"row {row + 1} ({describe(table.carried, row)}) is without a date that can be read, "
            "so the rows that the state has learnt cannot be told"
        )
    if not (dates and history.dates):
        same = [row for row in rows if _digest(table, row) == history.digest]
        if same:
            raise _doubt(same[0])
        raise _ask("without a date on every row, those that the state has learnt cannot be told")
    counts, errors = set(), []
    for _, seen, times in _readings(history, dates, overlapping=True):
        try:
            counts.add(_count(table, times, seen, history.digest))
        except ValueError as error:
            errors.append(error)
    if not counts:
        raise errors[0]
    if errors or len(counts) > 1:
        raise _ask("the dates can be read with the day, the month or the year first")
    return counts.pop()


def extended(
    history: History | None, table: Forecasts, dates: Dates, learnt: int
) -> History | None:
    """The history once `table` is learnt. The rows that were skipped are settled too."""
    if not table.names or not (rows := _teaching(table)):
        return history
    digest = _digest(table, rows[-1])
    if history is None:
        history = History({}, digest)
    if not dates:
        # Dates that left these rows out would pass them for new ones.
        return History({}, digest) if rows[-1] >= learnt else history
    merged = {}
    for order, seen, times in _readings(history, dates, overlapping=learnt > 0):
        dated = np.array(rows)
        dated = dated[~np.isnan(times[dated])]
        unseen = Counter(times[dated[dated < learnt]].tolist()) - Counter(seen if learnt else ())
        parts = seen, list(unseen.elements()), times[dated[dated >= learnt]]
        merged[order] = np.sort(np.concatenate(parts)).tolist()
        if seen and times[rows[-1]] < seen[-1]:
            digest = history.digest
    return History({order: seen for order, seen in merged.items() if seen}, digest)


def _readings(
    history: History, dates: Dates, overlapping: bool
) -> list[tuple[str, list[float], Array]]:
    """The state's dates beside the table's: read alike if they can be, or else in every way."""
    before = history.dates or {order: [] for order in dates}
    alike = [(order, before[order], dates[order]) for order in dates if order in before]
    every = [(order, seen, times) for order, times in dates.items() for seen in before.values()]
    # A reading under which the table meets the state's last date is no accident.
    for readings in (alike, every) if overlapping else ():
        if meeting := [one for one in readings if one[1] and one[1][-1] in one[2]]:
            return meeting
    return alike or every


def _count(table: Forecasts, times: Array, seen: list[float], digest: str) -> int:
    rows = _teaching(table)
    if last := [row for row in rows if times[row] == seen[-1]]:
        # The row may have been revised, or be another one with the same date.
        same = [row for row in last if _digest(table, row) == digest]
        if len(same) != 1:
            raise _doubt(last[min(seen.count(seen[-1]), len(last)) - 1])
        count = same[0] + 1
    else:
        count = int(np.flatnonzero(times < seen[-1]).max(initial=-1)) + 1
    left = Counter(seen)
    for row in (row for row in rows if row < count):
        left[times[row]] -= 1
        if left[times[row]] < 0:
            raise ValueError(
                f"row {row + 1} ({describe(table.carried, row)}) has not been learnt, but later "
                f"rows have; to learn it in its place start again with no state, or to do without "
                f"it use --learnt {count} (learnt= in Python)"
            )
    return count


def _teaching(table: Forecasts) -> list[int]:
    """The rows with a target and a forecast."""
    teaches = ~np.isnan(table.targets) & ~np.isnan(table.values).all(axis=1)
    rows: list[int] = np.flatnonzero(teaches).tolist()
    return rows


def _digest(table: Forecasts, row: int) -> str:
    import hashlib

    # NaN has many patterns of bits, so infinity stands for it.
    numbers = np.fmin(np.append(table.values[row], table.targets[row]), np.inf)
    return hashlib.sha256(numbers.astype("<f8").tobytes()).hexdigest()


def _doubt(row: int) -> ValueError:
    return ValueError(
        f"row {row + 1} looks like the last row that the state learnt; if it is that row use "
        f"--learnt {row + 1}, and if it is new use --learnt 0 (learnt= in Python)"
    )


def _ask(cause: str) -> ValueError:
    return ValueError(
        f"{cause}; give the number of rows already learnt with --learnt N, or --learnt 0 if "
        "all are new (learnt= in Python)"
    )
