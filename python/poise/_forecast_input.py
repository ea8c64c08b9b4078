"""From whatever the caller gave `combine` to forecasts, targets and the columns carried along."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from poise._arrays import Array, as_tensor, as_vector, is_data_frame

_MOST_BYTES_COPIED = 2**23


class RowMark(NamedTuple):
    """What tells a row from others: its dates and text, and a digest of its numbers."""

    labels: str
    digest: str


class Forecasts(NamedTuple):
    values: Array
    """Rounds by experts; NaN is asleep."""
    targets: Array
    names: list[str] | None = None
    target_name: str = "target"
    carried: tuple[tuple[str, list[str]], ...] = ()
    """The name and the cells of each column that is neither an expert nor the target."""
    skipped: int = 0
    """The rows at the top that were left out."""
    checksum: int | None = None
    """Of `values`, if they are still the caller's own array."""

    def check_unchanged(self) -> None:
        if self.checksum is not None and self.checksum != _checksum(self.values):
            raise ValueError(
                "the array of forecasts has changed since combine read it; "
                "read the result's hindsight first, or give combine a copy"
            )

    def without_first(self, count: int) -> Forecasts:
        if not 0 <= count <= len(self.targets):
            raise ValueError(f"skip is {count}; it must be from 0 to the {len(self.targets)} rows")
        if count == 0:
            return self
        return self._replace(
            values=self.values[count:],
            targets=self.targets[count:],
            carried=tuple((name, cells[count:]) for name, cells in self.carried),
            skipped=count,
            checksum=self.checksum and _checksum(self.values[count:]),
        )

    def last_learnt(self) -> RowMark | None:
        """The last row of a table that has a target. Arrays' rows are not told apart."""
        known = np.flatnonzero(~np.isnan(self.targets)) if self.names else np.empty(0, int)
        return RowMark(self._labels(known[-1]), self._digest(known[-1])) if len(known) else None

    def rows_through(self, mark: RowMark | None) -> int:
        """How many rows there are up to and including the marked one, if it is here."""
        if mark is None:
            return 0
        rows = range(len(self.targets))
        named = [row for row in rows if mark.labels and self._labels(row) == mark.labels]
        candidates = named if mark.labels and self.carried else rows
        same = [row for row in candidates if self._digest(row) == mark.digest]
        if named and len(same) == 1:
            return same[0] + 1
        # Numbers alone may repeat by chance, and a date's numbers may have been revised.
        revised = named if len(named) == 1 and any(map(str.isdigit, mark.labels)) else []
        if doubtful := same or revised:
            count = doubtful[0] + 1
            raise ValueError(
                f"row {count} looks like the last row that the state learnt; if it is that row use "
                f"--skip {count}, and if it is new use --skip 0 (skip= in Python)"
            )
        return 0

    def _labels(self, row: int) -> str:
        return " ".join(sorted(cells[row] for _, cells in self.carried if cells[row]))

    def _digest(self, row: int) -> str:
        import hashlib

        # NaN has many patterns of bits, so infinity stands for it.
        numbers = np.fmin(np.append(self.values[row], self.targets[row]), np.inf)
        return hashlib.sha256(numbers.astype("<f8").tobytes()).hexdigest()


def load_forecasts(
    source: Any,
    target: Any,
    experts: Sequence[str] | None,
    expected: list[str] | None,
    **file_options: Any,
) -> Forecasts:
    """`experts` are the columns that the caller chose, and `expected` those of a saved state."""
    if isinstance(source, str | os.PathLike):
        # The readers load only when they are needed, which keeps `import poise` quick.
        from poise._forecast_files import read_forecasts

        return read_forecasts(Path(source), target, experts, expected, **file_options)
    if given := [name for name, value in file_options.items() if value is not None]:
        raise ValueError(f"{given[0]} applies only when the forecasts are a file; leave it out")
    if is_data_frame(source):
        from poise._forecast_frames import from_frame

        return from_frame(source, target, experts, expected)
    if experts is not None or isinstance(target, str):
        raise ValueError("an array's columns have no names; give a DataFrame, or only vectors")

    values = as_tensor(source, "forecasts")
    if values.ndim != 2:
        raise ValueError(f"forecasts has shape {values.shape}; it must be rounds by experts")
    # The best fixed mix is found later, when the caller's array may have changed.
    if values.nbytes <= _MOST_BYTES_COPIED:
        return Forecasts(values.copy(), target_vector(target, len(values)))
    return Forecasts(values, target_vector(target, len(values)), checksum=_checksum(values))


def _checksum(values: Array) -> int:
    return int(values.reshape(-1).view(np.uint64).sum())


def target_vector(target: Any, rounds: int) -> Array:
    targets = as_vector(target, "target").reshape(-1).copy()
    if len(targets) != rounds:
        raise ValueError(
            f"there are {len(targets)} targets for {rounds} rows of forecasts; "
            "give one for each row, with NaN where it is not known"
        )
    return targets
