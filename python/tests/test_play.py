"""Closed forms, and the counterexamples behind the corrections in docs/theory.md."""

import math
import pickle

import numpy as np
import pytest
import scipy.optimize
import scipy.sparse

import poise

LINE = poise.Box(-1, 1)
DISC = poise.Ball(2)
TURN = np.array([[0.0, -1.0], [1.0, 0.0]])


def chase(k, over=LINE):
    """f_x(y) = (y - k x)^2 / 2."""
    return poise.Quadratic(over, hessian=1, coupling=-k)


def chase_by_callbacks(k, over=LINE, **more):
    value, gradient = lambda x, y: np.sum((y - k * x) ** 2) / 2, lambda x, y: y - k * x
    return poise.Bifunction(over, value, gradient, **more)


def decisions(problem, learner, rounds, **options):
    return poise.play(problem, learner, rounds, trace="full", **options).trace["x"]


def by_name(run):
    return {bound.name: bound for bound in run.report}


@pytest.mark.parametrize("make", [chase, chase_by_callbacks])
class TestTheScalarChase:
    def test_greedy_contracts_at_rate_beta_over_alpha(self, make):
        learner = poise.Greedy(LINE, x0=[1])
        run = poise.play(make(0.5), learner, 40, trace="full")
        np.testing.assert_allclose(run.trace["x"].ravel(), 0.5 ** np.arange(40), rtol=1e-11)
        assert learner.ask()[0] == pytest.approx(0.5**40)
        assert run.dynamic_regret == pytest.approx(1 / 6, abs=1e-12)

    def test_greedy_cycles_where_mann_converges(self, make):
        assert poise.play(make(-1), poise.Greedy(LINE, [1]), 30).dynamic_regret == pytest.approx(60)
        assert poise.play(make(-1), poise.Mann(LINE, [1]), 30).dynamic_regret == pytest.approx(2)

    def test_beta_above_alpha_need_not_diverge(self, make):
        assert decisions(make(-3), poise.Greedy(LINE, [1]), 3).ravel().tolist() == [1, -1, 1]
        assert decisions(make(-3), poise.MirrorDescent(LINE, step=0.25, x0=[1]), 2)[1] == 0

    def test_there_may_be_several_equilibria(self, make):
        assert [make(2).gap([x]).value for x in (-1, 0, 1)] == [0, 0, 0]
        assert poise.play(make(2), poise.Greedy(LINE, [1]), 5).dynamic_regret == 0

    def test_regrets_in_total_and_per_round(self, make):
        # The decisions are 1, 1/2, 1/4, and the best responses 1/2, 1/4, 1/8.
        run = poise.play(make(0.5), poise.Greedy(LINE, [1]), 3, trace="full", weights=[1, 2, 5])
        x, w = np.array([1, 0.5, 0.25]), np.array([1, 2, 5])
        for regrets, prefix, weights in ((run, "", np.ones(3)), (run.weighted, "weighted_", w)):
            mean = np.average(x / 2, weights=weights)
            dynamic = weights * x**2 / 8
            static = dynamic.sum() - weights @ (mean - x / 2) ** 2 / 2
            linearized = np.cumsum(weights * x / 2 * (x + 1))
            np.testing.assert_allclose(run.trace[prefix + "dynamic_regret"], dynamic.cumsum())
            np.testing.assert_allclose(run.trace[prefix + "linearized_regret"], linearized)
            assert regrets.static_regret == pytest.approx(static)
            assert run.trace[prefix + "static_regret"][[0, -1]] == pytest.approx([1 / 8, static])
            assert regrets.linearized_regret == pytest.approx(linearized[-1])
        assert run.average.x[0] == pytest.approx(w @ x / 8)
        assert run.average.gap == pytest.approx((w @ x / 8) ** 2 / 8)
        assert (run.best.x[0], run.last.gap) == pytest.approx((0.25, 1 / 128))


