"""Other solvers of traffic equilibrium, on one thread.

Each returns the CPU seconds that it took and the gap that it reports. It stops at about `cap`.
"""

from __future__ import annotations

import os
import re
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from poise._traffic import sources
from traffic_networks import Case


def child_seconds(command: list, **options) -> tuple[float, str]:
    """The CPU time of a program, and what it printed."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = subprocess.run(command, capture_output=True, text=True, check=True, **options).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, printed


def tap_b(program: Path, case: Case, gap: float, cap: float) -> tuple[float, float]:
    """Algorithm B, by a serial build of github.com/spartalab/tap-b. Reading is included."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "net").write_text(case.tagged_net())
        (folder / "trips").write_text(case.trips.read_text())
        (folder / "options").write_text(
            f"<NETWORK FILE> net\n<TRIPS FILE> trips\n<FILE PATH> {folder}/\n"
            f"<CONVERGENCE GAP> {gap}\n<MAX RUN TIME> {cap}\n"
        )
        seconds, printed = child_seconds([program.resolve(), "options"], cwd=folder)
    return seconds, float(re.findall(r"Iteration \d+:.* gap (\S+),", printed)[-1])


def aequilibrae(case: Case, gap: float, cap: float) -> tuple[float, float]:
    """Bi-conjugate Frank-Wolfe, the best method of AequilibraE 2. Only `execute` is timed."""
    os.environ["AEQ_SHOW_PROGRESS"] = "FALSE"
    import pandas as pd
    from aequilibrae.matrix import from_dict
    from aequilibrae.routing import Network
    from aequilibrae.traffic import TrafficAssignment, TrafficClass
    from aequilibrae.traffic.vdf import bpr

    roads = sources.load_network(case.net, encoding=None)
    trips = sources.load_demand(case.trips, matrix=False, encoding=None).trips
    links = pd.DataFrame(roads.links).rename(columns={"from": "a_node", "to": "b_node"})
    links = links.assign(
        link_id=links.index + 1,
        direction=1,
        modes="c",
        fixed=case.toll_factor * links.toll + case.distance_factor * links.length,
        # It refuses a time of 0, and a power below 1, which these files have only where b is 0.
        free_flow_time=links.free_flow_time.clip(lower=1e-9),
        power=links.power.clip(lower=1),
    )
    table = np.zeros((len(roads.zones),) * 2)
    table[trips["origin"] - 1, trips["destination"] - 1] = trips["demand"]
    np.fill_diagonal(table, 0)

    def run(iterations: int) -> tuple[float, float]:
        cars = TrafficClass(
            mode="c",
            cost="free_flow_time",
            demand=from_dict({"cars": table}, index=roads.zones),
            fixed_cost_field="fixed",
            graph_options={"block_centroid_flows": len(roads.no_through) > 0},
        )
        assignment = TrafficAssignment(
            network=Network(links, centroids=roads.zones),
            classes=[cars],
            time_field="free_flow_time",
            capacity_field="capacity",
            vdf=bpr,
            name_mapping={"alpha": "b", "beta": "power"},
            algorithm="bfw",
        )
        start = time.process_time()
        assignment.execute(max_iterations=iterations, rgap=gap, cores=1)
        return time.process_time() - start, float(assignment.assignment.rgap)

    # It has no limit on time, so a short run finds how many iterations fit.
    return run(max(4, int(4 * cap / run(4)[0])))
