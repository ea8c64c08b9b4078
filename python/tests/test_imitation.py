import os
import pickle
import subprocess
import sys
from functools import partial

import gymnasium
import numpy as np
import pytest
import scipy.stats
from gymnasium import spaces

import control_numpy as by_numpy
import poise
from control_tasks import REGULATOR, cart_pole_expert, cart_pole_view, tabular_task

CART = ("CartPole-v1", cart_pole_expert, cart_pole_view)


def regulate(**options):
    return poise.imitate(poise.LinearQuadratic(**REGULATOR), features=[1, 0], **options)


def on_table(name, **options):
    _, mdp, expert, features, ridge = tabular_task(name)
    return poise.imitate(mdp, expert, features, ridge=ridge, **options)


def test_the_regulator_settles_where_greedy_cycles_and_dagger_sticks():
    result = regulate(stability=True)
    assert result.converged and result.calls <= 20
    assert -result.x[0] == pytest.approx(-0.0504544, abs=1e-7)
    returns = [result.reward, result.expert_reward, result.cloning_reward]
    assert returns == pytest.approx([-8.2502, -2.6210, -4501.4], rel=2e-5)
    assert result.stability.eigenvalues[0] == pytest.approx(-2.452, abs=0.01)
    assert result.policy([2.0, 7.0]) == pytest.approx(2 * result.x)

    greedy = regulate(method="greedy")
    assert sorted(-greedy.rounds["weights"][-2:, 0]) == pytest.approx([-0.30783, 0.83509], abs=1e-5)
    dagger = regulate(method="dagger")
    assert not dagger.converged and dagger.reward == pytest.approx(-95.3, abs=0.1)
    assert regulate(method="damped", damping=result.stability.damping).converged


def test_the_regulator_settles_also_where_the_cloned_policy_overflows():
    plant = poise.LinearQuadratic(**REGULATOR | {"horizon": 10**6})
    result = poise.imitate(plant, features=[1, 0], ridge=0)
    assert result.converged and result.cloning_reward == -np.inf and result.reward > -10


@pytest.mark.parametrize("horizon", [1, 2, 3, 6, 7, 64, 101])
def test_a_linear_system_has_the_covariances_and_gain_that_numpy_finds(horizon):
    from scipy.linalg import solve_discrete_are

    rng = np.random.default_rng(horizon)
    a, b, seen = rng.normal(size=(13, 13)) / 5, rng.normal(size=(13, 3)), rng.normal(size=(9, 13))
    system = poise.LinearQuadratic(a, b, horizon=horizon)
    p = solve_discrete_are(a, b, np.eye(13), np.eye(3))
    gain = np.linalg.solve(np.eye(3) + b.T @ p @ b, b.T @ p @ a)
    assert system.optimal_gain() == pytest.approx(gain, abs=1e-9)
    spread = by_numpy.mean_covariance(a, b, gain, horizon)
    assert system.cost(gain) == pytest.approx(np.trace(spread + gain.T @ gain @ spread))
    result = poise.imitate(system, lambda x: -gain @ x, lambda x: seen @ x, ridge=0)
    assert result.x == pytest.approx(
        by_numpy.imitate_system(a, b, gain, seen, horizon)[0], abs=1e-6
    )
    nearly = poise.imitate(system, gain, seen, 1, method="dagger", mixing=1 - 1e-12)
    assert nearly.rounds["reward"][0] == pytest.approx(-system.cost(gain))


def large_system(noise, start, unit=1.0, inputs=3, horizon=50, growth=0.9):
    """The terms of a system whose states have units from 1 to `unit`, an expert, and features."""
    rng, n = np.random.default_rng(inputs), 37
    a, b = growth * rng.normal(size=(n, n)) / n**0.5, rng.normal(size=(n, inputs))
    gain, units = poise.LinearQuadratic(a, b).optimal_gain(), np.geomspace(1, unit, n)
    spread = {"none": 0 * a, "even": np.eye(n), "diagonal": np.diag(rng.uniform(0.1, 2, n))}
    spread |= {"dense": np.cov(rng.normal(size=(n, 99))), "singular": b @ b.T}
    terms = {"A": units[:, None] * a / units, "B": units[:, None] * b, "R": 0.1}
    terms |= {"Q": spread["dense"] / np.outer(units, units), "horizon": horizon}
    terms |= {"noise": 0.3 * spread[noise], "start": spread[start]}
    return terms, gain / units, rng.normal(size=(30, n)) / units


