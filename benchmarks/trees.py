"""Times poise on game trees, and prints Markdown tables.

`peers` needs OpenSpiel, LiteEFG and highspy. poise's times are those of `poise.solve_game` on a
tree in memory, with its set-up and certificate.
"""

from __future__ import annotations

import argparse
import math
import multiprocessing
import resource
import statistics
import time

import poise
from cpu_timing import ms, timed

TARGETS = (1e-4, 1e-6)
GAMES = {
    "leduc": "leduc_poker",
    "liars-dice": "liars_dice",
    "goofspiel": "turn_based_simultaneous_game("
    "game=goofspiel(num_cards=5,imp_info=True,points_order=descending))",
}
SIZES = {
    "leduc_poker(6)": lambda: poise.leduc_poker(6),
    "liars_dice(6)": lambda: poise.liars_dice(6),
    "leduc_poker(13)": lambda: poise.leduc_poker(13),
    "liars_dice(7)": lambda: poise.liars_dice(7),
    "liars_dice(8)": lambda: poise.liars_dice(8),
    "decisions": lambda: decisions(5_000_000),
}


def decisions(leaves):
    """The worst case for memory: all inner nodes but one pair are information sets of their own."""
    builder, waiting, count = poise.TreeBuilder(), [(leaves, 0)], 0
    while waiting:
        size, depth = waiting.pop()
        count += 1
        if size == 1:
            builder.leaf(count * 7919 % 1999)
            continue
        builder.move(
            ("row", "column")[depth % 2], "hidden" if depth == 1 else f"{count}", ["l", "r"]
        )
        waiting += [(size // 2, depth + 1), (size - size // 2, depth + 1)]
    return builder.build()


def time_poise(tree, target, method="auto", runs=5):
    """The median processor seconds to an exploitability, on one thread."""
    times = []
    for _ in range(runs):
        seconds, result = timed(
            lambda: poise.solve_game(tree, atol=2 * target, method=method, threads=1)
        )
        times.append(seconds if result.exploitability <= target else math.inf)
    return statistics.median(times)


def peers(names, cap):
    import pyspiel

    from tree_peers import PEERS

    print("| game | exploitability | poise | poise's DCFR | " + " | ".join(PEERS) + " |")
    print("|---|" + "--:|" * (3 + len(PEERS)))
    for name in names or GAMES:
        game = pyspiel.load_game(GAMES[name])
        tree = poise.from_openspiel(game)
        theirs = [peer(game, TARGETS, cap) for peer in PEERS.values()]
        for target, *times in zip(TARGETS, *theirs, strict=True):
            ours = time_poise(tree, target)
            cells = [ms(ours), ms(time_poise(tree, target, "dcfr", 3)) if target > 1e-5 else ""]
            for short, seconds in times:
                over = "over " * short
                cells.append(f"{over}{ms(seconds)} ({over}{seconds / ours:,.0f}x)")
            print(f"| {name} | {target:g} | " + " | ".join(cells) + " |", flush=True)


def measure_size(name, threads):
    building, tree = timed(SIZES[name])
    calls = 10 if name == "decisions" else None
    wall, (processor, result) = timed(
        lambda: timed(lambda: poise.solve_game(tree, threads=threads, max_calls=calls)),
        time.perf_counter,
    )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return (
        f"| {name} | {tree.nodes:,} | {building:.2f} | {processor:.2f} | {wall:.2f} | "
        f"{result.exploitability:.0e} | {peak:,} |"
    )


def sizes(names, threads):
    print("| game | nodes | build, s | solve, s | on the clock, s | exploitability | peak MiB |")
    print("|---|" + "--:|" * 6)
    for name in names or SIZES:
        with multiprocessing.get_context("spawn").Pool(1) as fresh:
            print(fresh.apply(measure_size, (name, threads)), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["peers", "sizes"])
    parser.add_argument("names", nargs="*", help="the games to run; default: all")
    parser.add_argument("--cap", type=float, default=20, help="seconds for each run of a peer")
    parser.add_argument("--threads", type=int, default=1, help="for the table of sizes")
    options = parser.parse_args()
    if options.table == "peers":
        peers(options.names, options.cap)
    else:
        sizes(options.names, options.threads)


if __name__ == "__main__":
    main()
