"""A table read by the names of its columns, from a file or a DataFrame."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from poise._arrays import Array
from poise._tables.headers import fit_header, read_headed
from poise._tables.numbers import as_cell, parse_finite, plain_numbers
from poise._tables.rows import Table, decimal_mark

Names = Mapping[str, Sequence[str]]
"""For each column, the other names that it goes by."""

_INVISIBLE = re.compile(r"[\x00-\x08\xad\u200b\u200e\u200f\ufeff]")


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
        self._labelled: set[str] = set()
        if not isinstance(source, Path):
            self._places = _places(list(map(str, source.columns)), wanted, required, what)
            if len(source) == 0:
                raise ValueError(f"{what}: there are no rows; add some")
            return
        known = {_key(alias) for name, aliases in wanted.items() for alias in (name, *aliases)}
        header, self._table = read_headed(
            source, lambda cells: len(known & set(map(_key, cells))), decimal, sheet, encoding
        )
        where = f"{source}:{header.line}"
        _places(header.cells, wanted, required, where)
        self._places = _places(fit_header(header, self._table).cells, wanted, required, where)
        self._cells: dict[str, list[str]] = {}

    def __len__(self) -> int:
        return len(self._table.rows if self._table else self._source)

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def fail(self, row: int, message: str) -> NoReturn:
        """Refuse the table for what is in a row, counted from 0 below the header."""
        if self._table:
            raise self._table.error(self._table.rows[row], message)
        raise ValueError(f"{self._what}, row {self._source.index.tolist()[row]!r}: {message}")

    def text(self, name: str, blank: str = "") -> list[str]:
        """The column's cells. A blank one is refused, unless `blank` stands in for it."""
        cells = self._column(name)
        if "" in cells and not blank:
            self.fail(cells.index(""), f"the column {name!r} is blank; fill it in")
        return [cell or blank for cell in cells] if blank else cells

    def labels(self, *names: str) -> list[list[str]]:
        """The cells of columns that name the same things, such as a link's two ends.

        A word that is spelt in two ways would silently count as two things, so it is refused.
        """
        self._labelled.update(names)
        spellings: dict[str, str] = {}
        columns = [self.text(name) for name in names]
        for cells in columns:
            if not "".join(cells).isascii():
                cells[:] = [unicodedata.normalize("NFC", cell) for cell in cells]
            for word in dict.fromkeys(cells):
                if word.isdigit():
                    continue
                seen = _INVISIBLE.sub("", unicodedata.normalize("NFKC", word))
                key = " ".join(seen.casefold().rstrip(".").split())
                # In a code such as aB3, the case of a letter may matter.
                wordy = len(key) > 1 and (key[-1].isalpha() or key.partition(" ")[0].isalpha())
                if wordy and spellings.setdefault(key, word) != word:
                    self.fail(
                        cells.index(word),
                        f"found {word!r:.60}, and elsewhere {spellings[key]!r:.60}; "
                        "spell them alike, or if they do differ, rename one",
                    )
        return columns

    def numbers(self, name: str, blank: float | None = None) -> Array:
        """The column's cells, each of which must be a finite number; `blank` is as in `text`."""
        values = self._plain_numbers(name)
        if values is not None and np.isfinite(values).all():
            return values
        cells = self.text(name) if blank is None else self._column(name)
        parsed = [parse_finite(cell, self._mark) if cell else blank for cell in cells]
        if None in parsed:
            row = parsed.index(None)
            self.fail(row, f"the column {name!r} has {cells[row]!r:.60}; give a finite number")
        return np.array(parsed, float)

    def _column(self, name: str) -> list[str]:
        if self._table:
            if name not in self._cells:
                self._cells[name] = self._table.rows.column(self._places[name])
            return self._cells[name]
        values = self._source.iloc[:, self._places[name]].to_numpy(object, na_value="")
        return [as_cell(value, self._decimal).strip() for value in values]

    @cached_property
    def _mark(self) -> str:
        """One column's 4,5 shows what another's 25.900 means, so all but labels are looked at."""
        if not self._table:
            return self._decimal or "."
        places = [place for name, place in self._places.items() if name not in self._labelled]
        return decimal_mark(self._table, self._table.rows, self._decimal, places)

    def _plain_numbers(self, name: str) -> Array | None:
        if self._table:
            values = plain_numbers(self._table.rows.texts, self._mark, [self._places[name]])
            return None if values is None else values.ravel()
        column = self._source.iloc[:, self._places[name]]
        plain = column.dtype.kind in "biuf"
        return np.array(column.to_numpy(float, na_value=np.nan)) if plain else None


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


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
