"""Seeded streams, and plain NumPy learners to compare with. The tests use them too."""

from __future__ import annotations

import numpy as np

REGRESSIONS = [(3, 100), (10, 10), (10, 1)]
"""(dimension, stages)"""


def regression(dimension, stages, seed, rounds=10_000):
    """Features uniform in the unit ball, and labels from a model that is redrawn at each stage."""
    rng = np.random.default_rng(seed)

    def directions(count):
        points = rng.standard_normal((count, dimension))
        return points / np.linalg.norm(points, axis=1, keepdims=True)

    features = directions(rounds) * rng.random((rounds, 1)) ** (1 / dimension)
    models = directions(stages) * rng.random((stages, 1))
    in_force = models[np.arange(rounds) * stages // rounds]
    return features, np.sum(features * in_force, axis=1) + 0.05 * rng.standard_normal(rounds)


def regression_loss(learner, features, labels):
    """The learner's total of (a.x - y)^2 / 4."""
    total = 0.0
    for a, y in zip(features, labels, strict=True):
        error = a @ learner.ask() - y
        total += error * error / 4
        learner.tell(error / 2 * a)
    return total


def forecasts(rounds, experts, stages=1, seed=0):
    """Biased, noisy forecasts of a wave; in each stage another expert is nearly right."""
    rng = np.random.default_rng(seed)
    target = 100 + 10 * np.sin(np.arange(rounds) / 20)
    errors = 2 + rng.standard_normal((rounds, experts))
    best = np.arange(rounds) * stages // rounds % experts
    errors[np.arange(rounds), best] = 0.1 * rng.standard_normal(rounds)
    return target[:, None] + errors, target


def numpy_ml_poly(forecasts, target):
    """ML-Poly's predictions for the square loss, with every expert awake."""
    n = forecasts.shape[1]
    regrets, squares, largest = np.zeros(n), np.zeros(n), 1e-300
    predictions = np.empty(len(target))
    for t, x in enumerate(forecasts):
        weights = np.maximum(regrets, 0) / (squares + largest)
        mass = weights.sum()
        predictions[t] = mixed = weights @ x / mass if mass > 0 else x.mean()
        regret = 2 * (mixed - target[t]) * (mixed - x)
        regrets += regret
        regret *= regret
        squares += regret
        largest = max(largest, regret.max())
    return predictions


def bernoulli_arms(seed, flipping=False, rounds=10_000, arms=10):
    """Losses in which arm 0's mean is 0.1 below the rest; it is 0.4, or flips between 0 and 0.9."""
    phase = np.floor(np.log(np.arange(1, rounds + 1)) / np.log(1.6)) % 2
    best = 0.9 * phase if flipping else np.full(rounds, 0.4)
    means = best[:, None] + 0.1 * (np.arange(arms) > 0)
    return (np.random.default_rng(seed).random((rounds, arms)) < means).astype(float)


def bandit_regret(bandit, losses):
    """The pseudo-regret on `bernoulli_arms`, given as a list of rows."""
    mistakes = 0
    for row in losses:
        pull = bandit.ask()
        bandit.tell(pull, row[pull])
        mistakes += pull.arm != 0
    return 0.1 * mistakes
