"""From a text file or a workbook to rows of text cells."""

from __future__ import annotations

import csv
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, overload

from poise._core import Lines
from poise._tables.delimiters import HeadingCounter, find_delimiter, split_cells
from poise._tables.numbers import SEPARATOR, AmbiguousMarkError, find_decimal_mark, is_number
from poise._text import open_text

_UNREAD = (".xls", ".xlsb", ".ods", ".numbers", ".npz", ".mat", ".parquet", ".gz", ".zip")
_SAMPLE_CELLS = 5000
_PIECE_CHARACTERS = 2**18
_MOST_QUOTED = 2**17  # characters in a cell: the limit of the csv module
_GROUPING_SPACE = re.compile(r"(?<=\d)[\xa0\u202f](?=\d{3}(?!\d))")
_ENDS_IN_ZERO = re.compile(r"-?\d+\.\d\d0")
_SHORT_INTEGER = re.compile(r"-?[1-9]\d{0,2}")
_COMMENT_MARK = re.compile(f"^#[ {SEPARATOR}]")


class Row(NamedTuple):
    line: int
    text: str
    """The cells joined by SEPARATOR."""

    @property
    def cells(self) -> list[str]:
        return list(map(str.strip, self.text.split(SEPARATOR)))

    @property
    def is_comment(self) -> bool:
        """numpy.savetxt writes its header and its footer as comments."""
        return _COMMENT_MARK.match(self.text) is not None

    @property
    def header_cells(self) -> list[str]:
        return Row(self.line, _COMMENT_MARK.sub("", self.text, 1)).cells

    def cell(self, j: int) -> str:
        cells = self.text.split(SEPARATOR, j + 1)
        return cells[j].strip() if j < len(cells) else ""

    @property
    def width(self) -> int:
        return self.text.count(SEPARATOR) + 1


class Rows(Sequence[Row]):
    """Work on a long table goes through `texts`, and makes no `Row`."""

    def __init__(self, texts: Lines) -> None:
        self.texts = texts

    def __len__(self) -> int:
        return len(self.texts)

    @overload
    def __getitem__(self, k: int) -> Row: ...
    @overload
    def __getitem__(self, k: slice) -> Rows: ...
    def __getitem__(self, k: int | slice) -> Row | Rows:
        if isinstance(k, slice):
            return Rows(self.texts[k])
        return Row(self.texts.number(k), self.texts[k])

    def __iter__(self) -> Iterator[Row]:
        return map(Row, map(self.texts.number, range(len(self))), self.texts)

    @cached_property
    def widths(self) -> list[int]:
        return self.texts.widths()

    def column(self, j: int) -> list[str]:
        return self.texts.columns([j])[0]

    def columns(self, places: list[int]) -> list[list[str]]:
        """The cells of some columns; blank where a row ends before them."""
        rising = sorted(set(places))
        found = dict(zip(rising, self.texts.columns(rising), strict=True))
        return [found[j] for j in places]

    def rewritten(self, texts: Iterable[str]) -> Rows:
        return Rows(Lines(texts, list(map(self.texts.number, range(len(self))))))


class Table(NamedTuple):
    path: Path
    delimiter: str | None
    rows: Rows
    """Without empty rows, empty cells at the end of a row, or empty columns on the left."""

    def error(self, row: Row, message: str) -> ValueError:
        return ValueError(f"{self.path}:{row.line}: {message}")


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def read_lines(path: Path, decimal: str | None, sheet: str | None, encoding: str | None) -> Lines:
    """A text file's lines, or a sheet's rows with their cells joined by SEPARATOR."""
    if is_workbook(path):
        from poise._tables.workbook import sheet_cells

        return Lines(map(SEPARATOR.join, sheet_cells(path, sheet, decimal)))
    if (suffix := path.suffix.lower()) in _UNREAD:
        raise ValueError(f"{path}: poise does not read {suffix} files; save it as .csv or .xlsx")
    with open_text(path, encoding) as file:
        start = file.readline(_PIECE_CHARACTERS).removeprefix("\ufeff")  # utf-16-le keeps its mark
        if "\0" in start:
            raise ValueError(
                f"{path}:1: found a zero byte; if this is text, try --encoding utf-16-le"
            )
        first = start if start.endswith("\n") else start + file.readline()
        pieces = iter(lambda: file.read(_PIECE_CHARACTERS) + file.readline(), "")
        return Lines.cut(itertools.chain([first], pieces))


def split_lines(
    path: Path, lines: Lines, decimal: str | None, headings: HeadingCounter | None = None
) -> Table:
    if is_workbook(path):
        return Table(path, None, _tidy(lines.rows(SEPARATOR, True), None))
    delimiter = find_delimiter(lines, decimal, headings)
    rows = _tidy(_rows(path, lines, delimiter), delimiter)
    return Table(path, delimiter, _with_gaps(rows, lines) if delimiter == " " else rows)