def test_the_rotation():
    problem = poise.Quadratic(DISC, 1, -TURN)
    assert poise.play(problem, poise.Greedy(DISC, [1, 0]), 50).dynamic_regret == pytest.approx(50)
    mann = poise.play(problem, poise.Mann(DISC, [1, 0]), 60, trace="full")
    np.testing.assert_allclose(mann.trace["x"][1:4], [[0.5, 0.5], [0, 0.5], [-0.25, 0.25]])
    assert mann.dynamic_regret == pytest.approx(2)
    assert mann.bounds["theorem_4"] == pytest.approx(2)
    halpern = decisions(problem, poise.Halpern(DISC, [1, 0]), 5)
    np.testing.assert_allclose(halpern[1:], [[0.5, 0.5], [0, 1 / 3], [0, 0], [0.2, 0]], atol=1e-15)


@pytest.mark.parametrize("make", [chase, chase_by_callbacks])
@pytest.mark.parametrize(("theta", "hundredth"), [(0.5, 0.0566316371952326), (10, 3911395881900)])
def test_follow_the_leader_in_two_stage_imitation(make, theta, hundredth):
    over = poise.Box(-1e14, 1e14)
    learner = poise.FollowTheLeader(over, [1])
    poise.play(make(theta, over), learner, 99)
    assert learner.ask()[0] == pytest.approx(hundredth, rel=1e-9)


def test_a_bound_on_the_set_turns_divergence_into_a_poor_equilibrium():
    over = poise.Box(-50, 50)
    run = poise.play(chase(10, over), poise.FollowTheLeader(over, [1]), 20)
    assert (run.last.x[0], run.last.gap) == (50, 0)


def test_the_performative_coin():
    coin = poise.Quadratic(poise.Box(0, 1), 1, -0.25, -0.2)
    assert poise.play(coin, "greedy").last.x[0] == pytest.approx(4 / 15, abs=1e-15)
    contrary = poise.Quadratic(coin.over, 1, 1, -1)
    assert decisions(contrary, poise.Greedy(coin.over, [0]), 4).ravel().tolist() == [0, 1, 0, 1]
    assert decisions(contrary, poise.Mann(coin.over, [0]), 2)[1] == 0.5


@pytest.mark.parametrize(("discount", "last"), [(0.8, 0.129885793522038), (0.9, 46.9016125132312)])
def test_fitted_value_iteration(discount, last):
    problem = poise.Quadratic(poise.Box(-np.inf, np.inf), 2.5, -3 * discount)
    assert problem.constants.beta / problem.constants.alpha == pytest.approx(1.2 * discount)
    assert poise.play(problem, poise.Greedy(problem.over, [1]), 51).last.x == pytest.approx([last])


def test_the_gap_can_exceed_the_printed_root_of_the_dual_residual():
    problem = poise.VariationalInequality(poise.Box(0, 1), lambda x: x - 0.5, lipschitz=1, mu=1)
    residuals = problem.residuals([0])
    assert (residuals.gap.value, residuals.variational, residuals.fixed_point) == (0.5, 0.5, 1)
    assert residuals.dual == pytest.approx((1 / 16, 0.5))
    assert residuals.dual_variational == pytest.approx((1 / 16, 0.5))
    assert residuals.gap.value > math.sqrt(2 * 1.5 * 1 * residuals.dual[0])
    bounds = by_name(poise.play(problem, poise.Greedy(problem.over, [0]), 1))
    assert bounds["theorem_3"].value >= 0.5


def test_the_printed_factor_in_the_strongly_convex_case_is_too_small():
    # The last factor of the proof, at its largest residual, against the 2.2 claimed for it.
    assert pytest.approx(5.847, abs=1e-3) == 1 + 1 / (1 - 0.5 ** (1 / 3))
    problem = poise.Quadratic(DISC, 1, [[0.5, -2], [2, 0.5]])
    bounds = by_name(poise.play(problem, poise.Optimistic(DISC, x0=[1, 0]), 500))
    k = np.linalg.norm([1.5, 2]) + 2 * (1 + np.hypot(0.5, 2)) + 2 * np.hypot(0.5, 2)
    sharper = 1.5 * (k * bounds["theorem_2"].value) ** (2 / 3)
    assert bounds["theorem_3"].measured <= bounds["theorem_3"].value == pytest.approx(sharper)


def test_a_primal_solution_need_not_be_a_dual_one():
    residuals = chase(0.9).residuals([0])
    assert residuals.gap.value == 0
    assert residuals.dual == pytest.approx((0.4, math.inf))


