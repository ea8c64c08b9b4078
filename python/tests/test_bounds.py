"""On seeded problems no reported bound is exceeded, and every bound is reported at least once."""

import numpy as np
import pytest

import poise


def random_set(rng, n):
    sets = [
        poise.Ball(n, rng.uniform(0.5, 2), rng.standard_normal(n)),
        poise.Box(-rng.random(n), rng.random(n) + 0.1),
        poise.Simplex(n + 1, rng.choice([1, 3])),
        poise.Box(np.full(n, -np.inf), np.inf),
    ]
    return sets[rng.integers(4)]


def random_problem(rng, over, drifts):
    n, unit = over.dim, 10.0 ** rng.integers(-3, 4)
    axes = np.linalg.qr(rng.standard_normal((n, n)))[0]
    curvatures = np.linspace(1, rng.choice([1, 1.5, 6]), n)
    hessian = unit * (axes * curvatures) @ axes.T
    coupling = rng.standard_normal((n, n))
    coupling = [coupling, coupling @ coupling.T, coupling - coupling.T + 1e-3][rng.integers(3)]
    beta = unit * rng.choice([0.05, 0.3, 0.9, 1, 1, 1.02])
    coupling = coupling * beta / np.linalg.norm(coupling, 2)
    linear = unit * rng.standard_normal(n)
    drift = unit * np.cumsum(0.02 * rng.standard_normal((300, n)), axis=0) if drifts else None
    if drifts or rng.random() < 0.7:
        return poise.Quadratic(over, hessian, coupling, linear, drift=drift)
    # Not quadratic in y, and not linear in x.
    return poise.Bifunction(
        over,
        lambda x, y: (
            y @ (hessian @ y / 2 + coupling @ np.sin(x) + linear) + unit * np.logaddexp(y, -y).sum()
        ),
        lambda x, y: hessian @ y + coupling @ np.sin(x) + linear + unit * np.tanh(y),
        alpha=unit,
        beta=beta,
        gamma=unit * (curvatures[-1] + 1),
    )


def players(rng, problem):
    """Each learner, with the options of its run."""
    over, known = problem.over, problem.constants
    x0 = over.project(over.center + rng.standard_normal(over.dim))
    for kind in (poise.Greedy, poise.Mann, poise.Halpern, poise.Optimistic, poise.MirrorProx):
        yield kind(over, x0=x0), {}
    yield poise.Mann(over, x0, rng.random()), {"weights": lambda n: n}
    steps = [rng.uniform(0, 2) / known.gamma, *map(problem.step, ["contraction", "theorem_5"])]
    if known.alpha > known.beta:
        steps.append(problem.step("corollary_3"))
    for step in steps:
        yield poise.MirrorDescent(over, step=step, x0=x0), {}
    mirror = poise.Entropy() if isinstance(over, poise.Simplex) else poise.Euclidean()
    for kind, bound in ((poise.Optimistic, "optimistic"), (poise.MirrorProx, "mirror_prox")):
        yield kind(over, mirror, problem.step(bound).size / rng.choice([1, 3])), {}
    steps = [poise.Step(1 / known.gamma, "1/sqrt(n)"), 0.05 / known.gamma]
    if known.alpha > known.beta:
        steps.append(problem.step("logarithmic"))
    for step in steps:
        noise, bias = known.alpha * rng.choice([0, 0.3, 0.3], size=2)
        options = {"noise": noise, "bias": bias * rng.integers(2), "seed": rng.integers(99)}
        yield poise.MirrorDescent(over, step=step, x0=x0), options


@pytest.fixture(scope="module")
def runs():
    found = []
    for seed in range(120):
        rng = np.random.default_rng(seed)
        problem = random_problem(rng, random_set(rng, rng.integers(1, 4)), drifts=seed % 4 == 0)
        rounds = int(rng.choice([1, 2, 20, 300 if isinstance(problem, poise.Quadratic) else 9]))
        for learner, options in players(rng, problem):
            run = poise.play(problem, learner, rounds, curves=True, **options)
            found.append((seed, type(learner).__name__, run))
    return found


def test_no_bound_is_exceeded(runs):
    for seed, learner, run in runs:
        contradicted = [name for name, why in run.left_out.items() if "contradicts" in why]
        assert not contradicted, (seed, learner)
        for bound in run.report:
            slack = bound.value - bound.measured
            assert (slack if bound.upper else -slack) >= 0, (seed, learner, bound)
        for name in run.bounds:
            assert np.all(run.curves["dynamic_regret"] <= run.curves[name]), (seed, learner, name)


def test_every_bound_was_tried(runs):
    tried = {bound.name for *_, run in runs for bound in run.report}
    assert tried >= {name for *_, run in runs for name in run.left_out}


def test_regrets_are_ordered(runs):
    for seed, learner, run in runs:
        slack = run.static.error + run.dynamic.error + 1e-9 * abs(run.static_regret)
        assert run.static_regret <= min(run.dynamic_regret, run.linearized_regret) + slack, (
            seed,
            learner,
        )


def test_a_bound_from_false_constants_is_withheld():
    line = poise.Box(-1, 1)
    problem = poise.Bifunction(
        line, lambda x, y: (y + x) ** 2 / 2, lambda x, y: y + x, alpha=1, beta=0.1
    )
    run = poise.play(problem, poise.Greedy(line, [1]))
    assert "try diagnose" in run.left_out["greedy"]
    assert all(run.dynamic_regret <= bound for bound in run.bounds.values())