@pytest.mark.parametrize(
    ("shape", "ridge", "rehearsed"),
    [
        (("even", "even"), 0, True),
        (("even", "even", 1, 5, 30, 1.05), 0.1, True),
        (("none", "diagonal", 1, 1), 0, True),
        (("dense", "even"), 0, True),
        (("diagonal", "none", 1, 3, 7), 0, True),
        (("dense", "dense", 1, 3, 301), 0, False),
        (("singular", "singular"), 0.1, False),
        (("even", "even", 1e8), 0, False),
    ],
)
def test_a_large_linear_system_is_certified_by_the_plain_recursion(shape, ridge, rehearsed):
    terms, gain, seen = large_system(*shape)
    result = poise.imitate(poise.LinearQuadratic(**terms), gain, seen, ridge=ridge)
    assert result.converged and (result.calls <= 3) == rehearsed

    def follow(weights):
        own = -weights.reshape(len(seen), -1).T @ seen
        loop, spreads = terms["A"] - terms["B"] @ own, [terms["start"]]
        for _ in range(terms["horizon"] - 1):
            spreads.append(loop @ spreads[-1] @ loop.T + terms["noise"])
        mean = np.mean(spreads, axis=0)
        refit = np.linalg.solve(seen @ mean @ seen.T + ridge * np.eye(30), -seen @ mean @ gain.T)
        return -np.sum((terms["Q"] + 0.1 * own.T @ own) * mean), refit.ravel()

    reward, refit = follow(result.x)
    assert result.reward == pytest.approx(reward, rel=1e-11)
    assert np.linalg.norm(refit - result.x) == pytest.approx(result.certificate.value, abs=1e-10)
    assert result.cloning_reward == pytest.approx(follow(result.rounds["weights"][0])[0], rel=1e-11)


def test_a_large_linear_system_recovers_from_an_explosion_and_from_a_checkpoint(tmp_path):
    terms, gain, seen = large_system("even", "even")
    run = partial(poise.imitate, poise.LinearQuadratic(**terms), gain, seen)
    plain, wild = run(), run(x0=np.full(90, 0.03))
    assert wild.rounds["reward"][0] < -1e9 and wild.converged
    assert wild.x == pytest.approx(plain.x, abs=1e-7)
    assert not run(rounds=1, checkpoint=tmp_path / "run").rounds["weights"][1:].size
    assert run(checkpoint=tmp_path / "run").x.tolist() == plain.x.tolist()
    helped = run(rounds=1, method="dagger", mixing=1 - 1e-12)
    assert helped.rounds["reward"][0] == pytest.approx(plain.expert_reward)


@pytest.mark.parametrize(("actions", "count"), [(1, 3), (2, 1), (3, 7), (5, 5), (13, 2)])
def test_dense_features_are_fitted_as_they_are_among_many_zeros(actions, count):
    rng, states = np.random.default_rng(actions), 131
    table = rng.dirichlet(np.full(states, 0.1), (states, actions))
    mdp = poise.TabularMDP(table, rng.normal(size=(states, actions)), 0, 21)
    features = rng.normal(size=(states, count))
    dense = poise.imitate(mdp, None, features, ridge=0.01)
    sparse = poise.imitate(mdp, None, np.c_[features, 0 * features], ridge=0.01)
    assert dense.converged and dense.x == pytest.approx(sparse.x[: dense.x.size], abs=1e-7)
    assert dense.dynamic_regret == pytest.approx(sparse.dynamic_regret, rel=1e-5)


