"""Links and demand from tables: files, or DataFrames."""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from poise import _core
from poise._tables.columns import Columns, Names
from poise._tables.numbers import MISSING
from poise._tables.summaries import check_no_summary
from poise._traffic.records import LINK, TRIPS, Demand, Ids, Label, Network, Nodes, as_bytes


def _spelt(starts: str, ends: str = ",node,node id,id") -> list[str]:
    return [f"{start} {end}" for start in starts.split(",") for end in ends.split(",")]


_LINK_COLUMNS: Names = {
    "from": [*_spelt("from,init,tail,source,start"), "a node", "node a", "node from", "u"],
    "to": [*_spelt("to,term,head,target,end"), "b node", "node b", "node to", "v"],
    "free_flow_time": ["fft", "fftt", "t0", "time", "free flow", "free time", "vdf fftt"],
    "capacity": ["cap", "vdf cap"],
}
_OPTIONAL_LINK_COLUMNS: Names = {
    "b": ["alpha", "bpr alpha", "vdf alpha", "bpr b"],
    "power": ["beta", "bpr beta", "vdf beta", "bpr power", "exponent"],
    "length": ["distance"],
    "toll": [],
    "a": [],
    "directed": ["direction", "dir", "one way"],
    "two_way": ["bidirectional", "both ways", "is two way"],
}
_DEFAULTS = {"b": 0.15, "power": 4.0, "length": 0.0, "toll": 0.0}
_ZONE = ",zone,zone id,node,node id,id"
_TRIPS_COLUMNS: Names = {
    "origin": _spelt("origin,orig,o,from,source", _ZONE),
    "destination": _spelt("destination,dest,d,to,target", _ZONE),
    "demand": ["trips", "flow", "volume", "od flow"],
}

# Whole numbers, also as programs that hold them as floats write them. 1.000 may be a thousand.
_WHOLE = re.compile(r"(0|-?[1-9][0-9]{0,18})(?:[.,]0{1,2}|\.0{4,})?")
_FLOAT = re.compile(r"-?([0-9]+)(?:[.,]([0-9]+))?(?:[eE]\+([0-9]{2,3}))?")
_PADDED = re.compile(r"([+-]?[0-9]{1,30})(?:[.,]0*)?")
_ONE_WAY = {
    "directed": {"1", "true", "yes", "y", "oneway", "forward", "ab", "nb", "sb", "eb", "wb"},
    "two_way": {"0", "false", "no", "n"},
}


def node_label(value: object) -> Label:
    """A node's number, if it is written as one, and otherwise its text."""
    text = unicodedata.normalize("NFC", str(value).strip())
    if whole := _WHOLE.fullmatch(text):
        return int(whole[1]) if abs(int(whole[1])) < 2**63 else text
    if (parts := _FLOAT.fullmatch(text)) and parts[3] and not _is_rounded(text):
        number = float(text.replace(",", "."))
        return int(number) if number.is_integer() else text
    return text


def _is_rounded(text: str) -> bool:
    """Whether it is a number that has lost digits as a float. Programs keep at least six."""
    parts = _FLOAT.fullmatch(text)
    if parts is None or not (parts[2] or parts[3]):
        return False
    digits = max(len(parts[1]) + len(parts[2] or ""), 6)
    return bool(abs(float(text.replace(",", "."))) >= min(10 ** min(digits, 16), 2**53))


def _labels(cells: Iterable[Any], fail: Callable[[Any, str], NoReturn]) -> dict[Any, Label]:
    """Each cell's label. Refuses any that could join two nodes, or part one."""
    labels: dict[Any, Label] = {}
    spellings: dict[int, Any] = {}
    for cell in cells:
        text = str(cell).strip()
        labels[cell] = node_label(text)
        if text.lower() in MISSING or re.fullmatch(r"(?i:inf)|#[A-Z/0]+[!?]", text):
            fail(cell, f"the node {text!r} looks missing; fill it in, or give it another name")
        if _is_rounded(text):
            fail(cell, f"the node {text:.40} has been rounded; keep ids as text or as integers")
        if padded := _PADDED.fullmatch(text):
            other = spellings.setdefault(int(padded[1]), cell)
            if labels[other] != labels[cell]:
                fail(
                    cell,
                    f"found the node {text}, and elsewhere {other}; "
                    "spell them alike, or if they do differ, rename one",
                )
    return labels


