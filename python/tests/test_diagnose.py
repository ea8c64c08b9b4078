import numpy as np
import pytest

import poise

LINE = poise.Box(-1, 1)


def chase(k, over=LINE, **declared):
    return poise.Bifunction(
        over, lambda x, y: np.sum((y - k * x) ** 2) / 2, lambda x, y: y - k * x, **declared
    )


@pytest.mark.parametrize(
    ("k", "regime", "estimated", "learner"),
    [
        (0.5, "contractive", True, "mann"),
        (-1, "non-expansive", True, "mann"),
        (-3, "no guarantee", False, "optimistic"),
    ],
)
def test_the_regime_and_a_learner_that_then_converges(k, regime, estimated, learner):
    found = poise.diagnose(chase(k))
    assert (found.alpha, found.beta, found.gamma) == pytest.approx((1, abs(k), 1))
    assert (found.regime, found.estimated, found.learner) == (regime, estimated, learner)
    assert "Estimates" in str(found)
    assert "diverge" not in str(found)
    problem = poise.Quadratic(LINE, 1, -k, 0.1)
    assert poise.solve(problem, method=found.learner, max_calls=2000).converged


def test_known_constants_give_a_prescribed_step():
    problem = poise.Bifunction(LINE, gradient=lambda x, y: y - x / 2, alpha=1, beta=0.5, gamma=3)
    found = poise.diagnose(problem)
    assert (found.learner, found.step.size, found.estimated) == ("mirror-descent", 0.5, False)
    assert found.refuted == []


@pytest.mark.parametrize("seed", range(12))
def test_estimates_lie_inside_the_true_constants_and_refute_none(seed):
    rng = np.random.default_rng(seed)
    root, coupling = rng.standard_normal((2, 6, 6)) * 10.0 ** rng.integers(-4, 4)
    over = [poise.Ball(6), poise.Simplex(6), poise.Box(1e3, np.full(6, np.inf))][seed % 3]
    coupling = [coupling, coupling - coupling.T][seed % 2]
    problem = poise.Quadratic(over, root @ root.T, coupling, 1e3 * rng.standard_normal(6))
    found, true = poise.diagnose(problem, seed=seed), problem.constants
    assert found.refuted == []
    assert found.alpha >= true.alpha - 1e-4 * true.gamma
    assert 0.5 * true.beta < found.beta <= true.beta * (1 + 1e-4)
    assert found.gamma <= true.gamma * (1 + 1e-4)


def test_a_constant_that_shows_in_one_direction_of_a_thousand_is_found():
    first = np.arange(1000) == 0
    problem = poise.Bifunction(poise.Ball(1000), gradient=lambda x, y: y - 2 * x[0] * first)
    assert poise.diagnose(problem).beta == pytest.approx(2, rel=1e-3)


@pytest.mark.parametrize(
    ("declared", "claim"),
    [
        ({"alpha": 1.1}, "alpha"),
        ({"beta": 1.9}, "beta"),
        ({"gamma": 0.9}, "gamma"),
        ({"monotone": "gradient"}, "monotone"),
    ],
)
def test_a_false_claim_is_refuted_by_a_pair_of_points(declared, claim):
    problem = chase(2, poise.Ball(3), **declared)
    (refuted,) = poise.diagnose(problem).refuted
    value, a, b, held = refuted.witness
    assert refuted.claim == claim
    change = {
        "beta": lambda: problem.gradient(a, held) - problem.gradient(b, held),
        "monotone": lambda: problem.operator(a) - problem.operator(b),
    }.get(claim, lambda: problem.gradient(held, a) - problem.gradient(held, b))()
    assert np.linalg.norm(change) / np.linalg.norm(a - b) == pytest.approx(abs(value))


def test_a_monotone_gradient_does_not_make_the_bifunction_monotone():
    assert poise.diagnose(chase(0.5, monotone="gradient")).refuted == []
    assert poise.diagnose(chase(0.5, monotone="bifunction")).refuted[0].claim == "monotone"


def test_values_alone_give_estimates_and_refute_nothing():
    found = poise.diagnose(poise.Bifunction(LINE, lambda x, y: (y - x / 2) ** 2, beta=0.1))
    assert (found.alpha, found.beta) == pytest.approx((2, 1), rel=1e-3)
    assert (found.refuted, found.learner) == ([], "value-only")


@pytest.mark.parametrize(("pull", "margin"), [(9, 3), (1.5, -0.75)])
def test_a_curved_set_gives_a_dual_solution_without_monotonicity(pull, margin):
    # F(x) = (pull, 0) - x has the equilibrium (-1, 0), where its norm is pull + 1.
    disc = poise.Ball(2)
    problem = poise.VariationalInequality(disc, lambda x: [pull, 0] - x, lipschitz=2)
    curved = poise.diagnose(problem).curved_set
    assert (curved.convexity, curved.margin) == pytest.approx((1, margin))
    assert margin < 0 or problem.residuals([-1, 0]).dual_variational[0] < 1e-12
