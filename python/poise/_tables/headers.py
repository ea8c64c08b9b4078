"""Finds the header of a table whose columns are known by name, and lines it up with the rows."""

from __future__ import annotations

import re
from pathlib import Path

from poise._core import Lines
from poise._tables.delimiters import TITLE_ROWS, HeadingCounter
from poise._tables.numbers import SEPARATOR, is_numeric
from poise._tables.rows import Row, Rows, Table, read_lines, split_lines
from poise._text import reading

_MOST_CELLS_PER_CELL_WRITTEN = 100
_QUOTED = re.compile(r'"[^"]*"')
_GROUPED = re.compile(r"(?<![^, ])[-+]?[1-9]\d{0,2},\d{3}(\.\d+)?(?=,)")


def read_headed(
    path: Path,
    headings: HeadingCounter,
    decimal: str | None,
    sheet: str | None,
    encoding: str | None,
) -> tuple[Row, Table]:
    """The row near the top that has the most headings, and the table below it."""
    with reading(path):
        lines = read_lines(path, decimal, sheet, encoding)
        table = split_lines(path, lines, decimal, headings)
    if not table.rows:
        raise ValueError(f"{path}: the file is empty; give a header and rows of numbers")
    top = [row.header_cells for row in table.rows[:TITLE_ROWS]]

    def merit(k: int) -> tuple[int, int]:
        # A title can have a heading too. It has fewer cells, or between spaces it stands higher.
        count = headings(top[k])
        return count, k if count and table.delimiter == " " else sum(map(bool, top[k]))

    k = max(range(len(top)), key=merit)
    if (lost := _data_above(table, k, [headings(cells) for cells in top[: k + 1]])) is not None:
        raise table.error(
            table.rows[lost],
            f"this looks like a row of the table, but its header is on line {table.rows[k].line}; "
            "give the table one header, above all its rows, or if this is a title, remove it",
        )
    header = Row(table.rows[k].line, SEPARATOR.join(top[k]))
    body = table._replace(rows=table.rows[k + 1 :])
    _check_no_number_is_split(lines, header, body)
    return header, body


def _check_no_number_is_split(lines: Lines, header: Row, body: Table) -> None:
    """An unquoted 2,500 moves the cells after it along. Where the row ends in a blank they still
    fit under the header, and only the line's extra comma shows it."""
    if body.delimiter != "," or min(body.rows.widths, default=header.width) >= header.width:
        return
    counts = sorted(_commas(lines[row.line - 1]) for row in body.rows[:TITLE_ROWS])
    usual = max(counts[(len(counts) - 1) // 2], _commas(lines[header.line - 1]))
    for number, line in enumerate(lines, 1):
        if not line.rstrip().endswith(",") or number <= header.line or _commas(line) <= usual:
            continue
        if found := _GROUPED.search(_QUOTED.sub("", line)):
            raise body.error(
                Row(number, line),
                f"the row has more cells than the header and the other rows; if {found[0]} is one "
                "number, quote it or remove its comma, and otherwise remove the extra cell",
            )


def _commas(line: str) -> int:
    return (_QUOTED.sub("", line) if '"' in line else line).count(",")


def _data_above(table: Table, header: int, headings: list[int]) -> int | None:
    """A row that would pass for a title: one under an earlier header, or like the rows below."""
    rows = table.rows[: header + 2]
    if not headings[header] or len(rows) < header + 2:
        return None
    *above, _, below = [list(map(is_numeric, row.cells)) for row in rows]
    for k, numeric in enumerate(above):
        # A title may have a name and a value, or between spaces some words and a year.
        if len(numeric) < 3 or not any(numeric) or rows[k].is_comment:
            continue
        headed = k > 0 and 2 * headings[k - 1] > headings[header] and not any(above[k - 1])
        starts = {row.text[:1].isdigit() for row in (rows[k], rows[-1])}
        alike = numeric == below and len(starts) == 1 and sum(numeric) * above.count(below) > 1
        if alike or (headed and len(above[k - 1]) == len(numeric)):
            return k
    return None


def fit_header(header: Row, body: Table) -> Row:
    """The header with a cell above each column. Refuses rows whose cells could be misplaced."""
    if not body.rows:
        raise body.error(header, "there are no rows below the header; add some")
    widths = body.rows.widths
    # R writes no heading above its row numbers, nor does pandas between spaces.
    if max(widths) == header.width + 1 and _is_numbered(body.rows):
        header = Row(header.line, SEPARATOR + header.text)
    width = header.width
    if width * len(widths) > _MOST_CELLS_PER_CELL_WRITTEN * (sum(widths) + 10_000):
        raise body.error(
            header, f"the header has {width} cells, which the rows do not fill; cut it"
        )
    spaced = body.delimiter == " "
    if max(widths) > width or (spaced and min(widths) < width):
        k = next(k for k, n in enumerate(widths) if n > width or (spaced and n < width))
        remedy = (
            "name every column, and quote any cell that holds the separator"
            if widths[k] > width
            else "spaces do not show which is missing, so write NA there, or use commas"
        )
        raise body.error(
            body.rows[k], f"the row has {widths[k]} cells, but the header has {width}; {remedy}"
        )
    return header


def _is_numbered(rows: Rows) -> bool:
    return any(all(row.cell(0) == str(k) for k, row in enumerate(rows, first)) for first in (0, 1))