def _numbered(
    columns: Sequence[list[Any]], fail: Callable[[int, str], NoReturn]
) -> tuple[Nodes, list[Ids]]:
    def fail_at(cell: Any, message: str) -> NoReturn:
        fail(min(cells.index(cell) for cells in columns if cell in cells), message)

    labels = _labels(dict.fromkeys(itertools.chain(*columns)), fail_at)
    nodes = Nodes.of(labels.values())
    ids = dict(zip(labels, nodes.ids(labels.values()).tolist(), strict=True))
    return nodes, [np.fromiter(map(ids.__getitem__, cells), np.int64) for cells in columns]


def links_from_table(source: Any, **options: Any) -> Network:
    table = Columns(source, _LINK_COLUMNS, _OPTIONAL_LINK_COLUMNS, what="the links", **options)
    if "a" in table and "b" in table:
        table.fail(0, "the column b may be the factor or the power; call a and b alpha and beta")
    links = np.empty(len(table), LINK)
    nodes, (links["from"], links["to"]) = _numbered(table.labels("from", "to"), table.fail)
    for name in ("free_flow_time", "capacity", *_DEFAULTS):
        links[name] = table.numbers(name) if name in table else _DEFAULTS[name]
    if fault := _core.first_link_fault(as_bytes(links)):
        table.fail(*fault)
    for name, one_way in _ONE_WAY.items():
        for row, cell in enumerate(table.text(name) if name in table else ()):
            if re.sub(r"(?<=one)[ _-]", "", str(node_label(cell)).lower()) not in one_way:
                table.fail(
                    row,
                    f"the link's direction is {cell!r}, but every row is one way, from 'from' to "
                    "'to'; give each way a row of its own, and drop that column",
                )
    return Network(links, nodes=nodes, absent=tuple(k for k in _DEFAULTS if k not in table))


def demand_from_table(source: Any, **options: Any) -> Demand:
    try:
        table = Columns(source, _TRIPS_COLUMNS, what="the trips", **options)
    except ValueError as error:
        if "there is no column" not in str(error):
            raise
        raise ValueError(
            f"{error}; or, for origins in rows and destinations in columns, give --matrix "
            "(matrix=True in Python)"
        ) from None
    trips = np.empty(len(table), TRIPS)
    nodes, (trips["origin"], trips["destination"]) = _numbered(
        table.labels("origin", "destination"), table.fail
    )
    trips["demand"] = table.numbers("demand")
    if fault := _core.first_trips_fault(as_bytes(trips)):
        table.fail(*fault)
    return Demand(trips, nodes)


def demand_from_matrix(source: Any, **options: Any) -> Demand:
    """Origins label the rows, and destinations the columns."""

    where = source if isinstance(source, Path) else "the trips"

    def fail(_: int, message: str) -> NoReturn:
        raise ValueError(f"{where}: {message}")

    if isinstance(source, Path):
        from poise._tables.matrix_files import read_matrix

        try:
            values, origins, destinations = read_matrix(source, header=True, index=True, **options)
        except ValueError as error:
            # The reader's own remedies are options that are settled here.
            remedy = "needs a finite number, so write 0 for no trips"
            raise ValueError(
                re.sub("needs a finite number(, or|; if|$).*", remedy, str(error))
            ) from None
        if origins is None or destinations is None:
            raise ValueError(f"{source}: the file does not name the zones; save it as a table")
    else:
        origins, destinations = source.index.tolist(), source.columns.tolist()
        try:
            values = source.to_numpy(float, na_value=np.nan)
        except (TypeError, ValueError):
            raise ValueError(
                "the matrix of trips holds text; make the origins its index with set_index"
            ) from None
    check_no_summary(values, origins, destinations, where)
    nodes, (rows, columns) = _numbered([origins, destinations], fail)
    trips = np.empty((len(rows), len(columns)), TRIPS)
    trips["origin"], trips["destination"], trips["demand"] = rows[:, None], columns, values
    if fault := _core.first_trips_fault(as_bytes(trips)):
        row, column = divmod(fault[0], len(columns))
        fail(row, f"from {origins[row]!r:.60} to {destinations[column]!r:.60}, {fault[1]}")
    return Demand(trips.reshape(-1), nodes)
