"""Numbers as people and spreadsheets write them in a table's cells."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from poise import _core
from poise._arrays import Array

SEPARATOR: str = _core.SEPARATOR
"""ASCII's unit separator, which joins the cells of a row."""

LONGEST_NUMBER: int = _core.LONGEST_NUMBER

INFINITIES = {
    sign + word: float(sign + "inf") for sign in ("", "+", "-") for word in ("inf", "infinity")
}
_NO_NUMBER = {"na", "n/a", "#n/a", "<na>", "nan", "null"}
MISSING = {"", ".", "-", "\u2013", "\u2014", "?", "nat", "none", *_NO_NUMBER}
"""How programs and people write that a value is missing, in lower case."""

_NOT_FINITE = {"#div/0!", "#value!", *INFINITIES, *_NO_NUMBER}
_DIGITS_ALIKE = str.maketrans("23456789", "11111111")
_PLACEHOLDER = re.compile(r"[-?\u2013\u2014]+|#[A-Z]+[!?]|#{3,}")
DECORATED_NUMBER = re.compile(r"[-+(\u2013$\xa3\u20ac ]*\d[\d.,]*[-)$\xa3\u20ac ]*")
# Excel writes them in its own language, such as German, French, Spanish or Dutch.
TRUTH = {
    **dict.fromkeys(["true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"], 1.0),
    **dict.fromkeys(["false", "falsch", "faux", "falso", "onwaar"], 0.0),
}
# The minus sign of typesetting, and the full-width forms of East Asian text.
_TO_ASCII = {0x2212: "-"} | {0xFEE0 + ord(c): c for c in "0123456789+-.,%"}


def _number_pattern(mark: str, other: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{other}' \xa0\u202f]\d{{3}})+|\d+)"
    return re.compile(rf"[+-]?(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?")


_PATTERNS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PLAIN = {
    ".": str.maketrans("", "", ",' \xa0\u202f"),
    ",": str.maketrans(",", ".", ".' \xa0\u202f"),
}
_SHORT_DECIMAL = re.compile(r"-?[0-9]{1,30}(?:\.[0-9]{1,30})?(?:e[+-][0-9]{1,3})?")
_FRACTION = re.compile(r"([+-]?\d+)/(0*[1-9]\d*)")


def parse_number(cell: str, decimal: str) -> float | None:
    """A decimal, fraction, percentage or truth value, or None if `cell` is none of those."""
    if decimal == "." and _SHORT_DECIMAL.fullmatch(cell):
        return float(cell)
    text = cell if cell.isascii() else cell.translate(_TO_ASCII)
    if len(text) > LONGEST_NUMBER:
        return None
    if fraction := _FRACTION.fullmatch(text):
        return float(fraction[1]) / float(fraction[2])
    digits = text.removesuffix("%").rstrip()
    if not _PATTERNS[decimal].fullmatch(digits):
        return TRUTH.get(text.lower())
    value = float(digits.translate(_TO_PLAIN[decimal]))
    return value / 100 if text.endswith("%") else value


def as_cell(value: object, decimal: str | None) -> str:
    """The text of a value, such that a number reads back as itself."""
    comma = decimal == "," and isinstance(value, float | np.floating)
    return str(value).replace(".", ",") if comma else str(value)


def is_number(cell: str) -> bool:
    """Whether `cell` is meant as a number, with either decimal mark, or as a missing one."""
    if parse_number(cell, ".") is not None:
        return True
    return cell.lower() in _NOT_FINITE or parse_number(cell, ",") is not None


def is_numeric(cell: str) -> bool:
    """Also true of a price or a placeholder: that is refused, where as a label it would be lost."""
    if cell[:1].isalpha():
        return cell.lower() in _NOT_FINITE or cell.lower() in TRUTH
    return is_number(cell) or any(p.fullmatch(cell) for p in (DECORATED_NUMBER, _PLACEHOLDER))


def is_text(cell: str) -> bool:
    return bool(cell) and not is_numeric(cell)


def forms_of(cells: list[str]) -> Iterator[str]:
    """Cells that stand for all in the tests above, which take no notice of most digits."""
    yield from cells[:1]
    yield from set(SEPARATOR.join(cells).translate(_DIGITS_ALIKE).split(SEPARATOR)) if cells else ()


def parse_finite(cell: str, decimal: str) -> float | None:
    value = parse_number(cell, decimal)
    return value if value is not None and math.isfinite(value) else None


def plain_numbers(
    rows: _core.Lines,
    decimal: str,
    places: Sequence[int] = (),
    delimiter: str | None = None,
    gaps: bool = False,
) -> Array | None:
    """Rows, or their cells at `places`, as a matrix; None unless each is plain.

    It is many times faster than `parse_number`, which knows other forms and finds the cell at
    fault. Unlike that, it reads nan and inf. With `gaps`, a missing cell is NaN. Lines that are
    not yet rows need their `delimiter`.
    """
    rising = sorted(set(places))
    width = len(rising) or len(rows[0].split(None if delimiter == " " else delimiter or SEPARATOR))
    values = _core.parse_rows(
        rows, delimiter, decimal, width, rising, list(MISSING) if gaps else []
    )
    if values is None or rising == list(places):
        return values
    return values[:, np.searchsorted(rising, places)]


class AmbiguousMarkError(Exception):
    """A cell such as 1,234 could be read two ways. The arguments are its row and its text."""


def find_decimal_mark(rows: _core.Lines) -> str:
    """The decimal mark of rows of joined cells, from the first cell that only one mark can read."""
    doubtful = None
    seen: set[str] = set()
    for k, row in enumerate(rows):
        if "," not in row and "." not in row:
            continue
        # Only a cell's shape matters, and a table has few.
        shapes = row.translate(_DIGITS_ALIKE).split(SEPARATOR)
        if seen.issuperset(shapes):
            continue
        for shape, cell in zip(shapes, row.split(SEPARATOR), strict=True):
            if shape in seen:
                continue
            seen.add(shape)
            point, comma = (parse_number(shape.strip(), mark) for mark in ".,")
            if (point is None) != (comma is None):
                return "." if comma is None else ","
            if point != comma and doubtful is None:
                doubtful = AmbiguousMarkError(k, cell.strip())
    if doubtful is not None:
        raise doubtful
    return "."
