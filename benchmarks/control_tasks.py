"""The tasks on which imitation, retraining and fitted Q-iteration are tested and timed."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import gymnasium
import numpy as np

import poise

REGULATOR = {"A": [[-0.5, 1], [0.5, 0.5]], "B": [1, 0.5], "R": 0.1, "horizon": 50}
"""The learner sees only the first coordinate."""


def cart_pole_expert(observation):
    x, v, angle, turn = observation
    return int(x + 2 * v + 20 * angle + 4 * turn > 0)


def cart_pole_view(observation):
    """All but the cart's position."""
    return observation[1:]


def _grid(rows, columns):
    row, column = np.divmod(np.arange(rows * columns), columns)
    return 2 * row / (rows - 1) - 1, 2 * column / (columns - 1) - 1


def monomials(rows, columns, degree):
    r, c = _grid(rows, columns)
    return np.column_stack([r**i * c**j for i in range(degree + 1) for j in range(degree + 1 - i)])


def hats(rows, columns, knots):
    """Bilinear interpolation between evenly spaced knots."""
    at = np.linspace(-1, 1, knots)
    r, c = (
        np.maximum(0, 1 - np.abs(z[:, None] - at) / (at[1] - at[0])) for z in _grid(rows, columns)
    )
    return (r[:, :, None] * c[:, None, :]).reshape(rows * columns, -1)


def lake(side):
    """A map with a few holes."""
    cells = np.where(np.random.default_rng(0).random((side, side)) < 0.03, "H", "F")
    cells[0, 0], cells[-1, -1] = "S", "G"
    return ["".join(row) for row in cells]


class RandomTable(gymnasium.Env):
    """Each of four actions leads to three states drawn at random."""

    def __init__(self, states):
        rng = np.random.default_rng(states)
        self.observation_space, self.action_space = map(gymnasium.spaces.Discrete, (states, 4))
        self.initial_state_distrib = np.eye(1, states)[0]
        self.P = {
            s: {
                a: [(1 / 3, t, rng.normal(), False) for t in rng.integers(states, size=3)]
                for a in range(4)
            }
            for s in range(states)
        }


def taxi_features():
    """The row, the column and the present target, and whether the taxi is there, empty or full."""
    stands = [(0, 0), (0, 4), (4, 0), (4, 3)]
    table = np.zeros((500, 16))
    for state, (row, column, passenger, goal) in enumerate(np.ndindex(5, 5, 5, 4)):
        target = goal if passenger == 4 else passenger
        table[state, [row, 5 + column, 10 + target]] = 1
        table[state, 14 + (passenger == 4)] = (row, column) == stands[target]
    return table


def latest(name):
    """The id of an environment's newest version."""
    return max(key for key in gymnasium.registry if key.startswith(f"{name}-v"))


class TabularTask(NamedTuple):
    env: str | gymnasium.Env
    mdp: poise.TabularMDP
    expert: np.ndarray
    features: np.ndarray
    ridge: float


@cache
def tabular_task(name):
    horizon, features, ridge = {
        "FrozenLake8x8": (200, monomials(8, 8, 2), 1e-4),
        "CliffWalking": (50, monomials(4, 12, 1), 1e-2),
        "Taxi": (50, taxi_features(), 1e-3),
    }[name]
    mdp = poise.TabularMDP.from_gymnasium(latest(name), horizon)
    return TabularTask(latest(name), mdp, mdp.optimal_actions(0.99), features, ridge)


class JoltedFit:
    """A smooth refit of n parameters, off by `jolt` in the calls, from 0, that `when` picks."""

    def __init__(self, n, jolt, when, seed=0):
        rng = np.random.default_rng([n, seed])
        self.slope, self.offset = rng.normal(0, 0.8 / n**0.5, (n, n)), rng.normal(size=n)
        self.jolt, self.when, self.jolts = jolt, when, []

    def __call__(self, w):
        self.jolts.append(self.when(len(self.jolts)))
        return self.offset + np.tanh(self.slope @ w) + self.jolt * self.jolts[-1]


class StrategicClassifier:
    """Logistic regression on scikit-learn's breast cancer data, whose first ten features move
    against the deployed weights by `reaction` times those."""

    def __init__(self, reaction):
        from sklearn.datasets import load_breast_cancer

        x, self.labels = load_breast_cancer(return_X_y=True)
        self.x = np.column_stack([(x - x.mean(0)) / x.std(0), np.ones(len(x))])
        self.reaction = reaction
        self.start = self.fit(self.x)

    def collect(self, w):
        moved = self.x.copy()
        moved[:, :10] -= self.reaction * w[:10]
        return moved

    def fit(self, x):
        """Newton's method on the mean loss plus 0.01 |w|^2 / 2, to the last digits."""
        w = np.zeros(x.shape[1])
        for _ in range(100):
            p = (1 + np.tanh(x @ w / 2)) / 2
            gradient = x.T @ (p - self.labels) / len(x) + 0.01 * w
            hessian = (x.T * (p * (1 - p))) @ x / len(x) + 0.01 * np.eye(len(w))
            w -= (step := np.linalg.solve(hessian, gradient))
            if np.linalg.norm(step) < 1e-9:
                break
        return w
