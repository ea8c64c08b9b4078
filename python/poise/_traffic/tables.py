"""Links and demand from tables: files, or DataFrames."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from poise import _core
from poise._columns import Columns, Names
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
_SCIENTIFIC = re.compile(r"-?[0-9](?:\.[0-9]+)?[eE]\+[0-9]{2}")


def node_label(value: object) -> Label:
    """A node's number, if it is written as one, and otherwise its text."""
    text = unicodedata.normalize("NFC", str(value).strip())
    if whole := _WHOLE.fullmatch(text):
        return int(whole[1]) if abs(int(whole[1])) < 2**63 else text
    if _SCIENTIFIC.fullmatch(text) and float(text).is_integer() and abs(float(text)) < 2**53:
        return int(float(text))
    return text


def _numbered(*columns: Sequence[Any]) -> tuple[Nodes, list[Ids]]:
    labels = {cell: node_label(cell) for cell in set().union(*columns)}
    nodes = Nodes.of(labels.values())
    ids = dict(zip(labels, nodes.ids(labels.values()).tolist(), strict=True))
    return nodes, [np.fromiter(map(ids.__getitem__, cells), np.int64) for cells in columns]


def links_from_table(source: Any, **options: Any) -> Network:
    table = Columns(source, _LINK_COLUMNS, _OPTIONAL_LINK_COLUMNS, what="the links", **options)
    if "a" in table and "b" in table and "power" not in table:
        table.fail(0, "the column b may be the factor or the power; call a and b alpha and beta")
    links = np.empty(len(table), LINK)
    nodes, (links["from"], links["to"]) = _numbered(*table.labels("from", "to"))
    for name in ("free_flow_time", "capacity", *_DEFAULTS):
        links[name] = table.numbers(name) if name in table else _DEFAULTS[name]
    if fault := _core.first_link_fault(as_bytes(links)):
        table.fail(*fault)
    if "directed" in table:
        for row, cell in enumerate(table.text("directed")):
            if str(node_label(cell)).lower() in ("0", "-1", "false", "no", "both"):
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
        *table.labels("origin", "destination")
    )
    trips["demand"] = table.numbers("demand")
    if fault := _core.first_trips_fault(as_bytes(trips)):
        table.fail(*fault)
    return Demand(trips, nodes)


def demand_from_matrix(source: Any, **options: Any) -> Demand:
    """Origins label the rows, and destinations the columns."""
    if isinstance(source, Path):
        from poise._matrix_files import read_matrix

        values, origins, destinations = read_matrix(source, header=True, index=True, **options)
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
    nodes, (rows, columns) = _numbered(origins, destinations)
    trips = np.empty((len(rows), len(columns)), TRIPS)
    trips["origin"], trips["destination"], trips["demand"] = rows[:, None], columns, values
    return Demand(trips.reshape(-1), nodes)
