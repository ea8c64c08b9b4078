"""Writes tables that a spreadsheet can open without running anything."""

from __future__ import annotations

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from poise import _core
from poise._files import replacing
from poise._tables.numbers import parse_number

_FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))[ \xa0]*[-+=@][^;\t\r\n]*")
_FORMULA_START = re.compile(r"[;\t\r\n][ \xa0]*[-+=@]")
_BLOCK_ROWS = 1024


def csv_rows(rows: Iterable[Sequence[object]]) -> Iterator[Sequence[str]]:
    """A header, and rows as long as each other, as text.

    A float is given in full, with NaN blank. What looks like a formula gets an apostrophe.
    """
    rest = iter(rows)
    yield from map(_column, itertools.islice(rest, 1))
    while block := list(itertools.islice(rest, _BLOCK_ROWS)):
        yield from zip(*map(_column, zip(*block, strict=True)), strict=True)


def _column(cells: Sequence[Any]) -> list[str]:
    floats = [issubclass(kind, float) for kind in set(map(type, cells))]
    if all(floats):
        return _core.format_numbers(cells)
    if any(floats):
        return [_column([cell])[0] for cell in cells]
    texts = list(map(str, cells))
    if not _FORMULA_START.search("\n".join(["", *texts])):
        return texts
    # Where the semicolon separates cells, a spreadsheet also starts a new one after it.
    return [_FORMULA.sub(_as_text, text) for text in texts]


def _as_text(found: re.Match[str]) -> str:
    return found[0] if parse_number(found[0].strip(), ".") is not None else "'" + found[0]


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """Write the rows, header first, as UTF-8: the whole file, or else leave what was there."""
    with replacing(path) as file:
        text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
        csv.writer(text).writerows(csv_rows(rows))
        text.detach()
