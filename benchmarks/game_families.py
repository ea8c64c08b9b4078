"""Seeded families of zero-sum games, in which rows maximise.

`standard` holds the games that the default method's constants were chosen on (with seed 0).
`hard` holds kinds of game on which first-order methods stall or pivoting is fragile.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable

import numpy as np
import scipy.sparse
from numpy.random import Generator, default_rng
from numpy.typing import NDArray

Array = NDArray[np.float64]
Game = Array | scipy.sparse.csr_array
Maker = Callable[[Generator], Game]


def low_rank(rng: Generator, n: int, rank: int, noise: float) -> Array:
    signal = rng.standard_normal((n, rank)) @ rng.standard_normal((rank, n))
    return np.asarray(signal / np.sqrt(rank) + noise * rng.standard_normal((n, n)))


def blotto(values: Array, row_soldiers: int, column_soldiers: int) -> Array:
    """Each player splits soldiers over fields of the given values; the larger force wins each."""

    def splits(soldiers: int) -> NDArray[np.int64]:
        places = soldiers + len(values) - 1
        cuts = np.array(list(itertools.combinations(range(places), len(values) - 1)))
        return np.diff(cuts, prepend=-1, append=places) - 1

    return np.asarray(np.sign(splits(row_soldiers)[:, None] - splits(column_soldiers)) @ values)


def police(rng: Generator, n: int) -> Array:
    """A burglar picks a house, and is likelier caught the nearer the police wait."""
    wealth = np.abs(rng.standard_normal((n, 1)))
    return np.asarray(wealth * (1 - np.exp(-0.8 * np.abs(np.arange(n)[:, None] - np.arange(n)))))


def sparse(rng: Generator, n: int, density: float) -> scipy.sparse.csr_array:
    kept = rng.random((n, n)) < density
    return scipy.sparse.csr_array(kept * rng.standard_normal((n, n)))


def boosting(rng: Generator | None) -> Array:
    """Decision stumps against the examples of scikit-learn's breast cancer data, or a resample."""
    from sklearn.datasets import load_breast_cancer

    features, labels = load_breast_cancer(return_X_y=True)
    levels = np.arange(1, 33) / 33 if rng is None else np.sort(rng.random(32))
    above = features[:, None, :] > np.quantile(features, levels, axis=0)
    margins = np.where(labels == above.reshape(len(labels), -1).T, 1.0, -1.0)
    return np.vstack([margins, -margins])


def scaled(rng: Generator, n: int, decades: float) -> Array:
    rows, columns = 10 ** (-decades * rng.random((2, n)))
    return np.asarray(rows[:, None] * rng.standard_normal((n, n)) * columns)


def on_grid(n: int, payoff: Callable[[Array, Array], Array]) -> Array:
    """A game on the unit square, sampled at n points a side."""
    grid = np.linspace(0, 1, n)
    return payoff(grid[:, None], grid[None, :])


def duel(n: int) -> Array:
    """The silent duel: each player picks when to fire, and a later shot is likelier to hit."""
    return on_grid(n, lambda s, t: s - t + s * t * np.sign(t - s))


def tournament(rng: Generator, n: int, noise: float) -> Array:
    """Win rates among rated players, with some upsets."""
    rating = rng.standard_normal(n)
    upsets = noise * rng.standard_normal((n, n))
    return np.asarray(1 / (1 + np.exp(rating - rating[:, None] + upsets - upsets.T)))


def with_penalties(rng: Generator, n: int, count: int, signs: tuple[int, ...]) -> Array:
    payoffs = rng.standard_normal((n, n))
    payoffs[rng.integers(n, size=count), rng.integers(n, size=count)] = 1e9 * rng.choice(
        signs, count
    )
    return payoffs


def with_forbidden_moves(rng: Generator, n: int) -> Array:
    payoffs = rng.standard_normal((n, n))
    payoffs[rng.random(n) < 0.1] = -1e9
    payoffs[:, rng.random(n) < 0.1] = 1e9
    return payoffs


def hide_and_seek(rng: Generator, n: int) -> Array:
    """Minus the distance between two points of the plane."""
    points = rng.random((n, 2))
    return np.asarray(-np.linalg.norm(points[:, None] - points, axis=2))


def cycle(n: int) -> scipy.sparse.csr_array:
    """Each strategy beats the next one round a ring, by a stake of its own."""
    beats = scipy.sparse.csr_array((1 + np.arange(n) % 7.0, (np.arange(n), (np.arange(n) + 1) % n)))
    return beats - beats.T