@pytest.mark.parametrize("name", ["FrozenLake8x8", "CliffWalking", "Taxi"])
@pytest.mark.parametrize("deviations", [3e3, 3e4])
def test_features_far_from_zero_converge_to_the_same_policy(name, deviations):
    _, mdp, expert, features, _ = tabular_task(name)
    near = np.c_[np.ones(len(features)), features[:, features.std(0) > 0]]
    far = near + deviations * near.std(0)
    plain, moved = poise.imitate(mdp, expert, near), poise.imitate(mdp, expert, far)
    assert moved.converged and moved.calls <= plain.calls + 5
    np.testing.assert_allclose(far @ moved.policy.weights, near @ plain.policy.weights, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "returns", "size", "verdict", "dagger"),
    [
        ("FrozenLake8x8", [0.8630, 0.4467, 0.5218], 30.38341, "converges", 0.5200),
        ("CliffWalking", [-13, -213.10, -217.93], 5.18163, "oscillates", -217.74),
        ("Taxi", [7.93, -25.62, -20.07], 14.21377, "oscillates", -20.04),
    ],
)
def test_tabular_tasks_reach_the_equilibrium_that_numpy_finds(name, returns, size, verdict, dagger):
    result = on_table(name, stability=True)
    assert result.converged and result.gap < 1e-12 and result.gap.interval is None
    found = [result.expert_reward, result.cloning_reward, result.reward]
    assert found == pytest.approx(returns, rel=3e-4)
    assert np.linalg.norm(result.x) == pytest.approx(size, abs=1e-5)
    assert result.stability.verdict == verdict
    assert on_table(name, method="greedy").converged == (verdict == "converges")
    assert on_table(name, method="dagger").reward == pytest.approx(dagger, rel=3e-4)
    assert ("less than cloning" in result.summary) == (name == "CliffWalking")

    env, mdp, expert, features, ridge = tabular_task(name)
    table = by_numpy.Table(gymnasium.make(env), mdp.horizon)
    expected = by_numpy.imitate_table(table, expert, features, ridge)[0]
    assert result.x == pytest.approx(expected, abs=1e-6)
    assert mdp.expected_return(result.policy) == pytest.approx(result.reward)


def test_dynamic_regret_is_linear_for_greedy_and_bounded_for_the_others():
    regrets = [
        on_table("CliffWalking", method=m).dynamic_regret for m in ("greedy", "damped", "dagger")
    ]
    assert regrets == pytest.approx([99, 0.118, 0.141], rel=0.005)


@pytest.mark.parametrize("method", ["gradient", "mirror-descent"])
def test_descent_nears_the_same_equilibrium(method):
    assert regulate(method=method, rounds=1000).x == pytest.approx(regulate().x, abs=1e-6)
    result = on_table("CliffWalking", method=method, rounds=3000)
    assert result.x == pytest.approx(on_table("CliffWalking").x, abs=0.05)


def test_aggrevate_earns_more_than_agreement_does():
    assert on_table("CliffWalking", method="aggrevate", rounds=20).reward > -60
    assert on_table("FrozenLake8x8", method="aggrevate", rounds=20).reward > 0.7


class TwoStages(gymnasium.Env):
    """The state is 0, and then `slope` times the first action."""

    observation_space = action_space = spaces.Box(-np.inf, np.inf, (1,), float)

    def __init__(self, slope):
        self.slope = slope

    def reset(self, *, seed=None, options=None):
        return np.zeros(1), {}

    def step(self, action):
        return self.slope * action, 0, False, False, {}


@pytest.mark.parametrize(
    ("theta", "first", "hundredth"),
    [(0.5, [1, 0.5, 0.375, 0.3125], 0.0566316371952326), (10, [1, 10, 55, 220], 3911395881900)],
)
def test_two_stage_imitation_follows_its_closed_form(theta, first, hundredth):
    def played(method):
        # A constant policy that copies the state in both stages is refitted to theta x.
        options = {"ridge": 0, "x0": [1], "horizon": 2, "method": method}
        return poise.imitate(TwoStages(2 * theta), np.copy, lambda _: 1, 100, 1, **options)

    assert played("greedy").rounds["weights"][:9, 0] == pytest.approx(theta ** np.arange(9.0))
    assert played("dagger").rounds["weights"][[0, 1, 2, 3, 99], 0] == pytest.approx(
        [*first, hundredth]
    )


def test_cart_pole_with_a_partial_view_balances_where_cloning_falls():
    env, returns, cloned = gymnasium.make("CartPole-v1"), [], []
    for seed in range(10):
        result = poise.imitate(*CART, rounds=10, episodes=5, ridge=1e-3, seed=seed)
        observation, over, total = env.reset(seed=seed)[0], False, 0
        while not over:
            observation, reward, terminated, truncated, _ = env.step(result.policy(observation))
            over, total = terminated or truncated, total + reward
        returns.append(total)
        cloned.append(result.cloning_reward)
    assert np.mean(returns) >= 490 and np.mean(cloned) < 300
    low, high = result.dynamic_regret.interval
    assert low <= result.dynamic_regret <= high and not result.converged
    assert result.certificate.measure == "estimate"
    again = pickle.loads(pickle.dumps(result))
    assert again.gap.interval == result.gap.interval
    assert again.policy(observation) == result.policy(observation)


