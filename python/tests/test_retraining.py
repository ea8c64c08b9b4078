import pickle
import runpy
import time
from pathlib import Path

import numpy as np
import pytest

import poise
from control_tasks import JoltedFit, StrategicClassifier


def refitted(refit, w0, **options):
    return poise.retrain(lambda w: w, refit, w0, **options)


@pytest.mark.parametrize(
    ("reaction", "size"), [(1, 2.489018), (2, 2.541098), (5, 2.591093), (20, 2.622504)]
)
def test_the_strategic_classifier_settles_in_fifty_refits(reaction, size):
    task, fits = StrategicClassifier(reaction), []
    result = poise.retrain(lambda data: fits.append(1) or task.fit(data), task.collect, task.start)
    assert result.converged and result.calls == len(fits) <= 50
    assert np.linalg.norm(result.x) == pytest.approx(size, abs=1e-6)
    assert np.linalg.norm(task.fit(task.collect(result.x)) - result.x) <= 1e-8

    moved = [task.fit(task.collect(result.x + 1e-6 * e)) for e in np.eye(31)]
    slope = min(np.linalg.eigvals((moved - result.x) / 1e-6).real)
    assert result.stability.eigenvalues[0] == pytest.approx(slope, rel=0.1)
    assert result.stability.verdict == ("converges" if reaction == 1 else "oscillates")
    assert result.stability.damping < 2 / (1 - slope)


def test_the_performative_coin_is_stable_at_its_closed_form_and_not_at_its_optimum():
    result = refitted(lambda x: 0.2 + 0.25 * x, 0.0, over=poise.Box(0, 1))
    assert result.x == pytest.approx(4 / 15)

    def loss(x):
        heads = 0.2 + 0.25 * x
        return (heads * (1 - x) ** 2 + (1 - heads) * x**2) / 2

    assert loss(result.x) == pytest.approx(22 / 225) and loss(result.x) > loss(0.15)
    greedy = refitted(lambda x: 1 - x, 0.0, method="greedy", max_calls=9)
    assert greedy.residuals.tolist() == [1] * 9 and not greedy.converged
    assert refitted(lambda x: 1 - x, 0.0, method="damped", max_calls=1).last == 0.5


def test_on_a_bounded_set_divergence_ends_at_a_bad_equilibrium():
    result = refitted(lambda x: 10 * x, 1.0, over=poise.Box(-50, 50), method="follow-the-leader")
    assert result.residuals[:2].tolist() == [9, 40]
    assert refitted(lambda x: 10 * x, 1.0, over=poise.Box(-50, 50), method="greedy").x == 50


@pytest.mark.parametrize(
    ("n", "slope", "verdict"),
    [(1, 0.25, "converges"), (1, -4, "oscillates"), (1, 2, "leaves"), (20, -4, "oscillates")],
)
def test_noisy_refits_settle_well_within_the_noise(n, slope, verdict):
    slopes, covered, right = np.linspace(slope, 0.3, n), 0, 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        result = refitted(lambda w, rng=rng: 1 + slopes * w + rng.normal(0, 0.02, n), np.zeros(n))
        residual = np.linalg.norm(1 + slopes * result.x - result.x)
        assert residual < 0.4 * 0.02 * n**0.5
        assert not result.converged and result.certificate.measure == "estimate"
        assert result.calls <= 201 and result.noise == pytest.approx(0.02 * n**0.5, rel=0.5)
        covered += residual <= result.certificate.value
        right += result.stability.verdict == verdict
        assert result.stability.verdict in (verdict, "unknown")
    assert covered >= 18 and (right >= 18 or n > 1)


def test_a_sampled_coin_meets_a_tolerance_that_its_noise_allows():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        result = poise.retrain(
            np.mean, lambda x, rng=rng: rng.random(400) < 1 - x, 0.1, tol=0.02, over=poise.Box(0, 1)
        )
        assert result.converged and abs(1 - 2 * result.x) <= 0.02


def test_ask_and_tell_pickles_between_any_two_calls():
    task = StrategicClassifier(5)
    whole, saved = poise.Retrainer(task.start), pickle.dumps(poise.Retrainer(task.start))
    while whole.residual > 1e-8:
        daily = pickle.loads(saved)
        assert daily.ask().tolist() == whole.ask().tolist() and whole.calls < 50
        for loop in (whole, daily):
            loop.tell(task.fit(task.collect(loop.ask())))
        saved = pickle.dumps(daily)
    assert np.linalg.norm(whole.x) == pytest.approx(2.591093, abs=1e-6)
    assert whole.stability.verdict in ("oscillates", "unknown")


