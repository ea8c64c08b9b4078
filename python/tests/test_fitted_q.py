from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial

import gymnasium
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import control_numpy as by_numpy
import poise
from control_tasks import hats, monomials

LAKE = "FrozenLake8x8-v1"
HEADER = ["state", "action", "reward", "next_state", "terminated"]
# Waiting at 0 earns 0.05 for ever. Going leads to 1, from which going earns 1 or 3 and ends.
LOG = [(0, 0, 0.05, 0, 0), (0, 1, 0, 1, 0), (1, 1, 1, 0, 1), (1, 1, 3, 0, 1), (1, 0, 0, 0, 0)]
Q = np.array([[0.55, 1], [0.5, 2]])  # at a discount of 1/2


def test_hat_features_converge_where_least_squares_diverges():
    features = hats(8, 8, 4)
    result = poise.fitted_q(LAKE, lambda state: features[state])
    assert result.converged and result.fit == "averager"
    assert result.reward == pytest.approx(0.7151, abs=1e-4)
    table = by_numpy.Table(gymnasium.make(LAKE), 200)
    expected = by_numpy.averaged_q(table, features, 0.99, 1e-13)[0]
    assert np.linalg.norm(result.x - expected) <= result.distance_bound < 1e-5
    assert table.follow(np.eye(4)[[result.policy(s) for s in range(64)]])[1] >= 0.70
    assert (
        poise.fitted_q(LAKE, features, fit="least-squares", method="greedy").status == "diverging"
    )
    assert poise.fitted_q(LAKE, scipy.sparse.csc_array(features)).x.tolist() == result.x.tolist()


def test_a_fit_with_no_fixed_point_stops_early_and_says_what_would_work():
    assert poise.fitted_q(LAKE, monomials(8, 8, 1)).reward == pytest.approx(0.715, abs=1e-3)
    result = poise.fitted_q(LAKE, monomials(8, 8, 2))
    assert not result.converged and result.calls < 500 and "averager" in result.summary
    assert poise.fitted_q(LAKE, monomials(8, 8, 2), ridge=0.1).converged


@pytest.mark.parametrize(
    ("discount", "weights", "expected"),
    [(0.8, [1, 1], 0.129885793522038), (0.9, [1, 1], 46.9016125132312), (0.9, [0, 1], 0.9**50)],
)
def test_two_states_follow_their_closed_form(discount, weights, expected):
    mdp = poise.TabularMDP([[[0, 1]], [[0, 1]]], [0, 0])
    options = {"fit": "least-squares", "weights": weights, "x0": [1]}
    greedy = poise.fitted_q(mdp, [1, 2], discount, method="greedy", max_calls=50, **options)
    assert greedy.last[0] == pytest.approx(expected, rel=1e-12)
    assert poise.fitted_q(mdp, [1, 2], discount, **options).x[0] == pytest.approx(0, abs=1e-6)
    damped = poise.fitted_q(mdp, [1, 2], discount, method="damped", damping=0.1, **options)
    assert damped.converged == (expected < 1)


@pytest.mark.parametrize("temperature", [None, 1, 0.01])
@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_a_feature_for_each_state_gives_the_optimal_values(temperature, scale):
    rng = np.random.default_rng(1)
    chances, rewards = rng.dirichlet(np.full(9, 0.2), (9, 5)), rng.normal(size=(9, 5))
    q = np.zeros((9, 5))
    for _ in range(400):
        q = rewards + 0.9 * chances @ q.max(1)
    mdp = poise.TabularMDP(chances, scale * rewards, start=0)
    result = poise.fitted_q(mdp, discount=0.9, temperature=temperature)
    assert result.converged and result.policy.weights / scale == pytest.approx(q, abs=1e-6)
    assert mdp.optimal_actions(0.9).tolist() == q.argmax(1).tolist()


@pytest.mark.parametrize("actions", [1, 2, 3, 4])
def test_a_few_actions_with_negative_rewards_give_the_optimal_values(actions):
    rng = np.random.default_rng(actions)
    chances = rng.dirichlet(np.full(13, 0.2), (13, actions))
    rewards = -rng.uniform(1, 2, (13, actions))
    q = np.zeros((13, actions))
    for _ in range(400):
        q = rewards + 0.9 * chances @ q.max(1)
    result = poise.fitted_q(poise.TabularMDP(chances, rewards, start=0), np.eye(13), discount=0.9)
    assert result.converged and result.policy.weights == pytest.approx(q, abs=1e-5)


