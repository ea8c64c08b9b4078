"""The overview's solvers."""

from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pyspiel
import scipy.io
import scipy.optimize
import scipy.sparse as sp
import scipy.special
from gymnasium.envs.toy_text.frozen_lake import generate_random_map
from open_spiel.python.algorithms.gambit import export_gambit

import control_numpy
import control_tasks
import overview_peers as peers
import poise
from overview_case import Case, Limit, for_cpp, repeated, rng
from traffic_networks import city


def game(large):
    shape = (700, 900) if large else (3, 4)
    payoffs = rng.laplace(size=shape).round(6)
    while payoffs.min(axis=1).max() == payoffs.max(axis=0).min():  # a pure equilibrium is too easy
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


def tree(large):
    name = "leduc_poker(suit_isomorphism=True)" if large else "kuhn_poker"
    Path("game.efg").write_text(export_gambit(pyspiel.load_game(name)))
    loaded, theirs = poise.read_efg("game.efg"), peers.read_efg("game.efg")
    return Case(
        f"Game tree, {loaded.nodes:,} nodes, to 1e-3",
        "OpenSpiel's CFR+",
        lambda: poise.solve_game(loaded, atol=2e-3).value,
        lambda: peers.tree(theirs),
        partial(np.allclose, atol=3e-3),
        cpp=("tree",),
        command=("game", "game.efg", "--atol=2e-3"),
        script="tree(p.read_efg('game.efg'))",
    )


def traffic(large):
    zones = 150 if large else 6
    _, net, trips, *_ = city(Path(), zones, seed=2027)
    return Case(
        f"Traffic, {zones} zones, from files, to 1e-4",
        "Frank-Wolfe on SciPy",
        lambda: poise.assign_traffic(net, trips, 1e-4).beckmann,
        lambda: peers.traffic(net, trips),
        partial(np.allclose, rtol=3e-4),
        cpp=("traffic", zones),
        command=("traffic", str(net), str(trips), "--tol=1e-4"),
        script=f"traffic('{net}', '{trips}')",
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
    calls = poise.solve_lcp(matrix, offset).calls
    return Case(
        f"Sparse complementarity, n = {n:,}",
        "`root`",
        lambda: poise.solve_lcp(matrix, offset).x,
        lambda: peers.lcp(matrix, offset),
        cpp=("lcp",),
        command=("vi", "M.mtx", "q.csv"),
        script="lcp_from_files('M.mtx', 'q.csv')",
        limit=Limit(
            "SciPy's product, once for each call",
            repeated(partial(matrix.dot, offset), calls),
        ),
        command_limit=Limit(
            "Starting Python, SciPy's reading of the files, and its products",
            "import numpy, scipy.io; M = scipy.io.mmread('M.mtx').tocsr(); "
            f"q = numpy.loadtxt('q.csv'); [(M @ q)[0] for _ in range({calls})]",
        ),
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
        limit=Limit(
            "The callback, with a new array for each call",
            repeated(lambda: layer(bias.copy()), poise.fixed_point(layer, np.zeros(n)).calls),
        ),
    )


def retraining(large):
    rows, n = (5000, 40) if large else (50, 3)
    features = rng.normal(size=(rows, n))
    labels, reaction = features @ rng.normal(size=n), rng.uniform(0, 3, n)

    def collect(w):
        return labels - np.tanh(features @ (reaction * w))

    def fit(seen):
        return np.linalg.solve(features.T @ features, seen @ features)

    def theirs():
        return scipy.optimize.root(lambda w: fit(collect(w)) - w, np.zeros(n), tol=1e-9).x

    return Case(
        f"Retraining by callbacks, n = {n}",
        "`root`",
        lambda: poise.retrain(fit, collect, np.zeros(n)).x,
        theirs,
        limit=Limit(
            "The refits of the search and the certificate alone",
            repeated(
                lambda: fit(collect(reaction)),
                1 + len(set(poise.retrain(fit, collect, np.zeros(n)).residuals)),
            ),
        ),
    )


def _lake(large):
    side = 36 if large else 5
    env = gymnasium.make("FrozenLake-v1", desc=generate_random_map(side, 0.96, seed=2027))
    table = env.unwrapped.P
    for_cpp(outcomes=[(s, a, *way) for s in table for a in table[s] for way in table[s][a]])
    return side, poise.TabularMDP.from_gymnasium(env, 200), control_numpy.Table(env, 200)


def imitation(large):
    side, mdp, table = _lake(large)
    expert, features = mdp.optimal_actions(), control_tasks.monomials(side, side, 2)
    for_cpp(expert=np.eye(4)[expert], features=features)
    return Case(
        f"Imitation, {side**2:,} states",
        "NumPy with Anderson",
        lambda: poise.imitate(mdp, expert, features, ridge=1e-3).x,
        lambda: control_numpy.imitate_table(table, expert, features, 1e-3)[0],
        cpp=("imitation", side**2),
    )


def fitted_q(large):
    side, mdp, table = _lake(large)
    features = control_tasks.hats(side, side, side // 3 + 2)
    for_cpp(features=features)
    return Case(
        f"Fitted Q, {side**2:,} states",
        "NumPy with Anderson",
        lambda: poise.fitted_q(mdp, features).x,
        lambda: control_numpy.averaged_q(table, features, 0.99)[0],
        partial(np.allclose, atol=1e-5),
        cpp=("fitted_q", side**2),
    )


FEATURES = (game, tree, traffic, lcp, fixed_point, retraining, imitation, fitted_q)
