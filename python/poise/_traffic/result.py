"""What `assign_traffic` returns."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from poise import _core
from poise._arrays import Array
from poise._extras import import_extra
from poise._result import Result
from poise._text import printable
from poise._traffic.records import Ids, Label, Network, Records, as_bytes
from poise._traffic.routes import Bushes, Routes

if TYPE_CHECKING:
    import pandas as pd

_MOST_SHOWN = 5


class Details(NamedTuple):
    network: Network
    zones: Ids
    bushes: tuple[Records, ...] | None
    threads: int


@dataclass(frozen=True, eq=False, repr=False)
class TrafficResult(Result):
    """Flows on a road network. Arrays are in the order of its links, and `x` is `flows`."""

    flows: Array
    costs: Array
    """What a trip pays on each link: its time, and any toll and distance in the same units."""
    gap: float
    """What all trips pay, over what they would on the cheapest routes at those costs, less 1. For a
    system optimum these are marginal costs. After Ctrl-C on a very large network it is an estimate,
    as `certificate.measure` then says."""
    beckmann: float
    """The sum over links of the integral of the cost. A user equilibrium makes it least."""
    total_cost: float
    """What all trips pay. A system optimum makes it least."""
    demand: float
    intrazonal_demand: float
    """Trips that end where they start. They use no link, and are not in `demand`."""
    system_optimum: bool
    toll_factor: float
    distance_factor: float
    zones: list[Label]
    """The rows and columns of `skims`."""
    _details: Details
    _costs: Array
    """As they were, whatever the caller does to `costs`."""

    @property
    def from_nodes(self) -> NDArray[Any]:
        network = self._details.network
        return network.nodes.labelled(network.links["from"])

    @property
    def to_nodes(self) -> NDArray[Any]:
        network = self._details.network
        return network.nodes.labelled(network.links["to"])

    @cached_property
    def routes(self) -> Routes | None:
        """None if a learner played, and possibly if the run stopped short."""
        network, _, parts, _ = self._details
        if parts is None:
            return None
        return Routes(Bushes.from_library(parts, network.ends()), network.nodes)

    @cached_property
    def skims(self) -> Array:
        """The cost of the cheapest route from each of `zones` to each; inf where there is none."""
        network, zones, _, threads = self._details
        table = _core.skims(network.for_library(), as_bytes(zones), self._costs, threads)
        return np.asarray(table.view(np.float64).reshape(len(zones), len(zones)))

    def to_frame(self) -> pd.DataFrame:
        """Columns from, to, flow and cost."""
        pandas = import_extra("pandas", "pandas")
        return pandas.DataFrame(
            {"from": self.from_nodes, "to": self.to_nodes, "flow": self.flows, "cost": self.costs}
        )

    def __repr__(self) -> str:
        kind = "System optimum" if self.system_optimum else "User equilibrium"
        lines = [
            f"{kind if self.converged else 'Unfinished assignment'} of {self.demand:,.10g} trips "
            f"between {len(self.zones):,} zones, on {len(self.flows):,} links.",
            *self._notes(),
            f"Total cost {self.total_cost:,.12g}"
            + (f", or {self.total_cost / self.demand:.6g} a trip" if self.demand else "")
            + f"; Beckmann objective {self.beckmann:,.12g}.",
            *self._busiest(),
            self.summary.replace(": gap ", ": relative gap ", 1),
        ]
        return "\n".join(lines)

    def _notes(self) -> list[str]:
        network, notes = self._details.network, []
        if self.intrazonal_demand:
            notes.append(
                f"Another {self.intrazonal_demand:,.10g} stay in their zone, off the links."
            )
        if assumed := [
            f"{k} = {network.links[k][0]:g}" for k in ("b", "power") if k in network.absent
        ]:
            notes.append(f"For want of a column, every link has {' and '.join(assumed)}.")
        if self.toll_factor or self.distance_factor:
            notes.append(
                f"Cost is time + {self.toll_factor:g} x toll + {self.distance_factor:g} x length."
            )
        if not self.toll_factor and network.links["toll"].any():
            notes.append("Tolls are not counted, as toll_factor is 0.")
        return notes

    def _busiest(self) -> list[str]:
        links = self._details.network.links
        congests = (links["b"] > 0) & (links["free_flow_time"] > 0) & (links["power"] > 0)
        loads = self.flows / np.where(congests, links["capacity"], np.inf)
        order = np.argsort(-loads, kind="stable")[: min(_MOST_SHOWN, np.count_nonzero(loads))]
        tails, heads = self.from_nodes, self.to_nodes
        rows = [
            f"  {loads[k]:<15.3g} {self.flows[k]:<11.6g} {self.costs[k]:<11.6g} "
            + printable(f"{tails[k]} -> {heads[k]}")
            for k in order
        ]
        header = ["The fullest links:", f"  {'flow/capacity':<15} {'flow':<11} {'cost':<11} link"]
        return header + rows if rows else []
