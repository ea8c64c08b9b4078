import pickle
import runpy
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pytest
import scipy.optimize
import scipy.sparse as sp

import poise
from vi_suite import SUITE, side_by_side

ORTHANT = poise.Box(0, np.inf)
SMALL = [name for name in SUITE if "1000" not in name]
ROTATION = np.array([[0.0, 1.0], [-1.0, 0.0]])


@pytest.fixture(autouse=True)
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield


def monotone(rng, n, mu):
    root, turn = rng.normal(size=(2, n, n))
    return root[:, : n // 2] @ root[:, : n // 2].T / n + (turn - turn.T) / n + mu * np.eye(n)


@pytest.mark.parametrize("name", SUITE)
def test_classic_problems_reach_their_published_answers(name):
    case = SUITE[name](1)
    seen = []
    result = case._replace(F=lambda x: seen.append(x) or case.F(x)).solve()
    assert result.converged and result.certificate.measure == "residual"
    assert case.residual(result.x) <= 1e-8
    assert case.error(result.x) < 2e-6
    assert result.calls == len(seen)
    assert all(np.allclose(case.over.project(x), x, rtol=0, atol=1e-12) for x in seen)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_new_seeds_take_few_calls_at_any_scale(scale):
    results = [SUITE[name](seed).solve(scale) for name in SMALL for seed in (2, 3, 4)]
    assert all(result.converged for result in results)
    assert geometric_mean(result.calls for result in results) < 100


@pytest.mark.parametrize("name", ["Cournot", "Harker-Pang, box 100", "H-equation"])
def test_ten_copies_take_about_the_calls_of_one(name):
    case = SUITE[name](1)
    assert side_by_side([case] * 10).solve().calls <= 1.5 * case.solve().calls


def test_an_ill_conditioned_obstacle_problem_keeps_its_acceleration():
    string = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(300, 300))
    dome = 0.5 - 2 * np.linspace(-1, 1, 300) ** 2
    assert poise.solve_lcp(string, string @ dome, max_calls=20_000).converged


def test_acceleration_solves_whatever_the_plain_method_does():
    solved = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        inner, outer = rng.normal(size=(2, 3, 3))
        offset, x0 = 2 * rng.normal(size=(2, 3))

        def F(x, inner=inner, outer=outer, offset=offset):
            return 0.3 * x + outer @ np.sin(inner @ x) + offset

        if poise.solve_vi(F, x0, method="plain", max_calls=3000).converged:
            solved += 1
            assert poise.solve_vi(F, x0).converged, seed
    assert solved > 30


@pytest.mark.parametrize("start", [0, 1e-6, 1e5])
def test_recovers_where_the_operator_is_not_finite(start):
    case = SUITE["Cournot"](1)._replace(x0=np.full(5, start))
    assert case.error(case.solve().x) < 1e-6


@pytest.mark.parametrize(
    ("F", "x0", "over", "status"),
    [
        (lambda x: -np.ones(2), [0, 0], ORTHANT, "diverging"),
        (lambda x: x - (x + 1), [0.0], None, "diverging"),
        (lambda x: ROTATION @ x + [1, -1], [0, 0], ORTHANT, "diverging"),
        (lambda x: x * np.nan, [1.0], None, "non_finite"),
        (lambda x: np.sqrt(x) + 1, [3.0], None, "non_finite"),
        (lambda x: np.where(x > 1, 1.0, -1.0), [3.0], None, "stalled"),
        (lambda x: 1e12 * (x * x - 2), [1.0], ORTHANT, "stalled"),
        (lambda x: x * (x @ x - 1) + ROTATION @ x - 1e-3 * x / (x @ x), [1, 1], None, "cycling"),
    ],
)
def test_a_failure_names_its_cause_and_certifies_its_best_point(F, x0, over, status):
    result = poise.solve_vi(F, x0, over)
    assert (result.status, result.converged) == (status, False)
    x = result.x
    residual = np.linalg.norm(F(x) if over is None else np.minimum(x, F(x)))
    assert result.certificate.value > 1e-8
    assert not residual > result.certificate.value