def test_softmax_exploration_weighs_the_states_that_the_policy_visits():
    features = hats(8, 8, 4)
    result = poise.fitted_q(LAKE, features, temperature=0.05)
    table = by_numpy.Table(gymnasium.make(LAKE), 200)
    q = features @ result.policy.weights
    policy = by_numpy.softmax(q / 0.05)
    mass = 0.99 * table.follow(policy)[0][:, None] * policy + 0.01 / q.size
    targets = table.rewards + 0.99 * (table.transitions @ q.max(1)).reshape(q.shape)
    expected = features.T @ (mass * targets) / (features.T @ mass)
    assert result.converged and result.policy.weights == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("temperature", [None, 0.1])
def test_a_wrapper_that_changes_the_rewards_is_sampled_and_not_read_from_the_table(temperature):
    lake = gymnasium.make("FrozenLake-v1", desc=["SFF", "FHG"], is_slippery=False)
    env = gymnasium.wrappers.TransformReward(lake, lambda reward: 5 * reward)
    result = poise.fitted_q(env, discount=0.5, temperature=temperature, episodes=40, rounds=2)
    assert result.policy.scores(0).max() == pytest.approx(1.25)
    assert result.reward == 5 and result.reward.interval is not None


def test_every_form_of_a_log_gives_the_same_values(tmp_path):
    frame = pd.DataFrame(LOG, columns=HEADER)
    frame.to_csv(plain := tmp_path / "log.csv", index=False)
    named = frame.set_axis(["Obs", "Action", "Reward", "Next obs", "Done"], axis=1).astype(
        {"Done": bool}
    )
    named.to_csv(european := tmp_path / "export.csv", sep=";", decimal=",", encoding="utf-8-sig")
    named.to_excel(workbook := tmp_path / "log.xlsx")
    columns = {name: frame[name].to_numpy() for name in HEADER}
    blanked = frame.assign(next_state=frame["next_state"].where(frame["terminated"] == 0))
    blanked.to_csv(gappy := tmp_path / "gappy.csv")
    for log in (LOG, np.array(LOG), frame, columns, plain, str(european), workbook, blanked, gappy):
        for features in (None, np.eye(2), lambda state: [state == 0, state == 1]):
            result = poise.fitted_q(log, features, 0.5)
            assert np.array([result.policy.scores(s) for s in (0, 1)]) == pytest.approx(Q)
            assert result.reward is None and result.policy(0) == 1


def test_states_may_be_vectors_and_actions_words():
    frame = pd.DataFrame(LOG, columns=HEADER)
    frame["action"] = np.array(["wait", "go"])[frame["action"]]
    for name in ("state", "next_state"):
        frame[f"{name}_0"], frame[f"{name}_1"] = 1 - frame[name], frame.pop(name)
    renamed = frame.rename(
        columns=lambda name: name.replace("state_0", "x").replace("state_1", "r")
    )
    for log, state in ((frame, None), (renamed, ["x", "r"])):
        result = poise.fitted_q(log, np.asarray, 0.5, state=state)
        assert sorted(result.policy.scores([0, 1])) == pytest.approx(Q[1])
        assert result.policy([1, 0]) == "go" and result.policy.actions == ["wait", "go"]


def test_an_episode_cut_short_has_not_ended_and_an_untried_action_is_not_chosen():
    log = {"s": [0], "a": [0], "r": [1], "next_s": [0], "done": [True], "truncated": [True]}
    assert poise.fitted_q(log, discount=0.5).x == pytest.approx([2])
    costly = [(0, 1, -1, 1, False), (1, 0, -1, None, True)]
    assert [poise.fitted_q(costly).policy(state) for state in (0, 1)] == [1, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("state,action,reward\n0,0,1\n", "no column 'next_state'"),
        ("state,action,reward,next_state\n0,0,1,0\n0,0,x,0\n", "log.csv:3: .* has 'x'"),
        ("state,action,reward,next_state\n0,0,1,0\n1,0,1,0\nO,0,1,0\n", "log.csv:4: .* has 'O'"),
        ("state,action,reward,next_state\nfar,0,1,far\nfar,1,1,Far\n", "log.csv:3: found 'Far'"),
        ("state,action,reward,next_state,done\n0,0,1,0,2\n", "log.csv:2: .* 0 or 1"),
    ],
)
def test_a_bad_log_is_refused_by_its_line(tmp_path, text, message):
    (path := tmp_path / "log.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        poise.fitted_q(path)


def test_solves_in_several_threads_give_the_serial_bits():
    mdp, features = poise.TabularMDP.from_gymnasium(LAKE), hats(8, 8, 4)

    def solved(_):
        return [
            solve(mdp, features=features).x.tobytes() for solve in (poise.fitted_q, poise.imitate)
        ]

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(solved, range(6))) == [solved(0)] * 6