def test_parameters_keep_their_shape_and_a_failed_fit_is_backed_away_from():
    def refit(w):
        assert w.shape == (2, 3)
        return np.where(np.abs(w) < 3, 20 - 10 * w, np.nan)

    assert refitted(refit, np.zeros((2, 3))).x == pytest.approx(np.full((2, 3), 20 / 11))
    assert refitted(refit, np.full((2, 3), 9)).status == "non_finite"


def test_a_fit_in_float32_gets_the_verdict_of_the_exact_one():
    for seed in range(10):
        offsets = np.random.default_rng(seed).normal(size=9)
        result = poise.retrain(np.float32, lambda w, b=offsets: b - 1.7 * w, np.zeros(9))
        assert result.stability.eigenvalues[0] == pytest.approx(-1.7, abs=0.02)


def test_a_loop_with_no_stable_point_stops_early_and_says_so():
    result = refitted(lambda w: -np.sign(w) - (w == 0), [0.3])
    assert not result.converged and result.calls < 1000 and result.certificate.value >= 1
    assert "may be no stable parameters" in result.summary


@pytest.mark.parametrize(
    ("refit", "options", "message"),
    [
        (lambda w: w[:1], {}, r"shape \(1,\); it must have that of w0"),
        (lambda w: None, {}, "return its parameters"),
        (np.cos, {"method": "fast"}, "choose auto"),
        (np.cos, {"damping": 0.5}, "takes a damping"),
        (np.cos, {"method": "damped", "damping": 2}, "at most 1"),
        (np.cos, {"over": poise.Ball(3)}, "it must have 3"),
    ],
)
def test_bad_input_is_refused(refit, options, message):
    with pytest.raises(ValueError, match=message):
        refitted(refit, [0, 0], **options)


def test_the_examples_do_better_than_the_model_that_they_start_from():
    def run(name):
        names = runpy.run_path(str(Path(__file__).parents[2] / "examples" / f"{name}.py"))
        assert names["result"].converged
        return names, names["result"].x

    names, x = run("strategic_classifier")
    assert names["accuracy"](x) > 0.98 and names["accuracy"](names["plain"].last) < 0.7
    names, x = run("system_identification")
    assert names["cost"](x) < names["cost"](names["batch"]) / 2
    names, x = run("multi_step_prediction")
    assert names["error"](x) < 0.6 * names["error"](names["one_step"])


@pytest.mark.parametrize("coins", [1, 4, 20])
@pytest.mark.parametrize("method", [None, "greedy"])
def test_discrete_noise_is_not_taken_for_exact_when_refits_tie(coins, method):
    # At the start every coin is heads, so the first refits always tie.
    for seed in range(100):
        rng = np.random.default_rng(seed)
        result = poise.retrain(
            np.mean,
            lambda p, rng=rng: rng.random(coins) < 1 - p / 2,
            0.0,
            over=poise.Box(0, 1),
            method=method,
            max_calls=200,
        )
        assert not result.converged and result.noise > 0, seed
        assert method or abs(result.x - 2 / 3) < 0.25 / coins**0.5, seed


def test_ask_and_tell_finds_noise_that_its_first_refits_hid():
    for seed in range(100):
        rng, loop = np.random.default_rng(seed), poise.Retrainer(0.0, poise.Box(0, 1))
        for _ in range(200):
            loop.tell(np.mean(rng.random(20) < 1 - loop.ask() / 2))
            assert loop.residual > 1e-8, seed
        assert loop.noise == pytest.approx((2 / 9 / 20) ** 0.5, rel=0.4)
        assert abs(loop.x - 2 / 3) < 0.04


def test_an_exact_fit_that_takes_few_values_converges():
    result = refitted(lambda p: np.round(20 - 10 * p) / 20, 0.0)
    assert result.converged and result.noise == 0 and result.calls < 70
    assert result.x == pytest.approx(np.round(20 - 10 * result.x) / 20)