def test_a_residual_that_rounding_makes_small_is_not_convergence():
    assert not poise.solve_vi(lambda x: -np.ones(1), [1e17], ORTHANT).converged
    assert not poise.solve_vi(lambda x: x - (x + 1), [1e17]).converged
    assert not poise.solve_vi(lambda x: x - (x + 1e-7), [0.0]).converged
    assert not poise.fixed_point(lambda x: x + 1, [1e17]).converged


def test_limits_give_the_best_point_so_far():
    case = SUITE["Matrix game"](1)
    for limit, status in [({"max_calls": 20}, "call_limit"), ({"max_seconds": 0}, "time_limit")]:
        result = case.solve(**limit)
        assert result.status == status
        assert result.certificate.value == pytest.approx(case.residual(result.x))


@pytest.mark.parametrize("seed", range(10))
def test_the_distance_bound_holds_against_a_planted_solution(seed):
    rng = np.random.default_rng(seed)
    matrix = monotone(rng, 20, mu=0.05)
    planted = rng.normal(size=20)
    answer, slack = planted.clip(0), (-planted).clip(0)
    for tol in (1e-2, 1e-8):
        stored = sp.csr_array(matrix) if seed % 2 else matrix
        result = poise.solve_lcp(stored, slack - matrix @ answer, tol, mu=0.05)
        assert result.converged
        assert np.linalg.norm(result.x - answer) <= result.distance_bound <= 200 * tol


def test_a_fixed_point_with_its_distance():
    result = poise.fixed_point(np.cos, [1.0], poise.Box(0, 1), contraction=np.sin(1))
    assert abs(result.x[0] - 0.7390851332151607) <= result.distance_bound < 1e-7


def test_l1_and_the_same_prox_by_hand_shrink_the_target():
    target, weight = np.array([3, -2, 0.5]), 1.5
    for penalty in (poise.L1(weight), lambda z, s: np.sign(z) * (abs(z) - s * weight).clip(0)):
        result = poise.solve_vi(lambda x: x - target, np.ones(3), penalty=penalty)
        assert result.x == pytest.approx([1.5, -0.5, 0], abs=1e-8)


def test_a_projection_of_your_own():
    disc = poise.Projection(2, lambda z: z / max(1, np.linalg.norm(z)))
    assert poise.solve_vi(lambda x: x - [3, 4], [0, 0], disc).x == pytest.approx([0.6, 0.8])


@pytest.mark.parametrize("seed", range(40))
def test_a_polyhedrons_multipliers_meet_the_conditions_of_optimality(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(2, 12))
    inside = rng.normal(size=n)
    A = rng.integers(-2, 3, size=(2 * n, n)) * 10.0 ** rng.integers(-3, 4, size=(2 * n, 1))
    b = A @ inside + abs(A).sum(axis=1) * rng.choice([0, 0.3], size=2 * n)
    A, b = np.vstack([A, A[:2], np.zeros(n)]), np.r_[b, b[:2], 0]
    E = rng.normal(size=(1, n)).repeat(2, axis=0)
    over = poise.Polyhedron(A, b, E, E @ inside, lower=inside - 1)
    matrix, offset = monotone(rng, n, mu=0.1), 5 * rng.normal(size=n)

    result = poise.solve_lcp(matrix, offset, over=pickle.loads(pickle.dumps(over)))
    x, prices = result.x, result.multipliers
    assert result.converged
    normal = A.T @ prices.inequalities + E.T @ prices.equalities + prices.bounds
    assert matrix @ x + offset + normal == pytest.approx(0, abs=1e-7)
    assert np.all(A @ x - b <= 1e-11 * abs(A).sum(axis=1)) and np.all(x >= inside - 1)
    assert E @ x == pytest.approx(E @ inside, abs=1e-11)
    assert prices.inequalities.min() >= 0 and prices.bounds.max() <= 0
    slackness = prices.inequalities @ (b - A @ x), prices.bounds @ (x - inside + 1)
    assert slackness == pytest.approx((0, 0), abs=1e-6)


