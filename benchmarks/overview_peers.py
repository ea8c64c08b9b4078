"""The overview's peers. Each imports only what it needs, as a user's own script would."""

import re
from pathlib import Path

import numpy as np


def read_csv(path):
    return np.loadtxt(path, delimiter=",")


def game(payoffs):
    """The value, by the quicker of HiGHS's methods at that size."""
    from scipy.optimize import linprog

    rows, columns = payoffs.shape
    return -linprog(
        np.r_[np.zeros(rows), -1],
        A_ub=np.c_[-payoffs.T, np.ones(columns)],
        b_ub=np.zeros(columns),
        A_eq=[np.r_[np.ones(rows), 0]],
        b_eq=[1],
        bounds=[(0, None)] * rows + [(None, None)],
        method="highs-ipm" if rows > 100 else "highs-ds",
    ).fun


def read_efg(path):
    import pyspiel

    return pyspiel.load_efg_game(Path(path).read_text())


def tree(game):
    """The value. Checks come half as far apart again each time, and so cost little."""
    import pyspiel

    solver, rounds = pyspiel.CFRPlusSolver(game), 10
    while True:
        for _ in range(rounds // 2):
            solver.evaluate_and_update_policy()
        rounds += rounds // 2
        policy = solver.average_policy()
        if pyspiel.exploitability(game, policy) <= 1e-3:
            return pyspiel.expected_returns(game.new_initial_state(), policy, -1, True)[0]


def traffic(net, trips):
    """The Beckmann objective, for the files of `traffic_networks.city`."""
    from scipy.optimize import brentq
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    links = np.loadtxt(net, comments=("<", ";"))
    tail, head = links[:, :2].T.astype(int) - 1
    capacity, time, n = links[:, 2], links[:, 4], head.max() + 1
    demand = np.array(re.findall(r": (\S+);", Path(trips).read_text()), float)
    zones = round(len(demand) ** 0.5)
    link_at = np.zeros((n, n), int)
    link_at[tail, head] = range(len(links))

    def cost(x):
        return time * (1 + 0.15 * (x / capacity) ** 4)

    def load(costs):
        graph = csr_array((costs, (tail, head)), (n, n))
        before = dijkstra(graph, indices=range(zones), return_predecessors=True)[1]
        origin, node = np.divmod(np.arange(zones**2), zones)
        flows, riders = np.zeros(len(links)), demand
        while (going := origin != node).any():
            origin, node, riders = origin[going], node[going], riders[going]
            node, after = before[origin, node], node
            flows += np.bincount(link_at[node, after], riders, len(links))
        return flows

    x = load(time)
    while (move := load(costs := cost(x)) - x) @ costs < -1e-4 * (x @ costs):
        whole = cost(x + move) @ move <= 0
        x += move * (1 if whole else brentq(lambda t, y, d: cost(y + t * d) @ d, 0, 1, (x, move)))
    return time @ (x + 0.03 * capacity * (x / capacity) ** 5)


def lcp(matrix, offset):
    from scipy.optimize import root

    method = "df-sane" if len(offset) > 100 else "hybr"
    options = {"df-sane": {"fatol": 1e-8, "ftol": 0}, "hybr": {"xtol": 1e-10}}[method]

    def normal_map(z):
        x = np.maximum(z, 0)
        return matrix @ x + offset + (z - x)

    return np.maximum(root(normal_map, 0 * offset, method=method, options=options).x, 0)


def lcp_from_files(matrix, offset):
    from scipy.io import mmread

    return lcp(mmread(matrix).tocsr(), read_csv(offset))


def combine_from_file(path):
    from stream_families import numpy_ml_poly

    table = np.loadtxt(path, delimiter=",", skiprows=1)
    return numpy_ml_poly(table[:, :-1], table[:, -1])


def hedge(losses, step):
    theta = np.zeros(losses.shape[1])
    for loss in losses:
        weights = np.exp(theta - theta.max())
        weights /= weights.sum()
        theta -= step * loss
    return weights


def exp3(losses):
    """The mean loss."""
    arms, total = len(losses[0]), 0
    draws, estimates = np.random.default_rng(0).random(len(losses)), np.zeros(arms)
    for t, row in enumerate(losses):
        weights = np.exp((np.log(arms) / (arms * (t + 1))) ** 0.5 * (estimates.min() - estimates))
        sums = weights.cumsum()
        arm = sums.searchsorted(draws[t] * sums[-1])
        estimates[arm] += row[arm] * sums[-1] / weights[arm]
        total += row[arm]
    return total / len(losses)


def play_from_files(coupling, drift):
    from play_numpy import numpy_loop

    return numpy_loop(None, np.load(coupling), np.load(drift), 0.4)
