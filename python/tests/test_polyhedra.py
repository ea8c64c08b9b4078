"""Projections onto polyhedra, judged by their conditions of optimality."""

import numpy as np
import pytest
from numpy.linalg import norm
from scipy.optimize import nnls

import poise

ROWS = {
    "general": lambda rng, m, n: rng.normal(size=(m, n)),
    "signs": lambda rng, m, n: rng.integers(-1, 2, (m, n)),
    "sparse": lambda rng, m, n: rng.normal(size=(m, n)) * (rng.random((m, n)) < 0.25),
    "low rank": lambda rng, m, n: rng.normal(size=(m, n // 2)) @ rng.normal(size=(n // 2, n)),
    "opposite pairs": lambda rng, m, n: np.kron(rng.normal(size=(n // 2, n)), [[1], [-1]]),
    "unlike units": lambda rng, m, n: rng.normal(size=(m, n)) * 10 ** rng.uniform(-2, 2, n),
}


@pytest.mark.parametrize("kind", ROWS)
@pytest.mark.parametrize("tight", [0, 0.6, 1])
def test_a_projection_is_feasible_and_leaves_along_a_normal(kind, tight):
    """A part `tight` of the constraints pass through one point, often more than it needs."""
    for seed in range(12):
        rng = np.random.default_rng(seed)
        n = int(rng.integers(2, 30))
        corner, A = rng.normal(size=n), ROWS[kind](rng, int(rng.integers(1, 3 * n)), n)
        slack = rng.random(len(A) + 2 * n) * (rng.random(len(A) + 2 * n) >= tight)
        slack[len(A) :][rng.random(2 * n) < 0.6] = np.inf
        b, upper, lower = (
            A @ corner + slack[: len(A)],
            corner + slack[-n:],
            corner - slack[-2 * n : -n],
        )
        over = poise.Polyhedron(A, b, lower=lower, upper=upper)
        normals, offsets = np.vstack([A, np.eye(n), -np.eye(n)]), np.r_[b, upper, -lower]
        for distance in (1e-9, 1, 1e8):
            x = over.project(point := corner + distance * rng.normal(size=n))
            excess, unit = normals @ x - offsets, norm(normals, axis=1) * (norm(x) + norm(corner))
            assert np.all(excess <= 1e-13 * unit)
            binding = np.vstack([normals[excess >= -1e-11 * unit], np.zeros(n)])
            assert nnls(binding.T, point - x, maxiter=5000)[1] <= 1e-11 * (norm(point) + norm(x))


def test_redundant_equalities_project_onto_the_doubly_stochastic_matrices():
    n, rng = 6, np.random.default_rng(0)
    sums = np.vstack([np.kron(np.eye(n), np.ones(n)), np.kron(np.ones(n), np.eye(n))])
    over = poise.Polyhedron(A_eq=sums, b_eq=np.ones(2 * n), lower=0)
    vertex = np.eye(n)[rng.permutation(n)].ravel()
    assert over.project(1e6 * (vertex + 0.1 * rng.random(n * n))) == pytest.approx(
        vertex, abs=1e-14
    )
    near = rng.normal(size=(n, n)) / 100
    centred = near - near.mean(axis=0) - near.mean(axis=1, keepdims=True) + near.mean() + 1 / n
    assert over.project(near.ravel()) == pytest.approx(centred.ravel(), abs=1e-15)


def test_the_tip_of_a_thin_wedge_is_found():
    wedge = poise.Polyhedron([[1e-9, 1], [1e-9, -1]], [-1e-9, -1e-9], upper=[5, np.inf])
    assert wedge.project([7, 0.5]) == pytest.approx([-1, 0], abs=1e-6)