@pytest.mark.parametrize("mode", list(gymnasium.vector.AutoresetMode))
@pytest.mark.parametrize("method", ["auto", "aggrevate"])
def test_a_vector_environment_gives_the_bits_of_a_single_one(mode, method):
    lanes = gymnasium.make_vec("CartPole-v1", 2, "sync", {"autoreset_mode": mode})
    options = {"rounds": 2, "episodes": 3, "horizon": 30, "method": method}
    single = poise.imitate(*CART, **options)
    assert poise.imitate(lanes, *CART[1:], **options).x.tolist() == single.x.tolist()
    logged = [poise.fitted_q(env, abs, 0.5, episodes=3).x for env in (lanes, "CartPole-v1")]
    assert logged[0].tolist() == logged[1].tolist()


def test_a_natively_vectorised_environment_is_learnt_too():
    result = poise.imitate(gymnasium.make_vec("CartPole-v1", 5), *CART[1:], rounds=5)
    assert result.expert_reward == 500 and result.reward > 450


class Echo(gymnasium.Env):
    """Three coins to look at, and any space of actions."""

    observation_space = spaces.MultiBinary(3)

    def __init__(self, action_space):
        self.action_space = action_space

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.np_random.integers(2, size=3), {}

    def step(self, action):
        assert self.action_space.contains(action)
        return self.np_random.integers(2, size=3), np.float32(1), np.False_, False, {}


@pytest.mark.parametrize(
    ("space", "expert"),
    [
        (spaces.Discrete(2), lambda o: o[0] > 0),
        (spaces.Discrete(3, start=-1), lambda o: np.array([o[0] - o[1]])),
        (spaces.MultiDiscrete([2, 3], start=[5, 0]), lambda o: [5 + o[0], o[1] + o[2]]),
        (spaces.MultiBinary(2), lambda o: o[:2]),
        (spaces.Box(-1, 1, (2, 2)), lambda o: np.outer(o[:2], [-1, 0.5])),
        (spaces.Box(0, 9, (1,), int), lambda o: o.sum()),
    ],
)
def test_every_kind_of_action_is_copied(space, expert):
    def features(observation):
        return np.arange(8) == observation @ [1, 2, 4]

    result = poise.imitate(Echo(space), expert, features, rounds=2, ridge=1e-9, horizon=30)
    for coins in map(np.array, np.ndindex(2, 2, 2)):
        assert space.contains(action := result.policy(coins))
        assert np.ravel(action) == pytest.approx(np.ravel(expert(coins)) * 1.0, abs=1e-6)


def test_sampled_aggrevate_learns_which_mistakes_are_costly():
    env, _, expert, _, _ = tabular_task("CliffWalking")
    result = poise.imitate(
        env, expert, rounds=10, episodes=2, horizon=20, method="aggrevate", mixing=0.8
    )
    assert result.reward == -13


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"expert": lambda o: 2}, "action 2; it must be a whole number from 0 to 1"),
        ({"expert": lambda o: 0.5}, "action 0.5"),
        ({"expert": lambda o: None}, "the expert gave None"),
        ({"expert": lambda o: "left"}, "found 'left'"),
        ({"expert": lambda o: [0, 1]}, "an action here is one number"),
        ({"env": "Pendulum-v1", "expert": lambda o: [3.0]}, "between -2 and 2, so clip it"),
        ({"env": "Pendulum-v1", "expert": lambda o: [np.nan]}, "must be finite"),
        ({"env": "Pendulum-v1", "method": "aggrevate"}, "finitely many"),
        ({"features": lambda o: o[: 2 + (o[1] > 0.1)]}, "must always give as many"),
        ({"features": lambda o: [np.inf]}, "not finite"),
        ({"features": lambda o: np.ones(5000)}, "the limit is 2048"),
        ({"env": "Nothing-v0"}, "cannot make the environment"),
        ({"method": "best"}, "choose auto"),
        ({"mixing": 0.5}, "only for dagger"),
        ({"policy": "softmax", "ridge": 0}, "ridge is 0"),
        ({"episodes": 0}, "at least 1"),
        ({"ridge": "small"}, "ridge is 'small'"),
    ],
)
def test_bad_input_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        poise.imitate(**dict(zip(("env", "expert", "features"), CART, strict=True)) | change)


