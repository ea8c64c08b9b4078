"""Forecasts from a table with a header, in which cells may be missing."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from poise import _core
from poise._arrays import Array
from poise._forecast import columns as roles
from poise._forecast.input import Forecasts
from poise._tables.headers import fit_header, read_headed
from poise._tables.numbers import (
    DECORATED_NUMBER,
    MISSING,
    SEPARATOR,
    TRUTH,
    parse_finite,
    parse_number,
    plain_numbers,
)
from poise._tables.rows import Row, Rows, Table, decimal_mark

_NOT_AMOUNTS = re.compile("|".join([".*/.*", *TRUTH]), re.IGNORECASE)  # 2024/01 is a month
_BLOCK_ROWS = 2048


def read_forecasts(
    path: Path,
    target: object,
    experts: Sequence[str] | None,
    expected: list[str] | None,
    decimal: str | None,
    sheet: str | None,
    encoding: str | None,
) -> Forecasts:
    if not isinstance(target, str):
        raise ValueError("with a file, target must be the name of one of its columns")
    header, table = read_headed(
        path, lambda cells: target.casefold() in map(str.casefold, cells), decimal, sheet, encoding
    )
    with _located(table, header):
        roles.find_column(header.cells, target)
    body = _without_notes(table)
    header = fit_header(header, table._replace(rows=body))
    columns = _describe(header.cells, body)
    names = [column.name for column in columns]
    with _located(table, header):
        place = roles.find_column(names, target)
        chosen = roles.choose_experts(columns, place, experts, expected)
        others = [j for j in range(len(names)) if j != place and j not in chosen]

    numbers = _Reader(table, names, [place, *chosen], body, decimal).read()
    values, targets = np.ascontiguousarray(numbers[:, 1:]), numbers[:, 0].copy()
    if experts is None and expected is None:
        with _located(table, header):
            roles.check_no_counter([names[j] for j in chosen], values, targets)
    carried = tuple(zip([names[j] for j in others], body.columns(others), strict=True))
    return Forecasts(values, targets, [names[j] for j in chosen], names[place], carried)


@contextmanager
def _located(table: Table, row: Row) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise table.error(row, str(error)) from None


def _without_notes(table: Table) -> Rows:
    rows = table.rows
    start = sum(1 for _ in itertools.takewhile(_is_note, rows))
    notes_below = sum(1 for _ in itertools.takewhile(_is_note, reversed(rows)))
    return rows[start : len(rows) - notes_below]


def _is_note(row: Row) -> bool:
    """Whether the row is only words, as units under a header or a source under a table are."""
    return not any(cell[:1].isdigit() or _is_amount(cell) for cell in row.cells)


def _is_amount(cell: str) -> bool:
    number = any(parse_number(cell, mark) is not None for mark in ".,")
    return number and not _NOT_AMOUNTS.fullmatch(cell)


def _is_meant_as_amount(cell: str) -> bool:
    """Also true of a price. That is refused, where as text its expert would be lost."""
    return _is_amount(cell) or bool(
        DECORATED_NUMBER.fullmatch(cell) and cell.strip("0123456789.,-")
    )


def _describe(names: list[str], body: Rows) -> list[roles.Column]:
    samples: list[list[str]] = [[] for _ in names]
    wanting = list(range(len(names)))
    for row in body:
        cells = row.text.split(SEPARATOR, wanting[-1] + 1)
        for j in wanting:
            if j < len(cells) and (cell := cells[j].strip()).lower() not in MISSING:
                samples[j].append(cell)
        if not (wanting := [j for j in wanting if len(samples[j]) < roles.SAMPLE_CELLS]):
            break
    # The first cells settle most columns; a stray word among numbers is reported by its line.
    return [
        roles.Column(
            name, bool(sample) and 2 * sum(map(_is_meant_as_amount, few)) >= len(few), sample
        )
        for name, sample in zip(names, samples, strict=True)
        for few in [sample[:: len(sample) // 16 + 1]]
    ]


class _Reader:
    """Reads the columns at `places` as numbers, with NaN for a missing one."""

    def __init__(
        self, table: Table, names: list[str], places: list[int], body: Rows, mark: str | None
    ) -> None:
        self._table, self._names, self._places, self._body = table, names, places, body
        self._decimal = decimal_mark(table, body, mark, places)

    def read(self) -> Array:
        starts = range(0, len(self._body), _BLOCK_ROWS)
        return np.concatenate([self._block(self._body[k : k + _BLOCK_ROWS]) for k in starts])

    def _block(self, rows: Rows) -> Array:
        values = plain_numbers(rows.texts, self._decimal, self._places, gaps=True)
        if values is not None and not (np.abs(values) > _core.LARGEST_FORECAST).any():
            return values
        return np.array([self._row(row) for row in rows])

    def _row(self, row: Row) -> list[float]:
        cells = row.cells + [""] * (len(self._names) - row.width)
        return [self._number(row, j, cells[j]) for j in self._places]

    def _number(self, row: Row, j: int, cell: str) -> float:
        if cell.lower() in MISSING:
            return math.nan
        value = parse_finite(cell, self._decimal)
        if value is None or abs(value) > _core.LARGEST_FORECAST or _NOT_AMOUNTS.fullmatch(cell):
            raise self._table.error(
                row,
                f"the column {self._names[j]!r} has {cell!r:.60}; "
                f"give a finite number of size at most {_core.LARGEST_FORECAST:g}, "
                "or leave the cell blank if it is missing",
            )
        return value
