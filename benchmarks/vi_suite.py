"""Fourteen variational inequalities from the literature, as functions of a seed.

Seed 1 gives each its usual start and has a recorded answer. Another seed draws new data where the
problem is random, and a new start where it is not.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

import poise

ORTHANT = (0.0, np.inf)
SPACE = (-np.inf, np.inf)


class Case(NamedTuple):
    F: Callable
    x0: np.ndarray
    over: poise.Set
    error: Callable
    """How far a point is from the answer for seed 1."""
    l1: float = 0.0

    def prox(self, z):
        if self.l1:
            return z - z.clip(-self.l1, self.l1)
        return self.over.project(z)

    def residual(self, x):
        return np.linalg.norm(x - self.prox(x - self.F(x)))

    def solve(self, scale=1.0, **options):
        """With F, the penalty and the tolerance all multiplied by `scale`."""
        F = self.F if scale == 1 else lambda x: scale * self.F(x)
        penalty = poise.L1(scale * self.l1) if self.l1 else None
        return poise.solve_vi(F, self.x0, self.over, penalty, tol=1e-8 * scale, **options)


def draws(seed):
    """A function `draw(low, high, shape)` on SplitMix64, which any language can reproduce."""
    used = 0

    def draw(low, high, shape):
        nonlocal used
        size = math.prod(np.atleast_1d(shape).tolist())
        bits = (np.arange(size, dtype=np.uint64) + (used + 1)) * 0x9E3779B97F4A7C15 + seed
        used += size
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            bits = (bits ^ bits >> shift) * factor
        return low + (high - low) * np.ldexp((bits >> 11).astype(float), -53).reshape(shape)

    return draw


def _box(n, bounds):
    return poise.Box(np.full(n, bounds[0]), bounds[1])


def _start(seed, usual, low, high):
    usual = np.asarray(usual, float)
    return usual if seed == 1 else draws(seed)(low, high, usual.shape)


def _near(*answers, of=lambda x: x):
    return lambda x: min(np.abs(of(x) - np.asarray(answer)).max() for answer in answers)


def cournot(seed):
    """Murphy, Sherali and Soyster (1982): marginal cost less marginal revenue of five firms."""
    unit_cost = np.arange(10.0, 0, -2)
    exponent = 1 / np.linspace(1.2, 0.8, 5)

    def F(output):
        supply = output.sum()
        price = (supply / 5000) ** (-1 / 1.1)
        return unit_cost + (output / 5) ** exponent - price * (1 - output / (1.1 * supply))

    answer = [36.932511, 41.818141, 43.706578, 42.659240, 39.178952]
    return Case(F, _start(seed, [10] * 5, 1, 100), _box(5, ORTHANT), _near(answer))


def kojima_shindo(seed):
    """Kojima and Shindo (1986): not monotone, with two solutions."""
    # The columns multiply x1^2, x1 x2, x2^2, x1, x3, x4 and 1.
    terms = np.array(
        [
            [3, 2, 2, 0, 1, 3, -6],
            [2, 0, 1, 1, 10, 2, -2],
            [3, 1, 2, 0, 2, 9, -9],
            [1, 0, 3, 0, 2, 3, -3],
        ],
        float,
    )

    def F(x):
        x1, x2, x3, x4 = x.tolist()
        return terms @ (x1 * x1, x1 * x2, x2 * x2, x1, x3, x4, 1)

    error = _near([1, 0, 3, 0], [1.5**0.5, 0, 0, 0.5])
    return Case(F, _start(seed, [1] * 4, 0, 3), _box(4, ORTHANT), error)


def harker_pang(over, first_coordinate, seed):
    """Harker and Pang (1990): a random affine operator, strongly monotone and ill-conditioned."""
    n, draw = over.dim, draws(seed)
    root, rotation = draw(-5, 5, (n, n)), np.triu(draw(-5, 5, (n, n)), 1)
    matrix = root @ root.T + (rotation - rotation.T) + np.diag(draw(0, 0.3, n))
    offset = draw(-500, 0, n)
    error = _near(first_coordinate, of=lambda x: x[0])
    return Case(lambda x: matrix @ x + offset, np.ones(n), over, error)


def sun(seed):
    """Sun (1994): each of 1000 coordinates meets its two neighbours."""

    def F(x):
        padded = np.concatenate(([0], x, [0]))
        before, after = padded[:-2], padded[2:]
        return before * (before + x + 1) + x * (x + after + 4) - 2 * after - 1

    error = _near([0.319886319192, 0.25, 0.165761682017], of=lambda x: x[[0, 500, 999]])
    return Case(F, _start(seed, np.zeros(1000), 0, 1), _box(1000, ORTHANT), error)


def river_basin(seed):
    """Krawczyk and Uryasev (2000): three polluters share the limits at two stations."""
    matrix = 0.01 + np.diag([0.03, 0.11, 0.03])
    offset = np.array([0.10, 0.12, 0.15]) - 3
    over = poise.Polyhedron([[3.25, 1.25, 4.125], [2.2915, 1.5625, 2.8125]], [100, 100], lower=0)
    error = _near([21.144796, 16.027853, 2.725963])
    return Case(lambda x: matrix @ x + offset, _start(seed, [0] * 3, 0, 10), over, error)


def fisher(seed):
    """Eisenberg and Gale's program for 20 goods, each shared among 10 buyers."""
    draw = draws(seed)
    worth, money = draw(0.1, 1, (20, 10)), draw(1, 2, 10)

    def bids(shares):
        return worth * (money / np.einsum("gb,gb->b", worth, shares.reshape(20, 10)))

    error = _near([0.716612701, 0.646407522, 0.720061395], of=lambda x: bids(x)[:3].max(axis=1))
    over = poise.Product(*[poise.Simplex(10)] * 20)
    return Case(lambda x: -bids(x).ravel(), over.center, over, error)


