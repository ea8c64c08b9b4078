"""Links, trips and routes as NumPy records, laid out as the library's own."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from poise import _core

Records = NDArray[Any]
Ids = NDArray[np.int64]
Label = int | str

LINK_VALUES = ("free_flow_time", "capacity", "b", "power", "length", "toll")
LINK = np.dtype([("from", "i8"), ("to", "i8"), *((name, "f8") for name in LINK_VALUES)])
TRIPS = np.dtype([("origin", "i8"), ("destination", "i8"), ("demand", "f8")])
BUSH = np.dtype([("origin", "i8"), ("links", "i8"), ("arrivals", "i8")])
ARRIVAL = np.dtype([("destination", "i8"), ("demand", "f8")])
ROUTE = np.dtype(
    [("origin", "i8"), ("destination", "i8"), ("flow", "f8"), ("start", "i8"), ("size", "i8")]
)


def as_bytes(records: Records) -> NDArray[np.uint8]:
    return np.frombuffer(records.ravel(), np.uint8)


@dataclass
class Nodes:
    """The ids by which the library knows nodes. While all labels are numbers, they are the ids."""

    labels: list[Label] | None = None
    """Otherwise, the label of each id."""

    @classmethod
    def of(cls, labels: Iterable[Label]) -> Nodes:
        known = set(labels)
        if all(isinstance(label, int) for label in known):
            return cls()
        return cls(sorted(known, key=lambda label: (isinstance(label, str), label)))

    def ids(self, labels: Iterable[Label]) -> Ids:
        """A label that is not known gets an id that no node has."""
        unknown = np.iinfo(np.int64).min
        if self.labels is None:
            return np.array([k if isinstance(k, int) else unknown for k in labels], np.int64)
        places = {label: k for k, label in enumerate(self.labels)}
        return np.array([places.get(label, unknown) for label in labels], np.int64)

    def ids_from(self, other: Nodes, ids: Ids) -> Ids:
        """Our ids for the nodes that have these `ids` among the `other` nodes."""
        if other.labels is not None:
            return self.ids(other.labels)[ids]
        if self.labels is None:
            return ids
        distinct, places = np.unique(ids, return_inverse=True)
        return self.ids(distinct.tolist())[places].reshape(ids.shape)

    def labelled(self, ids: Ids) -> NDArray[Any]:
        return np.array(ids) if self.labels is None else np.array(self.labels, object)[ids]


def _no_ids() -> Ids:
    return np.empty(0, np.int64)


@dataclass
class Network:
    links: Records
    zones: Ids = field(default_factory=_no_ids)
    no_through: Ids = field(default_factory=_no_ids)
    toll_factor: float = 0.0
    distance_factor: float = 0.0
    nodes: Nodes = field(default_factory=Nodes)
    absent: tuple[str, ...] = ()
    """The columns that a table of links did not have."""

    @classmethod
    def from_library(cls, fields: dict[str, Any]) -> Network:
        for name, kind in (("links", LINK), ("zones", np.int64), ("no_through", np.int64)):
            fields[name] = np.frombuffer(fields[name], kind)
        return cls(**fields)

    def ends(self) -> Ids:
        return np.column_stack([self.links["from"], self.links["to"]])

    def for_library(self) -> _core.RoadNetwork:
        return _core.RoadNetwork(
            as_bytes(self.links),
            as_bytes(self.zones),
            as_bytes(self.no_through),
            self.toll_factor,
            self.distance_factor,
            [repr(label) for label in self.nodes.labels or []],
        )


@dataclass
class Demand:
    trips: Records
    nodes: Nodes = field(default_factory=Nodes)
