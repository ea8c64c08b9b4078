"""Writes tables that a spreadsheet can open without running anything."""

from __future__ import annotations

import csv
import io
import math
import re
from collections.abc import Iterable
from pathlib import Path

from poise._files import replacing
from poise._tables.numbers import parse_number

_FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))[ \xa0]*[-+=@][^;\t\r\n]*")


def csv_cell(value: object) -> str:
    """A float in full, with NaN blank; text with an apostrophe before what looks like a formula."""
    if isinstance(value, float):
        return "" if math.isnan(value) else float.__repr__(value)
    if isinstance(value, int):
        return str(value)
    # Where the semicolon separates cells, a spreadsheet also starts a new one after it.
    return _FORMULA.sub(_as_text, str(value))


def _as_text(found: re.Match[str]) -> str:
    return found[0] if parse_number(found[0].strip(), ".") is not None else "'" + found[0]


def write_csv(path: Path, rows: Iterable[Iterable[object]]) -> None:
    """Write the rows, header first, as UTF-8: the whole file, or else leave what was there."""
    with replacing(path) as file:
        text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
        csv.writer(text).writerows(map(csv_cell, row) for row in rows)
        text.detach()