def test_the_lower_bound_needs_more_than_alpha_above_beta():
    run = poise.play(chase(0.9), poise.Greedy(LINE, [1]), 1)
    assert run.dynamic_regret == pytest.approx(0.005)  # the printed bound would be 0.405
    assert "2 beta" in run.left_out["theorem_4_lower"]
    assert by_name(run)["distance_lower"].value == pytest.approx(0.005)


def test_dynamic_regret_can_exceed_linearized_regret_when_beta_is_above_alpha():
    run = poise.play(chase(-3), poise.Greedy(LINE, [0.25]), 1)
    assert run.dynamic_regret == 0.5
    assert chase(-3).operator([0.25]) @ [0.25] == 0.25  # linearised, against the equilibrium
    assert run.left_out["linearized"] == "beta is above alpha: no guarantee"


def test_summable_steps_stall_so_the_linear_rate_needs_a_constant_one():
    learner = poise.MirrorDescent(LINE, step=lambda n: 1 / (n + 1) ** 2, x0=[1])
    run = poise.play(chase(0), learner, 400)
    assert run.last.x[0] == pytest.approx(401 / 800)
    assert run.dynamic_regret > 400 / 8
    assert run.left_out["proposition_8"] == "the step is not constant"


def test_entropy_has_no_linear_rate():
    problem = poise.Quadratic(poise.Simplex(2), 1, 0, [-1, 0])
    run = poise.play(problem, poise.MirrorDescent(problem.over, poise.Entropy(), 0.25), 1000)
    assert run.last.x[1] == pytest.approx(0.00201, rel=5e-3)
    assert "not smooth" in run.left_out["proposition_8"]


def test_with_entropy_and_decaying_steps_bias_costs_its_square():
    problem = poise.Quadratic(poise.Simplex(2), 0, 0, [1, 0])
    learner = poise.MirrorDescent(problem.over, poise.Entropy(), poise.Step(1, "1/sqrt(n)"))
    run = poise.play(problem, learner, 60_000, bias=lambda n, x, g: [-100 * (n == 1), 0])
    assert run.dynamic_regret == pytest.approx(2574, abs=1)
    assert "unbounded" in run.left_out["proposition_9"]


def test_a_contractive_best_response_does_not_make_the_gradient_monotone():
    problem = poise.Quadratic(DISC, np.diag([1, 100]), [[0, 0], [-50, 0]])
    np.testing.assert_allclose(problem.fixed_point_map([0.8, 0.1]), [0, 0.4], atol=1e-12)
    assert (problem.constants.mu, problem.constants.monotone) == (None, "unknown")
    assert -4.96 < poise.diagnose(problem).mu < -4.8


def test_small_regret_speaks_of_the_best_decision_not_the_last():
    # Steps of 1 land on the solution, and the bias throws the learner to 1 before each square.
    learner = poise.MirrorDescent(LINE, step=1.0, x0=[1])
    run = poise.play(
        chase(0), learner, 100, bias=lambda n, x, g: [-1.0 * (math.sqrt(n + 1) % 1 == 0)]
    )
    assert (run.dynamic_regret, run.last.gap, run.best.gap) == (5, 0.5, 0)


def test_mann_with_no_inertia_is_greedy_and_with_all_is_refused():
    assert "greedy" in poise.play(chase(0.5), poise.Mann(LINE, [1], inertia=0)).bounds
    with pytest.raises(ValueError, match="nothing moves"):
        poise.Mann(LINE, inertia=1)


def test_regret_from_noisy_gradients_is_a_certificate_only_when_padded():
    problem = poise.Quadratic(LINE, 0, 0, 0.05)
    too_small = 0
    for seed in range(200):
        noise = np.random.default_rng(seed).choice([-1.0, 1.0], size=(201, 1))
        learner = poise.MirrorDescent(LINE, step=poise.Step(1, "1/sqrt(n)"), x0=[1])
        options = {"noise": lambda n, x, noise=noise: noise[n], "noise_bound": 1, "risk": 0.05}
        run = poise.play(problem, learner, 200, trace="full", **options)
        shown = 0.05 + noise[1:, 0]
        unpadded = (shown @ run.trace["x"][:, 0] + abs(shown.sum())) / 200
        padded = by_name(run)["theorem_2_padded"].value
        too_small += unpadded < run.average.gap
        assert padded == pytest.approx(unpadded + 2 * math.sqrt(2 * math.log(80) / 200))
        assert padded >= run.average.gap
    assert too_small > 30


