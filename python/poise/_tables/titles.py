"""Tells the title above a matrix from its header and from a damaged row, which must not be lost."""

from __future__ import annotations

import itertools

from poise._tables.numbers import is_numeric, is_text
from poise._tables.rows import Row, Rows, Table

_SAMPLE_CELLS = 50


def without_title(table: Table) -> Rows:
    """The rows from the header on, or from the numbers on if there is no header."""
    rows = table.rows
    last = next((row for row in reversed(rows) if any(map(is_numeric, row.cells))), None)
    if last is None:
        return rows[:0]
    layout = _Layout(last, table.delimiter == " ")
    pairs = enumerate(itertools.pairwise(rows))
    return rows[next((k for k, pair in pairs if not layout.is_title(*pair)), -1) :]


def _count_numbers(cells: list[str]) -> int:
    return sum(map(is_numeric, cells[:_SAMPLE_CELLS]))


class _Layout:
    """Judges the top lines by the last row of numbers."""

    def __init__(self, last: Row, spaced: bool) -> None:
        self._width = last.width
        self._labelled = last.width > 1 and is_text(last.cell(0))
        self._spaced = spaced  # then a title splits into cells as a header does
        self._comments = not last.is_comment  # else they are labels such as "# 3"

    def is_title(self, row: Row, below: Row) -> bool:
        comment = self._comments and row.is_comment
        cells = row.header_cells if comment else row.cells
        if not comment and (self._is_whole_row(cells) or self._has_corner(cells)):
            return False
        numbers = _count_numbers(cells)
        if self._may_head(below):
            # Right under a line that is just like a header, it may be a row that lacks its numbers.
            header = len(cells) == self._width > 1 and not (numbers or comment or self._spaced)
            named = self._has_corner(below.cells) and any(map(is_text, below.cells))
            return named or not header or below.line > row.line + 1
        if comment or not numbers:
            return not self._fits(cells, comment)
        return self._is_prose(cells)

    def _is_prose(self, cells: list[str]) -> bool:
        """Whether these are words with the odd number, too unlike a row to be a damaged one."""
        if len(cells) == self._width or not is_text(cells[0]):
            return False
        numbers = _count_numbers(cells)
        if self._labelled:
            return any(map(is_text, cells[1:])) and numbers < min(self._width - 1, _SAMPLE_CELLS)
        return self._width == 1 or numbers < min(self._width, _SAMPLE_CELLS) - 1

    def _is_whole_row(self, cells: list[str]) -> bool:
        rest = cells[1:_SAMPLE_CELLS] or cells
        return len(cells) == self._width and all(map(is_numeric, rest))

    def _has_corner(self, cells: list[str]) -> bool:
        return len(cells) == self._width and not cells[0] and all(cells[1:])

    def _may_head(self, row: Row) -> bool:
        """Whether the row is a header, or more of a title."""
        cells = row.cells
        short = self._labelled and len(cells) == self._width - 1 and is_numeric(cells[0])
        words = not any(map(is_numeric, cells)) or self._is_prose(cells)
        return words or short or self._has_corner(cells) or (self._comments and row.is_comment)

    def _fits(self, cells: list[str], comment: bool) -> bool:
        """Whether there are as many cells as a header has, with or without a corner."""
        if len(cells) == self._width - 1:
            return self._labelled or (len(cells) > 1 and not comment)
        # Too many cells are a header's fault, unless they may be the words of a sentence.
        wordy = comment or self._spaced or self._width == 1
        return len(cells) == self._width or (len(cells) > self._width and not wordy)
