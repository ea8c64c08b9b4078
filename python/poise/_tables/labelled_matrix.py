"""From the lines of a table to a matrix and its labels."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from poise._arrays import Array
from poise._core import Lines
from poise._tables.labels import SAMPLE, check_lone_label, has_header, has_index, title_hint
from poise._tables.numbers import (
    DECORATED_NUMBER,
    INFINITIES,
    LONGEST_NUMBER,
    is_numeric,
    is_text,
    parse_finite,
    plain_numbers,
)
from poise._tables.rows import Row, Rows, Table, decimal_mark, is_workbook, split_lines
from poise._tables.summaries import check_no_summary
from poise._tables.titles import without_title

_SAMPLE_LINES = 2 * SAMPLE
_BLOCK_CELLS = 20_000
_TOTALS = re.compile(r"((grand |sub-?|row |column )?(total|sum|mean|average)s?|avg|all|overall):?")
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+\s*")
_SELDOM_TWO_NUMBERS = re.compile(r"^-0,|,0\d|,\d{10}")


class LabelledMatrix(NamedTuple):
    values: Any
    row_labels: list[str] | None
    column_labels: list[str] | None


def matrix_from_lines(
    path: Path,
    lines: Lines,
    header: bool | None,
    index: bool | None,
    decimal: str | None,
    infinite: bool,
) -> LabelledMatrix:
    """`header` and `index` say whether the first row and column hold labels; None works it out."""
    return _plain_matrix(path, lines, header, index, decimal) or _any_matrix(
        split_lines(path, lines, decimal), lines, header, index, decimal, infinite
    )


def _any_matrix(
    table: Table,
    lines: Lines,
    header: bool | None,
    index: bool | None,
    decimal: str | None,
    infinite: bool,
) -> LabelledMatrix:
    rows = without_title(table)
    guessed = header is None
    if rows and header is None:
        header = has_header(table, rows, lines, index)
    names, body = (rows[0].header_cells, rows[1:]) if rows and header else (None, rows)
    if not body:
        raise ValueError(f"{table.path}: found no numbers; give a table with one in every cell")

    first, width = body.column(0), max(body.widths)
    if not any(map(is_numeric, body[-1].cells)):
        raise table.error(body[-1], "this line has no numbers; fill them in, or remove the line")
    if 2 * body.widths.count(width) < len(body) and (names is None or len(names) < width):
        raise table.error(
            body[body.widths.index(width)],
            f"the row has {width} cells, which is more than most; give every row as many",
        )
    if decimal is None and (width, table.delimiter) in ((1, " "), (2, ",")):
        _check_commas(table, body, lines)
    if guessed and width == 1 and len(body) < len(table.rows):
        above = table.rows[-len(body) - 1]
        check_lone_label(table, above, " ".join(above.cells), f"--skip {above.line}")
    asked = index is not None
    if index is None:
        _check_no_totals(table, body[-1], first[-1], names)
        index = has_index(table, body, lines, names)
        if index and len(body) == 1:
            check_lone_label(table, body[0], first[0], "--index")
    if index and any(first) and not all(first):
        raise table.error(
            body[first.index("")],
            "the row has no label; give it one, or if it is the header, "
            "pass over the lines above it with --skip (skip= in Python)",
        )
    if names is not None:
        if len(names) not in (width, width - index):
            raise table.error(
                rows[0],
                f"the header has {len(names)} cells, but the rows below have {width}; "
                f"give each column one label and one number per row; {title_hint(rows[0])}",
            )
        names = names[len(names) - width + index :]
    values = _parse(table, body, max(1, width - index), index, decimal, infinite)
    if not asked:
        check_no_summary(values, first if index else None, names, table.path)
    return LabelledMatrix(values, first if index else None, names)


def _plain_matrix(
    path: Path, lines: Lines, header: bool | None, index: bool | None, decimal: str | None
) -> LabelledMatrix | None:
    """The same, sooner, for a long file whose rows are all finite numbers alone; otherwise None.

    Only its first lines are searched for labels. Numbers that would pass for labels, by counting or
    rising, do so from the start, so what raises no doubt there raises none in the whole.
    """
    if len(lines) <= 2 * _SAMPLE_LINES or is_workbook(path):
        return None
    try:
        top = split_lines(path, lines[:_SAMPLE_LINES], decimal)
        sample = _any_matrix(top, lines, header, index, decimal, infinite=False)
        body = top.rows[-len(sample.values) :]
        mark = decimal_mark(top, body, decimal)
    except ValueError:
        return None
    # Between semicolons, a later 1.234 could still be either kind of number.
    unsure = top.delimiter == ";" and mark == "." and decimal is None
    if sample.row_labels is not None or len(body) < SAMPLE or unsure:
        return None
    end = next(k for k in range(len(lines), 0, -1) if not lines[k - 1].isspace())
    values = plain_numbers(lines[body[0].line - 1 : end], mark, (), top.delimiter or " ")
    if values is None or not np.array_equal(values[: len(body)], sample.values):
        return None
    return sample._replace(values=values) if np.isfinite(values).all() else None


def _check_commas(table: Table, body: Rows, lines: Lines) -> None:
    """One column with decimal commas is just like two columns of whole numbers."""
    if table.delimiter == " ":
        commas = (row for row in body if "," in row.text)
        row = next((row for row in commas if '"' not in lines[row.line - 1]), None)
    else:
        top = {row: lines[row.line - 1] for row in body[:SAMPLE]}
        headed = len(table.rows) > len(body) and table.rows[-len(body) - 1].width == 1
        odd = (row for row, line in top.items() if headed or _SELDOM_TWO_NUMBERS.search(line))
        row = next(odd, None) if all(map(_DECIMAL_COMMA.fullmatch, top.values())) else None
    if row:
        raise table.error(
            row,
            f"{lines[row.line - 1].strip()!r:.60} may be two cells or one number; complete any "
            "short row, or name the decimal mark with --decimal , or --decimal .",
        )


def _check_no_totals(table: Table, row: Row, label: str, names: list[str] | None) -> None:
    for kind, last in (("row", label), ("column", names[-1] if names else "")):
        if _TOTALS.fullmatch(last.lower()):
            remedy = "remove it, or keep it with --index or --no-index (index= in Python)"
            raise table.error(row, f"the last {kind} is called {last!r}, like a summary; {remedy}")


def _parse(
    table: Table, body: Rows, width: int, index: bool, decimal: str | None, infinite: bool
) -> Array:
    if index:
        body = Rows(body.texts.without_first_cell())
    mark = decimal_mark(table, body, decimal)
    words = INFINITIES if infinite else {}
    values, size = np.empty((len(body), width)), _BLOCK_CELLS // width + 1
    for start in range(0, len(body), size):
        rows = body[start : start + size]
        block = plain_numbers(rows.texts, mark)
        if block is None or block.shape != (len(rows), width) or not np.isfinite(block).all():
            block = np.array(
                [_parse_row(table, r, k, width, mark, words) for k, r in enumerate(rows, start)]
            )
        values[start : start + size] = block
    return values


def _parse_row(
    table: Table, row: Row, k: int, width: int, decimal: str, words: dict[str, float]
) -> Array:
    values = []
    for j, cell in enumerate(row.cells + [""] * (width - row.width)):
        value = words.get(cell.lower(), parse_finite(cell, decimal))
        if value is None:
            found = f"is {cell!r:.60}" if cell else "is blank"
            remedy = _remedy(table, cell, (k, j), width, decimal)
            raise table.error(row, f"row {k + 1}, column {j + 1} {found}; {remedy}")
        values.append(value)
    return np.array(values)


def _remedy(table: Table, cell: str, place: tuple[int, int], width: int, decimal: str) -> str:
    k, j = place
    remedy = "every cell needs a finite number"
    if len(cell) > LONGEST_NUMBER:
        return f"{remedy} of at most {LONGEST_NUMBER} characters"
    if DECORATED_NUMBER.fullmatch(cell):
        return f"{remedy}, written like -1234{decimal}5"
    if not cell and width == 2 and table.delimiter == "," and j == 1:
        remedy += "; for one column with decimal commas use --decimal ,"
    elif j == 0 and (is_text(cell) or (k == 0 and not cell)):
        remedy += ", or if the column holds labels use --index"
    if k == 0:
        remedy += "; if the row is a header or a title, use --header or --skip"
    return remedy