def test_bad_tables_are_refused():
    with pytest.raises(ValueError, match=r"state 1, action 0: .* sum to 0\.9"):
        poise.TabularMDP([[[1, 0]], [[0.5, 0.4]]], [0, 0])
    with pytest.raises(ValueError, match="state 0, action 0: a probability is -1"):
        poise.TabularMDP([[[2, -1]], [[0, 1]]], [0, 0])
    with pytest.raises(ValueError, match="action 1 in state 1"):
        poise.imitate(poise.TabularMDP([[[1, 0]], [[0, 1]]], [0, 0]), lambda state: state)
    with pytest.raises(ValueError, match="must be linear"):
        poise.imitate(poise.LinearQuadratic(1, 1), np.tanh)
    with pytest.raises(ValueError, match="does not settle"):
        poise.LinearQuadratic(2, 0).optimal_gain()


@pytest.mark.parametrize("signal", [False, True])
def test_an_interrupted_run_keeps_the_rounds_that_it_finished(signal):
    whole = poise.imitate(*CART, rounds=3, horizon=40)
    left = iter(range(int(whole.rounds["expert_queries"][1]) + 7, -1, -1))

    def expert(observation):
        if next(left) == 0:
            if not signal:
                raise KeyboardInterrupt
            os.kill(os.getpid(), 2)
        return cart_pole_expert(observation)

    with pytest.raises(poise.Interrupted) as caught:
        poise.imitate("CartPole-v1", expert, cart_pole_view, horizon=40)
    kept = caught.value.result
    assert kept.rounds["weights"].tolist() == whole.rounds["weights"][:2].tolist()
    assert kept.x.tolist() == whole.rounds["weights"][1].tolist()
    assert kept.reward == whole.rounds["reward"][1]


def test_the_extras_load_only_when_needed_and_are_named_when_missing():
    program = """
import sys, poise
from poise.cli import main
assert not {"gymnasium", "dask", "distributed", "sklearn"} & set(sys.modules)
sys.modules["gymnasium"] = sys.modules["distributed"] = None
assert poise.imitate(poise.TabularMDP([[[1]]], [1])).converged
assert main(["play", "rotation", "--executor", "tcp://127.0.0.1:1"]) == 2
poise.fitted_q("FrozenLake-v1")
"""
    errors = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert "poise[dask]" in errors and "poise[gym]" in errors


@pytest.mark.parametrize("unit", [1e-9, 1e9])
@pytest.mark.parametrize("method", ["auto", "damped", "dagger", "gradient", "mirror-descent"])
def test_the_regulator_does_not_depend_on_its_features_unit(unit, method):
    plant = poise.LinearQuadratic(**REGULATOR)
    scaled = poise.imitate(plant, features=[unit, 0], ridge=0, method=method)
    plain = regulate(method=method)
    assert scaled.converged == plain.converged
    assert scaled.reward == pytest.approx(plain.reward, rel=1e-5)
    assert scaled.x * unit == pytest.approx(plain.x, rel=1e-5)
    assert scaled.rounds["weights"][0] * unit == pytest.approx(plain.rounds["weights"][0])


def test_a_softmax_policy_on_large_features_is_that_on_small_ones():
    _, mdp, expert, features, ridge = tabular_task("FrozenLake8x8")
    plain = poise.imitate(mdp, expert, features, ridge=ridge)
    large = poise.imitate(mdp, expert, features * 1e8, ridge=ridge * 1e16)
    assert large.converged and large.x * 1e8 == pytest.approx(plain.x, abs=1e-5)


@pytest.mark.parametrize("offset", [1e5, 1e9])
@pytest.mark.parametrize("options", [{"ridge": 0}, {}, {"policy": "softmax"}])
def test_features_that_an_offset_would_drown_are_refused(offset, options):
    def shifted(observation):
        return np.r_[observation.astype(float) + offset, 1]

    with pytest.raises(ValueError, match="subtract a typical value"):
        poise.imitate(*CART[:2], shifted, rounds=1, episodes=2, **options)
    lake = poise.TabularMDP.from_gymnasium("FrozenLake-v1")
    with pytest.raises(ValueError, match="subtract a typical value"):
        poise.imitate(
            lake, features=lambda s: [1, 1e4 * offset + s], **{"policy": "linear"} | options
        )