def test_greedy_exploration_makes_fitted_q_iteration_discontinuous():
    def gradient(q, y):  # one state, two actions that pay 1, and data from the greedy action
        return 2 * (y - 1) * (np.arange(2) == q.argmax())

    problem = poise.Bifunction(poise.Box(0, [1, 1]), gradient=gradient, beta=4, alpha=0)
    jump = problem.loss([1e-9, 0]).gradient([0, 0]) - problem.loss([0, 1e-9]).gradient([0, 0])
    assert jump.tolist() == [-2, 2]
    assert "beta" in [refuted.claim for refuted in poise.diagnose(problem).refuted]


def test_the_modulus_of_monotonicity_is_alpha_less_beta():
    assert chase_by_callbacks(0.25, alpha=1, beta=0.25).constants.mu == 0.75


def test_the_trapping_rule_never_overshoots_however_large_beta_is():
    problem = poise.FixedPoint(LINE, lambda x: np.cos(9 * x), lipschitz=9)
    run = poise.play(problem, poise.Mann.trapping(LINE, 9, x0=[0]), 200, trace="full")
    assert np.all(np.diff(run.trace["x"].ravel()) >= -1e-16)
    assert run.last.x[0] == pytest.approx(
        scipy.optimize.brentq(lambda x: np.cos(9 * x) - x, 0, 0.2)
    )
    assert run.dynamic_regret <= run.bounds["theorem_6_trapping"]


def test_conditional_gradient_moves_two_over_n_plus_one_of_the_way():
    x = decisions(chase(0), poise.ConditionalGradient(LINE, [1]), 4).ravel()
    np.testing.assert_allclose(x, [1, -1, 1 / 3, -1 / 3])


@pytest.mark.parametrize("over", [poise.Ball(9), poise.Simplex(9), poise.Box(0, np.ones(9))])
def test_values_alone_find_the_equilibrium_without_leaving_the_set(over):
    pull = np.linspace(-0.6, 1.2, 9)

    def value(x, y):
        np.testing.assert_allclose(over.project(y), y, atol=1e-15)
        return np.sum((y + 0.5 * x - pull) ** 2) / 2

    problem = poise.Bifunction(over, value)
    solution = over.project(pull / 1.5)
    exact, sampled = poise.ValueOnly(over, directions=9), poise.ValueOnly(over, seed=1)
    run = poise.play(problem, exact, 10)
    assert not run.dynamic.proved
    assert run.bounds == {}
    for learner, rounds, tolerance in ((exact, 100, 1e-4), (sampled, 1500, 0.1)):
        for _ in range(rounds):
            x = learner.ask()
            learner.tell(lambda y, x=x: np.sum((y + 0.5 * x - pull) ** 2) / 2)
        np.testing.assert_allclose(learner.ask(), solution, atol=tolerance)


def test_with_gradients_alone_regret_is_integrated_and_called_an_estimate():
    problem = poise.Bifunction(LINE, gradient=lambda x, y: y - x / 2)
    run = poise.play(problem, poise.MirrorDescent(LINE, step=1.0, x0=[1]), 40)
    assert run.dynamic_regret == pytest.approx(1 / 6)
    assert run.static_regret == pytest.approx(1 / 6 - (1 / 3 - 1 / 40) / 2)
    assert "estimated" in str(run)


def test_noise_is_seeded_and_regret_is_charged_on_the_true_loss():
    def run(seed):
        learner = poise.MirrorDescent(LINE, step=0.1)
        return poise.play(chase(0.5), learner, noise=1, bias=0.1, seed=seed, trace="full")

    np.testing.assert_array_equal(run(1).trace["x"], run(1).trace["x"])
    assert run(1).dynamic_regret != run(2).dynamic_regret
    assert run(1).dynamic_regret == pytest.approx(np.sum(run(1).trace["x"] ** 2) / 8)


