"""When each row of a table is, from the columns that are carried along."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cache, partial
from typing import Any

import numpy as np

from poise._arrays import Array

Labels = Sequence[tuple[str, Sequence[str]]]
"""The name and the cells of each column."""
Dates = dict[str, Array]
"""Each row's time in seconds, or NaN, under each order of day, month and year that fits."""

COMPACT_DATE = re.compile(
    r"((?:19|20)\d\d)(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])[T _]?((?:\d\d){0,3})Z?"
)
_CLOCK_FIRST = re.compile(r"(\d\d?:[\d:]+(?: ?[ap]m)?)[ ,]+(.*\d.*\d)", re.IGNORECASE)
TIME_NAME = re.compile(
    r"t|(iso.?)?(year|quarter|month|week|day|hour)s?|minute|period|ds|epoch|datum|fecha"
    r"|(.*[ _.-])?(date|time|datetime|timestamp)"
    r"|(date|time|timestamp)[ _.(].*|(day|week|month|hour)[ _]?(of.*|no\.?|num(ber)?)",
    re.IGNORECASE,
)
_CLOCK = re.compile(
    r"T?(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?(?:([ap])\.?m\.?)? ?(?:[a-z]{1,4})?"
    r"(?: ?([+-])(\d\d):?(\d\d)?)?$",
    re.IGNORECASE,
)
_ISO_TIME = re.compile(r"[12]\d{3}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d)?)?", re.ASCII)
_FISCAL_YEAR = re.compile(
    r"(?:Q([1-4]) )?(?:FY ?'?(\d\d|\d{4})|([12]\d{3})(?=[/-]))(?:[/-]\d{2,4})?(?:[ -]?Q([1-4]))?",
    re.IGNORECASE,
)
_DIGITS_AS_ZEROS = str.maketrans("123456789", "000000000")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_IDLE_WORD = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*|st|nd|rd|th|of|at|m")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ORDERS = ("ymd", "dmy", "mdy")
_HOUR = 3600
_DAY = 24 * _HOUR
_EPOCH = date(1970, 1, 1).toordinal() * _DAY


class Timestamps(Sequence[str]):
    """A DataFrame's column of times. Making text of them all is slow, and seldom needed."""

    def __init__(self, series: Any) -> None:
        self._series = series

    def seconds(self) -> Array:
        """From 1970, in UTC if there is a zone."""
        moments = self._series.to_numpy("datetime64[us]")
        return np.where(np.isnat(moments), np.nan, moments.view(np.int64) / 1e6)

    def __len__(self) -> int:
        return len(self._series)

    def __iter__(self) -> Iterator[str]:
        return iter(texts_of(self._series))

    def __getitem__(self, k: Any) -> Any:
        if isinstance(k, slice):
            return Timestamps(self._series.iloc[k])
        return texts_of(self._series.iloc[[k]])[0]


def texts_of(series: Any) -> list[str]:
    texts: list[str] = series.astype(str).where(series.notna(), "").tolist()
    return texts


def read_dates(labels: Labels) -> Dates:
    """The dates of the column that tells most rows apart, with the time of day from any other."""
    columns = [_column_dates(name, cells) for name, cells in [*_joined_years(labels), *labels]]
    dates = max(columns, key=lambda one: len(np.unique(next(iter(one.values()), []))), default={})
    if not dates or any((times % _DAY > 0).any() for times in dates.values()):
        return dates
    clock = _time_of_day(labels)
    return {order: times + clock for order, times in dates.items()}


def oldest_first(labels: Labels) -> Dates:
    """The readings of the dates that run forwards. With none, rows would learn from the future."""
    dates = read_dates(labels)
    falls = {order: _first_fall(times) for order, times in dates.items()}
    forwards = {order: dates[order] for order, row in falls.items() if row == 0}
    if dates and not forwards:
        row = max(falls.values())
        raise _backwards(f"the dates run backwards at row {row + 1} ({describe(labels, row)})")
    # Weeks, hours and the like start again, so only their usual direction tells.
    tied = np.diff(next(iter(forwards.values()))) == 0 if forwards else np.True_
    for name, cells in labels if tied.any() else ():
        steps = np.diff(_places(name, cells))
        if (tied & (steps < 0)).sum() > (tied & (steps > 0)).sum():
            raise _backwards(f"the column {name!r} runs backwards from {cells[0]}")
        tied = tied & ~(abs(steps) > 0)
    return forwards


