"""Numbers as people and spreadsheets write them in a table's cells."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

SEPARATOR = "\x1f"
"""ASCII's unit separator, which joins the cells of a row."""

_MISSING = {"na", "n/a", "#n/a", "nan", "null", "<na>", "inf", "-inf", "+inf", "#div/0!", "#value!"}
_TRUTH = {"true": 1.0, "false": 0.0}


def _number_pattern(mark: str, other: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{other}'\xa0\u202f]\d{{3}})+|\d+)"
    return re.compile(rf"[+-]?(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?")


_PATTERNS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_FRACTION = re.compile(r"([+-]?\d+)/(0*[1-9]\d*)")


def parse_number(cell: str, decimal: str) -> float | None:
    """A decimal, fraction, percentage or truth value, or None if `cell` is none of those."""
    text = cell.replace("\u2212", "-")
    if fraction := _FRACTION.fullmatch(text):
        return float(fraction[1]) / float(fraction[2])
    digits = text.removesuffix("%").rstrip()
    if not _PATTERNS[decimal].fullmatch(digits):
        return _TRUTH.get(text.lower())
    value = float(re.sub(rf"[^\d{decimal}eE+-]", "", digits).replace(",", "."))
    return value / 100 if text.endswith("%") else value


def is_number(cell: str) -> bool:
    """Whether `cell` is meant as a number, with either decimal mark, or as a missing one."""
    return cell.lower() in _MISSING or any(parse_number(cell, mark) is not None for mark in ".,")


def parse_finite(cell: str, decimal: str) -> float | None:
    value = parse_number(cell, decimal)
    return value if value is not None and math.isfinite(value) else None


class AmbiguousMarkError(Exception):
    """A cell such as 1,234 could be read two ways. The arguments are its row and its text."""


def find_decimal_mark(rows: Sequence[str], delimiter: str | None) -> str:
    """The decimal mark of rows of joined cells, from the first cell that only one mark can read."""
    if delimiter != ";" and not any("," in row for row in rows):
        return "."
    doubtful = None
    for k, row in enumerate(rows):
        if "," not in row and "." not in row:
            continue
        for cell in row.split(SEPARATOR):
            point, comma = (parse_number(cell.strip(), mark) for mark in ".,")
            if (point is None) != (comma is None):
                return "." if comma is None else ","
            if point != comma and doubtful is None:
                doubtful = AmbiguousMarkError(k, cell.strip())
    if doubtful is not None:
        raise doubtful
    return "."
