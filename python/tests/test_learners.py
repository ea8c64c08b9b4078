import itertools
import math
import pickle

import numpy as np
import pytest
import scipy.special

import poise

LEARNERS = [poise.MirrorDescent, poise.Optimistic, poise.MirrorProx]


@pytest.mark.parametrize("kind", LEARNERS)
@pytest.mark.parametrize(
    ("over", "options"),
    [
        (poise.Product(poise.Simplex(2), poise.Simplex(3, 2)), {"mirror": poise.Entropy()}),
        (poise.Product(poise.Ball(3, 2, [1, 0, 0]), poise.Box(0, [1, np.inf])), {"step": 0.1}),
        (poise.Box(-1, np.ones(5)), {"x0": [1, 0, 0, 0, 0.5]}),
        (poise.Ball(5), {"step": poise.Step(0.5, "1/sqrt(n)")}),
        (poise.Ball(5), {"step": math.log1p}),
    ],
)
def test_a_pickled_learner_goes_on_bit_for_bit(kind, over, options):
    gradients = np.random.default_rng(0).standard_normal((20, 5))
    learner = kind(over, **options)
    for gradient in gradients[:7]:
        learner.tell(gradient)
    restored = pickle.loads(pickle.dumps(learner))
    for gradient in gradients[7:]:
        np.testing.assert_array_equal(restored.ask(), learner.ask())
        assert restored.tell(gradient) == learner.tell(gradient)


def test_ask_and_tell_give_exponential_weights_and_their_regret():
    over = poise.Simplex(4)
    learner, ledger = (
        poise.MirrorDescent(over, mirror=poise.Entropy(), step=0.1),
        poise.Ledger(over),
    )
    losses = np.random.default_rng(1).random((50, 4))
    paid = 0
    for loss in losses:
        x = learner.ask()
        paid += x @ loss
        ledger.record(x, loss, learner.tell(loss.astype(">f8")))
        x[:] = np.nan  # the caller's copy
    weights = np.exp(-0.1 * losses.sum(axis=0))
    np.testing.assert_allclose(learner.ask(), weights / weights.sum(), rtol=1e-13)
    assert pickle.loads(pickle.dumps(ledger)).regret == pytest.approx(
        paid - losses.sum(axis=0).min()
    )


@pytest.mark.parametrize(
    ("action", "words"),
    [
        (lambda: poise.Simplex(-1), "negative"),
        (lambda: poise.Box([0, 1], [1, 0]), "index 1"),
        (lambda: poise.Product([poise.Simplex(2)]), "takes sets"),
        (lambda: poise.MirrorDescent(poise.Simplex(2), x0=[1, 1]), "outside"),
        (lambda: poise.MirrorDescent(poise.Ball(2), step=0), "positive"),
        (lambda: poise.MirrorDescent(poise.Ball(2)).tell([[1, 2]]), "vector"),
        (lambda: poise.MirrorDescent(poise.Ball(2)).tell(["a", "b"]), "numbers"),
        (lambda: poise.Bifunction(poise.Ball(2)), "neither"),
    ],
)
def test_bad_input_is_a_value_error(action, words):
    with pytest.raises(ValueError, match=words):
        action()


def test_solve_finds_where_a_coin_matches_its_forecast():
    # The forecast x makes heads come up with probability 0.2 + x / 4.
    problem = poise.Bifunction(poise.Box(0, 1), gradient=lambda x, y: y - (0.2 + x / 4))
    result = poise.solve(problem)
    assert result.converged
    assert result.x[0] == pytest.approx(4 / 15, abs=1e-4)
    assert result.certificate.value <= 1e-8


def test_an_exception_in_a_callback_reaches_the_caller():
    problem = poise.Bifunction(poise.Ball(2), gradient=lambda x, y: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        poise.solve(problem)


@pytest.mark.parametrize("step", [1.0, lambda n: [0.5][n - 1]], ids=["overflow", "short schedule"])
def test_optimistic_is_as_it_was_if_its_look_ahead_fails(step):
    learner = poise.Optimistic(poise.Box(-np.inf, np.inf), step=step)
    before = learner.save()
    with pytest.raises((ValueError, IndexError)):
        learner.tell([1.2e308])
    np.testing.assert_equal(learner.save(), before)


@pytest.mark.parametrize("saved", [(1, 3), (1,), ("1", {})])
def test_what_is_not_a_saved_state_is_refused(saved):
    with pytest.raises(ValueError, match="not a saved state"):
        poise.Optimistic(poise.Simplex(2)).load(saved)


def test_weighted_rounds_are_not_counted_as_more():
    over = poise.Product(poise.Simplex(2), poise.Simplex(2))
    learner = poise.RegretMatching(over, gamma=2)
    result = poise.solve_game([[3, -1], [-2, 1]], method=learner, tol=0, max_calls=20)
    n = result.regret.rounds
    assert 0 < n <= 20 and result.regret.weight == n * (n + 1) * (2 * n + 1) / 6
    assert f"in {n} rounds of total weight" in result.summary


def test_a_named_learner_starts_at_x0():
    problem = poise.Bifunction(poise.Box(-1, 1), value=lambda x, y: max(0, abs(y[0]) - 0.9))
    assert poise.solve(problem, x0=[0.5]).x == pytest.approx([0.5])


@pytest.mark.parametrize(("spread", "offset"), [(1, 0), (1, 1e6), (30, 0), (1e4, 0), (1e-9, -5)])
def test_a_long_entropy_step_is_the_softmax_of_the_summed_losses(spread, offset):
    n, rng = 70_001, np.random.default_rng(0)
    learner = poise.MirrorDescent(poise.Simplex(n), mirror=poise.Entropy(), step=0.5)
    total = np.zeros(n)
    for _ in range(5):
        loss = offset + spread * rng.normal(size=n)
        learner.tell(loss)
        total += loss - offset
        assert np.allclose(learner.ask(), scipy.special.softmax(-total / 2), 1e-10, 1e-280)
    before = learner.ask()
    for place, bad in itertools.product((0, 777, n - 1), (np.nan, np.inf, -np.inf)):
        with pytest.raises(ValueError, match=f"index {place}"):
            learner.tell(np.where(np.arange(n) == place, bad, 0))
    assert learner.ask().tolist() == before.tolist()
