import csv
import multiprocessing
import pickle
import re
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.optimize
import scipy.sparse

import game_families
import poise


def highs_value(a):
    rows, columns = a.shape
    solution = scipy.optimize.linprog(
        np.r_[np.zeros(columns), 1],
        A_ub=np.c_[a, -np.ones(rows)],
        b_ub=np.zeros(rows),
        A_eq=[np.r_[np.ones(columns), 0]],
        b_eq=[1],
        bounds=[(0, None)] * columns + [(None, None)],
    )
    return solution.fun


def exact_bounds(a, result):
    """What the returned mixes guarantee, in rational arithmetic."""
    exact = np.vectorize(Fraction, otypes=[object])
    a, x, y = exact(a.astype(object)), exact(result.row), exact(result.column)
    return min(x @ a) / sum(x), max(a @ y) / sum(y)


@pytest.mark.parametrize("seed", range(40))
def test_value_agrees_with_highs(seed):
    rng = np.random.default_rng(seed)
    a = rng.standard_normal(rng.integers(1, 80, size=2))
    a = [a, a.round(), a * (rng.random(a.shape) < 0.1), a @ a.T - a[:, :1]][seed % 4]
    result = poise.solve_game(a)
    assert result.converged
    assert result.value == pytest.approx(highs_value(a), abs=1e-7)
    assert result.gap == pytest.approx(
        (a @ result.column).max() - (result.row @ a).min(), abs=1e-11
    )


@pytest.mark.parametrize("seed", range(60))
def test_bounds_hold_in_exact_arithmetic_at_any_scale(seed):
    rng = np.random.default_rng(seed)
    a = rng.standard_normal(rng.integers(1, 9, size=2))
    a[rng.random(a.shape) < 0.1] *= 1e9
    a = (a + rng.choice([0, 1e3, 1e12])) * 10.0 ** rng.integers(-130, 130)
    result = poise.solve_game(scipy.sparse.csr_array(a) if seed % 5 == 0 else a)
    lower, upper = exact_bounds(a, result)
    assert result.status in ("converged", "stalled")
    assert result.lower <= lower <= upper <= result.upper
    assert upper - lower <= result.gap


@pytest.mark.parametrize("name", game_families.HARD)
def test_hard_games_converge(name):
    a = game_families.hard(name)
    result = poise.solve_game(a, max_calls=30_000)
    # In these, float64 cannot balance the largest payoffs to a billionth of those in play.
    too_wide = name in ("scaled-8-decades", "mixed-penalties", "many-penalties")
    assert result.converged or (too_wide and result.status == "stalled" and result.gap < 1e-4)
    gap = (a @ result.column).max() - (result.row @ a).min()
    assert gap <= 1e-9 * (a.max() - a.min())


def test_a_smooth_game_ends_partway_through_its_first_pivots():
    a = game_families.on_grid(1500, lambda s, t: np.exp(-8000 * (s - t) ** 2))
    result = poise.solve_game(a, max_calls=800)
    assert result.converged
    assert (a @ result.column).max() - (result.row @ a).min() <= 1e-9


@pytest.mark.parametrize("method", ["auto", "optimistic"])
@pytest.mark.parametrize("penalty", [1e9, 1e19, 1e100])
def test_moves_that_no_one_takes_do_not_loosen_the_tolerance(base, method, penalty):
    a = np.pad(base.astype(float), (0, 2))
    a[3], a[:, 4] = -penalty, penalty
    a[4], a[:3, 5] = [-penalty, 9, -penalty, 9, penalty, 0], [-penalty, 3 * penalty, 0]
    result = poise.solve_game(a, method=method, max_calls=5000)
    assert result.converged or method != "auto"
    if result.converged:
        assert result.value == pytest.approx(5 / 8, abs=1e-8 if method == "auto" else 1e-2)


@pytest.mark.parametrize("penalty", [1e9, 1e12])
def test_small_games_with_scattered_penalties_are_solved_to_their_ordinary_payoffs(penalty):
    for seed in range(400):
        rng = np.random.default_rng(seed)
        a = rng.integers(-1 - seed % 3, 2, size=rng.integers(1, 7, size=2)).astype(float)
        a[rng.random(a.shape) < 0.25] = -penalty
        result = poise.solve_game(scipy.sparse.csc_array(a) if seed % 7 == 0 else a, max_calls=3000)
        lower, upper = exact_bounds(a, result)
        assert result.converged, a
        assert upper - lower <= 1e-8 * max(1, abs(result.value)), a