STANDARD: dict[str, tuple[int, Maker]] = {
    "uniform200": (1, lambda rng: rng.random((200, 200))),
    "normal200": (2, lambda rng: rng.standard_normal((200, 200))),
    "uniform1000": (3, lambda rng: rng.random((1000, 1000))),
    "normal1000": (4, lambda rng: rng.standard_normal((1000, 1000))),
    "uniform2000": (5, lambda rng: rng.random((2000, 2000))),
    "normal2000": (6, lambda rng: rng.standard_normal((2000, 2000))),
    "rect300x5000": (7, lambda rng: rng.standard_normal((300, 5000))),
    "lowrank1000": (8, lambda rng: low_rank(rng, 1000, 10, 0.1)),
    "blotto455": (9, lambda rng: blotto(1 + rng.random(4), 12, 10)),
    "blotto1820": (10, lambda rng: blotto(1 + rng.random(5), 12, 11)),
    "police1000": (11, lambda rng: police(rng, 1000)),
    "sparse2000": (12, lambda rng: sparse(rng, 2000, 0.01)),
    "boost1920": (0, boosting),
    "scaled500": (13, lambda rng: scaled(rng, 500, 3)),
}

HARD: dict[str, Maker] = {
    "duel": lambda _: duel(600),
    "rank5": lambda rng: low_rank(rng, 600, 5, 1e-2),
    "rank5-faint": lambda rng: low_rank(rng, 600, 5, 1e-6),
    "rank50-exact": lambda rng: low_rank(rng, 600, 50, 0),
    "even-blotto": lambda _: blotto(np.ones(4), 20, 20),
    "gauss-kernel": lambda _: on_grid(600, lambda s, t: np.exp(-200 * (s - t) ** 2)),
    "narrow-kernel": lambda _: on_grid(600, lambda s, t: np.exp(-5000 * (s - t) ** 2)),
    "cauchy-kernel": lambda _: on_grid(600, lambda s, t: 1 / (1 + 100 * (s - t) ** 2)),
    "hilbert": lambda _: on_grid(600, lambda s, t: np.cos(9 * s * t) / (1 + 600 * (s + t))),
    "all-pay": lambda _: on_grid(600, lambda s, t: np.sign(s - t) - 2 * (s - t)),
    "hide-and-seek": lambda rng: -np.exp(8 * hide_and_seek(rng, 600)),
    "tournament": lambda rng: tournament(rng, 600, 2.0),
    "coin-flips": lambda rng: np.asarray(rng.integers(2, size=(600, 600)), dtype=float),
    "duplicates": lambda rng: np.tile(rng.standard_normal((150, 150)), (4, 4)),
    "diagonal": lambda rng: np.diag(10 ** (4 * rng.random(600))),
    "triangular": lambda rng: np.triu(rng.random((600, 600))),
    "heavy-tails": lambda rng: rng.standard_cauchy((600, 600)),
    "lognormal": lambda rng: np.exp(5 * rng.standard_normal((600, 600))),
    "scaled-8-decades": lambda rng: scaled(rng, 600, 8),
    "additive": lambda rng: (
        low_rank(rng, 600, 600, 0) + 30 * rng.random((600, 1)) + rng.random(600)
    ),
    "forbidden-moves": lambda rng: with_forbidden_moves(rng, 600),
    "row-penalties": lambda rng: with_penalties(rng, 600, 100, (-1,)),
    "mixed-penalties": lambda rng: with_penalties(rng, 600, 200, (-1, 1)),
    "many-penalties": lambda rng: with_penalties(rng, 600, 3000, (-1, 1)),
    "no-ties": lambda rng: rng.standard_normal((600, 600)) - 1e9 * np.eye(600),
    "penalised-rows": lambda rng: with_penalties(rng, 600, 3000, (-1,)),
    "very-sparse": lambda rng: sparse(rng, 1500, 0.003),
    "ring": lambda _: cycle(1001),
}


def standard(name: str, seed: int = 0) -> Game:
    own_seed, make = STANDARD[name]
    if name == "boost1920" and seed == 0:
        return boosting(None)
    return make(default_rng(own_seed + 1000 * seed))


def hard(name: str, seed: int = 0) -> Game:
    return HARD[name](default_rng(seed))
