"""The caller's arrays as the library needs them, copied only where type or layout requires."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from poise import _core

Array = NDArray[np.float64]

_CELLS_AT_ONCE = 2**20
_NOT_NUMBERS = (str, bytes, np.datetime64, np.timedelta64)


def as_real(values: Any, name: str) -> NDArray[Any]:
    """An array of real numbers in their own type; NaN stands for a masked entry or a None."""
    if "numpy.ma" in sys.modules and isinstance(values, np.ma.MaskedArray):
        values = np.where(np.ma.getmaskarray(values), np.nan, as_real(values.data, name))
    if is_data_frame(values) and _has_nullable_numbers(values):
        values = values.to_numpy(np.float64, na_value=np.nan)
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} must be rectangular, but its rows differ in length") from None
    if array.dtype.kind in "biuf":
        return array
    if array.dtype.kind == "c":
        raise ValueError(f"{name} must be real, not complex")
    if array.dtype.kind in "mM":
        raise ValueError(
            f"{name} holds dates or durations; convert them to numbers, such as seconds"
        )
    if bad := set(filter(_is_no_number, set(map(type, array.flat)))):
        place, item = next(pair for pair in np.ndenumerate(array) if type(pair[1]) in bad)
        found = item.item() if isinstance(item, np.generic) else item
        where = f" at index {list(place)}" if place else ""
        raise ValueError(f"{name} must be numbers, but found {found!r:.60}{where}")
    try:
        return array.astype(np.float64)
    except (OverflowError, TypeError) as error:
        raise ValueError(f"{name} cannot be read as float64 numbers: {error}") from None


def _has_nullable_numbers(frame: Any) -> bool:
    """NumPy would make an object of each."""
    types = set(frame.dtypes)
    return all(one.kind in "biuf" for one in types) and not all(
        isinstance(one, np.dtype) for one in types
    )


def _is_no_number(kind: type) -> bool:
    return kind is not type(None) and (
        issubclass(kind, _NOT_NUMBERS) or not hasattr(kind, "__float__")
    )


def _contiguous(array: Any, kind: type[np.generic]) -> NDArray[Any]:
    if array.size <= _CELLS_AT_ONCE or (array.dtype == kind and array.flags.c_contiguous):
        return np.require(array, kind, ["C", "A"])
    # Ctrl-C is heeded between the blocks.
    copy, step = np.empty(array.shape, kind), _CELLS_AT_ONCE // array[0].size + 1
    for start in range(0, len(array), step):
        copy[start : start + step] = array[start : start + step]
    return copy


def as_vector(values: object, name: str) -> Array:
    array = as_real(values, name)
    if values is None or array.ndim > 1:
        found = "None" if values is None else f"of shape {array.shape}"
        raise ValueError(f"{name} is {found}; it must be a vector of numbers")
    return _contiguous(array, np.float64)


def as_tensor(values: object, name: str) -> Array:
    return _contiguous(as_real(values, name), np.float64)


def checked_formula(formula: Callable[[Array], Any], name: str) -> Callable[[Array], object]:
    """A potential's formula, which may be given 0, where it is infinite."""
    quiet = np.errstate(all="ignore")(formula)

    def apply(values: Array) -> object:
        images = quiet(values)
        if getattr(images, "shape", None) != values.shape:
            images = as_vector(images, f"the result of {name}")
            if images.shape != values.shape:
                raise ValueError(f"{name} must map an array entry by entry, and keep its shape")
        return images

    return apply


def is_sparse(values: object) -> bool:
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(values)


def is_data_frame(values: object) -> bool:
    return "pandas" in sys.modules and isinstance(values, sys.modules["pandas"].DataFrame)


def check_same_order(*labellings: tuple[str, Sequence[object] | None]) -> None:
    """Refuse the same labels in two orders, where entries are matched by position."""
    known = [(name, list(labels)) for name, labels in labellings if labels is not None]
    for (name, labels), (other, others) in itertools.combinations(known, 2):
        if labels != others and len(labels) == len(others) and set(labels) == set(others):
            first, second = next(p for p in zip(labels, others, strict=True) if p[0] != p[1])
            raise ValueError(
                f"{name} and {other} have their labels in different orders ({first!r:.60} "
                f"against {second!r:.60}); sort them alike"
            )


def as_matrix(values: Any, name: str) -> tuple[_core.Matrix, float]:
    """A dense or sparse matrix, and the most by which float64 changed any of its entries."""
    matrix = values if is_sparse(values) else as_real(values, name)
    if matrix.ndim != 2:
        raise ValueError(f"{name} must be one matrix, with 2 dimensions, not shape {matrix.shape}")
    rows, columns = matrix.shape
    if is_sparse(matrix):
        return _as_sparse_matrix(matrix, name)
    by_columns = matrix.flags.f_contiguous and not matrix.flags.c_contiguous
    cells = _contiguous(matrix.T if by_columns else matrix, np.float64).reshape(-1)
    return _core.Matrix.dense(rows, columns, cells, by_columns), _conversion_error(matrix)


def _as_sparse_matrix(matrix: Any, name: str) -> tuple[_core.Matrix, float]:
    rows, columns = matrix.shape
    if max(rows, columns) > _core.MOST_STRATEGIES:
        raise ValueError(
            f"{name} has shape {rows} x {columns}; the limit is {_core.MOST_STRATEGIES} a side"
        )
    if matrix.format not in ("csr", "csc") or not matrix.has_canonical_format:
        # Repeated entries are added in float64, where a narrow integer type would wrap round.
        entries = matrix.tocoo()
        stored = as_real(entries.data, name)
        places = (entries.row, entries.col)
        matrix = sys.modules["scipy.sparse"].csr_array(
            (stored.astype(np.float64), places), shape=matrix.shape
        )
        values = matrix.data
    else:
        stored = values = as_real(matrix.data, name)
    count = matrix.indptr[-1]
    converted = _core.Matrix.sparse(
        rows,
        columns,
        _contiguous(matrix.indptr, np.int64),
        _contiguous(matrix.indices[:count], np.int32),
        _contiguous(values[:count], np.float64),
        matrix.format == "csc",
    )
    return converted, _conversion_error(stored)


def _conversion_error(values: NDArray[Any]) -> float:
    """Only 64-bit integers past 2**53, and long doubles, lose digits."""
    if values.size == 0 or values.dtype.itemsize <= (8 if values.dtype.kind == "f" else 4):
        return 0.0
    if values.dtype.kind != "f" and int(values.min()) >= -(2**53) and int(values.max()) <= 2**53:
        return 0.0
    error = float(np.abs(values.astype(np.longdouble) - values.astype(np.float64)).max())
    return error if np.isfinite(error) else 0.0
