"""Traffic equilibrium beside its peers, and at growing sizes. Prints Markdown tables.

    python benchmarks/traffic.py tap-b DATA --program PATH
    python benchmarks/traffic.py aequilibrae DATA
    python benchmarks/traffic.py threads DATA
    python benchmarks/traffic.py scale DATA

DATA has a folder traffic/NAME with NAME_net.tntp and NAME_trips.tntp for each network. `scale`
runs the example program, which the tests' build makes, under GNU time.
"""

from __future__ import annotations

import argparse
import os
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

import poise
import traffic_peers
from traffic_networks import PUBLIC, Case, city, public, region


def solve(case: Case, gap: float, threads: int = 1) -> poise.TrafficResult:
    result = poise.assign_traffic(*case[1:3], gap, *case[3:], threads=threads)
    assert result.converged, result
    return result


def our_seconds(case: Case, gap: float) -> float:
    """The least CPU time of three runs through Python, with reading and the bushes."""
    times = []
    for _ in range(3):
        start = time.process_time()
        solve(case, gap)
        times.append(time.process_time() - start)
    return min(times)


def row(*cells: object) -> None:
    print(
        "|",
        " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells),
        "|",
        flush=True,
    )


def header(*names: str) -> None:
    row(*names)
    row(*["---"] * len(names))


def beside(peer, name: str, cases: list[Case], gaps: list[float]) -> None:
    header("Network", "Gap", "poise, s", f"{name}, s", "Ratio")
    ratios = []
    for case in cases:
        for gap in gaps:
            ours, (theirs, reached) = our_seconds(case, gap), peer(case, gap)
            ratios.append(theirs / ours)
            if reached <= gap:
                row(case.name, gap, ours, theirs, ratios[-1])
            else:
                row(
                    case.name,
                    gap,
                    ours,
                    f"at {reached:.0e} after {theirs:.0f}",
                    f"> {ratios[-1]:.0f}",
                )
    print(f"\nGeometric mean of the ratios: {statistics.geometric_mean(ratios):.3g}")


def threads(cases: list[Case], rounds: int = 10) -> None:
    header("Network", "One thread, s", "Two threads, s", "Ratio")
    for case in cases:
        times = [[solve(case, 1e-12, count).seconds for count in (1, 2)] for _ in range(rounds)]
        one, two = map(min, zip(*times, strict=True))
        row(case.name, one, two, one / two)


def measured(program: Path, case: Case, folder: Path) -> tuple[float, float]:
    """The least CPU seconds of three runs, and the peak in bytes."""
    net, peak = folder / "net.tntp", folder / "peak"
    net.write_text(case.tagged_net())
    command = ["/usr/bin/time", "-f", "%M", "-o", peak, program, net, case.trips]
    alone = os.environ | {"OMP_NUM_THREADS": "1"}
    seconds = min(traffic_peers.child_seconds(command, env=alone)[0] for _ in range(3))
    return seconds, 1024 * float(peak.read_text())


def scale(program: Path, data: Path, seed: int) -> None:
    header("Network", "Origins", "Pairs", "Links", "Passes", "Seconds", "MB", "ns", "Bytes")
    chicago = public(data, "ChicagoSketch")
    sizes = ((305, 3), (965, 3), (305, 9))
    cities = [partial(city, zones=zones, crossings_per_zone=n, seed=seed) for zones, n in sizes]
    for make in (lambda _: chicago, partial(region, town=chicago, seed=seed), *cities):
        with tempfile.TemporaryDirectory() as folder:
            case = make(Path(folder))
            seconds, peak = measured(program, case, Path(folder))
            result = solve(case, 1e-12)
        pairs = set(zip(result.routes.origins, result.routes.destinations, strict=True))
        origins, links = len(set(result.routes.origins)), len(result.flows)
        counts = origins, len(pairs), links, result.calls
        each = round(1e9 * seconds / (origins * links)), round(peak / (origins * links))
        row(case.name, *counts, seconds, round(peak / 1e6), *each)
    print("\nThe last two columns are for each origin and link.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("table", choices=("tap-b", "aequilibrae", "threads", "scale"))
    parser.add_argument("data", type=Path)
    parser.add_argument("--networks", nargs="+", default=PUBLIC)
    parser.add_argument("--program", type=Path, default=Path("build/examples/traffic"))
    parser.add_argument("--cap", type=float, default=60, help="seconds for a peer")
    parser.add_argument("--seed", type=int, default=0, help="of the generated networks")
    options = parser.parse_args()
    if options.table == "scale":
        return scale(options.program, options.data, options.seed)
    cases = [public(options.data, name) for name in options.networks]
    if options.table == "threads":
        return threads(cases)
    if options.table == "tap-b":
        return beside(
            lambda *job: traffic_peers.tap_b(options.program, *job, options.cap),
            "TAP-B",
            cases,
            [1e-12],
        )
    return beside(
        lambda *job: traffic_peers.aequilibrae(*job, options.cap),
        "AequilibraE",
        cases,
        [1e-4, 1e-6],
    )


if __name__ == "__main__":
    main()
