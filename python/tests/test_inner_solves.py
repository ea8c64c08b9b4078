"""Best responses and gaps on losses that are kinked, steep, unbounded or known only in part."""

import math

import numpy as np
import pytest

import poise

PLANE = poise.Box([-np.inf, -np.inf], np.inf)


@pytest.mark.parametrize("kink", [[0.3], [0.3, -0.45]])
def test_a_kinked_loss(kink):
    over = poise.Box(-1, np.ones(len(kink)))
    problem = poise.Minimization(
        over, lambda y: np.abs(y - kink).sum(), lambda y: np.sign(y - kink)
    )
    np.testing.assert_allclose(problem.fixed_point_map(over.center), kink, atol=1e-9)
    assert poise.play(problem, "greedy", 5).dynamic_regret == pytest.approx(np.abs(kink).sum())


def test_a_gap_from_gradients_alone_is_integrated_accurately():
    steep = poise.Minimization(poise.Box(0.001, 1), gradient=lambda y: -1 / y)
    assert steep.gap([0.001]).value == pytest.approx(math.log(1000), rel=1e-8)
    fast = poise.Minimization(poise.Box(0, 10), gradient=np.exp)
    assert fast.gap([10]).value == pytest.approx(math.expm1(10), rel=1e-8)


def test_values_alone_in_very_different_units():
    sides = np.array([1e-3, 1e4])
    problem = poise.Minimization(poise.Box(0, sides), lambda y: np.sum((y / sides - 0.3) ** 2))
    np.testing.assert_allclose(problem.operator(sides / 2), 0.4 / sides, rtol=1e-6)
    gap = problem.gap(sides / 2)
    assert abs(gap.value - 0.08) <= gap.error + 1e-8
    result = poise.solve(problem, max_calls=20)
    assert not result.converged or problem.value(result.x) < 1e-7


def test_values_alone_with_the_solution_on_the_boundary():
    problem = poise.Minimization(poise.Ball(9), lambda y: np.sum((y - 1) ** 2))
    result = poise.solve(problem, max_calls=500)
    assert result.converged
    np.testing.assert_allclose(result.x, 1 / 3, atol=1e-4)


def test_a_loss_with_no_minimum_has_an_infinite_gap_and_no_best_response():
    problem = poise.Quadratic(PLANE, 0, [[0, 1], [-1, 0]])
    assert problem.gap([1, 0]).value == problem.residuals([1, 0]).fixed_point == math.inf
    run = poise.play(problem, poise.Optimistic(PLANE, x0=[1, 0]), 5, trace="full")
    assert run.dynamic_regret == run.static_regret == math.inf
    assert run.bounds == {}
    for learner in (poise.Greedy, poise.FollowTheLeader):
        with pytest.raises(ValueError, match=r"round 1: .*no minimum"):
            poise.play(problem, learner(PLANE, [1, 0]))


def test_diagnose_sees_curvature_that_a_reduction_did_not_declare():
    box = poise.Box(-1, [1, 1])
    mixed = poise.VariationalInequality(
        box, lambda x: x / 2, 0.5, None, lambda y: y @ y, lambda y: 2 * y
    )
    for problem in (mixed, poise.Minimization(box, lambda y: y @ y, lambda y: 2 * y)):
        found = poise.diagnose(problem)
        assert (found.regime, found.estimated) == ("contractive", True)


def test_rounding_in_a_search_does_not_contradict_computed_constants():
    over = poise.Box(0, np.inf)
    run = poise.play(poise.Quadratic(over, 0.1, -0.1), poise.Mann(over, [0]), 5)
    assert not any("contradicts" in reason for reason in run.left_out.values())