def test_drift_has_its_budget_and_path_variation():
    targets = np.sin(np.arange(1, 51) / 5) / 2
    native = poise.Quadratic(LINE, 1, 0, drift=-targets)
    by_callbacks = poise.Predictable(
        LINE,
        value=lambda n, x, y: (y - targets[n - 1]) ** 2 / 2,
        gradient=lambda n, x, y: y - targets[n - 1],
        alpha=1,
        beta=0,
        budget=lambda n: abs(targets[n - 1] - targets[n - 2]),
    )
    for problem in (native, by_callbacks):
        run = poise.play(problem, "greedy", 50)
        assert (run.budget, run.path_variation) == pytest.approx(
            [np.abs(np.diff(targets)).sum()] * 2
        )
        assert run.dynamic_regret == pytest.approx(np.sum(np.diff(targets, prepend=0) ** 2) / 2)
        assert list(run.bounds) == ["greedy_tracking"]
        with pytest.raises(ValueError, match="drifts"):
            poise.solve(problem)
    with pytest.raises(ValueError, match=r"round 51: .*every round"):
        poise.play(native, "greedy", 10, first_round=45)


def test_static_regret_on_callbacks_is_computed_only_when_read():
    calls = []
    problem = poise.Bifunction(
        LINE,
        value=lambda x, y: calls.append(1) or (y - x / 2) ** 2 / 2,
        gradient=lambda x, y: calls.append(1) or y - x / 2,
        best_response=lambda x: calls.append(1) or x / 2,
    )
    run = poise.play(problem, poise.Greedy(LINE, [1]), 100)
    assert len(calls) == 4 * 100
    assert run.static_regret < run.dynamic_regret
    assert len(calls) > 5 * 100


@pytest.mark.parametrize(
    ("problem", "learner", "options", "words"),
    [
        (
            poise.Bifunction(LINE, gradient=lambda x, y: y),
            "greedy",
            {},
            "only gradients; try Mirror",
        ),
        (poise.Bifunction(LINE, gradient=lambda x, y: y), "value-only", {}, "try MirrorDescent"),
        (poise.Bifunction(LINE, lambda x, y: 0), "optimistic", {}, "only values; try ValueOnly"),
        (chase(0), "mann", {"noise": 1}, "try MirrorDescent"),
        (chase(0), poise.Mann(DISC), {}, "problem's set"),
        (chase(0), poise.Mann(poise.Box(2, 3)), {}, "round 1: .*outside"),
        (chase(0), "optimistic", {"noise": lambda n, x: [1, 2]}, "round 1: the noise has 2"),
        (chase(0), "optimistic", {"noise": lambda n, x: n, "noise_bound": 2}, "round 3: .*bound"),
        (chase(0), "mann", {"weights": lambda n: 3 - n}, "round 3: the weight is 0"),
        (chase(0), "mann", {"rounds": 0}, "at least 1"),
        (chase_by_callbacks(0, best_response=lambda x: [7]), "mann", {}, "round 1: .*outside"),
        (chase_by_callbacks(0, best_response=lambda x: [1]), "mann", {}, "must minimise"),
        (poise.FixedPoint(LINE, lambda x: x + 0.4), "greedy", {}, "round 3: .*outside"),
        (np.eye(2), "mann", {}, "solve_game"),
    ],
)
def test_bad_input_is_refused(problem, learner, options, words):
    with pytest.raises(ValueError, match=words):
        poise.play(problem, learner, **options)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: chase_by_callbacks(0, alpha=2, gamma=1), "cannot exceed gamma"),
        (lambda: chase_by_callbacks(0, beta=-1), "beta is -1"),
        (lambda: poise.Bifunction(LINE, value=3), "function"),
        (lambda: poise.Quadratic(DISC, np.eye(3), 0), "2 x 2"),
        (lambda: poise.Quadratic(DISC, [[1, 1], [0, 1]], 0), "symmetric"),
        (lambda: poise.Quadratic(DISC, np.diag([1, -1]), 0), "convex"),
        (lambda: poise.Greedy(LINE, x0=[2]), "outside"),
        (lambda: poise.Greedy(LINE).tell([1.0]), "problem.loss"),
        (lambda: chase(2).step("corollary_3"), "does not cover"),
        (lambda: chase_by_callbacks(0).step("contraction"), "needs alpha|needs gamma"),
    ],
)
def test_impossible_problems_and_learners_are_refused(make, words):
    with pytest.raises(ValueError, match=words):
        make()


