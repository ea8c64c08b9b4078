"""Other ways to solve a matrix game, timed to given gaps on one thread.

Each peer returns, for each target, the seconds that it took to get a gap that small, or infinity.
Only its solve is timed: not building its model, and not checking the gap. Where a peer's own
tolerance or stopping time matters, the best for each target is picked in hindsight.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence

import cvxopt
import highspy
import numpy as np
import scipy.sparse

from game_families import Array, Game

Peer = Callable[[Game, Sequence[float], float], list[float]]


def relative_gap(a: Game, x: Array, y: Array) -> float:
    """The duality gap as a fraction of the payoff range, after making x and y into mixes."""
    x, y = np.maximum(x, 0, dtype=float), np.maximum(y, 0, dtype=float)
    if not (x.sum() > 0 and y.sum() > 0):
        return math.inf
    return float(((a @ y).max() / y.sum() - (x @ a).min() / x.sum()) / (a.max() - a.min()))


def highs(solver: str) -> Peer:
    """Minimise v subject to A y <= v and sum y = 1. The interior-point run skips its crossover."""

    def solve(a: Game, tolerance: float, cap: float) -> tuple[float, float]:
        rows, columns = a.shape
        blocks = [[scipy.sparse.csc_array(a), -np.ones((rows, 1))], [np.ones((1, columns)), None]]
        matrix = scipy.sparse.block_array(blocks, format="csc")
        lp = highspy.HighsLp()
        lp.num_row_, lp.num_col_ = matrix.shape
        lp.col_cost_ = np.r_[np.zeros(columns), 1]
        lp.col_lower_ = np.r_[np.zeros(columns), -np.inf]
        lp.col_upper_ = np.full(columns + 1, np.inf)
        lp.row_lower_, lp.row_upper_ = np.r_[np.full(rows, -np.inf), 1], np.r_[np.zeros(rows), 1]
        lp.a_matrix_.start_, lp.a_matrix_.index_ = matrix.indptr, matrix.indices
        lp.a_matrix_.value_ = matrix.data
        model = highspy.Highs()
        options = {"output_flag": False, "presolve": "off", "threads": 1, "run_crossover": "off"}
        options |= {"solver": solver, "time_limit": cap, "ipm_optimality_tolerance": tolerance}
        for name, value in options.items():
            model.setOptionValue(name, value)
        model.passModel(lp)
        start = time.process_time()
        model.run()
        seconds = time.process_time() - start
        solution = model.getSolution()
        x, y = -np.array(solution.row_dual)[:rows], np.array(solution.col_value)[:columns]
        return seconds, relative_gap(a, x, y)

    def run(a: Game, targets: Sequence[float], cap: float) -> list[float]:
        runs = []
        for tolerance in (1e-4, 1e-6, 1e-8, 1e-10) if solver == "ipm" else (1e-8,):
            runs.append(solve(a, tolerance, cap))
            if runs[-1][0] >= cap or runs[-1][1] <= min(targets):
                break
        return [min((s for s, gap in runs if gap <= t), default=math.inf) for t in targets]

    return run


def cvxopt_lp(a: Game, targets: Sequence[float], cap: float) -> list[float]:
    """CVXOPT's interior-point method, with the player who has fewer strategies as the variables.

    It often stops a little above 1e-9, so any gap under 1e-7 is credited with every target.
    """
    dense = a.toarray() if scipy.sparse.issparse(a) else a
    dense = -dense.T if dense.shape[1] > dense.shape[0] else dense
    rows, columns = dense.shape
    # Shifted to be positive, the game is: maximise sum y subject to A y <= 1 and y >= 0.
    positive = (dense - dense.min()) / np.ptp(dense) + 1
    c = cvxopt.matrix(-np.ones(columns))
    g = cvxopt.matrix(np.vstack([positive, -np.eye(columns)]))
    h = cvxopt.matrix(np.r_[np.ones(rows), np.zeros(columns)])
    runs = []
    for tolerance in (1e-5, 1e-6, 1e-9):
        options = {"show_progress": False, "abstol": 0, "reltol": tolerance, "feastol": 1e-7}
        start = time.process_time()
        solution = cvxopt.solvers.lp(c, g, h, options=options)
        seconds = time.process_time() - start
        x, y = np.ravel(solution["z"])[:rows], np.ravel(solution["x"])
        runs.append((seconds, relative_gap(dense, x, y)))
        if seconds > cap or runs[-1][1] <= 1e-7:
            break
    return [min((s for s, gap in runs if gap <= max(t, 1e-7)), default=math.inf) for t in targets]


def regret_matching(a: Game, targets: Sequence[float], cap: float) -> list[float]:
    """Alternating regret matching+ with linear averaging (CFR+), in float32 NumPy."""
    matrix = a.astype(np.float32)
    transposed = scipy.sparse.csr_array(matrix.T) if scipy.sparse.issparse(a) else matrix.T
    x, y = (np.full(n, 1 / n, np.float32) for n in a.shape)
    x_regret, y_regret = np.zeros_like(x), np.zeros_like(y)
    x_sum, y_sum = np.zeros(len(x)), np.zeros(len(y))

    def update(mix: Array, regret: Array, gain: Array) -> Array:
        regret += gain - mix @ gain
        np.maximum(regret, 0, out=regret)
        total = regret.sum()
        return regret / total if total > 0 else mix

    times, seconds, rounds = [math.inf] * len(targets), 0.0, 0
    while seconds < cap and math.inf in times:
        start = time.process_time()
        for _ in range(rounds // 20 + 5):
            rounds += 1
            x = update(x, x_regret, matrix @ y)
            y = update(y, y_regret, -(transposed @ x))
            x_sum += rounds * x
            y_sum += rounds * y
        seconds += time.process_time() - start
        gap = relative_gap(a, x_sum, y_sum)
        times = [min(s, seconds) if gap <= t else s for s, t in zip(times, targets, strict=True)]
    return times


PEERS: dict[str, Peer] = {
    "CVXOPT": cvxopt_lp,
    "HiGHS simplex": highs("simplex"),
    "HiGHS IPM": highs("ipm"),
    "CFR+ float32": regret_matching,
}
