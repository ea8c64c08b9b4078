"""Times `normalize` from Python beside NumPy and SciPy, and prints a Markdown table."""

from __future__ import annotations

import time
from functools import partial

import numpy as np
import scipy.optimize
import scipy.special

import poise
from cpu_timing import best_seconds


def numpy_softmax(theta):
    x = theta - theta.max()
    np.exp(x, out=x)
    x /= x.sum()
    return x


def numpy_newton(q, theta):
    """Newton's method on the power mean, from Jensen's bound: the best that we know for NumPy."""
    p = 1 / (1 - q)
    gaps = (theta.max() - theta) * (1 - q)
    s = max(1, len(theta) ** (1 - q) - gaps.mean())
    while True:
        u = 1 / (s + gaps)
        x = u if q == 0 else u**p
        total = x.sum()
        if abs(total - 1) <= 1e-13:
            return x
        s += (total ** (1 - q) - 1) * total / (x @ u)


def scipy_brentq(q, theta):
    p = 1 / (1 - q)
    gaps = (theta.max() - theta) * (1 - q)
    s = scipy.optimize.brentq(lambda s: np.sum((s + gaps) ** -p) - 1, 1, len(theta) ** (1 - q))
    return (s + gaps) ** -p


def numpy_sort(theta):
    means = (np.cumsum(np.sort(theta)[::-1]) - 1) / np.arange(1, len(theta) + 1)
    return np.maximum(theta - means.max(), 0)


def numpy_michelot(theta):
    """The method that poise uses."""
    left = theta[theta > theta.max() - 1]
    while True:
        shift = (left.sum() - 1) / len(left)
        kept = left[left > shift]
        if len(kept) == len(left):
            x = theta - shift
            return np.maximum(x, 0, out=x)
        left = kept


def cases(n):
    """(name, potential, the size of theta, peers)"""
    yield "entropy", poise.Entropy(), 1, {"NumPy": numpy_softmax, "SciPy": scipy.special.softmax}
    for name, q in (("Tsallis 0.5", 0.5), ("Tsallis 0.7", 0.7), ("log-barrier", 0)):
        peers = {"Newton": partial(numpy_newton, q), "brentq": partial(scipy_brentq, q)}
        yield name, poise.Tsallis(q), n ** (1 - q) / (1 - q), peers
    for name, size in (("Euclidean, sparse", 1), ("Euclidean, dense", 1 / n)):
        yield name, poise.Euclidean(), size, {"sort": numpy_sort, "Michelot": numpy_michelot}


def main():
    print("| Potential | n | poise, ns per entry | Times faster than |\n|---|---|---|---|")
    for n in (10, 1000, 1_000_000):
        for name, potential, size, peers in cases(n):
            theta = size * np.random.default_rng(0).standard_normal(n)
            for peer in peers.values():
                assert np.abs(peer(theta) - potential.normalize(theta)).sum() < 1e-9
            jobs = [partial(way, theta) for way in (potential.normalize, *peers.values())]
            ours, *theirs = best_seconds(jobs, clock=time.perf_counter)
            ratios = ", ".join(
                f"{who} {t / ours:.1f}" for who, t in zip(peers, theirs, strict=True)
            )
            print(f"| {name} | {n} | {1e9 * ours / n:.2f} | {ratios} |")


if __name__ == "__main__":
    main()
