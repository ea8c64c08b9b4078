"""The cells of one sheet of an Excel workbook, as text."""

from __future__ import annotations

import itertools
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import openpyxl

from poise._tables.numbers import as_cell, is_number

MOST_UNPACKED_BYTES = 2**30
_ROWS_TO_A_NUMBER = 200


def sheet_cells(path: Path, sheet: str | None, decimal: str | None) -> list[list[str]]:
    """Row by row from the top. With no `sheet` named, it is the only one that shows numbers.

    Numbers are written with the `decimal` mark, so that they read back as themselves.
    """
    with _opened(path, data_only=False) as book:
        pages = book.worksheets
        shown = [page for page in pages if page.sheet_state == "visible"]
        if sheet is None:
            found = list(filter(_has_numbers, shown)) if len(shown) > 1 else shown
        else:
            found = [page for page in pages if page.title.casefold() == str(sheet).casefold()]
        rows = list(_rows(found[0], values_only=True)) if len(found) == 1 else None
    if rows is None:
        raise ValueError(
            f"{path}: the workbook has the sheets {[page.title for page in pages]}; "
            "choose one with --sheet (sheet= in Python)"
        )
    if any(any(map(_is_formula, row)) for row in rows):
        with _opened(path, data_only=True) as book:
            results = _rows(book[found[0].title], values_only=False)
            rows = [list(map(_result, *pair)) for pair in zip(results, rows, strict=True)]
    return [["" if value is None else as_cell(value, decimal) for value in row] for row in rows]


@contextmanager
def _opened(path: Path, data_only: bool) -> Iterator[Any]:
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about parts that we do not read
        try:
            size = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
            if size <= MOST_UNPACKED_BYTES:
                book = openpyxl.load_workbook(file, read_only=True, data_only=data_only)
                with closing(book):
                    yield book
                return
        except MemoryError:
            raise
        except Exception as error:  # openpyxl passes on whatever zipfile and its XML parser raise
            raise ValueError(f"{path}: not a readable workbook ({error}); save it again") from None
    raise ValueError(
        f"{path}: the workbook unpacks to {size} bytes, and the limit is {MOST_UNPACKED_BYTES}; "
        "save the table as .csv"
    )


def _rows(page: Any, **options: Any) -> Any:
    page.reset_dimensions()  # some programs declare a wrong size
    return page.iter_rows(**options)


def _has_numbers(page: Any) -> bool:
    rows = itertools.islice(_rows(page, values_only=True), _ROWS_TO_A_NUMBER)
    return any(is_number(str(value)) or _is_formula(value) for row in rows for value in row)


def _is_formula(value: object) -> bool:
    return value.startswith("=") if isinstance(value, str) else hasattr(value, "ref")


def _result(cell: Any, written: object) -> object:
    """A formula that no spreadsheet has calculated has no value. It must not pass for a blank."""
    return written if cell.value is None and cell.data_type != "str" else cell.value