def test_bad_input_is_refused():
    lake = gymnasium.make("FrozenLake-v1")
    lake.unwrapped.P[2][1] = lake.unwrapped.P[2][1][:2]
    for arguments, options, message in [
        ((lake,), {}, r"state 2, action 1: .* sum to 0\.6666667"),
        ((LAKE, lambda s: np.ones(1 + s % 2)), {}, "must always give as many"),
        ((LAKE, np.ones((63, 2))), {}, "each of the 64 states"),
        ((LAKE, monomials(8, 8, 1)), {"fit": "averager"}, "features of at least 0"),
        ((LAKE, None, 1.5), {}, "discount is 1.5"),
        ((LAKE,), {"weights": np.ones((4, 64))}, "weights has shape .* 4 in all"),
        ((LAKE,), {"x0": np.ones((4, 64))}, "x0 has shape .* 4 in all"),
        (("Pendulum-v1",), {}, "finitely many actions"),
        ((LOG,), {"temperature": 1}, "fixed its own exploration"),
    ]:
        with pytest.raises(ValueError, match=message):
            poise.fitted_q(*arguments, **options)


@pytest.mark.parametrize("unit", [1e-12, 1e8, np.logspace(-9, 9, 16)])
def test_least_squares_does_not_depend_on_the_features_units(unit):
    plain = poise.fitted_q("FrozenLake-v1")
    scaled = poise.fitted_q("FrozenLake-v1", np.eye(16) * unit, fit="least-squares")
    assert scaled.converged and scaled.reward == pytest.approx(0.7402, abs=1e-4)
    for state in range(16):
        assert scaled.policy.scores(state) == pytest.approx(plain.policy.scores(state), abs=1e-4)
    again = poise.fitted_q("FrozenLake-v1", np.eye(16) * unit, fit="least-squares", x0=scaled.x)
    assert again.calls <= 2


@pytest.mark.parametrize("offset", [0, 1e3, 1e5, 1e6, 1e7, 1e9, 1e13])
@pytest.mark.parametrize("features", [lambda s: [1, s], lambda s: [s, 1], lambda s: [1, s, s, 0.1]])
def test_a_feature_with_an_offset_is_fitted_rightly_or_refused(offset, features):
    log = [(offset + x, 0, x, 0, True) for x in range(100)]
    if offset > 1e6:
        with pytest.raises(ValueError, match=r"varies by only 99, .* subtract a typical value"):
            poise.fitted_q(log, features, fit="least-squares")
        return
    policy = poise.fitted_q(log, features, fit="least-squares").policy
    assert [policy.scores(offset + x)[0] for x in (0, 99)] == pytest.approx([0, 99], abs=1e-3)


@pytest.mark.parametrize("options", [{"ridge": 1e-3}, {"ridge": 5}, {"fit": "least-squares"}])
def test_least_squares_does_not_choose_an_untried_action(options):
    costly = [(0, 1, -1, 1, False), (1, 0, -1, None, True)]
    policy = poise.fitted_q(costly, **options).policy
    assert [policy(0), policy(1)] == [1, 0]
    assert options.get("ridge") or policy.scores(0)[1] == pytest.approx(-1.99)


