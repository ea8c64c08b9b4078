"""Which mark parts the cells of a text table."""

from __future__ import annotations

import csv
import itertools
import re
from collections.abc import Callable, Iterable
from typing import Any

from poise._core import Lines
from poise._tables.numbers import is_number

TITLE_ROWS = 100
"""How far down a header is looked for."""

_DELIMITERS = "\t;,|"  # in order of preference: a comma may also be a decimal mark
_SAMPLE_CHARACTERS = 2000
_ENDS_IN_NUMBER = re.compile(r"\d\W*$")

HeadingCounter = Callable[[list[str]], int]
"""How many of a row's cells name a column that is wanted."""


def find_delimiter(lines: Lines, decimal: str | None, headings: HeadingCounter | None) -> str:
    """A space stands for any run of blanks. `decimal` and `headings` help, where they are known."""
    return _delimiter_of_header(lines, headings) or _delimiter_of_numbers(lines, decimal)


def split_cells(lines: Iterable[str], delimiter: str) -> Any:
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _splits(line: str) -> dict[str, list[str]]:
    """The cells of the line's start, for each delimiter that it has; the space comes last."""
    start = line[:_SAMPLE_CHARACTERS]
    present = start.replace("\t", "\t ")  # a tab also parts cells as a space does
    marks = [mark for mark in _DELIMITERS + " " if mark in present]
    splits: dict[str, list[str]] = {mark: next(split_cells([start], mark), []) for mark in marks}
    return {mark: list(map(str.strip, cells)) for mark, cells in splits.items() if len(cells) > 1}


def _delimiter_of_header(lines: Lines, headings: HeadingCounter | None) -> str | None:
    """The delimiter that sets the most headings apart in a line near the top."""
    if headings is None:
        return None
    scores = [
        (count, mark != " ", len(cells), mark)
        for line in lines[:TITLE_ROWS]
        for mark, cells in _splits(line.removeprefix("# ")).items()
        if (count := headings(cells))
    ]
    best = max(scores, default=(0, False, 0, None))
    # One heading between spaces may be a word of a title.
    return best[3] if best[0] > 1 or best[1] else None


def _delimiter_of_numbers(lines: Lines, decimal: str | None) -> str:
    """The delimiter that best splits a late line, which is past any title, into numbers."""
    filled = (line for line in reversed(lines) if line.strip(_DELIMITERS + ' "\n'))
    # The very last may be a footnote, so it is the latest with a number at its end, or else that.
    ending = list(itertools.islice(filled, 5))
    late = [line for line in ending if not line.startswith("# ")] or ending or [""]
    last = next((line for line in late if _ENDS_IN_NUMBER.search(line[-40:])), late[0])
    splits = _splits(last)
    words = splits.pop(" ", [])
    if decimal == "," and is_number(last.strip()[:_SAMPLE_CHARACTERS]):
        return " "  # one column
    if len(splits) == 1 and not words:
        return next(iter(splits))
    counts = {mark: sum(is_number(c or "0") for c in cells[1:]) for mark, cells in splits.items()}
    best = max(counts, key=lambda mark: counts[mark] / (len(splits[mark]) - 1), default=" ")
    # Spaces also occur inside labels and beside delimiters, so they must do plainly better.
    numbers = sum(is_number(word) and word == word.strip(",") for word in words[1:])
    plain = "\t" not in splits and not any(mark in word for word in words[2:] for mark in ";|")
    return " " if plain and numbers > counts.get(best, 0) else best
