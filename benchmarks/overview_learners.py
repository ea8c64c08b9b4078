"""The overview's learners."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import scipy.optimize

import overview_peers as peers
import poise
from overview_case import Case, Limit, for_cpp, rng
from play_numpy import numpy_loop
from stream_families import numpy_ml_poly


def combine(large):
    rounds, experts = (100_000, 20) if large else (365, 4)
    target = 500 + rng.normal(size=rounds).cumsum().round(2)
    forecasts = (target[:, None] + rng.standard_t(4, (rounds, experts)).cumsum(axis=1)).round(2)
    for_cpp(forecasts=forecasts, target=target)
    header = ",".join([*(f"model{k}" for k in range(experts)), "load"])
    np.savetxt("load.csv", np.c_[forecasts, target], "%.2f", ",", header=header, comments="")
    return Case(
        f"ML-Poly, {rounds:,} rows of {experts} forecasts",
        "NumPy loop",
        lambda: poise.combine(forecasts, target, method="ml-poly").predictions,
        lambda: numpy_ml_poly(forecasts, target),
        cpp=("combine",),
        command=("combine", "load.csv", "--target", "load", "--method", "ml-poly"),
        script="combine_from_file('load.csv')",
    )


def play(large):
    n, rounds = (100, 50_000) if large else (4, 1000)
    coupling, drift = rng.uniform(-1, 1, (n, n)) / n, rng.laplace(size=(rounds, n)) / n**0.5
    for_cpp(coupling=coupling, drift=drift)
    np.save("B.npy", coupling)
    np.save("d.npy", drift)
    terms = {"over": {"ball": {"n": n}}, "hessian": 1, "coupling": "B.npy", "drift": "d.npy"}
    Path("problem.json").write_text(json.dumps(terms))

    def ours():
        problem = poise.Quadratic(poise.Ball(n), 1, coupling, drift=drift)
        learner = poise.MirrorDescent(problem.over, step=0.4)
        return poise.play(problem, learner, rounds).dynamic_regret

    return Case(
        f"Play with its trace, n = {n}, {rounds:,} rounds",
        "NumPy loop",
        ours,
        lambda: numpy_loop(None, coupling, drift, 0.4),
        cpp=("play", n),
        command=("play", "problem.json", "--learner=mirror-descent:0.4", f"--rounds={rounds}"),
        script="play_from_files('B.npy', 'd.npy')",
    )


def ask_tell(large):
    n, rounds = (100_000, 200) if large else (10, 1000)
    losses = rng.exponential(size=(rounds, n))
    for_cpp(losses=losses)

    def ours():
        learner = poise.MirrorDescent(poise.Simplex(n), mirror=poise.Entropy(), step=0.1)
        for loss in losses:
            weights = learner.ask()
            learner.tell(loss)
        return weights

    return Case(
        f"Ask and tell, n = {n:,}, {rounds:,} rounds",
        "NumPy loop",
        ours,
        lambda: peers.hedge(losses, 0.1),
        cpp=("ask_tell", n),
        limit=Limit(
            "NumPy's exponentials of the losses", lambda: [np.exp(loss).sum() for loss in losses]
        ),
    )


def bandit(large):
    arms, rounds = (1000, 2000) if large else (5, 2000)
    table = rng.beta(rng.uniform(1, 3, arms), 2, (rounds, arms))
    for_cpp(losses=table)
    losses = table.tolist()

    def ours():
        learner, total = poise.Bandit(arms, "exp3"), 0
        for row in losses:
            pull = learner.ask()
            learner.tell(pull, row[pull])
            total += row[pull]
        return total / rounds

    return Case(
        f"Exp3, {arms:,} arms, {rounds:,} rounds",
        "NumPy loop",
        ours,
        lambda: peers.exp3(losses),
        partial(np.allclose, atol=0.05),
        cpp=("bandit", arms),
    )


def sleepers(large):
    n, rounds = (30_000, 100) if large else (8, 1000)
    table = list(zip(rng.exponential(size=(rounds, n)), rng.random((rounds, n)) < 0.7, strict=True))
    for _, awake in table:
        awake[0] = True

    def ours():
        learner = poise.Experts(n, "ml-poly")
        for losses, awake in table:
            weights = learner.ask(awake)
            learner.tell(losses, awake)
        return weights

    def theirs():
        regrets, squares, largest = np.zeros(n), np.zeros(n), 1e-100
        for losses, awake in table:
            weights = np.maximum(regrets, 0) / (squares + largest) * awake
            weights = weights / total if (total := weights.sum()) > 0 else awake / awake.sum()
            regret = (weights @ losses - losses) * awake
            regrets += regret
            squares += (square := regret * regret)
            largest = max(largest, square.max())
        return weights

    def passing():
        totals = np.zeros((2, n))
        for losses, _ in table:
            np.add(*totals) @ losses
            totals += losses

    return Case(
        f"ML-Poly, {n:,} experts of whom 30% sleep, {rounds:,} rounds",
        "NumPy loop",
        ours,
        theirs,
        limit=Limit("Four plain passes over the vectors in NumPy", passing),
    )


def divergence(large):
    n, pairs = (700_000, 2) if large else (10, 100)
    points = [tuple(pair) for pair in rng.dirichlet(np.ones(n), (pairs, 2))]
    entropy = poise.Entropy()
    return Case(
        f"Entropy's divergence, n = {n:,}, {pairs} pairs",
        "NumPy",
        lambda: [entropy.divergence(x, y) for x, y in points],
        lambda: [x @ np.log(x / y) for x, y in points],
    )


def own_potential(large):
    rows, n = (20_000, 12) if large else (20, 5)
    theta = rng.laplace(size=(rows, n))
    barrier = poise.Potential(
        lambda u: -1 / u, lambda u: 1 / u**2, lambda x: -np.log(x), lambda x: -1 / x, limit=0
    )

    def theirs():
        level = -1 - theta.max(axis=1, keepdims=True)
        while True:
            x = -1 / (theta + level)
            excess = x.sum(axis=1, keepdims=True) - 1
            if abs(excess).max() < 1e-14:
                return x
            level -= excess / (x * x).sum(axis=1, keepdims=True)

    return Case(
        f"Your own potential, {rows:,} rows of {n}",
        "Newton's method in NumPy",
        partial(barrier.normalize, theta),
        theirs,
        limit=Limit("Your formulas' own time", _formulas_alone(barrier, theta)),
    )


def _formulas_alone(potential, theta):
    """Repeats the calls that normalising `theta` makes of a potential's formulas."""
    *formulas, limit = potential.__reduce__()[1]
    calls = []
    noted = [lambda u, f=f: calls.append((f, u)) or f(u) for f in formulas]
    noting = poise.Potential(*noted, limit)
    calls.clear()
    noting.normalize(theta)
    return lambda: all(formula(u) is not None for formula, u in calls)


def polyhedron(large):
    rows, n = (60, 160) if large else (4, 8)
    root, offset = rng.normal(size=(n, n)), rng.normal(size=n)
    matrix, A, b = root @ root.T / n + 0.1 * np.eye(n), rng.normal(size=(rows, n)), rng.random(rows)

    def theirs():
        return scipy.optimize.minimize(
            lambda x: (x @ matrix @ x / 2 + offset @ x, matrix @ x + offset),
            np.zeros(n),
            jac=True,
            method="SLSQP",
            bounds=[(0, None)] * n,
            constraints={"type": "ineq", "fun": lambda x: b - A @ x, "jac": lambda x: -A},
            options={"ftol": 1e-14, "maxiter": 500},
        ).x

    return Case(
        f"A quadratic program, {rows} rows and {n} bounds",
        "SciPy's SLSQP",
        lambda: poise.solve_lcp(matrix, offset, over=poise.Polyhedron(A, b, lower=0)).x,
        theirs,
        partial(np.allclose, atol=1e-5),
    )


FEATURES = (combine, play, ask_tell, bandit, sleepers, divergence, own_potential, polyhedron)
