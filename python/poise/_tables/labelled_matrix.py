"""Tells a table's title and labels from its numbers, and refuses to guess where it cannot."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from poise._arrays import Array
from poise._tables.numbers import INFINITIES, SEPARATOR, is_number, parse_finite, plain_numbers
from poise._tables.rows import Row, Table, decimal_mark, split_lines

_HEADER_HINT = "say whether it holds labels with --header or --no-header (header= in Python)"
_INDEX_HINT = "say whether it holds labels with --index or --no-index (index= in Python)"
_SAMPLE_LINES = 16
_BLOCK_CELLS = 20_000
_TOTALS = re.compile(r"((grand |sub-?|row |column )?(total|sum|mean|average)s?|avg|all|overall):?")
_PLACEHOLDER = re.compile(r"[-?\u2013\u2014]+|#[A-Z]+[!?]|#{3,}")
_DECORATED_NUMBER = re.compile(r"[-+(\u2013$\xa3\u20ac ]*\d[\d.,]*[)$\xa3\u20ac ]*")


class LabelledMatrix(NamedTuple):
    values: Any
    row_labels: list[str] | None
    column_labels: list[str] | None


def matrix_from_rows(
    table: Table, header: bool | None, index: bool | None, decimal: str | None, infinite: bool
) -> LabelledMatrix:
    """`header` and `index` say whether the first row and column hold labels; None works it out."""
    rows = _without_title(table)
    if rows and header is None:
        header = _has_header(table, rows, index)
    names, body = (rows[0].header_cells, rows[1:]) if rows and header else (None, rows)
    if not body:
        raise ValueError(f"{table.path}: found no numbers; give a table with one in every cell")

    first = [row.cell(0) for row in body]
    width = max(row.width for row in body)
    if not any(map(_is_numeric, body[-1].cells)):
        raise table.error(body[-1], "this line has no numbers; fill them in, or remove the line")
    if width == 1 and table.delimiter == " " and decimal is None:
        _check_no_commas(table, body)
    if index is None:
        _check_no_totals(table, body[-1], first[-1], names)
        index = _has_index(table, body, first, names, width)
    if names is not None:
        if len(names) not in (width, width - index):
            problem = f"the header has {len(names)} cells, but the rows below have {width}"
            raise table.error(
                rows[0], f"{problem}; give each column one label and one number per row"
            )
        names = names[len(names) - width + index :]
    values = _parse(table, body, max(1, width - index), index, decimal, infinite)
    return LabelledMatrix(values, first if index else None, names)


def plain_matrix(
    path: Path, lines: list[str], header: bool | None, index: bool | None, decimal: str | None
) -> LabelledMatrix | None:
    """The same, sooner, for a long file whose rows are all finite numbers alone; otherwise None.

    Only its first lines are searched for labels. Numbers that would pass for labels, by counting or
    rising, do so from the start, so what raises no doubt there raises none in the whole.
    """
    if len(lines) <= 2 * _SAMPLE_LINES:
        return None
    try:
        top = split_lines(path, lines[:_SAMPLE_LINES], decimal)
        sample = matrix_from_rows(top, header, index, decimal, infinite=False)
        body = top.rows[-len(sample.values) :]
        mark = decimal_mark(top, body, decimal)
    except ValueError:
        return None
    # Between semicolons, a later 1.234 could still be either kind of number.
    unsure = top.delimiter == ";" and mark == "." and decimal is None
    if sample.row_labels is not None or len(body) < _SAMPLE_LINES // 2 or unsure:
        return None
    end = next(k for k in range(len(lines), 0, -1) if not lines[k - 1].isspace())
    values = plain_numbers(lines[body[0].line - 1 : end], mark, (), top.delimiter or " ")
    if values is None or not np.array_equal(values[: len(body)], sample.values):
        return None
    return sample._replace(values=values) if np.isfinite(values).all() else None


def _is_numeric(cell: str) -> bool:
    """Also true of a price or a placeholder: that is refused, where as a label it would be lost."""
    return is_number(cell) or any(p.fullmatch(cell) for p in (_DECORATED_NUMBER, _PLACEHOLDER))


def _repeats_one_word(row: Row) -> bool:
    """As a row of numbers that are yet to come may, and a header does not."""
    cells = row.cells[1:]
    return len(cells) > 1 and len(set(cells)) == 1


def _is_text(cell: str) -> bool:
    return bool(cell) and not _is_numeric(cell)


def _is_prose(cells: list[str]) -> bool:
    """Whether the cells are words with the odd number, as a title that has commas splits into."""
    return 0 < sum(map(_is_numeric, cells)) < sum(map(_is_text, cells))


def _counts_from(start: int, cells: list[str]) -> bool:
    return cells == [str(k) for k in range(start, start + len(cells))]


def _is_count(cells: list[str]) -> bool:
    return _counts_from(0, cells) or _counts_from(1, cells)


def _increases(cells: list[str]) -> bool:
    values = [parse_finite(cell.replace(",", "."), ".") for cell in cells]
    numbers = [value for value in values if value is not None]
    return len(numbers) == len(cells) and all(a < b for a, b in itertools.pairwise(numbers))


def _without_title(table: Table) -> list[Row]:
    """Drops the lines of text above the header, or above the numbers if there is no header."""
    rows = table.rows
    last = next((row for row in reversed(rows) if any(map(_is_numeric, row.cells))), None)
    if last is None:
        return []
    labelled = last.width > 1 and _is_text(last.cell(0))
    for k, (row, below) in enumerate(itertools.pairwise(rows)):
        cells = row.header_cells
        if not _is_text(next(filter(None, cells), "")):
            return rows[k:]
        # Between spaces, a long title has many cells; otherwise too many are a header's fault.
        fits = len(cells) >= max(2, last.width - 1)
        fits = fits and (len(cells) <= last.width or table.delimiter != " ")
        if _is_prose(cells) and (row.is_comment or (len(cells) != last.width and not labelled)):
            continue
        if fits and below.width == 1 < last.width and table.delimiter != " ":
            return rows[k:]  # a header, above a row whose numbers are missing
        if fits and below.width == last.width and _repeats_one_word(below):
            return rows[k:]
        if not any(map(_is_numeric, below.cells[1:] or below.cells)):
            continue
        if fits or (labelled and (last.width == 2 or any(map(_is_numeric, cells)))):
            return rows[k:]
    return rows[-1:]


def _check_no_commas(table: Table, column: list[Row]) -> None:
    if row := next((row for row in column if "," in row.text), None):
        raise table.error(
            row,
            f"{row.text!r:.60} may be two cells, above a last row that is short, or one number; "
            "complete the rows, or name the decimal mark with --decimal , or --decimal .",
        )


def _check_no_totals(table: Table, row: Row, label: str, names: list[str] | None) -> None:
    for kind, last in (("row", label), ("column", names[-1] if names else "")):
        if _TOTALS.fullmatch(last.lower()):
            remedy = "remove it, or keep it with --index or --no-index (index= in Python)"
            raise table.error(row, f"the last {kind} is called {last!r}, like a summary; {remedy}")


def _has_header(table: Table, rows: list[Row], index: bool | None) -> bool:
    top = rows[0].header_cells
    corner, rest = top[0], top[1:]
    below = [row.cell(0) for row in rows[1:]]
    if not any(map(_is_numeric, top)):
        return True
    if not below:
        return False
    if rows[0].is_comment and not rows[1].is_comment and not any(map(_is_text, top)):
        return True
    labelled = all(map(_is_text, below)) if index is None else index
    if labelled and (not corner or len(top) == rows[1].width - 1):
        return True
    if not corner and (any(map(_is_text, rest)) or (_is_count(rest) and _is_count(below))):
        return True

    if not corner:
        doubt = "starts with a blank, which is either a table's corner or a missing number"
    elif _is_text(corner) and not labelled and not any(map(_is_text, below)):
        doubt = f"starts with the text {corner!r}, above a column of numbers"
    elif labelled and _increases(rest) and (len(rest) > 2 or len(rest) == len(below) > 1):
        doubt = f"rises {rest[0]}, {rest[1]}, ..., like labels"
    elif (
        len(top) > 1
        and _counts_from(0, top)
        and (len(top) > 2 or len(rows) != 2 or "." in rows[1].text)
    ):
        doubt = "counts from 0, like the column numbers that pandas writes"
    else:
        return False
    raise table.error(rows[0], f"the first row {doubt}; {_HEADER_HINT}")


def _has_index(
    table: Table, body: list[Row], first: list[str], names: list[str] | None, width: int
) -> bool:
    if width == 1:
        return False
    if not any(map(_is_numeric, first)) and any(first):
        return True
    if names is not None and not names[0]:
        return True
    counts = _counts_from(0, first) or (names is not None and _counts_from(1, first))
    if names is not None and len(names) == width - 1:
        if counts or any(map(_is_text, first)):
            return True
        doubt = "has no label above it"
    elif (counts and len(first) > 1 and (names is not None or len(first) > 2 or width == 3)) or (
        # R heads one column and its row numbers with one name, which looks like a title.
        width == 2 and len(table.rows) > len(first) > 2 and _counts_from(1, first)
    ):
        doubt = f"counts {first[0]}, {first[1]}, ..., like row numbers"
    elif (
        names is not None and _increases(first) and (len(first) > 2 or len(first) == width - 1 > 1)
    ):
        doubt = f"rises {first[0]}, {first[1]}, ..., like labels"
    elif names is not None and any(mark in names[0] for mark in "\\/"):
        doubt = f"holds numbers, under the corner {names[0]!r}"
    else:
        return False
    raise table.error(body[0], f"the first column {doubt}; {_INDEX_HINT}")


def _parse(
    table: Table, body: list[Row], width: int, index: bool, decimal: str | None, infinite: bool
) -> Array:
    def numbers(rows: list[Row]) -> Iterator[Row]:
        return (Row(r.line, r.text.partition(SEPARATOR)[2]) if index else r for r in rows)

    mark = decimal_mark(table, numbers(body), decimal)
    words = INFINITIES if infinite else {}
    blocks, size = [], _BLOCK_CELLS // width + 1
    for start in range(0, len(body), size):
        rows = list(numbers(body[start : start + size]))
        texts = [row.text for row in rows]
        block = plain_numbers(texts, mark) if all(texts) else None
        if block is None or block.shape != (len(rows), width) or not np.isfinite(block).all():
            block = np.array(
                [_parse_row(table, r, k, width, mark, words) for k, r in enumerate(rows, start)]
            )
        blocks.append(block)
    return np.concatenate(blocks)


def _parse_row(
    table: Table, row: Row, k: int, width: int, decimal: str, words: dict[str, float]
) -> Array:
    values = []
    for j, cell in enumerate(row.cells + [""] * (width - row.width)):
        value = words.get(cell.lower(), parse_finite(cell, decimal))
        if value is None:
            found = f"is {cell!r:.60}" if cell else "is blank"
            remedy = "every cell needs a finite number"
            if not cell and width == 2 and table.delimiter == "," and j == 1:
                remedy += "; for one column with decimal commas use --decimal ,"
            elif _DECORATED_NUMBER.fullmatch(cell):
                remedy += f", written like -1234{decimal}5"
            elif _is_text(cell) and (k == 0 or j == 0):
                remedy += f", or if it is a label use --{'index' if j == 0 else 'header'}"
            raise table.error(row, f"row {k + 1}, column {j + 1} {found}; {remedy}")
        values.append(value)
    return np.array(values)
