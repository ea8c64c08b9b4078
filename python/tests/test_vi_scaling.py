"""Problems on which no one step size suits every coordinate."""

import numpy as np
import pytest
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
