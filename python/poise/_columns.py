"""A table read by the names of its columns, from a file or a DataFrame."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from poise._arrays import Array
from poise._numbers import SEPARATOR, parse_finite
from poise._tables import Row, Table, decimal_mark, read_table

Names = Mapping[str, Sequence[str]]
"""For each column, the other names that it goes by."""

_TITLE_ROWS = 100


class Columns:
    """The wanted columns of a table. Names match in any letter case, spacing and punctuation."""

    def __init__(
        self,
        source: Any,
        required: Names,
        optional: Names | None = None,
        *,
        what: str = "the table",
        decimal: str | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
    ) -> None:
        """`source` is a `Path`, or a DataFrame that messages call `what`."""
        self._source, self._what, self._decimal = source, what, decimal
        wanted = {**required, **(optional or {})}
        self._table: Table | None = None
        if isinstance(source, Path):
            table = read_table(source, sheet, encoding)
            top, header = _find_header(table, wanted)
            self._table = table._replace(rows=table.rows[top + 1 :])
            where = f"{source}:{table.rows[top].line}"
        else:
            header, where = list(map(str, source.columns)), what
        self._places = _places(header, wanted, required, where)
        if self._table:
            self._cells = self._split(self._table.rows, len(header))
        if len(self) == 0:
            raise ValueError(f"{where}: there are no rows below the header; add some")

    def __len__(self) -> int:
        return len(self._table.rows if self._table else self._source)

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def fail(self, row: int, message: str) -> NoReturn:
        """Refuse the table for what is in a row, counted from 0 below the header."""
        if self._table:
            raise ValueError(f"{self._source}:{self._table.rows[row].line}: {message}")
        raise ValueError(f"{self._what}, row {self._source.index.tolist()[row]!r}: {message}")

    def text(self, name: str) -> list[str]:
        """The column's cells, of which none may be blank."""
        cells = self._column(name)
        if "" in cells:
            self.fail(cells.index(""), f"the column {name!r} is blank; fill it in")
        return cells

    def numbers(self, name: str) -> Array:
        """The column's cells, each of which must be a finite number."""
        values = self._plain_numbers(name)
        if values is not None and np.isfinite(values).all():
            return values
        cells, mark = self.text(name), self._mark(name)
        parsed = [parse_finite(cell, mark) for cell in cells]
        if None in parsed:
            row = parsed.index(None)
            self.fail(row, f"the column {name!r} has {cells[row]!r:.60}; give a finite number")
        return np.array(parsed)

    def _split(self, rows: list[Row], width: int) -> list[str]:
        """Every cell, row by row."""
        widths = [row.width for row in rows]
        for k, found in enumerate(widths):
            if found > width:
                self.fail(
                    k,
                    f"the row has {found} cells, but the header has {width}; name every column, "
                    "and quote any cell that holds the separator",
                )
        self._width = width
        padded = (row.text + SEPARATOR * (width - n) for row, n in zip(rows, widths, strict=True))
        return SEPARATOR.join(padded).split(SEPARATOR)

    def _column(self, name: str) -> list[str]:
        if self._table:
            return list(map(str.strip, self._cells[self._places[name] :: self._width]))
        values = self._source.iloc[:, self._places[name]].to_numpy(object, na_value="")
        return [str(value).strip() for value in values]

    def _mark(self, name: str) -> str:
        if not self._table:
            return self._decimal or "."
        rows = zip(self._table.rows, self._column(name), strict=True)
        return decimal_mark(self._table, [Row(row.line, cell) for row, cell in rows], self._decimal)

    def _plain_numbers(self, name: str) -> Array | None:
        """The quick way, for a column that needs no thought."""
        if not self._table:
            column = self._source.iloc[:, self._places[name]]
            plain = column.dtype.kind in "biuf"
            return np.array(column.to_numpy(float, na_value=np.nan)) if plain else None
        cells = self._column(name)
        if self._decimal == "," or self._table.delimiter == ";" or "_" in "".join(cells):
            return None
        try:
            return np.array(cells, dtype=float)
        except ValueError:
            return None


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def _find_header(table: Table, wanted: Names) -> tuple[int, list[str]]:
    """The first row that names the most columns, and its cells."""
    if not table.rows:
        raise ValueError(f"{table.path}: the file is empty; give a header and rows of numbers")
    known = {_key(alias) for name, aliases in wanted.items() for alias in (name, *aliases)}
    top = [row.header_cells for row in table.rows[:_TITLE_ROWS]]
    k = max(range(len(top)), key=lambda k: len(known.intersection(map(_key, top[k]))))
    return k, top[k]


def _places(header: list[str], wanted: Names, required: Names, where: str) -> dict[str, int]:
    keys = list(map(_key, header))
    places = {}
    for name, aliases in wanted.items():
        known = set(map(_key, (name, *aliases)))
        found = [j for j, key in enumerate(keys) if key in known]
        if len(found) > 1:
            first, second = header[found[0]], header[found[1]]
            raise ValueError(
                f"{where}: the columns {first!r} and {second!r} both mean {name}; rename one"
            )
        if found:
            places[name] = found[0]
        elif name in required:
            shown = ", ".join(header[:20]) + ", ..." * (len(header) > 20)
            raise ValueError(
                f"{where}: there is no column {name!r} among {shown:.400}; "
                f"give a header with {', '.join(required)}"
            )
    return places
