"""The one reader of tables: from a text file or a workbook to rows of text cells."""

from __future__ import annotations

import csv
import itertools
import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from poise._numbers import SEPARATOR, AmbiguousMarkError, find_decimal_mark, is_number
from poise._text import open_text

_DELIMITERS = "\t;,|"  # in order of preference: a comma may also be a decimal mark
_SAMPLE_CHARACTERS = 2000
_ENDS_IN_NUMBER = re.compile(r"\d\W*$")


class Row(NamedTuple):
    line: int
    text: str
    """The cells joined by SEPARATOR, which takes a fraction of the memory of a list of them."""

    @property
    def cells(self) -> list[str]:
        return [cell.strip() for cell in self.text.split(SEPARATOR)]

    @property
    def header_cells(self) -> list[str]:
        # numpy.savetxt writes its header as a comment.
        return Row(self.line, self.text.removeprefix("#" + SEPARATOR).removeprefix("# ")).cells

    @property
    def width(self) -> int:
        return self.text.count(SEPARATOR) + 1


class Table(NamedTuple):
    path: Path
    delimiter: str | None
    rows: list[Row]
    """Without empty rows, empty cells at the end of a row, or empty columns on the left."""


def read_table(
    path: Path, sheet: str | None = None, encoding: str | None = None, heading: str | None = None
) -> Table:
    """`heading`, a cell that the header is known to have, helps to find the delimiter."""
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers", ".npz", ".mat", ".parquet", ".gz", ".zip"):
        raise ValueError(f"{path}: poise does not read {suffix} files; save it as .csv or .xlsx")
    if suffix in (".xlsx", ".xlsm"):
        return Table(path, None, _tidy(_workbook_rows(path, sheet)))
    with open_text(path, encoding) as file:
        lines = list(file)
    if lines and "\0" in lines[0]:
        raise ValueError(f"{path}:1: found a zero byte; if this is text, try --encoding utf-16-le")
    delimiter = _delimiter_around(heading, lines) or _find_delimiter(lines)
    return Table(path, delimiter, _tidy(_text_rows(path, lines, delimiter)))


def decimal_mark(table: Table, rows: list[Row], given: str | None) -> str:
    """The mark that the caller has `given`, or else the one that these rows of numbers use."""
    if given not in (None, ".", ","):
        raise ValueError(f"decimal is {given!r}; it must be '.' or ','")
    try:
        return given or find_decimal_mark([row.text for row in rows], table.delimiter)
    except AmbiguousMarkError as doubt:
        k, cell = doubt.args
        raise ValueError(
            f"{table.path}:{rows[k].line}: the mark in {cell} may be decimal or group thousands; "
            "name the decimal mark with --decimal . or --decimal , (decimal= in Python)"
        ) from None


def _split(lines: Iterable[str], delimiter: str) -> Any:
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _delimiter_around(heading: str | None, lines: list[str]) -> str | None:
    """The delimiter that sets `heading` apart from the most other cells in a line near the top."""
    if not heading:
        return None
    widths = [
        (len(cells), mark)
        for line in lines[:100]
        if heading.casefold() in line.casefold()
        for mark in _DELIMITERS
        for cells in [line.casefold().split(mark)]
        if len(cells) > 1 and heading.casefold() in (cell.strip(' "\n') for cell in cells)
    ]
    return max(widths)[1] if widths else None


def _find_delimiter(lines: list[str]) -> str:
    """The delimiter that best splits a late line, which is past any title, into numbers."""
    filled = (line for line in reversed(lines) if line.strip(_DELIMITERS + ' "\n'))
    # The very last may be a footnote, so it is the latest with a number at its end, or else that.
    late = list(itertools.islice(filled, 5)) or [""]
    last = next((line for line in late if _ENDS_IN_NUMBER.search(line[-40:])), late[0])
    splits: dict[str, list[str]] = {
        mark: next(_split([last[:_SAMPLE_CHARACTERS]], mark), []) for mark in _DELIMITERS
    }
    shares = {
        mark: sum(is_number(cell.strip() or "0") for cell in cells[1:]) / len(cells[1:])
        for mark, cells in splits.items()
        if len(cells) > 1
    }
    # Spaces also occur inside labels, so they separate cells only when nothing else does.
    return max(shares, key=shares.__getitem__, default=" ")


def _text_rows(path: Path, lines: list[str], delimiter: str) -> Iterator[Row]:
    if delimiter != " " and not any('"' in line for line in lines):
        for number, line in enumerate(lines, 1):
            yield Row(number, line.replace(delimiter, SEPARATOR))
        return
    reader = _split(lines, delimiter)
    try:
        for cells in reader:
            yield Row(reader.line_num, SEPARATOR.join(cells))
    except csv.Error as error:
        raise ValueError(f"{path}:{reader.line_num}: {error}; look for a missing quote") from None


def _with_uncalculated_formulas(path: Path, title: str, values: list[Any]) -> list[Any]:
    """A formula that no spreadsheet has calculated has no value. It must not pass for a blank."""
    import openpyxl

    with path.open("rb") as file:
        page = openpyxl.load_workbook(file, read_only=True)[title]
        page.reset_dimensions()
        return [
            [formula if value is None else value for value, formula in zip(*pair, strict=True)]
            for pair in zip(values, page.iter_rows(values_only=True), strict=True)
        ]


def _workbook_rows(path: Path, sheet: str | None) -> list[Row]:
    import openpyxl

    def rows_of(page: Any) -> list[Row]:
        page.reset_dimensions()
        values = list(page.iter_rows(values_only=True))
        if any(None in cells for cells in values):
            values = _with_uncalculated_formulas(path, page.title, values)
        rows = (
            Row(number, SEPARATOR.join("" if cell is None else str(cell) for cell in cells))
            for number, cells in enumerate(values, 1)
        )
        return [row for row in rows if row.text.strip(SEPARATOR)]

    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and other parts that we do not read
        try:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            pages = {p.title: rows_of(p) for p in book.worksheets if sheet in (None, p.title)}
        except Exception as error:  # openpyxl passes on whatever zipfile and its XML parser raise
            raise ValueError(f"{path}: not a readable workbook ({error}); save it again") from None
    used = [rows for rows in pages.values() if rows]
    if len(used) > 1 or not pages:
        raise ValueError(
            f"{path}: the workbook has the sheets {book.sheetnames}; choose one with --sheet "
            "(sheet= in Python)"
        )
    return used[0] if used else []


def _tidy(rows: Iterable[Row]) -> list[Row]:
    trimmed = (Row(line, text.rstrip(SEPARATOR + " \t\n\xa0")) for line, text in rows)
    kept = [row for row in trimmed if row.text]
    # A title on its own does not count: it may stand to the left of the table.
    indents = (len(row.text) - len(row.text.lstrip(SEPARATOR)) for row in kept if row.width > 1)
    margin = SEPARATOR * min(indents, default=0)
    return [Row(line, text.removeprefix(margin)) for line, text in kept] if margin else kept
