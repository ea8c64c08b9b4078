"""Writes tables that a spreadsheet can open without running anything."""

from __future__ import annotations

import csv
import io
import math
from collections.abc import Iterable
from pathlib import Path

from poise._files import replacing
from poise._numbers import parse_number


def csv_cell(value: object) -> str:
    """A float in full, with NaN blank; text with an apostrophe before what looks like a formula."""
    if isinstance(value, float):
        return "" if math.isnan(value) else float.__repr__(value)
    text = str(value)
    formula = text.lstrip().startswith(("=", "+", "-", "@")) and parse_number(text, ".") is None
    return "'" + text if formula else text


def write_csv(path: Path, rows: Iterable[Iterable[object]]) -> None:
    """Write the rows, header first, as UTF-8: the whole file, or else leave what was there."""
    with replacing(path) as file:
        text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
        csv.writer(text).writerows(map(csv_cell, row) for row in rows)
        text.detach()
