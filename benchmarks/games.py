"""Times poise on matrix games beside its peers, and prints Markdown tables.

Needs the `bench` extra. Poise's times are those of `poise.solve_game` called from Python, with its
checks, set-up and certificate; each is the median of five runs. Times are CPU time, but for the
scaling table.
"""

from __future__ import annotations

import argparse
import math
import multiprocessing
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import game_families
import poise
from cpu_timing import ms
from game_families import Game
from game_peers import PEERS, relative_gap

TARGETS = (1e-6, 1e-9)


def time_poise(
    a: Game, target: float, threads: int = 1, clock: Callable[[], float] = time.process_time
) -> float:
    atol = target * (a.max() - a.min())
    times = []
    for _ in range(5):
        start = clock()
        result = poise.solve_game(a, atol=atol, threads=threads, max_seconds=30)
        times.append(clock() - start)
    reached = relative_gap(a, result.row, result.column) <= target
    return statistics.median(times) if reached else math.inf


def best_peers(a: Game) -> list[tuple[float, str]]:
    """For each target, the best time and whose it is. A peer is stopped once it cannot win."""
    best = [(math.inf, "none")] * len(TARGETS)
    for name, peer in PEERS.items():
        cap = min(30, 1.5 * max(best)[0])  # HiGHS applies it to the wall clock
        times = peer(a, TARGETS, cap)
        best = [
            min(old, (new, name)) if new < math.inf else old
            for old, new in zip(best, times, strict=True)
        ]
    return best


def compare(games: dict[str, Game]) -> None:
    print("| game |" + "".join(f" poise to {t:g} | best peer | ratio |" for t in TARGETS))
    print("|---|" + "--:|--:|--:|" * len(TARGETS))
    ratios: list[list[float]] = [[] for _ in TARGETS]
    for name, a in games.items():
        line = f"| {name} |"
        for target, (theirs, peer), so_far in zip(TARGETS, best_peers(a), ratios, strict=True):
            ours = time_poise(a, target)
            if theirs == math.inf:
                line += f" {ms(ours)} | none in 30 s | |"
                continue
            so_far.append(theirs / ours)
            line += f" {ms(ours)} | {ms(theirs)} {peer} | {theirs / ours:.1f} |"
        print(line, flush=True)
    for label, combine in (("least", min), ("geometric mean", statistics.geometric_mean)):
        print(f"| **{label}** |" + "".join(f" | | **{combine(r):.1f}** |" for r in ratios))


def extra_memory(a: Game) -> float:
    """The rise in peak resident memory during a solve, in bytes. Linux only."""

    def status(field: str) -> int:
        return 1024 * int(Path("/proc/self/status").read_text().split(field)[1].split()[0])

    Path("/proc/self/clear_refs").write_text("5")
    before = status("VmRSS:")
    poise.solve_game(a)
    return status("VmHWM:") - before


def scaling() -> None:
    rng = np.random.default_rng(0)
    games = {
        "uniform2000": game_families.standard("uniform2000"),
        "normal2000": game_families.standard("normal2000"),
        "normal4000": rng.standard_normal((4000, 4000)),
        "duel2000": game_families.duel(2000),
        "full-support2000": 50 * np.eye(2000) + rng.random((2000, 2000)),
    }
    print(
        "| game | 1 thread | 2 threads | speed-up | extra memory / matrix |\n|---|--:|--:|--:|--:|"
    )
    for name, a in games.items():
        turns = [
            [time_poise(a, TARGETS[-1], t, time.perf_counter) for t in (1, 2)] for _ in range(2)
        ]
        one, two = np.min(turns, axis=0)
        with multiprocessing.get_context("spawn").Pool(1) as fresh:
            memory = fresh.apply(extra_memory, (a,)) / a.nbytes
        print(f"| {name} | {ms(one)} | {ms(two)} | {one / two:.2f} | {memory:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["standard", "hard", "scaling"])
    parser.add_argument("names", nargs="*", help="the games to run; default: all")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with threadpool_limits(1, "blas"):
        if options.table == "scaling":
            scaling()
        else:
            known = game_families.HARD if options.table == "hard" else game_families.STANDARD
            make = game_families.hard if options.table == "hard" else game_families.standard
            compare({name: make(name, options.seed) for name in options.names or known})


if __name__ == "__main__":
    main()
