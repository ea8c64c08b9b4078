"""From a text file or a workbook to rows of text cells."""

from __future__ import annotations

import csv
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from poise._tables.numbers import SEPARATOR, AmbiguousMarkError, find_decimal_mark, is_number
from poise._text import open_text

TITLE_ROWS = 100
"""How far down a header is looked for."""

_DELIMITERS = "\t;,|"  # in order of preference: a comma may also be a decimal mark
_UNREAD = (".xls", ".xlsb", ".ods", ".numbers", ".npz", ".mat", ".parquet", ".gz", ".zip")
_BLOCK_ROWS = 256
_SAMPLE_CHARACTERS = 2000
_MOST_QUOTED = 2**17  # characters in a cell: the limit of the csv module
_ENDS_IN_NUMBER = re.compile(r"\d\W*$")
_COMMENT_MARK = re.compile(f"^#[ {SEPARATOR}]")

HeadingCounter = Callable[[list[str]], int]
"""How many of a row's cells name a column that is wanted."""


class Row(NamedTuple):
    line: int
    text: str
    """The cells joined by SEPARATOR, which takes a fraction of the memory of a list of them."""

    @property
    def cells(self) -> list[str]:
        return [cell.strip() for cell in self.text.split(SEPARATOR)]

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


class Table(NamedTuple):
    path: Path
    delimiter: str | None
    rows: list[Row]
    """Without empty rows, empty cells at the end of a row, or empty columns on the left."""

    def error(self, row: Row, message: str) -> ValueError:
        return ValueError(f"{self.path}:{row.line}: {message}")


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def read_lines(path: Path, sheet: str | None, encoding: str | None) -> list[str]:
    """A text file's lines, or a sheet's rows with their cells joined by SEPARATOR."""
    if is_workbook(path):
        from poise._tables.workbook import sheet_cells

        return list(map(SEPARATOR.join, sheet_cells(path, sheet)))
    if (suffix := path.suffix.lower()) in _UNREAD:
        raise ValueError(f"{path}: poise does not read {suffix} files; save it as .csv or .xlsx")
    with open_text(path, encoding) as file:
        start = file.readline(_SAMPLE_CHARACTERS).removeprefix("\ufeff")  # utf-16-le keeps its mark
        if "\0" in start:
            raise ValueError(
                f"{path}:1: found a zero byte; if this is text, try --encoding utf-16-le"
            )
        first = start if start.endswith("\n") else start + file.readline()
        return [first, *file] if first else []


def split_lines(
    path: Path, lines: list[str], decimal: str | None, headings: HeadingCounter | None = None
) -> Table:
    """`decimal` and `headings`, where they are known, help to find the delimiter."""
    if is_workbook(path):
        return Table(path, None, _tidy(enumerate(lines, 1), None))
    delimiter = _delimiter_of_header(lines, headings) or _delimiter_of_numbers(lines, decimal)
    rows = _tidy(_text_rows(path, lines, delimiter), delimiter)
    return Table(path, delimiter, _with_gaps(rows, lines) if delimiter == " " else rows)


def decimal_mark(table: Table, rows: Iterable[Row], given: str | None) -> str:
    """The mark that the caller has `given`, or else the one that these rows of numbers use."""
    if given not in (None, ".", ","):
        raise ValueError(f"decimal is {given!r}; it must be '.' or ','")
    if given or (table.delimiter != ";" and not any("," in text for _, text in table.rows)):
        return given or "."
    numbers = list(rows)
    try:
        return find_decimal_mark([row.text for row in numbers], table.delimiter)
    except AmbiguousMarkError as doubt:
        k, cell = doubt.args
        raise table.error(
            numbers[k],
            f"the mark in {cell} may be decimal or group thousands; "
            "name the decimal mark with --decimal . or --decimal , (decimal= in Python)",
        ) from None


def columns_at(rows: list[Row], places: list[int]) -> list[list[str]]:
    """The cells of some columns; blank where a row ends before them."""
    columns: list[list[str]] = [[] for _ in places]
    width = max(places, default=0) + 1
    padding = SEPARATOR * width
    for start in range(0, len(rows) if places else 0, _BLOCK_ROWS):
        texts = rows[start : start + _BLOCK_ROWS]
        block = [(text + padding).split(SEPARATOR, width) for _, text in texts]
        for column, j in zip(columns, places, strict=True):
            column += map(str.strip, map(itemgetter(j), block))
    return columns


