import json

import numpy as np
import pandas as pd
import pytest
import scipy.optimize

import poise
import stream_families as families

METHODS = ["multi-memory", "ml-poly", "hedge", "adahedge", "fixed-share"]
LOSSES = [{}, {"loss": "absolute"}, {"loss": "pinball", "quantile": 0.9}]


def gappy(rounds=300, experts=7):
    forecasts, target = families.forecasts(rounds, experts, stages=3)
    forecasts[np.random.default_rng(1).random(forecasts.shape) < 0.2] = np.nan
    target[::17] = np.nan
    return forecasts, target


def test_ml_poly_reproduces_opera(data):
    daily, weekly = (data / "forecasts" / f"france_load_{name}.csv" for name in ("daily", "weekly"))
    for path, rmse in ((daily, 1056.946287), (weekly, 1457.476154)):
        result = poise.combine(path, "load", method="ml-poly")
        assert result.rmse == pytest.approx(rmse, abs=1e-6)
        # Non-negative least squares, with a heavy row that makes the weights sum to 1.
        errors = result.table.values - result.table.targets[:, None]
        rows = np.vstack([errors, np.full(errors.shape[1], 1e9)])
        distance = scipy.optimize.nnls(rows, np.append(np.zeros(len(errors)), 1e9))[1]
        assert result.hindsight.best_mix_loss == pytest.approx(distance**2 / len(errors), rel=1e-7)
        assert poise.combine(path, "load").rmse < 1.01 * rmse
    assert result.state.combiner.weights == pytest.approx([0.57711427, 0.42288573, 0], abs=1e-8)

    result = poise.combine(daily, "load", "pinball", "ml-poly", quantile=0.9)
    assert result.loss == pytest.approx(206.281, abs=1e-3)
    forecasts = result.table.values
    forecasts[np.add(*np.indices(forecasts.shape)) % 7 == 0] = np.nan
    sleepy = poise.combine(forecasts, result.table.targets, method="ml-poly")
    assert sleepy.rmse == pytest.approx(1088.928298, abs=1e-6)


def test_ml_poly_is_the_plain_loop():
    stream = families.forecasts(500, 9, stages=2)
    predictions = poise.combine(*stream, method="ml-poly").predictions
    np.testing.assert_allclose(predictions, families.numpy_ml_poly(*stream), rtol=1e-11)


def test_the_default_follows_a_best_expert_that_changes():
    stream = families.forecasts(5000, 10, stages=10)
    result = poise.combine(*stream)
    assert result.loss < result.hindsight.best_mix_loss / 10
    assert result.loss < poise.combine(*stream, method="ml-poly").loss / 4


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("loss", LOSSES, ids=str)
def test_rows_use_only_the_past_in_any_unit_and_across_a_save(method, loss, tmp_path):
    forecasts, target = gappy()
    whole = poise.combine(forecasts, target, method=method, **loss)
    assert not whole.weights[np.isnan(forecasts)].any()
    np.testing.assert_allclose(np.nansum(whole.weights * forecasts, axis=1), whole.predictions)
    for unit in (1e-100, 1e-9, 1e100):
        scaled = poise.combine(unit * forecasts, unit * target, method=method, **loss)
        np.testing.assert_allclose(scaled.weights, whole.weights, atol=1e-6)

    first = poise.combine(forecasts[:101], [*target[:100], np.nan], method=method, **loss)
    np.testing.assert_array_equal(first.weights, whole.weights[:101])
    first.state.save(tmp_path / "state.json")
    for state in (first.state, first.state, tmp_path / "state.json"):
        rest = poise.combine(forecasts[100:], target[100:], state=state)
        np.testing.assert_array_equal(rest.predictions, whole.predictions[100:])


def test_ask_and_tell_give_the_same_predictions():
    forecasts, target = gappy()
    combiner = poise.Combiner(7)
    for t, expected in enumerate(poise.combine(forecasts, target).predictions):
        assert combiner.ask(forecasts[t]) == expected
        combiner.tell(forecasts[t], target[t])


