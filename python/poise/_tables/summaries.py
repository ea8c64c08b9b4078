"""Rows and columns that only sum up the others, and so must not be taken for data."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from poise._arrays import Array

SUMMARY_WORD = re.compile(
    r"\b((sub-?)?total[es]?|sums?|summen?|gesamt\w*|insgesamt|somme|suma|totaal|ytd|all|overall"
    r"|means?|averages?|avg|median|m(ax|in)(imum)?)\b",
    re.IGNORECASE,
)


def is_sum(last: Array, others: Array) -> bool:
    """Whether a row holds the columns' sums where it is filled, as far as rounded figures do."""
    return _matches(last, np.nansum(others, axis=0))


def check_no_summary(
    values: Array, rows: Sequence[object] | None, columns: Sequence[object] | None, where: object
) -> None:
    """Refuse a matrix's last row or column if its label and its numbers say it is a summary."""
    for kind, labels, lines in (("row", rows, values), ("column", columns, values.T)):
        if not (labels and len(lines) > 2 and SUMMARY_WORD.search(str(labels[-1]))):
            continue
        numbers = np.asarray(lines, float)
        summaries = (np.sum, np.mean, np.median, np.max, np.min)
        if any(_matches(numbers[-1], summary(numbers[:-1], axis=0)) for summary in summaries):
            raise ValueError(
                f"{where}: the last {kind}, {labels[-1]!r:.60}, sums up the others; remove it, or "
                "if it is no summary, rename it"
            )


def _matches(found: Array, expected: Array) -> bool:
    filled = ~np.isnan(found)
    error = np.abs(found[filled] - expected[filled])
    return bool(filled.any() and (error <= 0.01 * np.abs(expected[filled]).max()).all())
