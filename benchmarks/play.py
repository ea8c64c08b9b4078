"""Times `poise.play` beside the same loops in NumPy, on one thread, and prints a Markdown table.

Each loop plays a learner on the unit ball and keeps what `play` keeps by default: each round's gap,
the dynamic and linearised regret so far, the sums for the static regret and the average, and the
best decision. Times are CPU time, the best of several interleaved runs.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from threadpoolctl import threadpool_limits

import poise
from cpu_timing import best_seconds
from play_numpy import numpy_loop


def native(n: int, rounds: int, identity: bool) -> tuple[Callable[[], float], ...]:
    rng = np.random.default_rng(n)
    root, coupling = rng.standard_normal((2, n, n)) / np.sqrt(n)
    hessian = None if identity else np.eye(n) + root @ root.T / 4
    coupling /= 5
    drift = rng.standard_normal((rounds, n)) / np.sqrt(n)
    ball = poise.Ball(n)
    problem = poise.Quadratic(ball, 1 if identity else hessian, coupling, drift=drift, threads=1)

    def ours() -> float:
        return poise.play(problem, poise.MirrorDescent(ball, step=0.4), rounds).dynamic_regret

    def products() -> float:
        x = drift[0]
        return sum((coupling @ x)[0] for _ in range(rounds))

    def theirs() -> float:
        return numpy_loop(hessian, coupling, drift, 0.4)

    np.testing.assert_allclose(ours(), theirs(), rtol=1e-9)
    return ours, theirs, products


def callbacks(rounds: int) -> tuple[Callable[[], object], Callable[[], object]]:
    """A round makes four calls. These functions do nothing, so what is left is the library's."""
    ball, zero = poise.Ball(10), np.zeros(10)
    value, gradient, response = (lambda x, y: 0.0), (lambda x, y: zero), (lambda x: zero)
    problem = poise.Bifunction(ball, value, gradient, response)

    def bare() -> None:
        for _ in range(rounds):
            gradient(zero, zero), value(zero, zero), response(zero), value(zero, zero)

    return lambda: poise.play(problem, poise.MirrorDescent(ball, step=0.1), rounds), bare


def main() -> None:
    print("| case | poise | baseline | result |\n|---|--:|--:|---|")
    for identity, rounds in ((True, 10_000), (False, 1000)):
        ours, theirs = (1e6 * t / rounds for t in best_seconds(native(10, rounds, identity)[:2]))
        case = "H = I" if identity else "general H, with inner solves"
        print(f"| d = 10, {case} | {ours:.2f} | {theirs:.1f} NumPy loop | {theirs / ours:.0f}x |")
    ours, products = (1e6 * t / 200 for t in best_seconds(native(2000, 200, True)[::2]))
    print(f"| d = 2000, H = I | {ours:.0f} | {products:.0f} product | {ours / products - 1:+.0%} |")
    ours, bare = (1e6 * t / 20_000 for t in best_seconds(callbacks(20_000)))
    print(
        f"| callbacks, d = 10 | {ours:.2f} | {bare:.2f} four calls "
        f"| +{(ours - bare) / 4:.2f} a call |"
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