def _split(lines: Iterable[str], delimiter: str) -> Any:
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _splits(line: str) -> dict[str, list[str]]:
    """The cells of the line's start, for each delimiter that it has; the space comes last."""
    start = line[:_SAMPLE_CHARACTERS]
    splits: dict[str, list[str]]
    splits = {mark: next(_split([start], mark), []) for mark in _DELIMITERS + " "}
    return {mark: list(map(str.strip, cells)) for mark, cells in splits.items() if len(cells) > 1}


def _delimiter_of_header(lines: list[str], headings: HeadingCounter | None) -> str | None:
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


def _delimiter_of_numbers(lines: list[str], decimal: str | None) -> str:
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
    counts = {mark: sum(is_number(c or "0") for c in cells[1:]) for mark, cells in splits.items()}
    best = max(counts, key=lambda mark: counts[mark] / (len(splits[mark]) - 1), default=" ")
    # Spaces also occur inside labels and beside delimiters, so they must do plainly better.
    numbers = sum(is_number(word) and word == word.strip(",") for word in words[1:])
    plain = "\t" not in splits and not any(mark in word for word in words[2:] for mark in ";|")
    return " " if plain and numbers > counts.get(best, 0) else best


def _text_rows(path: Path, lines: list[str], delimiter: str) -> Iterator[tuple[int, str]]:
    if not any('"' in line for line in lines):
        if delimiter == " ":
            yield from enumerate(map(SEPARATOR.join, map(str.split, lines)), 1)
        else:
            yield from enumerate((line.replace(delimiter, SEPARATOR) for line in lines), 1)
        return
    # A quote that is never closed would swallow the rest of the file, and so this last empty line.
    reader, start = _split([*lines, ""], delimiter), 1
    try:
        for cells in reader:
            if cells and reader.line_num > len(lines):
                raise csv.Error("the file ends inside a quoted cell")
            # pandas writes "" for a missing value in a single column, unlike an empty row.
            yield start, "NA" if cells == [""] and delimiter == " " else SEPARATOR.join(cells)
            start = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"{path}:{start}: {error}; look for a missing quote") from None


def _with_gaps(rows: list[Row], lines: list[str]) -> list[Row]:
    """Where one space follows every cell, as pandas writes them, two in a row enclose a blank."""
    full = max((row.width for row in rows[len(rows) // 2 :]), default=0)

    def restored(row: Row) -> Row:
        line = lines[row.line - 1]
        cells = next(csv.reader([line], delimiter=" ")) if len(line) < _MOST_QUOTED else []
        return Row(row.line, SEPARATOR.join(cells)) if len(cells) == full else row

    return [restored(row) if row.width < full else row for row in rows]


def _is_labelled_row(rows: list[Row]) -> bool:
    """Whether the last row, which starts like a comment, is rather one with a label such as # 3."""
    cells = rows[-1].cells[1:]
    has_labels = len(rows) < 2 or not is_number(rows[-2].cell(0))
    return has_labels and any(map(is_number, cells))


def _tidy(texts: Iterable[tuple[int, str]], delimiter: str | None) -> list[Row]:
    # Between spaces an empty cell is quoted, and tells a whole row from one with a gap.
    padding = "" if delimiter == " " else SEPARATOR + " \t\n\xa0"
    kept = [Row(line, text.rstrip(padding)) for line, text in texts if text and not text.isspace()]
    while kept and kept[-1].is_comment and (delimiter == " " or not _is_labelled_row(kept)):
        kept.pop()
    # A title on its own does not count: it may stand to the left of the table. One row shows no
    # margin: its first number may be missing.
    wide = (text for _, text in kept if SEPARATOR in text)
    if len(kept) == 1 or not all(text.startswith(SEPARATOR) for text in wide):
        return kept
    indents = (len(row.text) - len(row.text.lstrip(SEPARATOR)) for row in kept if row.width > 1)
    margin = SEPARATOR * min(indents, default=0)
    return [Row(line, text.removeprefix(margin)) for line, text in kept]