@pytest.mark.parametrize("seed", range(40))
def test_a_polyhedron_is_empty_when_highs_says_so(seed):
    rng = np.random.default_rng(seed)
    A, b = rng.normal(size=(12, 4)), rng.normal(size=12) + 0.5
    if scipy.optimize.linprog(np.zeros(4), A, b, bounds=(None, None)).success:
        assert np.all(A @ poise.Polyhedron(A, b).center <= b + 1e-12)
    else:
        with pytest.raises(ValueError, match="is empty"):
            poise.Polyhedron(A, b)


def test_each_form_of_problem_uses_the_default_method():
    square, target = poise.Box([-1, -1], [1, 1]), np.array([0.5, -0.25])
    side = poise.Box(-1, 1)
    for problem in [
        poise.Bifunction(square, gradient=lambda x, y: y - target + 3 * ROTATION @ (x - target)),
        poise.VariationalInequality(square, lambda x: ROTATION @ (x - target)),
        poise.FixedPoint(square, lambda x: (x + target) / 2),
        poise.Minimization(square, gradient=lambda x: np.sinh(x - target)),
        poise.SaddlePoint(side, side, None, lambda u, v: v + 0.25, lambda u, v: u - 0.5),
        poise.Quadratic(square, 1, 0, -target),
    ]:
        result = poise.solve(problem, x0=[1, 1])
        assert result.converged and result.point == "best" and result.calls < 40
        assert result.x == pytest.approx(target, abs=1e-7)


@pytest.mark.parametrize("seed", range(6))
def test_a_noisy_certificate_bounds_the_true_residual(seed):
    rng = np.random.default_rng(seed)
    matrix, offset = monotone(rng, 4, mu=0.2), rng.normal(size=4)

    def sample(x):
        return matrix @ x + offset + rng.normal(size=4) / 20

    result = poise.solve_vi(sample, np.zeros(4), ORTHANT, tol=1e-2, noise=0.1)
    assert result.converged and result.certificate.measure == "residual_bound"
    true = np.linalg.norm(np.minimum(result.x, matrix @ result.x + offset))
    assert true <= result.certificate.value <= 1e-2

    short = poise.solve_vi(sample, np.zeros(4), ORTHANT, noise=0.1, max_calls=2000)
    assert short.status == "call_limit" and short.calls <= 2002
    with pytest.raises(ValueError, match="raise noise"):
        poise.solve_vi(sample, np.zeros(4), ORTHANT, tol=1e-4, noise=0.01)


@pytest.mark.parametrize(
    ("action", "words"),
    [
        (lambda: poise.solve_vi(np.sin, []), "x0 is empty"),
        (lambda: poise.solve_vi(np.sin, [np.nan]), "x0"),
        (lambda: poise.solve_vi(np.sin, [1, 2], poise.Ball(3)), "x0"),
        (lambda: poise.solve_vi(np.sum, [1, 2]), "must have 2"),
        (lambda: poise.solve_vi(3, [1]), "function"),
        (lambda: poise.solve_vi(np.sin, [1], over=(0, 1)), "give a set"),
        (lambda: poise.solve_vi(np.sin, [1], method="newton"), "choose auto or plain"),
        (lambda: poise.solve_vi(np.sin, [1], mu=-1), "mu"),
        (lambda: poise.solve_vi(np.sin, [1], noise=1, confidence=1), "confidence"),
        (lambda: poise.solve_vi(lambda x: x - 1, [5], mu=9, max_calls=1), "lower mu"),
        (lambda: poise.solve_vi(np.sin, [1], ORTHANT, lambda z, s: z), "leave the set out"),
        (lambda: poise.solve_vi(np.sin, [1], poise.Ball(1, 1, [1]), poise.L1()), "own prox"),
        (lambda: poise.fixed_point(lambda x: x + 1, [0], poise.Box(0, 1)), "outside the set"),
        (lambda: poise.solve_lcp([[1, 2]], [1]), "square"),
        (lambda: poise.solve_lcp([[np.nan]], [1]), "not finite"),
        (lambda: poise.solve_lcp([[1]], [1], over=poise.Ball(2)), "coordinates"),
        (lambda: poise.L1(-1), "weight"),
        (lambda: poise.Polyhedron([[0, 0]], [-1]), "is empty"),
        (lambda: poise.Polyhedron([[1], [-1]], [0, -1e-9]), "is empty"),
        (lambda: poise.Polyhedron(A_eq=[[1, 1], [2, 2]], b_eq=[1, 3]), "is empty"),
        (lambda: poise.Polyhedron([[1, 1]]), "give both"),
    ],
)
def test_bad_input_is_refused(action, words):
    with pytest.raises(ValueError, match=words):
        action()


