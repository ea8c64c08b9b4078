"""Measures the learners for streams and `combine`, and prints Markdown tables.

With `--peers`, PyNOL and SMPyBandits run beside them; both must be importable.
"""

from __future__ import annotations

import argparse
from functools import partial

import numpy as np

import poise
import stream_families as families
from cpu_timing import best_seconds, timed

METHODS = ("ml-poly", "multi-memory", "adahedge", "fixed-share")


def table(*headings):
    print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")


def row(*cells):
    print(f"| {' | '.join(c if isinstance(c, str) else f'{c:.3g}' for c in cells)} |", flush=True)


def tracking(peers):
    runs = {
        "Tracker": lambda a, y: families.regression_loss(
            poise.Tracker(poise.Ball(a.shape[1])), a, y
        )
    }
    if peers:
        from stream_peers import PYNOL, pynol_loss

        runs |= {f"PyNOL {name}": partial(pynol_loss, name) for name in PYNOL}
    table("Total loss", *(f"d = {d}, {k} stages" for d, k in families.REGRESSIONS), "Rounds/s")
    for name, run in runs.items():
        streams = [families.regression(*shape, seed=1) for shape in families.REGRESSIONS]
        seconds, losses = zip(*(timed(partial(run, *stream)) for stream in streams), strict=True)
        row(name, *losses, 10_000 / seconds[-1])


def bandits(peers):
    runs = {
        method: (
            50,
            lambda losses, seed, method=method: families.bandit_regret(
                poise.Bandit(10, method, seed=seed), losses
            ),
        )
        for method in ("scale-free", "tsallis-inf", "exp3")
    }
    if peers:
        from stream_peers import smpybandits_regret

        runs["SMPyBandits TsallisInf"] = (5, smpybandits_regret)
    table("Regret", "Seeds", "Stationary", "Flipping", "Rounds/s")
    for name, (seeds, run) in runs.items():
        cells, seconds = [], []
        for flipping in (False, True):
            streams = (families.bernoulli_arms(seed, flipping).tolist() for seed in range(seeds))
            times, regrets = zip(
                *(timed(partial(run, s, k)) for k, s in enumerate(streams)), strict=True
            )
            cells.append(f"{np.mean(regrets):.0f} ± {np.std(regrets, ddof=1) / seeds**0.5:.0f}")
            seconds += times
        row(name, seeds, *cells, 10_000 / np.median(seconds))


def combining():
    table("Rows x experts", "NumPy ML-Poly, rounds/s", *(f"{m}, times that" for m in METHODS))
    for shape in ((112, 3), (398, 65), (100_000, 3), (100_000, 65)):
        forecasts, target = families.forecasts(*shape, stages=4)
        part = min(len(target), 2000)
        jobs = [partial(families.numpy_ml_poly, forecasts[:part], target[:part])]
        jobs += [partial(poise.combine, forecasts, target, method=method) for method in METHODS]
        plain, *ours = best_seconds(jobs, rounds=5)
        rate = part / plain
        row(f"{shape[0]} x {shape[1]}", rate, *(len(target) / t / rate for t in ours))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", action="store_true")
    peers = parser.parse_args().peers
    tracking(peers)
    bandits(peers)
    combining()


if __name__ == "__main__":
    main()
