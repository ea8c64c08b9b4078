"""The routes of an assignment."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from poise import _core
from poise._arrays import Array
from poise._extras import import_extra
from poise._files import PathLike, replacing
from poise._text import reading
from poise._traffic.records import ARRIVAL, BUSH, ROUTE, Ids, Label, Nodes, Records, as_bytes

if TYPE_CHECKING:
    import pandas as pd
    import scipy.sparse

_FORMAT = 1
_BLOCK_ROUTES = 4096
_KINDS = (BUSH, np.dtype("u4"), np.dtype("f8"), ARRIVAL, np.dtype("i8"))


class Bushes(NamedTuple):
    """The flows from each origin, one after another, and the two nodes of each link."""

    sizes: Records
    links: Records
    flows: Array
    arrivals: Records
    ends: Ids

    @classmethod
    def from_library(cls, parts: tuple[Records, ...], ends: Ids) -> Bushes:
        return cls._make(map(np.ndarray.view, (*parts, ends), _KINDS))

    def for_library(self) -> _core.Bushes:
        return _core.Bushes(*map(as_bytes, self))


class Routes:
    """The routes in use, by origin. Their flows add up to the link flows.

    At an equilibrium many different sets of route flows do, and this is one with few routes.
    They are listed on first use.
    """

    def __init__(self, bushes: Bushes, nodes: Nodes) -> None:
        self._bushes, self._ends, self._nodes = bushes, bushes.ends, nodes

    @cached_property
    def _listed(self) -> tuple[Records, Records]:
        routes, links = self._bushes.for_library().listed()
        return routes.view(ROUTE), links.view(np.uint32)

    @property
    def _routes(self) -> Records:
        return self._listed[0]

    @property
    def _links(self) -> Records:
        return self._listed[1]

    def __len__(self) -> int:
        return len(self._routes)

    def __repr__(self) -> str:
        return f"<{len(self)} routes>"

    @property
    def origins(self) -> NDArray[Any]:
        return self._nodes.labelled(self._routes["origin"])

    @property
    def destinations(self) -> NDArray[Any]:
        return self._nodes.labelled(self._routes["destination"])

    @property
    def flows(self) -> Array:
        return np.array(self._routes["flow"])

    def links(self, route: int) -> NDArray[np.int64]:
        """A route's links in the order of travel, as positions in the network's, from 0."""
        *_, start, size = self._routes[route].item()
        return self._links[start : start + size].astype(np.int64)

    def nodes(self, route: int) -> list[Any]:
        """A route's nodes, from its origin to its destination."""
        ends = self._ends[self.links(route)]
        return list(self._nodes.labelled(np.append(ends[0, 0], ends[:, 1])).tolist())

    def totals(self, by_link: Any) -> Array:
        """For each route, the sum of a number for each link, such as `result.costs`."""
        values = np.asarray(by_link, float)
        if values.shape != (len(self._ends),):
            raise ValueError(f"give one number for each of the {len(self._ends)} links")
        return np.add.reduceat(values[self._links], self._routes["start"])

    def incidence(self) -> scipy.sparse.csr_array:
        """Routes by links, with 1 where a route uses a link."""
        import scipy.sparse

        starts = np.append(self._routes["start"], len(self._links))
        entries = np.ones(len(self._links)), self._links.astype(np.int64), starts
        return scipy.sparse.csr_array(entries, shape=(len(self), len(self._ends)))

    def to_frame(self) -> pd.DataFrame:
        """Columns origin, destination, flow and nodes."""
        pandas = import_extra("pandas", "pandas")
        columns = {"origin": self.origins, "destination": self.destinations, "flow": self.flows}
        return pandas.DataFrame({**columns, "nodes": list(self._each_nodes())})

    def _each_nodes(
        self, show: Callable[[Label], Any] = lambda label: label
    ) -> Iterator[list[Any]]:
        """Every route's nodes, as `show` gives their labels."""
        shown = np.frompyfunc(show, 1, 1)(self._nodes.labelled(self._ends).astype(object))
        tails, heads = shown[:, 0], shown[:, 1]
        for first in range(0, len(self), _BLOCK_ROUTES):
            block = self._routes[first : first + _BLOCK_ROUTES]
            starts = (block["start"] - block["start"][0]).astype(np.int64)
            links = self._links[block["start"][0] :][: block["size"].sum()]
            nodes = np.insert(heads[links], starts, tails[links[starts]]).tolist()
            cuts = [*(starts + np.arange(len(block))).tolist(), len(nodes)]
            yield from map(nodes.__getitem__, map(slice, cuts, cuts[1:]))

    def save(self, path: PathLike) -> None:
        """Write a file from which a later assignment can `start`."""
        import json

        about = json.dumps({"format": _FORMAT, "labels": self._nodes.labels}).encode()
        with replacing(Path(path)) as file:
            np.savez(file, about=np.frombuffer(about, np.uint8), **self._bushes._asdict())

    @classmethod
    def load(cls, path: PathLike) -> Routes:
        """Read what `save` wrote."""
        import json

        with reading(Path(path)), Path(path).open("rb") as file:
            try:
                with np.load(file, allow_pickle=False) as saved:
                    about = json.loads(saved["about"].tobytes())
                    newer = about["format"] > _FORMAT
                    if not newer:
                        bushes = Bushes(*(saved[name] for name in Bushes._fields))
                        loaded = cls(bushes, Nodes(about["labels"]))
                        loaded._check()
            except Exception:  # NumPy passes on whatever zipfile and its own parser raise
                raise ValueError(
                    f"{path}: the file is damaged, or not saved routes; write one with --save "
                    "(routes.save in Python)"
                ) from None
        if newer:
            raise ValueError(f"{path}: a newer poise saved these routes; upgrade poise")
        return loaded

    def _check(self) -> None:
        sizes, links, _, arrivals, ends = self._bushes
        shapes = (len(sizes),), (sizes["links"].sum(),), links.shape, (sizes["arrivals"].sum(),)
        layout = list(zip(_KINDS, (*shapes, (len(ends), 2)), strict=True))
        if [(a.dtype, a.shape) for a in self._bushes] != layout or (links >= len(ends)).any():
            raise ValueError
        ids = np.concatenate([ends.ravel(), sizes["origin"], arrivals["destination"]])
        labels = self._nodes.labels
        if labels is not None and not (
            all(isinstance(label, str) or abs(label) < 2**63 for label in labels)
            and 0 <= ids.min() <= ids.max() < len(labels[:])
        ):
            raise ValueError

    def _for_library(self, nodes: Nodes) -> _core.Bushes:
        """The bushes to start from, under the ids of other `nodes`."""
        sizes = self._bushes.sizes.copy()
        sizes["origin"], sizes["arrivals"] = nodes.ids_from(self._nodes, sizes["origin"]), 0
        ends = nodes.ids_from(self._nodes, self._ends)
        return self._bushes._replace(sizes=sizes, ends=ends).for_library()
