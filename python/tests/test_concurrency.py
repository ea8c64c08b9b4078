"""Solves in threads, in forked children and inside a callback give the serial results."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import poise

# Large enough for a team of threads.
PAYOFFS = np.random.default_rng(0).standard_normal((400, 400))
MONOTONE = PAYOFFS - PAYOFFS.T + 20 * np.eye(400)
QUADRATIC = poise.Quadratic(poise.Ball(3), hessian=2, coupling=0.5, linear=[1, 0, -1])
PLANT = poise.LinearQuadratic(A=[[-0.5, 1], [0.5, 0.5]], B=[1, 0.5], R=0.1)
JOBS = {
    "game": lambda: poise.solve_game(PAYOFFS).x,
    "tree": lambda: poise.solve_game(poise.leduc_poker(4)).x,
    "lcp": lambda: poise.solve_lcp(MONOTONE, PAYOFFS[0]).x,
    "fixed point": lambda: poise.fixed_point(np.cos, [1.0, 0.0], over=poise.Box(0, 1)).x,
    "polyhedron": lambda: poise.solve_vi(np.exp, [0, 0], poise.Polyhedron([[-1, -2]], [1])).x,
    "learner": lambda: poise.solve(QUADRATIC, method="optimistic").x,
    "play": lambda: poise.play(QUADRATIC, "mirror-descent", 500, noise=0.1).last.x,
    "combine": lambda: poise.combine(PAYOFFS[:, 1:9], PAYOFFS[:, 0]).hindsight.best_mix,
    "retrain": lambda: poise.retrain(np.cos, lambda w: 3 * w, [0.1, 0.2]).x,
    "imitate": lambda: poise.imitate(PLANT, features=[1, 0], ridge=0).x,
    "fitted_q": lambda: poise.fitted_q([(0, 0, 0, 1, False), (1, 0, 1, 0, False)]).x,
    "traffic": lambda: poise.assign_traffic("river-town").x,
}


def run(name):
    return JOBS[name]().tolist()


@pytest.fixture(scope="module")
def serial():
    return list(map(run, JOBS))


def test_in_threads(serial):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, [*JOBS] * 3, timeout=100)) == serial * 3


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_in_children_forked_after_threads_have_run(serial):
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(run, JOBS).get(timeout=100) == serial


def test_inside_a_callback(serial):
    inner = []

    def cosine(x):
        if len(inner) < 2:
            inner.append(list(map(run, JOBS)))
        return np.cos(x)

    outer = poise.fixed_point(cosine, [1.0, 0.0], over=poise.Box(0, 1))
    assert inner == [serial, serial]
    assert outer.x.tolist() == run("fixed point")