LEARNERS = [
    *(poise.Greedy, poise.Mann, poise.Halpern, poise.FollowTheLeader),
    *(poise.ConditionalGradient, poise.MirrorDescent, poise.Optimistic, poise.MirrorProx),
    lambda over, x0: poise.ValueOnly(over, x0=x0, directions=1, seed=3),
]


@pytest.mark.parametrize("make", LEARNERS)
@pytest.mark.parametrize("failure", [KeyError("mine"), np.nan])
def test_a_learner_survives_a_failing_callback_and_a_pickle(make, failure):
    calls, fail_at = [0], [math.inf]

    def answer(result):
        calls[0] += 1
        if calls[0] == fail_at[0] and isinstance(failure, Exception):
            raise failure
        return result * failure if calls[0] == fail_at[0] else result

    problem = poise.Bifunction(
        DISC,
        lambda x, y: answer(np.sum(np.cosh(y - TURN @ x))),
        lambda x, y: answer(np.sinh(y - TURN @ x)),
    )
    whole = make(DISC, x0=[1, 0])
    poise.play(problem, whole, 3)
    saved = pickle.dumps(whole)
    before = calls[0]
    poise.play(problem, whole, 1)
    for offset in np.linspace(1, calls[0] - before, 5, dtype=int):
        learner = pickle.loads(saved)
        fail_at[0] = calls[0] + offset
        with pytest.raises((KeyError, ValueError), match=r"mine|round 4") as caught:
            poise.play(problem, learner, 1, first_round=4)
        assert isinstance(failure, float) or caught.value is failure
        poise.play(problem, learner, 1)
        np.testing.assert_array_equal(learner.ask(), whole.ask())


def test_the_caller_can_own_the_loop():
    problem, learner = chase(-1), poise.Mann(LINE, [1])
    learner.tell(problem.loss(learner.ask()))
    assert learner.ask() == [0]


@pytest.mark.parametrize("n", [7, 700])
@pytest.mark.parametrize("store", [np.asarray, scipy.sparse.csc_array])
def test_a_quadratics_constants_are_its_eigenvalues(n, store):
    rng = np.random.default_rng(n)
    root, coupling = rng.standard_normal((2, n, n)) * (rng.random((2, n, n)) < 5 / n)
    hessian = root @ root.T + 9 * np.eye(n)
    constants = pickle.loads(
        pickle.dumps(poise.Quadratic(poise.Ball(n), store(hessian), store(coupling)))
    ).constants
    curvatures = np.linalg.eigvalsh(hessian)
    assert constants.gamma == pytest.approx(curvatures[-1], rel=1e-11)
    assert constants.alpha == pytest.approx(curvatures[0], rel=1e-11)
    assert constants.beta == pytest.approx(np.linalg.norm(coupling, 2), rel=1e-11)
    least = np.linalg.eigvalsh(hessian + (coupling + coupling.T) / 2)[0]
    assert constants.mu == pytest.approx(least, rel=1e-11)


@pytest.mark.parametrize("n", [1, 7, 700])
@pytest.mark.parametrize("unit", [1e-60, 1, 1e60])
def test_a_banded_quadratic_has_the_constants_of_its_closed_form(n, unit):
    band = scipy.sparse.diags_array([-1.0, -1.0], offsets=[-1, 1], shape=(n, n)) * unit
    hessian = band + 3 * unit * scipy.sparse.eye_array(n)
    constants = poise.Quadratic(poise.Ball(n), hessian, band / 4).constants
    spread = 2 * np.cos(np.pi / (n + 1))
    found = np.array([constants.alpha, constants.gamma, constants.beta, constants.mu]) / unit
    assert found == pytest.approx([3 - spread, 3 + spread, spread / 4, 3 - 1.25 * spread], 1e-11)


