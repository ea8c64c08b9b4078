"""The overview's learners."""

import json
from functools import partial
from pathlib import Path

import numpy as np

import overview_peers as peers
import poise
from overview_case import Case, for_cpp, rng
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
    n, rounds = (100_000, 50) if large else (10, 1000)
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


FEATURES = (combine, play, ask_tell, bandit)
