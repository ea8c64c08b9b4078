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
    return itertools.chain.from_iterable(_blocks(rows))


def _blocks(rows: Iterable[Sequence[object]]) -> Iterator[list[tuple[str, ...]]]:
    rest, size = iter(rows), 1
    while block := list(itertools.islice(rest, size)):
        yield list(zip(*map(_column, zip(*block, strict=True)), strict=True))
        size = _BLOCK_ROWS


def _joined_if_plain(block: list[tuple[str, ...]]) -> str | None:
    """What the csv module writes, in a tenth of its time, if no cell needs quotes."""
    cells = "".join(itertools.chain.from_iterable(block))
    if any(mark in cells for mark in ',"\r\n') or ("",) in block:
        return None
    return "\r\n".join([*map(",".join, block), ""])


def _column(cells: Sequence[Any]) -> list[str]:
    floats = [issubclass(kind, float) for kind in set(map(type, cells))]
    if all(floats):
        return _core.format_numbers(cells)
    if any(floats):
        return [_column([cell])[0] for cell in cells]
    texts = list(map(str, cells))
    joined = "\n".join(["", *texts])
    if not (any(mark in joined for mark in "-+=@") and _FORMULA_START.search(joined)):
        return texts
    # Where the semicolon separates cells, a spreadsheet also starts a new one after it.
    return [_FORMULA.sub(_as_text, text) for text in texts]


def _as_text(found: re.Match[str]) -> str:
    return found[0] if parse_number(found[0].strip(), ".") is not None else "'" + found[0]


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """Write the rows, header first, as UTF-8: the whole file, or else leave what was there."""
    with replacing(path) as file:
        text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
        for block in _blocks(rows):
            if joined := _joined_if_plain(block):
                text.write(joined)
            else:
                csv.writer(text).writerows(block)
        text.detach()
