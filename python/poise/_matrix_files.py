"""One matrix from a file, in the format that its extension names."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import numpy as np

from poise._arrays import as_real, is_sparse
from poise._labelled_matrix import LabelledMatrix, matrix_from_rows
from poise._tables import read_table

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
) -> LabelledMatrix:
    """Read a .npy or .mtx file, or any other as a table. Every entry is finite."""
    read = {".npy": read_npy, ".mtx": _read_matrix_market}.get(path.suffix.lower())
    if read is None:
        return matrix_from_rows(read_table(path, sheet, encoding), header, index, decimal)
    try:
        values = read(path)
        if values.ndim != 2 or 0 in values.shape:
            raise ValueError(f"the array has shape {values.shape}; save one matrix, not empty")
        _check_finite(values)
    except (ValueError, OverflowError, EOFError) as error:
        raise ValueError(f"{path}: {error}") from None
    return LabelledMatrix(values, None, None)


def read_npy(path: Path) -> Any:
    # Mapping the file checks its declared size against its real one before anything is allocated.
    try:
        return np.lib.format.open_memmap(path, mode="r")  # type: ignore[no-untyped-call, unused-ignore]
    except ValueError as error:
        raise ValueError(f"not a whole array of numbers ({error}); save it with np.save") from None


def _read_matrix_market(path: Path) -> Any:
    import scipy.io

    size = path.stat().st_size
    _, _, entries, _, field, _ = scipy.io.mminfo(path)
    # An entry takes two bytes, and a symmetric array stores about half of them.
    if entries > size:
        raise ValueError(
            f"the header declares {entries} entries, more than the file can hold; correct its sizes"
        )
    # SciPy reads a number as far as it makes sense and drops the rest, so 1,5 would become 1.
    text = path.read_bytes()
    body = _COMMENTS.match(text)
    stray = _STRAY_IN_INTEGERS if field == "integer" else _STRAY
    if found := stray.search(text, body.end() if body else 0):
        line = text.count(b"\n", 0, found.start()) + 1
        raise ValueError(
            f"line {line} has {found[0].decode('latin-1')!r} in a matrix of {field} numbers; "
            "write each like -2, or in a real matrix like 1.5e3"
        )
    return scipy.io.mmread(path)


def _check_finite(values: Any) -> None:
    finite = np.isfinite(as_real(values.data if is_sparse(values) else values, "the entries"))
    if not finite.all():
        k = int(finite.argmin())
        i, j = (values.row[k], values.col[k]) if is_sparse(values) else divmod(k, values.shape[1])
        raise ValueError(f"row {i + 1}, column {j + 1} is not a finite number; give it one")