def forms_of(columns, tmp_path):
    frame = pd.DataFrame(columns)
    frame.to_csv(tmp_path / "log.csv", index=False)
    return columns, frame, tmp_path / "log.csv"


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        *[({name: [True]}, 1) for name in ("is_terminated", "Ended", "finished", "episode_end")],
        ({"done": [True], "TimeLimit.truncated": [True]}, 2),
        ({"done": [True], "TimeLimit.truncated": [np.nan]}, 1),
        ({"done": [True], "lucky": [False]}, 1),
        ({"episode": [1]}, 2),
        ({"kaput": [True]}, "'kaput' is true or false; .* rename it terminated"),
        ({"is_last": [1]}, "'is_last' is true or false"),
        ({"done": [np.nan]}, "done"),
        ({"done": [2]}, "must .* 0 or 1"),
        ({"done": [1], "ended": [1]}, "mean.* done"),
    ],
)
def test_an_ending_column_is_read_or_refused(tmp_path, flags, expected):
    for log in forms_of({"s": [0], "a": [0], "r": [1], "next_s": [0], **flags}, tmp_path):
        if isinstance(expected, str):
            with pytest.raises(ValueError, match=expected):
                poise.fitted_q(log, discount=0.5)
        else:
            assert poise.fitted_q(log, discount=0.5).x == pytest.approx([expected])


@pytest.mark.parametrize("pair", [["007", "7"], [2**53 + 1, 2**53], [2**64 + 1, 2**64]])
def test_different_labels_stay_different(tmp_path, pair):
    for log in forms_of({"s": pair, "a": pair, "r": [1, 2], "next_s": pair}, tmp_path):
        policy = poise.fitted_q(log, discount=0.5).policy
        assert [policy.scores(state).max() for state in pair] == pytest.approx([2, 4])
        assert list(map(policy, pair)) == pair


def test_the_two_zeros_are_one_state_and_a_missing_word_is_refused(tmp_path):
    log = [([0.0, 1.0], 0, 1, [-0.0, 1.0], False), ([2.0, 1.0], 0, -9, None, True)]
    assert poise.fitted_q(log, discount=0.5).policy.scores([-0.0, 1]) == pytest.approx([2])
    for gap in (np.nan, None, pd.NA):
        columns = {"s": [0, 0], "a": ["go", gap], "r": [1, 2], "next_s": [0, 0]}
        for form in forms_of(columns, tmp_path):
            with pytest.raises(ValueError, match="fill"):
                poise.fitted_q(form)


@pytest.mark.parametrize("fit", ["averager", "least-squares"])
def test_a_state_with_no_rows_of_its_own_is_pointed_out(fit):
    with pytest.warns(UserWarning, match="values are guesses") as caught:
        result = poise.fitted_q([("near", "walk", 1, "home", False)], discount=0.5, fit=fit)
    assert caught[0].filename == __file__
    assert result.dead_ends == 1 and "1 state in which they show no action" in result.summary


def test_a_log_goes_on_from_a_checkpoint_to_the_same_bits(tmp_path):
    path = tmp_path / "run"
    assert not poise.fitted_q(LOG, discount=0.5, max_calls=2, checkpoint=path).converged
    pieced, whole = (poise.fitted_q(LOG, discount=0.5, checkpoint=at) for at in (path, None))
    assert pieced.x.tolist() == whole.x.tolist()
    assert pieced.residuals.tolist() == whole.residuals.tolist()
    with pytest.raises(ValueError, match="another problem"):
        poise.fitted_q(LOG, discount=0.6, checkpoint=path)


@pytest.mark.parametrize("by_ctrl_c", [False, True])
def test_a_table_that_is_stopped_keeps_its_refits(by_ctrl_c, tmp_path):
    def stop(_):
        raise KeyboardInterrupt

    ring = poise.TabularMDP(np.roll(np.eye(100), 1, 1)[:, None], np.arange(100.0) / 100)
    run = partial(poise.fitted_q, ring, discount=1 - 1e-6, method="greedy")
    with pytest.raises(poise.Interrupted) if by_ctrl_c else nullcontext():
        run(
            checkpoint=tmp_path / "run",
            **{"progress": stop} if by_ctrl_c else {"max_seconds": 0.02},
        )
    made = len(run(checkpoint=tmp_path / "run", max_calls=1).residuals)
    assert 10 < made < 900_000
    pieced = run(checkpoint=tmp_path / "run", max_calls=made + 100)
    assert pieced.x.tolist() == run(max_calls=made + 100).x.tolist()
