"""From whatever the caller gave `combine` to forecasts, targets and the columns carried along."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from poise._arrays import Array, as_tensor, as_vector, is_data_frame

_MOST_BYTES_COPIED = 2**23


class Forecasts(NamedTuple):
    values: Array
    """Rounds by experts; NaN is asleep."""
    targets: Array
    names: list[str] | None = None
    target_name: str = "target"
    carried: tuple[tuple[str, Sequence[str]], ...] = ()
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

    def first(self, count: int) -> Forecasts:
        return self._replace(
            values=self.values[:count],
            targets=self.targets[:count],
            carried=tuple((name, cells[:count]) for name, cells in self.carried),
            checksum=self.checksum and _checksum(self.values[:count]),
        )

    def without_first(self, count: int) -> Forecasts:
        if not 0 <= count <= len(self.targets):
            raise ValueError(
                f"learnt is {count}; it must be from 0 to the {len(self.targets)} rows"
            )
        if count == 0:
            return self
        return self._replace(
            values=self.values[count:],
            targets=self.targets[count:],
            carried=tuple((name, cells[count:]) for name, cells in self.carried),
            skipped=count,
            checksum=self.checksum and _checksum(self.values[count:]),
        )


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
        from poise._forecast.files import read_forecasts

        return read_forecasts(Path(source), target, experts, expected, **file_options)
    if given := [name for name, value in file_options.items() if value is not None]:
        raise ValueError(f"{given[0]} applies only when the forecasts are a file; leave it out")
    if is_data_frame(source):
        from poise._forecast.frames import from_frame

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
