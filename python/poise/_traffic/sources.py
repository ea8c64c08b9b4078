"""From whatever the caller gave `assign_traffic` to a network and its trips."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from poise import _core
from poise._arrays import is_data_frame
from poise._text import open_text, reading
from poise._traffic import tables
from poise._traffic.records import TRIPS, Demand, Ids, Network, Nodes

T = TypeVar("T")

_BLOCK = 1 << 16
_TNTP_START = re.compile(r"\s*(<[A-Z ]+>|~|Origin\s+\d+\s)", re.IGNORECASE)


def _is_tntp(path: Path, encoding: str | None) -> bool:
    """By its name, or else by how it starts. A pipe cannot be read twice, so it counts as one."""
    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv", ".xlsx", ".xlsm"):
        return False
    if suffix == ".tntp" or not path.is_file():
        return True
    if encoding is None:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return _TNTP_START.match(file.read(1000)) is not None
    with open_text(path, encoding) as text:
        return _TNTP_START.match(text.read(1000)) is not None


def _read_tntp(
    read: Callable[[Callable[[], bytes], str], T], path: Path, encoding: str | None
) -> T:
    name = str(path).encode(errors="backslashreplace").decode()
    if encoding is not None:
        with open_text(path, encoding) as text:
            return read(lambda: text.read(_BLOCK).encode(), name)
    # Only comments can hold anything but ASCII, so their encoding does not matter.
    with path.open("rb", buffering=0) as file:
        return read(lambda: file.read(_BLOCK), name)


def _table_or_path(source: Any, name: str) -> Any:
    if isinstance(source, Path):
        return source
    if isinstance(source, str | os.PathLike):
        return Path(source)
    if not is_data_frame(source):
        raise ValueError(f"{name} is a {type(source).__name__}; give a path or a DataFrame")
    return source


def load_network(source: Any, **options: Any) -> Network:
    source = _table_or_path(source, "net")
    if not isinstance(source, Path):
        return tables.links_from_table(source, **options)
    with reading(source):
        encoding = options["encoding"]
        if _is_tntp(source, encoding):
            return Network.from_library(_read_tntp(_core.read_tntp_network, source, encoding))
        return tables.links_from_table(source, **options)


def load_demand(source: Any, matrix: bool, skip: int | None = None, **options: Any) -> Demand:
    source = _table_or_path(source, "trips")
    from_table = (
        partial(tables.demand_from_matrix, skip=skip) if matrix else tables.demand_from_table
    )
    if not isinstance(source, Path):
        return from_table(source, **options)
    with reading(source):
        encoding = options["encoding"]
        if _is_tntp(source, encoding):
            return Demand(np.frombuffer(_read_tntp(_core.read_tntp_trips, source, encoding), TRIPS))
        return from_table(source, **options)


def built_in(name: Any) -> tuple[Network, Demand]:
    names = _core.built_in_networks()
    if not (isinstance(name, str | os.PathLike) and str(name) in names):
        raise ValueError(
            f"give the trips as well as the network, or name a built-in one: {', '.join(names)}"
        )
    network, trips = _core.built_in_network(str(name))
    return Network.from_library(network), Demand(np.frombuffer(trips, TRIPS))


def share_ids(network: Network, demand: Demand) -> None:
    """Give the two the same ids for the same labels."""
    if network.nodes.labels is None and demand.nodes.labels is None:
        return
    links, trips = network.links, demand.trips
    parts = [
        (network.nodes, [links["from"], links["to"], network.zones, network.no_through]),
        (demand.nodes, [trips["origin"], trips["destination"]]),
    ]
    shared = Nodes.of(
        label
        for nodes, columns in parts
        for label in nodes.labels or np.unique(np.concatenate(columns)).tolist()
    )
    for nodes, columns in parts:
        for column in columns:
            column[:] = shared.ids_from(nodes, column)
    network.nodes = demand.nodes = shared


def nodes_named(network: Network, demand: Demand, given: Any, option: str) -> Ids:
    """The ids of the nodes that an option lists. Each must be in the links or the trips."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise ValueError(f"{option} is {given!r:.60}; give a list of nodes")
    labels = list(map(tables.node_label, given))
    ids = network.nodes.ids(labels)
    known = np.isin(ids, np.append(network.ends(), zones_of(network, demand)))
    if not known.all():
        raise ValueError(
            f"{option} has {labels[int(known.argmin())]!r:.60}, which is in neither the links nor "
            "the trips; correct it"
        )
    return ids


def zones_of(network: Network, demand: Demand) -> Ids:
    trips = demand.trips
    return np.unique(np.concatenate([network.zones, trips["origin"], trips["destination"]]))


def closed_nodes(network: Network, demand: Demand, no_through: Any, first_thru_node: Any) -> Ids:
    """The nodes that routes may not cross: by an option if one is given, or else by the file."""
    if first_thru_node is None:
        if no_through is None:
            return network.no_through
        if isinstance(no_through, str) and no_through in ("zones", "none"):
            return zones_of(network, demand) if no_through == "zones" else np.empty(0, np.int64)
        return nodes_named(network, demand, no_through, "no_through")
    if no_through is not None:
        raise ValueError("no_through and first_thru_node do the same job; give only one")
    first = tables.node_label(first_thru_node)
    if network.nodes.labels is not None or isinstance(first, str):
        raise ValueError("first_thru_node and all nodes must be whole numbers; or use no_through")
    nodes = np.unique(network.links["from"])
    return nodes[nodes < first]