def decimal_mark(
    table: Table, rows: Rows, given: str | None, places: list[int] | None = None
) -> str:
    """The mark that is `given`, or else the one that these rows use, or their cells at `places`."""
    if given not in (None, ".", ","):
        raise ValueError(f"decimal is {given!r}; it must be '.' or ','")
    if given:
        return given
    plain = table.delimiter != ";" and not table.rows.texts.has(",")
    # A workbook's numbers have no groups, and between commas none has a decimal comma.
    if plain and (table.delimiter in (None, ",") or not _mixes_groups_and_integers(rows, places)):
        return "."
    texts = (
        Lines(map(SEPARATOR.join, zip(*rows.columns(places), strict=True)))
        if places
        else rows.texts
    )
    try:
        mark = find_decimal_mark(texts)
        if mark == "," and table.delimiter is None and texts.has("."):
            # Text has the commas, and the workbook's own numbers the points.
            k, row = next((k, row) for k, row in enumerate(Rows(texts)) if "." in row.text)
            raise AmbiguousMarkError(k, next(cell for cell in row.cells if "." in cell))
        return mark
    except AmbiguousMarkError as doubt:
        k, cell = doubt.args
        raise table.error(
            rows[k],
            f"the mark in {cell} may be decimal or group thousands; "
            "name the decimal mark with --decimal . or --decimal , (decimal= in Python)",
        ) from None


def _mixes_groups_and_integers(rows: Rows, places: list[int] | None) -> bool:
    """Whether a column starts with cells like 2.500 and 300. Decimals would be 2.5, or 300.000."""
    top = rows[: _SAMPLE_CELLS // rows[0].width + 2] if rows else rows
    columns = top.columns(places or [*range(max(top.widths, default=0))])
    return any(
        any(map(_ENDS_IN_ZERO.fullmatch, cells)) and any(map(_SHORT_INTEGER.fullmatch, cells))
        for cells in map(set, columns)
    )


def _rows(path: Path, lines: Lines, delimiter: str) -> Lines:
    """Between spaces an empty cell is quoted, and tells a whole row from one with a gap."""
    if delimiter != " " and lines.has('"'):
        lines = lines.without_idle_quotes(delimiter) or lines
    if lines.has('"') or (delimiter != " " and lines.has(SEPARATOR)):
        return Lines(_unquoted(path, lines, delimiter)).rows(SEPARATOR, delimiter != " ")
    if delimiter != " ":
        return lines.rows(delimiter, True)
    plain = (line if line.isascii() else _GROUPING_SPACE.sub("'", line) for line in lines)
    return Lines(map(SEPARATOR.join, map(str.split, plain))).rows(SEPARATOR, False)


def _unquoted(path: Path, lines: Lines, delimiter: str) -> Iterator[str]:
    """For each line, the cells of the row that starts there, joined by SEPARATOR."""
    # A quote that is never closed would swallow the rest of the file, and so this last empty line.
    reader, start = split_cells(itertools.chain(lines, [""]), delimiter), 1
    try:
        for cells in reader:
            if cells and reader.line_num > len(lines):
                raise csv.Error("the file ends inside a quoted cell")
            # pandas writes "" for a missing value in a single column, unlike an empty row.
            yield "NA" if cells == [""] and delimiter == " " else SEPARATOR.join(cells)
            yield from [""] * (reader.line_num - start)
            start = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"{path}:{start}: {error}; look for a missing quote") from None


def _with_gaps(rows: Rows, lines: Lines) -> Rows:
    """Where one space follows every cell, as pandas writes them, two in a row enclose a blank."""
    full = max(rows.widths[len(rows) // 2 :], default=0)

    def restored(row: Row) -> str:
        if row.width >= full or len(line := lines[row.line - 1]) >= _MOST_QUOTED:
            return row.text
        cells = next(csv.reader([line], delimiter=" "))
        return SEPARATOR.join(cells) if len(cells) == full else row.text

    return rows.rewritten(map(restored, rows)) if min(rows.widths, default=0) < full else rows


def _is_labelled_row(rows: Rows) -> bool:
    """Whether the last row, which starts like a comment, is rather one with a label such as # 3."""
    cells = rows[-1].cells[1:]
    has_labels = len(rows) < 2 or not is_number(rows[-2].cell(0))
    return has_labels and any(map(is_number, cells))


def _tidy(texts: Lines, delimiter: str | None) -> Rows:
    rows = Rows(texts)
    while rows and rows[-1].is_comment and (delimiter == " " or not _is_labelled_row(rows)):
        rows = rows[:-1]
    return _without_margin(rows)


def _without_margin(rows: Rows) -> Rows:
    """A title may stand left of the table. In one row alone, the first number may be missing."""
    outside = (text for text in rows.texts if text[0] != SEPARATOR)
    if len(rows) == 1 or any(SEPARATOR in text or is_number(text.strip()) for text in outside):
        return rows
    indents = (len(text) - len(text.lstrip(SEPARATOR)) for text in rows.texts)
    margin = SEPARATOR * min(filter(None, indents), default=0)
    return rows.rewritten(text.removeprefix(margin) for text in rows.texts)