def test_the_examples_find_their_known_answers():
    def run(name):
        names = runpy.run_path(str(Path(__file__).parents[2] / "examples" / f"{name}.py"))
        assert names["result"].converged
        return names

    assert SUITE["Cournot"](1).error(run("cournot")["result"].x) < 1e-6
    taxes = run("river_basin")["result"].multipliers.inequalities
    assert taxes == pytest.approx([0.574360, 0], abs=1e-6)
    market = run("fisher_market")
    assert market["spending"] == pytest.approx(market["budgets"])
    membrane = run("obstacle")
    force = membrane["stiffness"] @ membrane["height"]
    assert abs(np.minimum(membrane["result"].x, force)).max() < 1e-8


def test_a_huge_residual_at_the_start_does_not_end_the_solve_early():
    result = poise.solve_vi(lambda x: np.exp(x) - 2, [100.0, -50.0])
    assert result.converged
    assert result.x == pytest.approx([np.log(2)] * 2)


@pytest.mark.parametrize("seed", range(8))
def test_bounds_written_as_rows_hold_exactly(seed):
    cost = np.random.default_rng(seed).normal(size=5)
    budget = poise.Polyhedron(np.vstack([np.ones(5), -np.eye(5)]), [1, 0, 0, 0, 0, 0])

    def marginal_cost(x):
        assert x.min() >= 0
        return x**1.5 + cost

    assert poise.solve_vi(marginal_cost, np.full(5, 0.2), budget).converged


@pytest.mark.parametrize("stiffness", [1e5, 1e7, 1e9])
def test_the_distance_bound_allows_for_terms_that_cancel(stiffness):
    matrix = np.array([[stiffness + 1, -stiffness], [-stiffness, stiffness + 1]])
    for solution in np.random.default_rng(0).integers(-9, 10, (30, 2)):
        shift = -matrix @ solution  # exact, in whole numbers
        result = poise.solve_vi(lambda x, q=shift: matrix @ x + q, [0.5, 0], mu=1, max_calls=2000)
        assert np.linalg.norm(result.x - solution) <= result.distance_bound


def test_a_start_on_opposite_bounds_is_moved_inside():
    with np.errstate(divide="ignore"):
        result = poise.solve_vi(lambda x: np.log(x / (1 - x)) - 1, [0, 1.0], poise.Box(0, 1))
    assert result.converged
    assert result.x == pytest.approx([1 / (1 + np.exp(-1))] * 2)


@pytest.mark.parametrize("first", range(0, 19, 3))
def test_six_moments_pin_down_a_distribution_on_two_points(first):
    moments, point = np.vander(np.arange(1.0, 21), 6).T, np.sin(np.arange(20))
    for second in range(first + 1, 20):
        x = (np.eye(20)[first] + np.eye(20)[second]) / 2
        over = poise.Polyhedron(A_eq=moments, b_eq=moments @ x, lower=0)
        assert over.project(point) == pytest.approx(x, abs=1e-8)
        prices = poise.solve_vi(lambda y: y - point, x, over, tol=1e-7).multipliers
        assert moments.T @ prices.equalities + prices.bounds == pytest.approx(point - x, abs=1e-4)