def describe(labels: Labels, row: int) -> str:
    return " ".join(cells[row] for _, cells in labels[:3] if cells[row])[:60] or "blank"


def _backwards(cause: str) -> ValueError:
    return ValueError(f"{cause}; sort the rows with the oldest first")


def _first_fall(times: Array) -> int:
    """The first row that is earlier than the one before it, or 0."""
    rows = np.flatnonzero(~np.isnan(times))
    steps = np.diff(times[rows])
    for k in np.flatnonzero(steps < 0):
        # Summer time ends by repeating an hour of the night.
        at_night = _HOUR <= times[rows[k + 1]] % _DAY <= 3 * _HOUR
        in_step = k > 0 and steps[k - 1] > 0 and steps[k] + _HOUR == steps[k - 1]
        if not (at_night and in_step):
            return int(rows[k + 1])
    return 0


def _read(cells: Sequence[str], parse: Callable[[str], float]) -> Array | None:
    """The cells' values, with NaN where `parse` fails, unless it does for most that are filled."""
    parse = cache(parse)
    filled = [cell for cell in cells if cell]
    few = [parse(cell) for cell in filled[:: len(filled) // 16 + 1]]
    return np.array(list(map(parse, cells))) if 2 * np.isnan(few).sum() < len(few) else None


def _column_dates(name: str, cells: Sequence[str]) -> Dates:
    named = bool(TIME_NAME.fullmatch(name))
    if isinstance(cells, Timestamps):
        times = cells.seconds()
        return {} if np.isnan(times).all() else {"ymd": times + _EPOCH}
    if cells and _have_one_layout(cells):
        if (seconds := _iso_seconds(cells)) is not None:
            return {"ymd": seconds + _EPOCH}
        # Days and times of day each repeat, and so are read far less often apart than together.
        if (found := _find_clock(cells[0])) and _NUMBER.search(cells[0], 0, cut := found.start()):
            days, clocks = [cell[:cut] for cell in cells], [cell[cut:] for cell in cells]
            hours = np.array(list(map(cache(_clock), clocks)))
            return {order: times + hours for order, times in _best_readings(days, _day).items()}
    day, clock = cache(_day), cache(_clock)

    def moment(cell: str, order: str) -> float:
        if found := COMPACT_DATE.fullmatch(cell):
            cell = "{}-{}-{} {}:{}:{}".format(*found.groups()[:3], *_pairs(found[4]))
        elif _NUMBER.fullmatch(cell):
            if not (named and (found := re.fullmatch(r"([12]\d\d\d)(\d\d)?(\.0)?", cell))):
                return np.nan
            cell = f"{found[1]}-{found[2] or 1}"
        if found := _find_clock(cell):
            return day(cell[: found.start()], order) + clock(found[0])
        if found := _CLOCK_FIRST.fullmatch(cell):
            return day(found[2], order) + clock(found[1])
        return day(cell, order)

    return _best_readings(cells, moment)


def _best_readings(cells: Sequence[str], parse: Callable[..., float]) -> Dates:
    read = {order: _read(cells, partial(parse, order=order)) for order in _ORDERS}
    dates = {order: times for order, times in read.items() if times is not None}
    fewest = min((np.isnan(times).sum() for times in dates.values()), default=0)
    return {order: times for order, times in dates.items() if np.isnan(times).sum() == fewest}


def _find_clock(cell: str) -> re.Match[str] | None:
    return _CLOCK.search(cell, max(cell.find(":") - 3, 0))


def _have_one_layout(cells: Sequence[str]) -> bool:
    layout = f"{cells[0]}\n".translate(_DIGITS_AS_ZEROS)
    return len(cells[0]) < 64 and "\n".join([*cells, ""]).translate(
        _DIGITS_AS_ZEROS
    ) == layout * len(cells)


def _iso_seconds(cells: Sequence[str]) -> Array | None:
    """For cells of one layout. NumPy reads the standard's many times faster than `_day`."""
    if not _ISO_TIME.fullmatch(cells[0]):
        return None
    try:
        return np.array(cells, "datetime64[s]").astype(np.float64)
    except ValueError:
        return None


def _pairs(digits: str) -> list[str]:
    return [digits[k : k + 2] or "00" for k in (0, 2, 4)]


def _day(text: str, order: str) -> float:
    """The start of the day, week, month or quarter, if its parts can be in this order."""
    compact = COMPACT_DATE.fullmatch(text.strip())
    text = "-".join(compact.groups()[:3]) if compact else text.lower()
    try:
        if found := re.fullmatch(r"(\d{4})\W*w(\d\d?)", text):
            return (date(int(found[1]), 1, 1).toordinal() + 7 * int(found[2]) - 7) * _DAY
        text = re.sub(r"q([1-4])(?!\d)", lambda q: f" {_MONTHS[3 * int(q[1]) - 3]} ", text)
        words = [w for w in re.findall(r"\d+|[^\W\d_]+", text) if not _IDLE_WORD.fullmatch(w)]
        parts = {"d": "1"} | dict(
            zip(order.replace("d", "d" * (len(words) > 2)), words, strict=True)
        )
        # 12/31 and Jan 31 have no year.
        if len(parts["y"]) not in ((4, 2) if len(words) > 2 else (4,)):
            return np.nan
        year = int(parts["y"])
        year += 0 if len(parts["y"]) == 4 else 1900 if year > 68 else 2000
        return date(year, int(_month(parts["m"])), int(parts["d"])).toordinal() * _DAY
    except (ValueError, OverflowError):
        return np.nan


def _month(cell: str) -> float:
    named = cell.isalpha() and cell[:3].lower() in _MONTHS
    return _MONTHS.index(cell[:3].lower()) + 1 if named else _number(cell)


def _number(cell: str) -> float:
    return float(cell) if _NUMBER.fullmatch(cell) else np.nan


def _fiscal_year(cell: str) -> float:
    """A number that orders labels such as 2021/22 and FY21 Q3, whose first day is unknown."""
    if not (found := _FISCAL_YEAR.fullmatch(cell)):
        return np.nan
    return int(found[2] or found[3]) + (int(found[1] or found[4] or 1) - 1) / 4


def _clock(cell: str) -> float:
    if not (found := _CLOCK.match(cell)):
        return np.nan
    hour, minute, second, half, sign, zone_hours, zone_minutes = found.groups("")
    hours = int(hour) % 12 + 12 * (half in "pP") if half else int(hour)
    ahead = int(sign + "1") * (60 * int(zone_hours or 0) + int(zone_minutes or 0))
    return _HOUR * hours + 60 * (int(minute) - ahead) + float(second or 0)


def _named(labels: Labels, unit: str) -> list[str] | None:
    pattern = re.compile(rf"(iso.?)?{unit}s?([ _]?(no\.?|num(ber)?))?", re.IGNORECASE)
    found = next((cells for name, cells in labels if pattern.fullmatch(name)), None)
    return [cell.removesuffix(".0") for cell in found] if found else None


def _joined_years(labels: Labels) -> Labels:
    """A column of years, joined with each kind of column that divides them."""
    joined = []
    for form, *units in (
        ("{}-{}-{}", "month", "day"),
        ("{}-W{}", "week"),
        ("{}-{}", "month"),
        ("{}-Q{}", "quarter"),
    ):
        parts = [cells for unit in ("year", *units) if (cells := _named(labels, unit))]
        if len(parts) > len(units):
            cells = [
                form.format(*(c.lstrip("WwQq") for c in row)) for row in zip(*parts, strict=True)
            ]
            joined.append(("date", cells))
    return joined


def _time_of_day(labels: Labels) -> Array | float:
    clocks = (_read(cells, _clock) for name, cells in labels if TIME_NAME.fullmatch(name))
    if (clock := next((one for one in clocks if one is not None), None)) is not None:
        return clock
    total: Array | float = 0.0
    for unit, seconds in (("hour", _HOUR), ("minute", 60)):
        if (counts := _read(_named(labels, unit) or [], _number)) is not None:
            total = total + seconds * counts
    return total


def _places(name: str, cells: Sequence[str]) -> Array:
    """Numbers that order a column of times that are not whole dates; NaN for any other column."""
    parsers: list[Callable[[str], float]] = [
        _clock,
        _fiscal_year,
        lambda cell: _day(f"{cell} 2000", "mdy"),
    ]
    if TIME_NAME.fullmatch(name):
        parsers.insert(0, lambda cell: _number(cell.lstrip("WwQq")))
    elif any(map(_NUMBER.fullmatch, cells[:16])):
        parsers = []
    parsers += [lambda cell: _day(f"{cell} 2000", "dmy")] * bool(parsers)
    read = (_read(cells, parse) for parse in parsers)
    return next((one for one in read if one is not None), np.full(len(cells), np.nan))
