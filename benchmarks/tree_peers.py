"""Other solvers of game trees. Each takes an OpenSpiel game, exploitabilities and a cap in seconds,
and returns a `Time` for each. Loading the game and checking the gap are not timed.
"""

from __future__ import annotations

import contextlib
import io
import math
import os
import tempfile
import time
from typing import NamedTuple
from unittest import mock

import highspy
import numpy as np
import pyspiel
from scipy import sparse


class Time(NamedTuple):
    """Processor seconds, at which the run was stopped if it fell `short`. The least is the best."""

    short: bool
    seconds: float


NEVER = Time(True, math.inf)


def iterate(step, exploitability, targets, cap):
    """Checks come 3% apart, and each target is credited at the check before it was met."""
    times, spent, rounds = [NEVER] * len(targets), 0.0, 0
    while spent < cap and NEVER in times:
        before, start, batch = spent, time.process_time(), rounds // 32 + 1
        for _ in range(batch):
            step()
        spent, rounds = spent + time.process_time() - start, rounds + batch
        if spent > 0.05:
            reached = exploitability()
            for k, target in enumerate(targets):
                if reached <= target:
                    times[k] = min(times[k], Time(False, before or spent))
    return [min(found, Time(True, spent)) for found in times]


def openspiel(game, targets, cap):
    solver = pyspiel.CFRPlusSolver(game)
    return iterate(
        solver.evaluate_and_update_policy,
        lambda: pyspiel.exploitability(game, solver.average_policy()),
        targets,
        cap,
    )


def liteefg(game, targets, cap):
    """The best of its CFR+, DCFR and PCFR+, each averaged as in its own example."""
    import LiteEFG
    from LiteEFG.baselines import DCFR, PCFR, CFRplus

    def run(module, cap):
        graph = module.graph()
        env = LiteEFG.OpenSpielEnv(game, traverse_type="Enumerate")
        env.set_graph(graph)
        own_average = module is DCFR
        strategy = graph.current_strategy(*["average-iterate"] * own_average)

        def step():
            graph.update_graph(env)
            env.update_strategy(strategy, update_best=False)

        kind = "last-iterate" if own_average else "linear-avg-iterate"
        return iterate(step, lambda: sum(env.exploitability(strategy, kind)) / 2, targets, cap)

    best = [NEVER] * len(targets)
    # It keeps a copy of each game in the home folder.
    with (
        tempfile.TemporaryDirectory() as home,
        mock.patch.dict(os.environ, HOME=home),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        for module in DCFR, PCFR, CFRplus:
            best = list(map(min, best, run(module, min(cap, max(best).seconds))))
    return best


def sequence_form(game):
    """The payoff matrix and the two players' constraints."""
    first_sequences, sizes, entries = ({}, {}), [1, 1], []
    constraints = [(1.0, 0, 0)], [(1.0, 0, 0)]
    waiting = [(game.new_initial_state(), 1.0, (0, 0))]
    while waiting:
        state, chance, last = waiting.pop()
        if state.is_terminal():
            entries.append((chance * state.returns()[0], *last))
        elif state.is_chance_node():
            waiting += [(state.child(a), chance * p, last) for a, p in state.chance_outcomes()]
        else:
            player, actions = state.current_player(), state.legal_actions()
            known, name = first_sequences[player], state.information_state_string()
            if name not in known:
                known[name] = sizes[player]
                sizes[player] += len(actions)
                constraints[player].append((-1.0, len(known), last[player]))
                constraints[player].extend(
                    (1.0, len(known), j) for j in range(known[name], sizes[player])
                )
            for j, action in enumerate(actions, known[name]):
                waiting.append(
                    (state.child(action), chance, (last[0], j) if player else (j, last[1]))
                )

    def matrix(terms, shape=None):
        values, *places = zip(*terms, strict=True)
        return sparse.csc_array((values, places), shape=shape)

    return matrix(entries, sizes), *map(matrix, constraints)


def highs(game, targets, cap):
    """The better of simplex and interior point, on: maximise v[0] with F'v <= A'x and E x = e."""
    a, e, f = sequence_form(game)
    matrix = sparse.block_array([[-a.T, f.T], [e, None]], format="csc")
    total = np.eye(1, e.shape[0])[0]
    lp = highspy.HighsLp()
    lp.num_row_, lp.num_col_ = matrix.shape
    lp.col_cost_ = -np.eye(1, lp.num_col_, e.shape[1])[0]
    lp.col_lower_ = np.r_[np.zeros(e.shape[1]), np.full(f.shape[0], -np.inf)]
    lp.col_upper_ = np.full(lp.num_col_, np.inf)
    lp.row_lower_ = np.r_[np.full(f.shape[1], -np.inf), total]
    lp.row_upper_ = np.r_[np.zeros(f.shape[1]), total]
    lp.a_matrix_.start_, lp.a_matrix_.index_ = matrix.indptr, matrix.indices
    lp.a_matrix_.value_ = matrix.data
    best = NEVER
    for method in "ipm", "simplex", "ipm", "simplex":
        solver = highspy.Highs()
        options = {"output_flag": False, "threads": 1, "solver": method, "run_crossover": "off"}
        # Its limit is on the wall clock.
        for name, value in (
            options | {"time_limit": float(min(3 * cap, 5 * best.seconds))}
        ).items():
            solver.setOptionValue(name, value)
        solver.passModel(lp)
        start = time.process_time()
        solver.run()
        short = solver.getModelStatus() != highspy.HighsModelStatus.kOptimal
        best = min(best, Time(short, time.process_time() - start))
        if method == "simplex" and best.seconds > 1:
            break
    return [best] * len(targets)


PEERS = {"OpenSpiel": openspiel, "LiteEFG": liteefg, "HiGHS": highs}
