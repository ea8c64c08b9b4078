import pickle

import numpy as np
import pytest

import poise
import stream_families as families


@pytest.mark.parametrize(
    "learner",
    [
        poise.Experts(4),
        poise.Experts(4, "fixed-share", poise.Step(1, "1/n"), 0.1),
        poise.Tracker(poise.Ball(4), x0=[1, 0, 0, 0]),
        poise.LazyMirrorDescent(poise.Simplex(4), step=0.1),
        poise.FollowTheRegularizedLeader(poise.Simplex(4), poise.LogBarrier()),
        poise.TwoStepMirrorDescent(poise.Simplex(4), poise.Tsallis(0.5)),
    ],
    ids=lambda learner: type(learner).__name__,
)
def test_a_pickled_learner_goes_on_bit_for_bit(learner):
    restored = learner
    for loss in np.random.default_rng(0).standard_normal((40, 4)):
        restored = pickle.loads(pickle.dumps(restored))
        np.testing.assert_array_equal(restored.ask(), learner.ask())
        learner.tell(loss)
        restored.tell(loss)


@pytest.mark.parametrize(
    "options", [{}, {"loss_range": (0, 1)}, {"method": "exp3", "mirror": poise.Tsallis(0.7)}]
)
def test_a_pickled_bandit_draws_the_same_arms_and_takes_old_pulls(options):
    bandit = poise.Bandit(10, seed=5, **options)
    losses = families.bernoulli_arms(0, rounds=300).tolist()
    families.bandit_regret(bandit, losses)
    pull = bandit.ask()
    restored, old_pull = pickle.loads(pickle.dumps((bandit, pull)))
    assert old_pull == pull == pull.arm
    bandit.tell(pull, 1)
    restored.tell(old_pull, 1)
    assert families.bandit_regret(restored, losses) == families.bandit_regret(bandit, losses)
    np.testing.assert_array_equal(restored.probabilities, bandit.probabilities)


@pytest.mark.parametrize("method", ["multi-memory", "ml-poly", "hedge", "adahedge", "fixed-share"])
def test_what_experts_are_asked_between_rounds_changes_no_bit(method):
    rng = np.random.default_rng(0)
    asked, silent = poise.Experts(7, method), poise.Experts(7, method)
    for turn in range(60):
        rolls = [None, *(np.r_[True, rng.random(6) < 0.6] for _ in range(2))]
        for roll in rng.permutation(3):
            asked.ask(rolls[roll])
        if turn % 5 == 0:
            with pytest.raises(ValueError, match="true or false"):
                asked.ask(np.r_[rolls[1][:-1], 2])
        losses, awake = rng.normal(size=7), rolls[turn % 3]
        asked.tell(losses, awake)
        silent.tell(losses, awake)
    assert asked.ask().tolist() == silent.ask().tolist()


def test_tsallis_inf_follows_the_published_steps():
    bandit, estimates = poise.Bandit(10, loss_range=(0, 1)), np.zeros(10)
    for t, losses in enumerate(families.bernoulli_arms(1, rounds=1000), 1):
        step = 4 / np.sqrt(t)
        x = poise.Tsallis(0.5).normalize(-step * estimates)
        np.testing.assert_allclose(bandit.probabilities, x, rtol=1e-9)
        pull = bandit.ask()
        bandit.tell(pull, losses[pull])
        baseline = np.where(x >= step**2, 0.5, 0)
        estimates += baseline
        estimates[pull] += (losses[pull] - baseline[pull]) / x[pull]


@pytest.mark.parametrize("method", ["hedge", "adahedge", "fixed-share", "ml-poly", "multi-memory"])
def test_regret_is_small_against_each_expert_while_it_is_awake(method):
    rng, learner, regrets = np.random.default_rng(0), poise.Experts(5, method), np.zeros(5)
    for _ in range(2000):
        awake = np.append(rng.random(4) < 0.5, True)
        losses = np.where(awake, rng.random(5) + np.arange(5) / 5, np.nan)
        weights = learner.ask(awake)
        assert not weights[~awake].any()
        regrets[awake] += weights[awake] @ losses[awake] - losses[awake]
        learner.tell(losses, awake)
    assert regrets.max() < 2 * np.sqrt(2000 * np.log(5))


def test_the_tracker_beats_mirror_descent_when_the_model_moves():
    stream, ball = families.regression(3, 30, seed=0, rounds=3000), poise.Ball(3)
    tracked = families.regression_loss(poise.Tracker(ball), *stream)
    descended = families.regression_loss(poise.MirrorDescent(ball, step=0.04), *stream)
    assert tracked < descended / 3


@pytest.mark.parametrize(
    ("action", "words"),
    [
        (lambda: poise.Experts(0), "at least one"),
        (lambda: poise.Experts(2, "boa"), "choose multi-memory"),
        (lambda: poise.Experts(2, step=1), "takes no step"),
        (lambda: poise.Experts(2).tell([1, np.nan]), "asleep"),
        (lambda: poise.Experts(3).ask([0, 2, 1]), "true or false"),
        (lambda: poise.Bandit(2, loss_range=(1, 1)), "width"),
        (lambda: poise.Bandit(2, "exp3", mirror=poise.Euclidean()), "no chance"),
        (lambda: poise.Bandit(2, "exp3").tell(poise.Pull(0, 0.5), 2), "outside"),
    ],
)
def test_bad_input_is_a_value_error(action, words):
    with pytest.raises(ValueError, match=words):
        action()


@pytest.mark.parametrize("method", ["multi-memory", "ml-poly", "hedge", "adahedge", "fixed-share"])
def test_a_refused_loss_or_a_repeated_mask_leaves_no_trace(method):
    rng, awake = np.random.default_rng(0), np.array([True, False, True, True, False, True])
    steady = poise.Experts(6, method)
    for _ in range(30):
        restored, losses = pickle.loads(pickle.dumps(steady)), 1e3 * rng.normal(size=6)
        if rng.random() < 0.3:
            with pytest.raises(ValueError, match="the loss is nan at index 0"):
                steady.tell(np.r_[np.nan, losses[1:]], awake)
        assert steady.ask(awake).tolist() == restored.ask(awake.tolist()).tolist()
        for learner in steady, restored:
            learner.tell(losses, awake)
        assert steady.ask().tolist() == restored.ask().tolist()
