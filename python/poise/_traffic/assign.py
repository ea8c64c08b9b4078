"""`assign_traffic`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from numbers import Real
from typing import Any, Literal

import numpy as np

from poise import _core
from poise._arguments import checked
from poise._files import PathLike
from poise._progress import ProgressOption, reporting
from poise._result import build_result
from poise._traffic.records import Network, as_bytes
from poise._traffic.result import Details, TrafficResult
from poise._traffic.routes import Routes


@checked
def assign_traffic(
    net: Any,
    trips: Any = None,
    tol: float | None = None,
    toll_factor: float | None = None,
    distance_factor: float | None = None,
    *,
    system_optimum: bool = False,
    no_through: Literal["zones", "none"] | Iterable[Any] | None = None,
    first_thru_node: int | None = None,
    zones: Iterable[Any] | None = None,
    demand_factor: float = 1.0,
    start: TrafficResult | Routes | PathLike | None = None,
    method: Literal["auto", "conditional-gradient"] | None = None,
    threads: int | None = None,
    max_seconds: float | None = None,
    max_calls: float | None = None,
    checkpoint: PathLike | None = None,
    progress: ProgressOption = False,
    matrix: bool = False,
    skip: int | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    trips_sheet: str | None = None,
    encoding: str | None = None,
) -> TrafficResult:
    """Find the flows on a road network at which no trip can lower its cost by changing its route.

    At a flow x a link costs `free_flow_time * (1 + b * (x / capacity)**power)`, plus
    `toll_factor * toll + distance_factor * length`.

    Args:
        net: A TNTP file; a table or DataFrame with one row for each one-way link, and the columns
            from, to, free_flow_time and capacity, and if wanted b, power, length and toll; or the
            name of a built-in network, which has its own trips.
        trips: A TNTP file, or a table or DataFrame with the columns origin, destination and demand.
        tol: Stop at this relative gap: 1e-10 by default, or 1e-4 for the learner.
        toll_factor: By default the TNTP file's <TOLL FACTOR>, or else 0.
        distance_factor: By default its <DISTANCE FACTOR>, or else 0.
        system_optimum: Make the total cost least instead.
        no_through: The nodes that routes may start or end at but not cross: a list, "zones" or
            "none". By default those below a TNTP file's <FIRST THRU NODE>, or else none.
        first_thru_node: Routes may not cross nodes below this number.
        zones: Nodes that get skims, beside those that the files or the trips name.
        demand_factor: Multiplies every demand.
        start: An earlier result, its routes, or the file that they were saved to. Its network and
            demand may have been different.
        method: "auto", the default, or the learner "conditional-gradient" as a cross-check.
        threads: All processors by default. The result does not depend on it.
        max_seconds: 600 by default.
        max_calls: Searches from all origins; a million by default.
        checkpoint: A file to save the run to, each minute and when it stops, and to resume from.
        progress: True for a bar on a terminal, or a function that takes a `Progress`.
        matrix: The table of trips has origins in its rows and destinations in its columns.
        skip: How many lines of title to pass over in that table, if a message asks.
        decimal: A table's decimal mark, "." or ",", if the file leaves that open.
        sheet: The sheet with the links, if a workbook has several.
        trips_sheet: The same for the trips.
        encoding: A text file's encoding; UTF-8 by default.

    Raises:
        ValueError: A value is bad, or some demand has no route.
        Interrupted: Ctrl-C stopped the solve; the exception holds the result so far.

    >>> assign_traffic("braess").flows
    array([4000.,    0.,    0., 4000., 4000.])
    """
    # The readers load only when they are needed, which keeps `import poise` quick.
    from poise._traffic import sources

    stop = _core.StopRule(tol, None, max_seconds, max_calls, checkpoint)
    if skip is not None and not matrix:
        raise ValueError("skip applies only to a matrix of trips; leave it out")
    if trips is None:
        network, demand = sources.built_in(net)
    else:
        options = {"decimal": decimal, "encoding": encoding}
        network = sources.load_network(net, sheet=sheet, **options)
        demand = sources.load_demand(trips, matrix, skip, sheet=trips_sheet, **options)
        sources.share_ids(network, demand)
    if zones is not None:
        network.zones = np.append(
            network.zones, sources.nodes_named(network, demand, zones, "zones")
        )
    network.no_through = sources.closed_nodes(network, demand, no_through, first_thru_node)
    _set_factors(network, toll_factor, distance_factor)
    if (factor := _factor(demand_factor, "demand_factor")) != 1:
        demand.trips["demand"] *= factor
    earlier = None if start is None else _routes_of(start)._for_library(network.nodes)

    with reporting(progress, stop) as report:
        fields = _core.assign_traffic(
            network.for_library(),
            as_bytes(demand.trips),
            bool(system_optimum),
            method or "auto",
            earlier,
            threads or 0,
            stop,
            report,
        )
    zone_ids = fields.pop("zones").view(np.int64)
    fields.update(
        system_optimum=bool(system_optimum),
        toll_factor=network.toll_factor,
        distance_factor=network.distance_factor,
        zones=network.nodes.labelled(zone_ids).tolist(),
        _details=Details(network, zone_ids, fields.pop("routes"), threads or 0),
        _costs=fields["costs"].copy(),
    )
    return build_result(TrafficResult, fields)


def _factor(value: object, name: str) -> float:
    if not (isinstance(value, float | Real) and 0 <= float(value) <= 1e50):
        raise ValueError(f"{name} is {value!r:.60}; it must be a number from 0 to 1e50")
    return float(value)


def _set_factors(network: Network, toll: float | None, distance: float | None) -> None:
    for name, value, column in (
        ("toll_factor", toll, "toll"),
        ("distance_factor", distance, "length"),
    ):
        if value is None:
            continue
        setattr(network, name, _factor(value, name))
        if value and column in network.absent:
            raise ValueError(f"{name} is {value}, but the links have no column {column!r}; add one")


def _routes_of(start: object) -> Routes:
    if isinstance(start, str | os.PathLike):
        return Routes.load(start)
    routes = start.routes if isinstance(start, TrafficResult) else start
    if not isinstance(routes, Routes):
        raise ValueError("start has no routes; give a result of the method 'auto', or its routes")
    return routes
