"""The overview's inputs. Each function makes a small or a large case, on a seed and a family that
no constant of poise was chosen on, and writes the files that C++ and the command read."""

import json
import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.io
import scipy.optimize
import scipy.sparse as sp
import scipy.special

import overview_peers as peers
import poise
from play_numpy import numpy_loop
from poise._matrix_files import read_matrix
from stream_families import numpy_ml_poly

rng = np.random.default_rng(2027)
close = partial(np.allclose, rtol=1e-6, atol=1e-6)


class Case(NamedTuple):
    work: str
    peer: str
    ours: Callable
    theirs: Callable
    agree: Callable = close
    cpp: tuple = ()
    """The arguments of overview.cpp."""
    command: tuple = ()
    """The arguments of `poise`."""
    script: str = ""
    """The call in overview_peers.py that does the command's job."""


def for_cpp(**arrays):
    for name, values in arrays.items():
        np.asarray(values, float).tofile(name)


def game(large):
    shape = (700, 900) if large else (3, 4)
    payoffs = rng.laplace(size=shape).round(6)
    for_cpp(payoffs=payoffs)
    np.savetxt("game.csv", payoffs, "%.6f", ",")
    return Case(
        "Matrix game, {} x {}".format(*shape),
        "`linprog`",
        lambda: poise.solve_game(payoffs).value,
        lambda: peers.game(payoffs),
        cpp=("game", *shape),
        command=("game", "game.csv"),
        script="game(p.read_csv('game.csv'))",
    )


def lcp(large):
    n = 200_000 if large else 8
    places = np.repeat(np.arange(n), 4), rng.integers(n, size=4 * n)
    links = sp.coo_array((rng.normal(size=4 * n).round(3), places), shape=(n, n))
    matrix = sp.csr_array(sp.diags_array(rng.uniform(3, 9, n).round(3)) + links)
    offset = rng.normal(size=n).round(3)
    entries = matrix.tocoo()
    for_cpp(rows=entries.row, columns=entries.col, values=entries.data, offset=offset)
    scipy.io.mmwrite("M.mtx", matrix)
    np.savetxt("q.csv", offset, "%.3f")
    return Case(
        f"Sparse complementarity, n = {n:,}",
        "`root`",
        lambda: poise.solve_lcp(matrix, offset).x,
        lambda: peers.lcp(matrix, offset),
        cpp=("lcp",),
        command=("vi", "M.mtx", "q.csv"),
        script="lcp_from_files('M.mtx', 'q.csv')",
    )


def fixed_point(large):
    n = 1000 if large else 5
    weights, bias = rng.normal(size=(n, n)) / n**0.5, rng.normal(size=n)
    for_cpp(weights=weights, bias=bias)

    def layer(x):
        return np.tanh(weights @ x + bias)

    method, options = ("anderson", {"fatol": 1e-8 / n**0.5}) if large else ("hybr", {})
    options |= {"jac_options": {"alpha": 1}, "line_search": None} if large else {}
    return Case(
        f"Fixed point of a callback, n = {n:,}",
        "`root`",
        lambda: poise.fixed_point(layer, np.zeros(n)).x,
        lambda: (
            scipy.optimize.root(lambda x: layer(x) - x, 0 * bias, (), method, options=options).x
        ),
        cpp=("fixed_point",),
    )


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


def batch(large):
    shape = (100_000, 30) if large else (20, 30)
    theta = rng.gumbel(size=shape)
    for_cpp(theta=theta)
    return Case(
        "Softmax of a batch, {:,} x {}".format(*shape),
        "`scipy.special`",
        partial(poise.Entropy().normalize, theta),
        partial(scipy.special.softmax, theta, axis=-1),
        cpp=("batch", shape[1]),
    )


def conversion(large):
    n = 1_000_000 if large else 10
    counts = rng.poisson(3, 2 * n)[::2]
    return Case(
        f"Softmax of {n:,} strided integers",
        "`scipy.special`",
        partial(poise.Entropy().normalize, counts),
        partial(scipy.special.softmax, counts),
    )


def certificate(large):
    n = 2000 if large else 6
    coupling, linear = rng.normal(size=(n, n)) / n, rng.normal(size=n)
    problem = poise.Quadratic(poise.Box(-np.ones(n), 1), 1, coupling, linear)
    x = rng.uniform(-1, 1, n)

    def theirs():
        slope = coupling @ x + linear
        y = np.clip(-slope, -1, 1)
        return (x - y) @ ((x + y) / 2 + slope)

    return Case(f"The gap at a point, n = {n:,}", "NumPy", lambda: problem.gap(x).value, theirs)


def state(large):
    n = 1_000_000 if large else 10
    learner = poise.MirrorDescent(poise.Simplex(n), mirror=poise.Entropy(), step=0.1)
    learner.tell(rng.normal(size=n))
    arrays = {"x": learner.ask(), "theta": np.log(learner.ask()), "round": 1}
    return Case(
        f"Save and load a learner, n = {n:,}",
        "Its two arrays pickled",
        lambda: pickle.loads(pickle.dumps(learner)).ask(),
        lambda: pickle.loads(pickle.dumps(arrays))["x"],
    )


def table(large):
    shape = (2000, 1000) if large else (10, 10)
    path = Path("table.csv")
    np.savetxt(path, rng.normal(size=shape), "%.8g", ",")
    return Case(
        "Read a CSV table, {:,} x {:,}".format(*shape),
        "`pandas.read_csv`",
        lambda: read_matrix(path).values,
        lambda: pd.read_csv(path, header=None).to_numpy(),
    )


_FEATURES = (game, lcp, fixed_point, combine, play, ask_tell, bandit)
_CHORES = (batch, conversion, certificate, state, table)
CASES = {make.__name__: make for make in (*_FEATURES, *_CHORES)}
