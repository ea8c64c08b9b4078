"""Problems on which no one step size suits every coordinate."""

import numpy as np
import pytest
import scipy.optimize
import scipy.sparse as sp
import scipy.special

import poise

FEW_CALLS = 5000


@pytest.fixture(autouse=True)
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield


@pytest.mark.parametrize("dearest", [20, 45])
def test_an_entropic_problem_ends_at_the_softmax(dearest):
    cost = np.array([1.0, 2, dearest])
    seen = []

    def F(x):
        seen.append(x)
        return np.log(x) + cost

    result = poise.solve_vi(F, np.ones(3) / 3, poise.Simplex(3), max_calls=FEW_CALLS)
    assert result.converged and result.calls == len(seen)
    assert np.allclose(result.x, scipy.special.softmax(-cost), rtol=0, atol=2e-8)
    assert np.min(seen) >= 0 and np.allclose(np.sum(seen, axis=1), 1, rtol=0, atol=1e-14)


def test_a_far_start_in_a_flat_direction():
    result = poise.solve_vi(np.arctan, [1e6, -50], max_calls=FEW_CALLS)
    assert result.converged and np.abs(result.x).max() < 2e-8


@pytest.mark.parametrize("seed", range(4))
def test_coordinates_in_mixed_units(seed):
    rng = np.random.default_rng(seed)
    n = 80
    root = rng.normal(size=(n, n))
    matrix = root @ root.T / n + (root - root.T) / n**0.5 + 0.3 * np.eye(n)
    unit = 10 ** rng.uniform(-2, 2, n)
    planted = np.maximum(rng.normal(size=n), 0)
    offset = (planted == 0) - matrix @ planted
    result = poise.solve_lcp(unit[:, None] * matrix * unit, unit * offset, max_calls=FEW_CALLS)
    assert result.converged and np.allclose(unit * result.x, planted, rtol=0, atol=1e-5)


def test_a_lasso_on_features_in_mixed_units():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(200, 100)) * 10 ** rng.uniform(-2, 2, 100)
    target = 10 * rng.normal(size=200)

    def gradient(w):
        return (features @ w - target) @ features / 200

    result = poise.solve_vi(gradient, np.zeros(100), penalty=poise.L1(0.01), max_calls=FEW_CALLS)
    used, pull = result.x != 0, gradient(result.x)
    assert result.converged and np.abs(pull[~used]).max() <= 0.01 + 1e-8
    assert np.allclose(pull[used], -0.01 * np.sign(result.x[used]), rtol=0, atol=1e-8)


def test_a_huge_cost_on_an_unused_coordinate_costs_no_digits():
    cost = np.array([1e12, 0, 0])
    result = poise.solve_vi(lambda x: x + cost, np.ones(3) / 3, poise.Simplex(3), tol=1e-14)
    assert result.converged and np.allclose(result.x, [0, 0.5, 0.5], rtol=0, atol=1e-14)


def test_a_noisy_solve_goes_on_from_its_checkpoint(tmp_path):
    rng = np.random.default_rng(0)
    seen = []

    def solve(**limits):
        def F(x):
            seen.append(x)
            return x - 1 + rng.normal(0, 0.1, 1)

        return poise.solve_vi(F, [0.0], tol=0.01, noise=0.1, checkpoint=tmp_path / "c", **limits)

    assert solve(max_calls=2000).status == "call_limit"
    seen.clear()
    result = solve()
    assert result.converged and abs(result.x[0] - 1) <= result.certificate.value
    assert np.min(seen) > 0.5  # it never went back to the start


@pytest.mark.parametrize("far", [1e5, 1e7])
def test_a_far_solution_is_not_taken_for_divergence(far):
    result = poise.solve_lcp([[0, 1], [-1, 0]], [-1, far], 1e-6, max_calls=FEW_CALLS)
    assert result.converged and np.allclose(result.x, [far, 1], rtol=0, atol=1e-6)


@pytest.mark.parametrize("seed", [2, 10, 21])
def test_a_pure_rotation_is_solved_even_if_ill_conditioned(seed):
    rng = np.random.default_rng(seed)
    turn, offset = rng.normal(size=(30, 30)), rng.normal(size=30)
    result = poise.solve_lcp(
        turn - turn.T, offset, over=poise.Box(-np.inf, np.inf), max_calls=20_000
    )
    assert result.converged and np.allclose(result.x, np.linalg.solve(turn.T - turn, offset))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"M": [[1.0]]}, "another problem"),
        ({"q": [-2.0]}, "another problem"),
        ({"over": poise.Box(0, 1e3)}, "another set"),
        ({"method": "plain"}, "another method"),
    ],
)
def test_a_checkpoint_is_refused_after_any_change(change, words, tmp_path):
    arguments = {"M": [[0.0]], "q": [-1.0], "checkpoint": tmp_path / "c"}
    poise.solve_lcp(**arguments, max_calls=3)
    with pytest.raises(ValueError, match=words):
        poise.solve_lcp(**arguments | change)