@pytest.mark.parametrize("others", [[1], [0, 1]], ids=["constant", "one-hot"])
def test_a_far_feature_counts_also_where_the_expert_stays_in_one_state(others):
    states = np.arange(9)
    moves = np.eye(9)[np.clip(states[:, None] + [-1, 0, 1], 0, 8)]
    corridor = poise.TabularMDP(moves, -abs(states - 4.0), start=4, horizon=50)

    def imitate(offset, **options):
        features = np.c_[np.eye(len(others))[states % len(others)], states + offset]
        result = poise.imitate(corridor, 1 + np.sign(4 - states), features, **options)
        assert result.converged
        return features @ result.policy.weights, result.reward

    (near, reward), (far, far_reward) = imitate(0), imitate(3e6)
    np.testing.assert_allclose(far, near, atol=1e-6)
    assert far_reward == pytest.approx(reward)
    for offset, options in (1.7e9, {}), (3e6, {"ridge": 1e-3}):
        with pytest.raises(ValueError, match="subtract a typical value"):
            imitate(offset, **options)


def test_repeated_features_and_a_moderate_offset_are_fitted():
    def repeated(observation):
        return np.r_[observation.astype(float) + 100, 1, 2, observation[2]]

    assert poise.imitate(*CART[:2], repeated, rounds=3, episodes=2, ridge=0).reward > 490


