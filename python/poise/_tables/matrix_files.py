"""One matrix from a file, in the format that its extension names."""

from __future__ import annotations

import codecs
import io
import math
import re
from contextlib import suppress
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from poise._arrays import Array, as_real, check_same_order, is_sparse
from poise._core import Lines
from poise._tables.labelled_matrix import LabelledMatrix, matrix_from_lines
from poise._tables.rows import read_lines
from poise._text import reading

MOST_EMPTY_LINES = 1_000_000
"""Rows or columns of a sparse file that have no entry. Each takes memory all the same."""

_HEADER = re.compile(rb"(?:\s*%.*)*\s*.*\n")
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"000000000")


def read_matrix(
    path: Path,
    *,
    header: bool | None = None,
    index: bool | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    skip: int | None = None,
    infinite: bool = False,
    size: int | None = None,
) -> LabelledMatrix:
    """Read a .npy or .mtx file, or any other as a table. Entries are finite, unless `infinite`.

    A table of just the `size` numbers that are expected has no labels, unless pandas may have
    headed them.
    """
    if skip is not None and not (isinstance(skip, int | np.integer) and skip >= 0):
        raise ValueError(f"skip is {skip!r:.60}; give a number of lines, at least 0")
    with reading(path):
        if path.suffix.lower() in _ARRAY_READERS:
            return LabelledMatrix(_read_array(path, (2,), infinite), None, None)
        lines = read_lines(path, decimal, sheet, encoding)
    if size is not None and not (header or index or skip or _has_heading_of_pandas(lines)):
        with suppress(ValueError):
            bare = matrix_from_lines(path, lines, False, False, decimal, infinite)
            if bare.values.size == size:
                return bare
    if skip:
        lines = Lines("\n" if k < skip else line for k, line in enumerate(lines))
    return matrix_from_lines(path, lines, header, index, decimal, infinite)


def _has_heading_of_pandas(lines: Lines) -> bool:
    """A bare 0 above decimals, or above a gap, may be making up for a number that is missing."""
    if len(lines) < 2 or lines[0].strip() != "0":
        return False
    cells = "\n".join(map(str.strip, lines[1:])).rstrip().split("\n")
    return "" in cells or 2 * sum("." in cell or "," in cell for cell in cells) > len(cells)


def read_vector(
    path: Path, size: int | None = None, labels: list[str] | None = None, **options: Any
) -> Array:
    """One row or one column, of `size` numbers if that is given. Options are as above.

    If it has these `labels`, they must be in the same order.
    """
    if path.suffix.lower() == ".npy":
        with reading(path):
            values = _read_array(path, (1, 2))
    else:
        values, rows, columns = read_matrix(path, size=size, **options)
        own = columns if values.shape[1] > 1 else rows
        check_same_order(("the matrix", labels), (str(path), own))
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
        with np.errstate(over="ignore"):
            values = np.lib.format.open_memmap(path, mode="r")  # type: ignore[no-untyped-call, unused-ignore]
    except (ValueError, SyntaxError, TokenError, TypeError) as error:
        raise ValueError(f"not a whole array of numbers ({error}); save it with np.save") from None
    if values.dtype.kind not in "biufc":
        raise ValueError(f"the array's type is {values.dtype}; save one of numbers")
    return values


def _read_matrix_market(path: Path) -> Any:
    import scipy.io

    # SciPy takes neither a byte-order mark nor old line ends, and needs an end to the last line.
    text = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    text += b"\n" * (text[-1:] != b"\n")
    rows, columns, entries, layout, field, symmetry = scipy.io.mminfo(io.BytesIO(text))
    longer = max(rows, columns)
    # An entry takes two bytes, and a symmetric array stores about half of them.
    if entries > len(text) or longer > MOST_EMPTY_LINES + 2 * entries or rows * columns == 0:
        raise ValueError(
            f"the header declares {rows} x {columns} with {entries} entries, "
            "which the file does not fill; correct its sizes"
        )
    if symmetry != "general" and rows != columns:
        raise ValueError(f"a {symmetry} matrix cannot be {rows} x {columns}; correct the header")
    width = 2 * (layout == "coordinate") + {"pattern": 0, "complex": 2}.get(field, 1)
    _check_lines(text, width, whole=field == "integer")
    return scipy.io.mmread(io.BytesIO(text))


def _check_lines(text: bytes, width: int, whole: bool) -> None:
    """SciPy reads a line as far as it makes sense and drops the rest, so 1,5 would become 1."""
    header = _HEADER.match(text)
    start = header.end() if header else 0
    number = rb"[-+]?\d+" if whole else rb"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
    good = re.compile(rb"\s*(?:(?:%s(?:\s+|$)){%d})?" % (number, width))
    # With all digits alike, even a long file has only a few kinds of line.
    body = io.BytesIO(text.translate(_DIGITS_AS_ZEROS))
    body.seek(start)
    if bad := {line for line in set(body) if not good.fullmatch(line)}:
        body.seek(start)
        first = text.count(b"\n", 0, start) + 1
        line = next(k for k, kind in enumerate(body, first) if kind in bad)
        found = text.split(b"\n", line)[line - 1].decode("latin-1")
        raise ValueError(
            f"line {line} is {found!r:.60}; it must have {width} number{'s' * (width > 1)} "
            f"like {'-2' if whole else '-2 or 1.5e3'}"
        )


_ARRAY_READERS = {".npy": _read_npy, ".mtx": _read_matrix_market}


def _check_entries(values: Any, infinite: bool) -> None:
    entries = as_real(values.data if is_sparse(values) else values, "the entries")
    good = ~np.isnan(entries) if infinite else np.isfinite(entries)
    if not good.all():
        k = int(good.argmin())
        i, j = (values.row[k], values.col[k]) if is_sparse(values) else divmod(k, values[0].size)
        raise ValueError(f"row {i + 1}, column {j + 1} is not a finite number; give it one")