def lasso(seed):
    """100 observations of 300 features, scaled so that a chosen point with 20 non-zeros is best."""
    draw = draws(seed)
    features, noise = draw(-1, 1, (100, 300)), draw(-0.3, 0.3, 100)
    pull = noise @ features
    chosen = np.argsort(-abs(pull))[:20]
    wanted = np.minimum(abs(pull), draw(0.5, 0.95, 300))
    wanted[chosen] = 1
    features *= wanted / abs(pull)
    answer = np.zeros(300)
    answer[chosen] = np.copysign(draw(0.5, 2, 20), pull[chosen])
    target = features @ answer + noise

    def F(x):
        return (features @ x - target) @ features

    return Case(F, np.zeros(300), _box(300, SPACE), _near(answer), l1=1.0)


def matrix_game(seed):
    """A random 50 x 50 zero-sum game: monotone, and no more."""
    loss = draws(seed)(-1, 1, (50, 50))

    def F(x):
        return np.concatenate((loss @ x[50:], -(x[:50] @ loss)))

    over = poise.Product(poise.Simplex(50), poise.Simplex(50))
    return Case(F, over.center, over, _near(-0.0338585619042, of=lambda x: x[:50] @ loss @ x[50:]))


def forest(seed):
    """The Bellman equation of a forest of three ages, which is cut or left to risk a fire."""
    if_left, if_cut = np.array([0.0, 0, 4]), np.array([0.0, 1, 2])

    def F(value):
        left = if_left + 0.9 * (0.1 * value[0] + 0.9 * value[[1, 2, 2]])
        return value - np.maximum(left, if_cut + 0.9 * value[0])

    return Case(F, _start(seed, [0] * 3, -50, 50), _box(3, SPACE), _near([26.244, 29.484, 33.484]))


def h_equation(seed):
    """Chandrasekhar's equation of radiative transfer at albedo 0.99, on 100 midpoints."""
    nodes = np.linspace(0.005, 0.995, 100)
    weights = 0.99 / 200 / (1 + np.outer(1 / nodes, nodes))
    x0, error = _start(seed, np.ones(100), 0.5, 1.5), _near(2 / 1.1, of=np.mean)
    return Case(lambda h: h - 1 / (1 - weights @ h), x0, _box(100, SPACE), error)


def cyclic_shift(seed):
    """The fixed points of a shift of 50 coordinates, on which plain iteration never settles."""
    previous = np.arange(50) - 1
    x0 = _start(seed, np.arange(50), 0, 50)
    return Case(lambda x: x - x[previous], x0, _box(50, SPACE), np.ptp)


SUITE = {
    "Cournot": cournot,
    "Kojima-Shindo": kojima_shindo,
    "Harker-Pang, simplex 100": partial(harker_pang, poise.Simplex(100, 100), 0.453778767893),
    "Harker-Pang, simplex 1000": partial(harker_pang, poise.Simplex(1000, 1000), 3.71663507851),
    "Harker-Pang, box 100": partial(harker_pang, _box(100, (0.0, 5.0)), 0.680875398493),
    "Harker-Pang, ball 100": partial(harker_pang, poise.Ball(100, 10), -0.265510325841),
    "Sun": sun,
    "River basin": river_basin,
    "Fisher market": fisher,
    "Lasso": lasso,
    "Matrix game": matrix_game,
    "Forest": forest,
    "H-equation": h_equation,
    "Cyclic shift": cyclic_shift,
}


def side_by_side(cases):
    """Independent problems of one kind as a single problem."""
    n = cases[0].x0.size

    def F(x):
        return np.concatenate(
            [case.F(part) for case, part in zip(cases, x.reshape(-1, n), strict=True)]
        )

    x0 = np.concatenate([case.x0 for case in cases])
    over = poise.Product(*(case.over for case in cases))
    return Case(F, x0, over, lambda x: cases[0].error(x[:n]), cases[0].l1)