@pytest.mark.parametrize("policy", ["linear", "softmax"])
@pytest.mark.parametrize("constant", [lambda _: [1], lambda o: [o[0] > 0, o[0] <= 0]])
def test_the_default_fit_on_samples_does_not_depend_on_units_or_origins(policy, constant):
    def run(unit, origin):
        def features(observation):
            return np.r_[unit * (observation[1:].astype(float) + origin), constant(observation)]

        return poise.imitate(*CART[:2], features, rounds=3, episodes=2, policy=policy)

    plain, moved = run(1, 0), run(np.array([1e-4, 1, 1e5]), 10)
    assert moved.reward == plain.reward == 500
    for observation in np.random.default_rng(0).normal(0, 0.1, (5, 4)):
        scores = plain.policy.scores(observation)
        assert moved.policy.scores(observation) == pytest.approx(scores, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("name", ["FrozenLake8x8", "CliffWalking"])
def test_the_default_ridge_on_a_table_is_the_plain_one_on_standardised_features(name):
    env, mdp, expert, features, _ = tabular_task(name)
    standard = np.c_[features[:, 0], scipy.stats.zscore(features[:, 1:])]
    table = by_numpy.Table(gymnasium.make(env), mdp.horizon)
    expected = by_numpy.imitate_table(table, expert, standard, 1e-3)[0].reshape(-1, mdp.actions)
    # A constant may be of any size, or be repeated.
    moved = np.c_[7 * features[:, 0], (features[:, 1:] + 20) / 1000, -features[:, 0]]
    for given in (features, moved):
        result = poise.imitate(mdp, expert, given)
        assert result.converged
        assert given @ result.policy.weights == pytest.approx(standard @ expected, abs=1e-5)


def test_an_episode_that_flies_off_does_not_swamp_the_rest():
    class Plant(gymnasium.Env):
        observation_space = spaces.Box(-np.inf, np.inf, (2,), float)
        action_space = spaces.Box(-np.inf, np.inf, (1,), float)

        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            self.x = self.np_random.normal(size=2)
            return self.x, {}

        def step(self, action):
            self.x = REGULATOR["A"] @ self.x + REGULATOR["B"] * action
            self.x += self.np_random.normal(size=2)
            return self.x, 0, False, False, {}

    gain = poise.LinearQuadratic(**REGULATOR).optimal_gain()
    result = poise.imitate(Plant(), lambda x: -gain @ x, lambda x: x[:1], 20, horizon=50)
    assert result.x == pytest.approx([0.05], abs=0.04)


def random_walks(side, shuffled):
    """A slippery torus, whose states are numbered by rows or at random."""
    rng = np.random.default_rng(side)
    names = rng.permutation(side**2) if shuffled else np.arange(side**2)
    grid, table = names.reshape(side, side), np.zeros((side**2, 3, side**2))
    for shift in ((0, 1), (0, -1), (1, 0), (-1, 0)):
        table[grid, :, np.roll(grid, shift, (0, 1))] += rng.random((side, side, 3))
    return table / table.sum(2, keepdims=True), rng.normal(size=(side**2, 3)), names


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(("side", "horizon"), [(2, 1), (7, 30), (13, 30), (4, 2000)])
def test_a_return_is_that_of_the_backward_recursion(side, horizon, shuffled):
    table, rewards, names = random_walks(side, shuffled)
    policy = np.random.default_rng(0).dirichlet(np.ones(3), side**2)
    values = np.zeros(side**2)
    for _ in range(horizon):
        values[names[-1]] = 0
        values = (policy * (rewards + table @ values)).sum(1)
    mdp = poise.TabularMDP(table, rewards, names[0], horizon, [names[-1]])
    assert mdp.expected_return(policy) == pytest.approx(values[names[0]], rel=1e-12)


@pytest.mark.parametrize(
    "options",
    [{}, {"method": "dagger", "mixing": 0.5}]
    + [{"method": name} for name in ("greedy", "mirror-descent")],
)
@pytest.mark.parametrize("run", [regulate, partial(on_table, "CliffWalking")])
def test_an_exact_run_goes_on_from_a_checkpoint_to_the_same_bits(run, options, tmp_path):
    saving = options | {"checkpoint": tmp_path / "run"}
    run(max_seconds=0, **saving)
    for rounds in (2, 5, 40, 40):
        pieced, whole = run(rounds=rounds, **saving), run(rounds=rounds, **options)
        assert pieced.x.tolist() == whole.x.tolist() and pieced.status == whole.status
        assert pieced.rounds["gap"].tolist() == whole.rounds["gap"].tolist()
        assert (pieced.reward, pieced.cloning_reward) == (whole.reward, whole.cloning_reward)
    with pytest.raises(ValueError, match="another problem"):
        run(checkpoint=tmp_path / "run", method="damped")


def test_episodes_that_are_all_alike_do_not_claim_certainty():
    actions = poise.TabularMDP.from_gymnasium("FrozenLake-v1").optimal_actions()
    covered = 0
    for seed in range(60):
        result = poise.imitate("FrozenLake-v1", actions, rounds=1, seed=seed)
        for estimate in (result.expert_reward, result.reward, result.gap, result.dynamic_regret):
            assert estimate.interval[0] < estimate.interval[1]
        covered += result.expert_reward.interval[0] <= 0.7402 <= result.expert_reward.interval[1]
    assert covered >= 57


def test_a_poor_run_is_not_advised_to_try_its_own_method():
    advised = []
    for seed in range(12):
        result = poise.imitate(*CART, 1, 1, seed=seed, method="aggrevate", horizon=40, x0=[0] * 6)
        advised.append("Try other features" in result.summary)
        assert "aggrevate" not in result.summary
    assert any(advised)
    with pytest.raises(ValueError, match=r"x0 has shape \(2, 3\)"):
        poise.imitate(*CART, x0=np.zeros((2, 3)))


@pytest.mark.parametrize("shift", [100, 3000])
def test_one_hot_features_stand_for_a_constant_wherever_the_others_lie(shift):
    rng = np.random.default_rng(0)
    mdp = poise.TabularMDP(rng.dirichlet(np.ones(12), (12, 3)), rng.normal(size=(12, 3)), 0, 30)
    groups, others = np.eye(3)[np.arange(12) % 3], rng.normal(size=(12, 2))

    def scores(moved):
        features = np.c_[groups, others + moved]
        return features @ poise.imitate(mdp, None, features, method="cloning").policy.weights

    np.testing.assert_allclose(scores(shift), scores(0), atol=1e-3)


def test_a_rare_state_with_a_large_reward_keeps_filling():
    rate, horizon = 1e-16, 100
    mdp = poise.TabularMDP([[[1 - rate, rate]], [[0, 1]]], [0, 1 / rate], 0, horizon)
    assert mdp.expected_return([0, 0]) == pytest.approx(horizon * (horizon - 1) / 2)


@pytest.mark.parametrize(("b", "q", "r"), [(1e-3, 1, 1e4), (1e-6, 1, 1), (1, 1e-10, 1)])
def test_the_gain_of_a_weakly_controlled_integrator(b, q, r):
    p = (q + np.sqrt(q * q + 4 * q * r / b**2)) / 2
    gain = poise.LinearQuadratic(1, b, q, r).optimal_gain()
    np.testing.assert_allclose(gain, b * p / (r + b * b * p), rtol=1e-8)
