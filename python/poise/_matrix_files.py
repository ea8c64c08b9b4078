"""One matrix from a file, in the format that its extension names."""

from __future__ import annotations

import codecs
import io
import math
import re
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from poise import _core
from poise._arrays import Array, as_real, is_sparse
from poise._labelled_matrix import LabelledMatrix, matrix_from_rows
from poise._tables import read_table
from poise._text import reading

_COMMENTS = re.compile(rb"(?:\s*%.*)*")
_STRAY = re.compile(rb"[^-+0-9.eE\s]")
_STRAY_IN_INTEGERS = re.compile(rb"[^-+0-9\s]")


def read_matrix(
    path: Path,
    *,
    header: bool | None = None,
    index: bool | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    infinite: bool = False,
) -> LabelledMatrix:
    """Read a .npy or .mtx file, or any other as a table. Entries are finite, unless `infinite`."""
    with reading(path):
        if path.suffix.lower() not in _ARRAY_READERS:
            table = read_table(path, sheet, encoding, decimal)
            return matrix_from_rows(table, header, index, decimal, infinite)
        return LabelledMatrix(_read_array(path, (2,), infinite), None, None)


def read_vector(path: Path, size: int | None = None, **options: Any) -> Array:
    """One row or one column, of `size` numbers if that is given. Options are as above."""
    if path.suffix.lower() == ".npy":
        with reading(path):
            values = _read_array(path, (1, 2))
    else:
        values = read_matrix(path, **options).values
    found = math.prod(values.shape)
    if found != max(values.shape):
        raise ValueError(
            f"{path}: its shape is {values.shape}; give one row or one column. If it is one, use "
            "--index for row numbers beside it, or --decimal , for decimal commas"
        )
    if size is not None and found != size:
        hint = "; if the first is a heading, use --header" * (found == size + 1)
        raise ValueError(f"{path}: it has {found} numbers, and {size} are needed{hint}")
    return np.asarray(values.toarray() if is_sparse(values) else values).ravel()


def _read_array(path: Path, dimensions: tuple[int, ...], infinite: bool = False) -> Any:
    try:
        values = _ARRAY_READERS[path.suffix.lower()](path)
        if values.ndim not in dimensions or 0 in values.shape:
            kind = "vector" if 1 in dimensions else "matrix"
            raise ValueError(f"the array has shape {values.shape}; save one {kind}, not empty")
        _check_entries(values, infinite)
    except (ValueError, OverflowError, EOFError) as error:
        raise ValueError(f"{path}: {error}") from None
    return values


def _read_npy(path: Path) -> Any:
    # Mapping the file checks its declared size against its real one before anything is allocated.
    try:
        return np.lib.format.open_memmap(path, mode="r")  # type: ignore[no-untyped-call, unused-ignore]
    except (ValueError, SyntaxError, TokenError, TypeError) as error:
        raise ValueError(f"not a whole array of numbers ({error}); save it with np.save") from None


def _read_matrix_market(path: Path) -> Any:
    import scipy.io

    # SciPy takes neither a byte-order mark nor old line ends, and needs an end to the last line.
    text = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") + b"\n" * (text[-1:] != b"\n")
    rows, columns, entries, layout, field, _ = scipy.io.mminfo(io.BytesIO(text))
    if max(rows, columns) > _core.MOST_STRATEGIES:
        raise ValueError(f"it is {rows} x {columns}; the limit is {_core.MOST_STRATEGIES} a side")
    # An entry takes two bytes, and a symmetric array stores about half of them.
    if entries > len(text) or (layout == "array" and entries == 0):
        raise ValueError(
            f"the header declares {entries} entries, which the file cannot hold; correct its sizes"
        )
    # SciPy reads a number as far as it makes sense and drops the rest, so 1,5 would become 1.
    body = _COMMENTS.match(text)
    stray = _STRAY_IN_INTEGERS if field == "integer" else _STRAY
    if found := stray.search(text, body.end() if body else 0):
        line = text.count(b"\n", 0, found.start()) + 1
        raise ValueError(
            f"line {line} has {found[0].decode('latin-1')!r} in a matrix of {field} numbers; "
            "write each like -2, or in a real matrix like 1.5e3"
        )
    return scipy.io.mmread(io.BytesIO(text))


_ARRAY_READERS = {".npy": _read_npy, ".mtx": _read_matrix_market}


def _check_entries(values: Any, infinite: bool) -> None:
    entries = as_real(values.data if is_sparse(values) else values, "the entries")
    good = ~np.isnan(entries) if infinite else np.isfinite(entries)
    if not good.all():
        k = int(good.argmin())
        i, j = (values.row[k], values.col[k]) if is_sparse(values) else divmod(k, values[0].size)
        raise ValueError(f"row {i + 1}, column {j + 1} is not a finite number; give it one")
