"""`poise traffic`."""

from __future__ import annotations

import argparse
import itertools
import sys
from collections.abc import Iterable
from pathlib import Path

import poise
from poise import _core
from poise._tables.csv_output import write_csv
from poise.cli import options as shared, output

_OUTPUTS = ("flows", "routes", "skims", "save")


def _nodes(text: str) -> list[str]:
    return text.split(",")


def add_to(commands: shared.Commands) -> None:
    parser = commands.add_parser(
        "traffic",
        help="find the equilibrium of traffic on a road network",
        description="Find the flows at which no trip can lower its cost by changing its route. "
        "A link costs free_flow_time * (1 + b * (flow / capacity)^power), and toll and distance.",
    )
    parser.add_argument(
        "net",
        type=Path,
        metavar="NET",
        help="a TNTP file, or a table of one-way links: from, to, free_flow_time, capacity, and if "
        "wanted b, power, length, toll; or a built-in network: "
        + ", ".join(_core.built_in_networks()),
    )
    parser.add_argument(
        "trips",
        type=Path,
        nargs="?",
        metavar="TRIPS",
        help="a TNTP file, or a table: origin, destination, demand",
    )
    _add_model(parser.add_argument_group("the model"))
    group = parser.add_argument_group("accuracy and method")
    group.add_argument(
        "--tol",
        type=float,
        help="stop at this relative gap; default: 1e-10, or 1e-4 for the learner",
    )
    group.add_argument(
        "--method",
        choices=("auto", "conditional-gradient"),
        help="the second is a learner, for a cross-check, and its regret is reported",
    )
    group.add_argument(
        "--start",
        type=Path,
        metavar="FILE",
        help="start from what --save wrote, though the network or demand has changed",
    )
    shared.add_limits(parser)
    group = shared.add_output(parser, plot="draw the gap against work")
    for name, text in (
        ("--flows", "write from,to,flow,cost for each link, in the network's order"),
        ("--routes", "write origin,destination,flow,cost,nodes for each route in use"),
        ("--skims", "write origin,destination,cost for every pair of zones"),
        ("--save", "save the routes for a later --start"),
    ):
        group.add_argument(name, type=Path, metavar="FILE", help=text)
    shared.add_table_options(parser, labels=False)
    group = parser.add_argument_group("reading a table of trips")
    group.add_argument(
        "--matrix", action="store_true", help="origins are in rows, and destinations in columns"
    )
    group.add_argument("--skip", type=shared.count, metavar="N", help="pass over N lines of title")
    group.add_argument("--trips-sheet", metavar="NAME", help="its sheet; --sheet is the links'")
    parser.set_defaults(run=run)


def _add_model(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--system-optimum", action="store_true", help="make the total cost least")
    for name, text in (
        ("--toll-factor", "the cost of a unit of toll; default: the file's tag, or 0"),
        ("--distance-factor", "the cost of a unit of length; default: the file's tag, or 0"),
        ("--demand-factor", "multiply every demand by this"),
    ):
        group.add_argument(name, type=float, metavar="X", help=text)
    group.add_argument(
        "--no-through",
        type=lambda text: text if text in ("zones", "none") else _nodes(text),
        metavar="NODES",
        help="nodes that routes may not cross: zones, none, or a list such as 1,2,7; "
        "default: those below a TNTP file's <FIRST THRU NODE>",
    )
    group.add_argument(
        "--first-thru-node", type=int, metavar="N", help="routes may not cross nodes below N"
    )
    group.add_argument(
        "--zones", type=_nodes, metavar="NODES", help="more nodes to skim, such as 1,2,7"
    )


def run(options: argparse.Namespace) -> int:
    tables = [options.flows, options.routes, options.skims]
    output.check_paths(options, [options.net, options.trips, options.start], tables, [options.save])
    if (options.routes or options.save) and options.method == "conditional-gradient":
        raise ValueError("the learner keeps no routes; leave out --routes and --save, or --method")

    def solve() -> poise.TrafficResult:
        try:
            result = poise.assign_traffic(progress=True, **shared.keywords(options, *_OUTPUTS))
        except poise.Interrupted as interrupted:
            result = interrupted.result
        _write(result, options)
        return result

    return output.report_solve(solve, options, options.net.name, measure="relative gap")


def _write(result: poise.TrafficResult, options: argparse.Namespace) -> None:
    if options.flows:
        columns = result.from_nodes, result.to_nodes, result.flows, result.costs
        _write_table(options.flows, "from,to,flow,cost", *(column.tolist() for column in columns))
    routes = result.routes
    if routes is None and (options.routes or options.save):
        print("poise: stopped before there were routes to write", file=sys.stderr)
    if routes is not None and options.save:
        routes.save(options.save)
    if routes is not None and options.routes:
        columns = routes.origins, routes.destinations, routes.flows, routes.totals(result.costs)
        _write_table(
            options.routes,
            "origin,destination,flow,cost,nodes",
            *(column.tolist() for column in columns),
            (" > ".join(nodes) for nodes in routes._each_nodes(str)),
        )
    if options.skims:
        zones = result.zones
        _write_table(
            options.skims,
            "origin,destination,cost",
            (origin for origin in zones for _ in zones),
            (destination for _ in zones for destination in zones),
            itertools.chain.from_iterable(row.tolist() for row in result.skims),
        )


def _write_table(path: Path, header: str, *columns: Iterable[object]) -> None:
    write_csv(path, itertools.chain([header.split(",")], zip(*columns, strict=True)))