@pytest.mark.parametrize("method", ["auto", "optimistic"])
def test_a_game_whose_only_differences_are_penalties(method):
    result = poise.solve_game([[-1e9, -1e9, 1, 1], [1, 1, 1, 1]], method=method)
    assert (result.converged, result.value) == (True, 1)


def test_a_gamble_that_float64_cannot_balance_is_not_convergence():
    result = poise.solve_game([[3, 1e15, 2], [1e15, 1e15, -1e15], [0, 0, 2.5]])
    assert not result.converged or result.gap < 1e-8


CONVERSIONS = {
    "list": lambda a: a.tolist(),
    "int8": lambda a: a.astype(np.int8),
    "float16": lambda a: a.astype(np.float16),
    "longdouble": lambda a: a.astype(np.longdouble),
    "big-endian": lambda a: a.astype(">f8"),
    "fortran": lambda a: np.asfortranarray(a, dtype=float),
    "strided": lambda a: np.repeat(a[::-1].astype(float), 2, axis=1)[::-1, ::2],
    "read-only": lambda a: np.broadcast_to(a.astype(float), a.shape),
    "unaligned": lambda a: np.frombuffer(b"." + (1.0 * a).tobytes(), offset=1).reshape(a.shape),
    "fractions": lambda a: [[Fraction(int(v)) for v in row] for row in a],
    "masked": np.ma.masked_array,
    "csr": scipy.sparse.csr_matrix,
    "csc": scipy.sparse.csc_array,
    "coo": scipy.sparse.coo_array,
    "dok": scipy.sparse.dok_array,
    "frame": pd.DataFrame,
    "nullable frame": lambda a: pd.DataFrame(a, dtype="Int64"),
}


@pytest.mark.parametrize("kind", CONVERSIONS)
def test_every_type_and_layout_gives_the_equilibrium(base, kind):
    result = poise.solve_game(CONVERSIONS[kind](base))
    np.testing.assert_allclose(result.x, np.array([5, 3, 0, 0, 1, 7, 0]) / 8, atol=1e-9)


def test_repeated_sparse_entries_add_up_without_touching_the_input():
    a = scipy.sparse.csr_array((np.uint8([200, 100, 1]), [0, 0, 1], [0, 2, 3]))
    assert poise.solve_game(a).value == pytest.approx(300 / 301)
    assert a.data.tolist() == [200, 100, 1]


def test_integers_that_float64_rounds_are_not_falsely_certified(base):
    result = poise.solve_game(base + 2**60)
    assert not result.converged
    assert result.gap >= np.subtract(*exact_bounds(base + 2**60, result)[::-1])


@pytest.mark.parametrize("order", "CF")
def test_float64_payoffs_are_not_copied(order):
    a = np.asarray(np.random.default_rng(0).random((300, 400)), order=order)
    tracemalloc.start()
    poise.solve_game(pd.DataFrame(a, copy=False))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < a.nbytes / 4


def test_labels_come_back_as_given(base):
    frame = pd.DataFrame(base, index=["a", "b\x1b[2J", "c"], columns=[10, 20, 30, 40])
    result = pickle.loads(pickle.dumps(poise.solve_game(frame)))
    assert (result.row_labels, result.column_labels) == (list(frame.index), [10, 20, 30, 40])
    assert "0.375       b\\x1b[2J" in str(result)


@pytest.mark.parametrize(
    ("payoffs", "words"),
    [
        ([[1, 2], [3]], "differ in length"),
        ([1, 2], "shape"),
        (np.zeros((0, 2)), "shape 0 x 2"),
        ([[1, "2"]], "must be numbers"),
        ([[1j]], "complex"),
        ([[1, None]], "row 1, column 2"),
        ([[1], [-np.inf]], "finite penalty"),
        (np.ma.masked_equal([[1, 2]], 2), "row 1, column 2"),
        (pd.DataFrame([[1, None]], dtype="Int64"), "row 1, column 2"),
        (pd.DataFrame({"name": ["a"], "x": [1]}), "set_index"),
        (scipy.sparse.coo_array((10**9, 2)), "limit"),
        ("no-such-file.csv", "rock-paper-scissors"),
    ],
)
def test_bad_payoffs_are_refused(payoffs, words):
    with pytest.raises(ValueError, match=words):
        poise.solve_game(payoffs)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"tol": -1}, "tol is -1"),
        ({"atol": np.nan}, "atol is nan"),
        ({"threads": -1}, "threads"),
        ({"max_calls": -1}, "max_calls"),
        ({"method": "simplex"}, "mirror-prox"),
        ({"step": 0.1}, "named learner"),
        ({"header": True}, "a file"),
        ({"method": poise.Optimistic(poise.Simplex(7))}, "outside the problem's set"),
    ],
)
def test_bad_options_are_refused(base, options, words):
    with pytest.raises(ValueError, match=words):
        poise.solve_game(base, **options)