@pytest.mark.parametrize(
    ("other", "unit", "offset"),
    [(1e5, 1, 0), (1e7, 1, 0), (1, 1e-4, 0), (1, 1e4, 0), (0, 1, 0), (1, 1, 1e5), (1e5, 1, 1e3)],
)
def test_the_verdict_does_not_depend_on_the_parameters_units_or_origin(other, unit, offset):
    def refit(w):
        return [other + w[0] / 2, offset + unit * (1 + 50 * np.exp((offset - w[1]) / unit / 2))]

    result = refitted(refit, [0, offset + unit])
    slope = (1 - (result.x[1] - offset) / unit) / 2
    assert slope == pytest.approx(-2.02, abs=0.01)
    assert result.stability.eigenvalues == pytest.approx((slope, 0.5), abs=0.05)
    assert "would oscillate" in result.summary
    loop = poise.Retrainer([0, offset + unit])
    while loop.residual > 1e-8:
        loop.tell(refit(loop.ask()))
    assert "would converge" not in repr(loop) and "leave" not in repr(loop)


def random_slope(kind, n, rng):
    square = rng.normal(size=(n, n)) / n**0.5
    if kind == "dense":
        return square * rng.uniform(0.5, 1.3)
    values = np.r_[rng.choice([1.1, 0.5, -1.1]), rng.uniform(rng.choice([-3, -0.8]), 0.8, n - 1)]
    turn = np.linalg.qr(square)[0]
    return turn @ (np.diag(values) + (kind == "skewed") * 2.5 * np.triu(square, 1)) @ turn.T


@pytest.mark.parametrize("kind", ["dense", "one stands out", "skewed"])
@pytest.mark.parametrize(("n", "noise"), [(3, 0), (30, 0), (60, 0), (30, 1e-14), (8, 0.003)])
def test_a_verdict_is_right_or_unknown(n, noise, kind):
    known = 0
    for seed in range(12):
        rng = np.random.default_rng(seed)
        slope, stable = random_slope(kind, n, rng), rng.normal(size=n)

        def refit(w, slope=slope, stable=stable, rng=rng):
            return stable + slope @ (w - stable) + rng.normal(0, noise, n)

        found = refitted(refit, stable + rng.normal(0, 0.1, n)).stability
        if found is None or found.verdict == "unknown":
            assert found is None or (found.damping is None and "do not tell" in found.summary)
            continue
        known += 1
        values = np.linalg.eigvals(slope)
        stays = "converges" if abs(values).max() < 1 else "oscillates"
        assert found.verdict == (stays if values.real.max() < 1 else "leaves"), seed
        if found.damping_limit:
            assert abs(1 + 0.999 * found.damping_limit * (values - 1)).max() < 1, seed
    assert noise > 1e-9 or kind == "skewed" or known >= 11


@pytest.mark.parametrize("over", [poise.Box(0, 1), poise.Simplex(8)])
def test_at_the_edge_of_a_set_only_the_free_directions_count(over):
    offsets = np.array([-5, -5, -5, 1, 1.1, 1.2, 1.3, 1.4])
    found = refitted(lambda w: offsets - 3 * w, np.full(8, 1 / 8), over=over).stability
    assert found.verdict == "oscillates" and found.eigenvalues[0] == pytest.approx(-3, abs=0.01)


def test_running_out_of_time_for_the_verdict_leaves_the_answer_converged():
    made, enough = [], refitted(np.cos, np.arange(5), stability=False).calls

    def refit(w):
        made.append(w)
        time.sleep(0.5 * (len(made) >= enough))
        return np.cos(w)

    result = refitted(refit, np.arange(5), max_seconds=0.4)
    assert result.converged and result.stability is None


@pytest.mark.parametrize("noise", [0, 1e-3])
@pytest.mark.parametrize("stability", [False, True])
@pytest.mark.parametrize("size", [1, 6])
def test_the_parameters_left_deployed_are_the_answer(noise, stability, size):
    deployed, rng = [], np.random.default_rng(0)

    def collect(price):
        deployed.append(price)
        return 100 * np.exp(-price / 2) + noise * rng.normal(size=size)

    result = poise.retrain(lambda d: 1 + d / 2, collect, 2 + np.arange(size), stability=stability)
    assert result.x == pytest.approx(5.034354, abs=1e-5 + noise)
    assert deployed[-1].tolist() == result.x.tolist() and len(deployed) == result.calls