@pytest.mark.parametrize(("rounds", "experts"), [(200, 6), (8, 30), (60, 1)])
def test_the_best_fixed_mix_is_that_of_a_linear_programme(rounds, experts):
    rng = np.random.default_rng(rounds)
    target = rng.standard_cauchy(rounds)
    forecasts = target[:, None] + 0.7 + rng.standard_normal((rounds, experts))
    forecasts = np.column_stack([forecasts, forecasts[:, 0]])
    costs = np.repeat([0, 0.8, 0.2], [experts + 1, rounds, rounds]) / rounds
    rows = np.vstack([np.hstack([forecasts, np.eye(rounds), -np.eye(rounds)]), costs == 0])
    least = scipy.optimize.linprog(costs, A_eq=rows, b_eq=[*target, 1]).fun
    past = poise.combine(forecasts, target, "pinball", quantile=0.8).hindsight
    assert past.best_mix_lower_bound - 1e-9 <= least <= past.best_mix_loss + 1e-9
    assert past.best_mix_loss - past.best_mix_lower_bound < 1e-7


def test_hindsight_gives_a_sleeper_the_mean_and_leaves_out_one_that_never_wakes():
    forecasts = np.array([[1, 3, np.nan], [np.nan, 4, np.nan], [9, 9, 9]])
    result = poise.combine(forecasts, [0, 0, np.nan])
    forecasts[:] = 0
    assert result.hindsight[:3] == (10, 0, 8.5)
    assert result.hindsight.best_mix.tolist() == [1, 0, 0]


def test_a_large_array_is_not_copied_and_must_not_change():
    forecasts, target = families.forecasts(20_000, 60)
    result = poise.combine(forecasts, target)
    forecasts[5, 5] += 1
    with pytest.raises(ValueError, match="has changed"):
        _ = result.hindsight


def test_perfect_experts_lose_nothing():
    target = np.arange(12) / 7
    result = poise.combine(np.column_stack([target] * 3), target)
    assert (result.loss, result.regret, result.hindsight.best_mix_loss) == (0, 0, 0)


def test_a_frame_carries_its_dates_and_text():
    forecasts, target = gappy(experts=2)
    frame = pd.DataFrame(
        {"when": pd.date_range("2024-01-01", periods=300), "year": 2024, "y": target, "site": "a"}
    ).assign(a=forecasts[:, 0], b=pd.array(forecasts[:, 1], "Float64"), holiday=False)
    expected = poise.combine(forecasts, target).predictions
    for source, given in ((frame, "y"), (frame, frame["y"]), (frame.set_index("when"), "Y")):
        result = poise.combine(source, given)
        assert result.experts == ["a", "b"]
        np.testing.assert_array_equal(result.predictions, expected)
    with pytest.raises(ValueError, match="oldest first"):
        poise.combine(frame[::-1], "y")


@pytest.mark.parametrize(
    "change", [{"version": 99}, {"fields": {}}, {"format": "x"}, {"arguments": [10**12]}]
)
def test_a_damaged_state_is_refused(change, tmp_path):
    path = tmp_path / "state.json"
    poise.combine(*gappy()).state.save(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ValueError, match=r"state\.json: "):
        poise.combine(*gappy(), state=path)


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        (([1, 2], [1, 2]), {}, "rounds by experts"),
        (([[1, 2]], [1, 2]), {}, "2 targets for 1 rows"),
        (([[1, np.inf]], [1]), {}, r"index \[0, 1\]"),
        (([[1, 2]], [1]), {"loss": "huber"}, "choose square"),
        (([[1, 2]], [1]), {"quantile": 0.9}, "pinball"),
        (([[1, 2]], [1]), {"state": poise.combine([[1]], [1]).state}, "number of experts"),
        (([[1]], [1], "absolute"), {"state": poise.combine([[1]], [1]).state}, "with square"),
    ],
)
def test_bad_input_is_a_value_error(arguments, options, words):
    with pytest.raises(ValueError, match=words):
        poise.combine(*arguments, **options)
