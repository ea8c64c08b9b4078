"""Rows and columns that only sum up the others, and so must not be taken for data."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from poise._arrays import Array

Statistic = Callable[..., Any]

# Words other than those for a sum are common in names, such as All Saints, so they stand alone.
_ALONE = r"((col(umn)?|row)\.? )?({}):?"
_LABELS: dict[Statistic, str] = {
    np.nansum: r".*\b((sub-?)?total[es]?|sums?|summen?|(ins)?gesamt\w*|somme|suma|totaal|ytd)\b.*|"
    + _ALONE.format("all|overall"),
    np.nanmean: _ALONE.format("means?|averages?|avg"),
    np.nanmedian: _ALONE.format("median"),
    np.nanmax: _ALONE.format("max(imum)?"),
    np.nanmin: _ALONE.format("min(imum)?"),
}


def statistic_named(label: object) -> Statistic | None:
    text = str(label).strip()
    named = (one for one, words in _LABELS.items() if re.fullmatch(words, text, re.IGNORECASE))
    return next(named, None)


def holds(statistic: Statistic, line: Array, others: Array) -> bool:
    """Whether a line has that of the `others` where it is finite, as far as rounded figures do."""
    places = np.isfinite(line) & np.isfinite(others).any(axis=0)
    if not line[places].any():
        return False
    tolerance = 0 if statistic in (np.nanmax, np.nanmin) else 0.005
    with np.errstate(all="ignore"):
        return np.allclose(line[places], statistic(others[:, places], axis=0), tolerance, 1e-12)


def check_no_summary(
    values: Array, rows: Sequence[object] | None, columns: Sequence[object] | None, where: object
) -> None:
    """Refuse a matrix's last row or column if its label and its numbers say it is a summary."""
    for kind, labels, lines in (("row", rows, values), ("column", columns, values.T)):
        if labels and len(lines) > 2 and (statistic := statistic_named(labels[-1])):
            numbers = np.asarray(lines, float)
            if holds(statistic, numbers[-1], numbers[:-1]):
                raise ValueError(
                    f"{where}: the last {kind}, {labels[-1]!r:.60}, sums up the others; remove it, "
                    "or if it is no summary, rename it"
                )