@pytest.mark.parametrize("storage", [np.asarray, np.asfortranarray, sp.csr_array, sp.csc_array])
@pytest.mark.parametrize("seed", range(5))
def test_a_matrix_in_mixed_units_takes_as_few_calls_and_ends_on_its_bounds(storage, seed):
    rng = np.random.default_rng(seed)
    twist = rng.normal(size=(30, 30)) * (rng.random((30, 30)) < 0.2)
    even, units = 4 * np.eye(30) + twist - twist.T, 10 ** rng.uniform(-2, 2, 30)
    lower, upper = -rng.random(30), rng.random(30)
    side = rng.integers(-1, 2, 30)
    x = np.choose(side + 1, [lower, 0, upper])

    def solve(matrix):
        offset = -side * np.diag(matrix) - matrix @ x
        return poise.solve_lcp(storage(matrix), offset, over=poise.Box(lower, upper))

    result = solve(units[:, None] * even * units)
    assert result.converged
    assert result.calls <= 3 * solve(even).calls
    assert result.x[side != 0].tolist() == x[side != 0].tolist()
    np.testing.assert_allclose(result.x, x, atol=1e-4)


@pytest.mark.parametrize("n", [80, 3000])
def test_rows_and_columns_may_have_units_of_their_own(n):
    rng = np.random.default_rng(n)
    links = sp.coo_array((rng.random(3 * n), rng.integers(n, size=(2, 3 * n))), shape=(n, n))
    even = links + links.T + 12 * sp.eye_array(n)
    rows, columns = 10 ** rng.uniform(-3, 3, (2, n))
    x = np.maximum(rng.normal(size=n), 0)
    offset = (x == 0) - even @ x
    matrix = sp.diags_array(rows) @ even @ sp.diags_array(columns)
    result = poise.solve_lcp(matrix, rows * offset, max_calls=100)
    assert result.converged
    np.testing.assert_allclose(result.x * columns, x, atol=1e-5)


@pytest.mark.parametrize("degree", [4, 5])
def test_an_ill_conditioned_fit_ends_at_the_non_negative_least_squares(degree):
    t = np.linspace(0, 10, 50)
    V, y = np.vander(t, degree + 1), np.exp(t / 4)
    for result in (
        poise.solve_lcp(V.T @ V, -V.T @ y, 1e-6, max_calls=1000),
        poise.solve_vi(
            lambda x: V.T @ (V @ x - y), 0 * V[0], poise.Box(0, np.inf), tol=1e-6, max_calls=1000
        ),
    ):
        assert result.converged
        np.testing.assert_allclose(result.x, scipy.optimize.nnls(V, y)[0], atol=1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_an_ill_conditioned_curved_problem_is_solved_from_inside_its_box(seed):
    rng = np.random.default_rng(seed)
    turn = np.linalg.qr(rng.normal(size=(20, 20)))[0]
    twist = rng.normal(size=(20, 20))
    matrix = turn * np.logspace(-3, 4, 20) @ turn.T + twist - twist.T
    lower = rng.choice([-np.inf, -1, 0], 20)
    upper = np.where(lower == 0, rng.choice([0, 2], 20), rng.choice([0.5, np.inf], 20))
    x = np.clip(rng.normal(size=20), lower, upper)
    pressure = (x == lower) * 1.0 - (x == upper)

    def F(y):
        assert (lower <= y).all() and (y <= upper).all()
        return matrix @ (y - x) + np.arctan(y - x) / 10 + pressure

    result = poise.solve_vi(F, np.zeros(20), poise.Box(lower, upper), max_calls=1000)
    assert result.converged
    np.testing.assert_allclose(result.x, x, atol=1e-6)


def test_a_run_that_has_long_stood_still_is_not_told_to_go_on():
    stuck = poise.solve_lcp([[1, 0], [0, 0]], [-1, -1e-6], max_calls=20_000)
    assert not stuck.converged and "may be no solution" in stuck.summary


def test_a_false_contraction_is_refused_by_that_name():
    with pytest.raises(ValueError, match=r"contraction is 0\.5.*raise it"):
        poise.fixed_point(lambda x: x - 1e-9 * (x - 5), [0.0], contraction=0.5)