@pytest.mark.parametrize("split", [1e-3, 1e-5, 1e-7])
def test_an_eigenvalue_is_told_from_a_cluster_beside_it(split):
    rng = np.random.default_rng(0)
    values = np.r_[1, [1 - split] * 20, 0.1, [0.1 + split] * 10, rng.uniform(0.3, 0.9, 170)]
    turn = np.linalg.qr(rng.normal(size=(len(values), len(values))))[0]
    constants = poise.Quadratic(poise.Ball(len(values)), turn * values @ turn.T, 0).constants
    assert [constants.alpha, constants.gamma] == pytest.approx([0.1, 1], abs=1e-12, rel=0)


def test_a_crowded_spectrum_is_enclosed_and_not_refused():
    n = 30_000
    laplacian = scipy.sparse.diags_array([-1.0, 2, -1], offsets=[-1, 0, 1], shape=(n, n))
    constants = poise.Quadratic(poise.Ball(n), laplacian, 0).constants
    assert constants.alpha == 0 and 0 <= constants.gamma - 2 - 2 * np.cos(np.pi / (n + 1)) < 1e-3


@pytest.mark.parametrize("n", [5, 200])
def test_the_dual_residuals_of_a_symmetric_quadratic_are_found(n):
    rng = np.random.default_rng(n)
    curvature, pull = rng.uniform(0.5, 1, n), rng.normal(size=n) / n
    residuals = poise.Quadratic(poise.Ball(n), 0, np.diag(curvature), pull).residuals(np.zeros(n))
    greatest = pull @ (pull / curvature) / 4
    assert residuals.dual[0] == pytest.approx(greatest, rel=1e-3)
    assert residuals.dual_variational[0] == pytest.approx(greatest, rel=1e-3)


@pytest.mark.parametrize("seed", range(10))
def test_an_inner_solve_accounts_for_its_error(seed):
    rng = np.random.default_rng(seed)
    root = rng.standard_normal((8, 8)) * np.logspace(0, -seed / 3, 8)
    pull, x = rng.standard_normal(8), rng.uniform(-1, 1, 8)
    over = poise.Box(-1, np.ones(8))
    gap = poise.Quadratic(over, root.T @ root, 0, -root.T @ pull).gap(x)
    best = scipy.optimize.lsq_linear(root, pull, bounds=(-1, 1), method="bvls", tol=1e-15)
    assert gap.proved
    assert abs(np.sum((root @ x - pull) ** 2) / 2 - best.cost - gap.value) <= gap.error + 1e-13
    assert gap.error < 1e-9


def test_every_form_of_one_problem_has_the_same_solution():
    # F(x) = M x - q on a box, with the solution (1, 1/4).
    m, q, over = np.array([[2.0, 1], [1, 4]]), np.array([3.0, 2]), poise.Box(0, [1, 1])
    bifunction = poise.Quadratic(over, np.diag([2, 4]), [[0, 1], [1, 0]], -q)
    forms = [
        bifunction,
        poise.VariationalInequality(over, bifunction.operator),
        poise.FixedPoint(over, bifunction.fixed_point_map),
        poise.Bifunction(over, bifunction.phi, lambda x, y: bifunction.loss(x).gradient(y)),
        poise.Minimization(over, lambda y: y @ m @ y / 2 - q @ y, lambda y: m @ y - q),
        poise.Minimization(over, lambda y: y @ m @ y / 2 - q @ y),
        poise.VariationalInequality(
            over, lambda x: (m - np.eye(2)) @ x - q, None, None, lambda y: y @ y / 2, lambda y: y
        ),
    ]
    for form in forms:
        result = poise.solve(form, tol=1e-8, max_calls=5000)
        assert result.converged
        np.testing.assert_allclose(result.x, [1, 0.25], atol=2e-4)


def test_a_saddle_points_gap_is_its_duality_gap(base):
    rows, columns = poise.Simplex(3), poise.Simplex(4)
    problem = poise.SaddlePoint(
        columns, rows, lambda u, v: v @ base @ u, lambda u, v: v @ base, lambda u, v: base @ u
    )
    run = poise.play(problem, "optimistic", 300)
    u, v = np.split(run.average.x, [4])
    assert run.average.gap == pytest.approx((base @ u).max() - (v @ base).min())
    assert by_name(run)["theorem_3"].value == pytest.approx(run.average.gap)