@pytest.mark.parametrize("mirror", [poise.Euclidean(), poise.Entropy()])
@pytest.mark.parametrize("method", ["mirror-descent", "optimistic", "mirror-prox"])
def test_a_learner_reports_regrets_that_bound_the_gap(base, method, mirror):
    result = poise.solve_game(base + 1e6, method=method, mirror=mirror, tol=1e-2)
    assert result.converged
    assert result.lower <= 1e6 + 5 / 8 <= result.upper
    assert result.gap <= result.regret_bound
    assert result.regret.by_factor.sum() / result.regret.weight == pytest.approx(
        result.regret_bound
    )


def test_a_learner_of_ones_own_plays_on(base):
    learner = poise.MirrorProx(poise.Product(poise.Simplex(3), poise.Simplex(4)), step=0.1)
    assert poise.solve_game(base, method=learner, tol=1e-10).point == "last"
    assert learner.ask()[0] == pytest.approx(5 / 8)


def test_atol_stops_early():
    a = np.random.default_rng(1).standard_normal((500, 500))
    rough = poise.solve_game(a, atol=0.01)
    assert rough.converged
    assert 1e-6 < rough.gap <= 0.01


def test_an_interrupt_keeps_the_best_result(base):
    def press_ctrl_c(progress):
        raise KeyboardInterrupt

    with pytest.raises(poise.Interrupted) as caught:
        poise.solve_game(
            base, method="mirror-descent", tol=0, max_calls=10**12, progress=press_ctrl_c
        )
    result = caught.value.result
    assert (result.status, result.converged) == ("interrupted", False)
    assert result.lower < 5 / 8 < result.upper


def solve_seeded(seed):
    return poise.solve_game(np.random.default_rng(seed).random((600, 600)), threads=2).x


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forked_children_give_the_serial_result():
    serial = [solve_seeded(seed) for seed in range(2)]
    with ThreadPoolExecutor(2) as pool:
        np.testing.assert_array_equal(list(pool.map(solve_seeded, range(2))), serial)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.map_async(solve_seeded, range(2)).get(60), serial)


def test_importing_poise_loads_no_heavy_library():
    heavy = {"pandas", "scipy", "matplotlib", "rich", "gymnasium", "dask", "pyspiel"}
    code = f"from poise import *; import sys; print(*{heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\n"


@pytest.mark.parametrize("folder", ["games", "cases"])
def test_public_games_give_their_value_or_a_refusal(data, folder):
    causes = {
        "not-two-player": "two-player games only",
        "not-constant-sum": "not constant-sum",
        "imperfect-recall": "imperfect recall",
    }
    with (data / folder / "expected.csv").open() as file:
        cases = list(csv.DictReader(file))
    assert cases
    for case in cases:
        path = data / folder / case["file"]
        if case["expect"] == "refuse":
            with pytest.raises(ValueError, match=f"{path.name}.*{causes.get(case['why'], '')}"):
                poise.solve_game(path)
        else:
            result = poise.solve_game(path)
            assert result.converged, path
            assert abs(result.value - float(case["value"])) <= float(case["tolerance"]), path


@pytest.mark.parametrize(
    "options", [{}, {"method": "optimistic"}, {"method": "optimistic", "max_calls": 30}]
)
@pytest.mark.parametrize("offset", [0, 0.8, -1e4, 1e9, 1e17])
def test_the_printed_bounds_hold_the_printed_value_and_the_true_one(options, offset):
    result = poise.solve_game(
        np.array([[3, -1], [-2, 1]]) * max(1, offset / 1e15) + offset, **options
    )
    line = repr(result).splitlines()[0].rstrip(".")
    value, *shown = map(Fraction, re.findall(r"-?\d[\d.e+-]*", line))
    lower, upper = (value - shown[0], value + shown[0]) if result.converged else shown
    assert lower <= min(value, result.lower) and max(value, result.upper) <= upper