@pytest.mark.parametrize("most", range(12, 24))
def test_the_answer_is_left_deployed_whatever_the_limit_and_after_resuming(most, tmp_path):
    deployed = []

    def collect(w):
        deployed.append(w.tolist())
        return np.array([1 - 1.5 * np.tanh(w[0]) + 0.2 * w[1], 2 - 1.3 * w[1]])

    for limit in (most, None, None):
        result = refitted(collect, np.zeros(2), max_calls=limit, checkpoint=tmp_path / "run")
        assert not result.converged or deployed[-1] == result.x.tolist()
    assert result.converged


def test_a_loop_that_goes_on_keeps_its_verdict():
    loop = poise.Retrainer(1.0)
    for _ in range(100):
        loop.tell(1 + 50 * np.exp(-loop.ask() / 2))
    assert loop.stability.verdict == "oscillates"


def test_the_verdict_can_be_left_out():
    plain, bare = (refitted(np.cos, np.arange(5), stability=asked) for asked in (True, False))
    assert bare.converged and bare.stability is None and bare.calls < plain.calls


@pytest.mark.parametrize("method", [None, "greedy"])
@pytest.mark.parametrize(
    ("refit", "w0"),
    [
        (lambda _, rare: 1 + rare, 0.0),
        (lambda _, rare: 1 + rare, 1.0),
        (lambda w, rare: [np.cos(w[0]), rare], [0, 0]),
    ],
)
def test_a_count_that_ties_four_times_in_five_is_seen_to_be_noisy(refit, w0, method):
    for seed in range(300):
        rng = np.random.default_rng(seed)
        result = refitted(
            lambda w, rng=rng: refit(w, rng.random() < 0.2), w0, method=method, max_calls=120
        )
        assert not result.converged and result.noise > 0, seed


@pytest.mark.parametrize("n", [1, 3, 10])
def test_a_single_jolt_is_seen_wherever_it_falls_near_the_end(n):
    rounds = len(refitted(JoltedFit(n, 0, bool), np.zeros(n)).residuals)
    for at in range(rounds - 4, rounds + 1):
        result = refitted(JoltedFit(n, 1e-3, at.__eq__), np.zeros(n), max_calls=60)
        assert result.noise > 0 and result.certificate.measure == "estimate", at


@pytest.mark.parametrize("n", [1, 3, 10])
@pytest.mark.parametrize("jolt", [0.1, 1e-5])
def test_a_jolt_in_one_refit_of_five_is_missed_no_more_often_than_by_fourteen_repeats(n, jolt):
    runs, missed, chance = 400, 0, 0.8**14
    for seed in range(runs):
        rng = np.random.default_rng(seed)
        refit = JoltedFit(n, jolt, lambda _, rng=rng: rng.random() < 0.2, seed)
        missed += refitted(refit, np.zeros(n), max_calls=60).converged
    assert missed <= runs * chance + 3 * (runs * chance) ** 0.5


def test_a_few_parameters_get_their_verdict_from_the_points_played():
    plain, bare = (refitted(np.cos, 0.0, stability=asked) for asked in (True, False))
    assert plain.calls == bare.calls
    assert plain.stability.eigenvalues == pytest.approx([-np.sin(plain.x)], abs=1e-3)


def test_a_checkpoint_of_discrete_noise_is_not_taken_for_another_functions(tmp_path):
    for seed in range(20):
        rng, path = np.random.default_rng(seed), tmp_path / f"{seed}.checkpoint"
        for calls in (30, 40):
            result = refitted(
                lambda _, rng=rng: rng.integers(2), 0.0, checkpoint=path, max_calls=calls
            )
        assert result.noise > 0.2


def test_a_run_that_ends_far_from_any_equilibrium_gives_no_wrong_verdict():
    for seed in range(5):
        rng = np.random.default_rng(seed)
        slope = np.diag([-1.2, *rng.uniform(-0.09, 0.09, 39)])
        slope += 5 * np.triu(rng.normal(size=(40, 40)), 1)
        result = poise.retrain(slope.dot, lambda w: w, rng.normal(size=40))
        assert result.stability is None or result.stability.verdict in ("oscillates", "unknown")


def test_jolts_among_the_probes_give_no_wrong_verdict():
    def jolted(seed):
        rng = np.random.default_rng(seed)
        return lambda w: 1 - 0.35 * w + (rng.normal() if rng.random() < 0.2 else 0)

    found = (
        poise.retrain(lambda fit: fit, jolted(seed), 0.0).stability for seed in range(400, 700)
    )
    assert {one.verdict for one in found if one} == {"converges", "unknown"}
