"""Times imitation, retraining and fitted Q-iteration. Run it with OMP_NUM_THREADS=1.

python benchmarks/control.py native      beside the same loops in NumPy
python benchmarks/control.py overhead    what the library adds to an environment's own time
python benchmarks/control.py cartpole    time and expert queries to a return of 490
python benchmarks/control.py strategic   refits of a classifier whose data react to it
python benchmarks/control.py jolts       how often a fit with a rare jolt passes for exact
"""

from __future__ import annotations

import sys
import time
from functools import partial

import gymnasium
import numpy as np

import control_numpy as by_numpy
import control_tasks as tasks
import poise
from cpu_timing import best_seconds


def _system(states, inputs, seen):
    rng = np.random.default_rng(states)
    a = 0.9 * rng.normal(size=(states, states)) / states**0.5
    return a, rng.normal(size=(states, inputs)), np.eye(states)[:seen]


def _lake(side):
    return gymnasium.make("FrozenLake8x8-v1", desc=tasks.lake(side) if side > 8 else None)


def _native_jobs():
    regulator = np.array(tasks.REGULATOR["A"]), np.array([tasks.REGULATOR["B"]]).T, np.eye(2)[:1]
    for name, (a, b, seen) in {
        "Regulator": regulator,
        **{
            f"Linear system, {shape[0]} states": _system(*shape)
            for shape in ((10, 2, 6), (20, 3, 14), (50, 4, 40), (100, 4, 80), (200, 8, 160))
        },
    }.items():
        system = poise.LinearQuadratic(a, b, R=0.1)
        gain = system.optimal_gain()
        memory = min(20, seen.shape[0] * b.shape[1])
        yield (
            name,
            partial(poise.imitate, system, gain, seen),
            partial(by_numpy.imitate_system, a, b, gain, seen, memory=memory),
        )
    tables = {name: tasks.tabular_task(name) for name in ("FrozenLake8x8", "CliffWalking", "Taxi")}
    for name, env, features in (
        ("20 x 20 lake", _lake(20), tasks.monomials(20, 20, 3)),
        ("60 x 60 lake", _lake(60), tasks.monomials(60, 60, 2)),
        ("Random table, 1000 states", tasks.RandomTable(1000), tasks.monomials(25, 40, 2)),
    ):
        mdp = poise.TabularMDP.from_gymnasium(env, 200)
        tables[name] = tasks.TabularTask(env, mdp, mdp.optimal_actions(), features, 1e-3)
    for name, (env, mdp, expert, features, ridge) in tables.items():
        table = by_numpy.Table(gymnasium.make(env) if isinstance(env, str) else env, mdp.horizon)
        yield (
            name,
            partial(poise.imitate, mdp, expert, features, ridge=ridge),
            partial(by_numpy.imitate_table, table, expert, features, ridge),
        )
    for side, knots in ((8, 4), (32, 12), (64, 20)):
        env = _lake(side)
        features = tasks.hats(side, side, knots)
        yield (
            f"Fitted Q, {side} x {side} lake",
            partial(poise.fitted_q, poise.TabularMDP.from_gymnasium(env), features),
            partial(by_numpy.averaged_q, by_numpy.Table(env, 200), features, 0.99, 1e-8 / 3),
        )


def native():
    print("| Task | Refits | ms | NumPy's refits | Its ms | Speed-up |\n|---|--:|--:|--:|--:|--:|")
    for name, ours, theirs in _native_jobs():
        result, (x, calls, *_) = ours(), theirs()
        assert result.converged and np.allclose(result.x, x, atol=1e-5), name
        mine, other = best_seconds([ours, theirs])
        print(
            f"| {name} | {result.calls} | {1e3 * mine:.3f} | {calls} | {1e3 * other:.2f} "
            f"| {other / mine:.1f} |"
        )


class _Recorder(gymnasium.Wrapper):
    """Keeps each episode's seed and actions."""

    def __init__(self, env):
        super().__init__(env)
        self.episodes = []

    def reset(self, *, seed=None, options=None):
        self.episodes.append((seed, []))
        return self.env.reset(seed=seed, options=options)

    def step(self, action):
        self.episodes[-1][1].append(action)
        return self.env.step(action)


def _replay(env, episodes, expert, features):
    for seed, actions in episodes:
        observation = env.reset(seed=seed)[0]
        for action in actions:
            features(observation)
            expert(observation)
            observation = env.step(action)[0]


def overhead():
    """The same episodes are replayed with nothing but the environment and the two callbacks."""
    lake = tasks.tabular_task("FrozenLake8x8")
    cart = ("CartPole-v1", tasks.cart_pole_expert, tasks.cart_pole_view)
    print(
        "| Environment | Policy | Steps | ms | Bare replay, ms | Added |\n|---|---|--:|--:|--:|--:|"
    )
    for name, expert, features, options in [
        (*cart, {}),
        (*cart, {"policy": "softmax"}),
        ("Pendulum-v1", lambda o: [max(-2.0, min(2.0, -10.0 * o[1] - 2.0 * o[2]))], np.asarray, {}),
        (lake.env, lambda s: lake.expert[s], lambda s: lake.features[s], {"episodes": 20}),
    ]:
        env = gymnasium.make(name)
        poise.imitate(recorder := _Recorder(env), expert, features, **options)
        ours = partial(poise.imitate, env, expert, features, **options)
        mine, bare = best_seconds(
            [ours, partial(_replay, env, recorder.episodes, expert, features)]
        )
        steps = sum(len(actions) for _, actions in recorder.episodes)
        print(
            f"| {name} | {options.get('policy', 'linear')} | {steps} | {1e3 * mine:.0f} "
            f"| {1e3 * bare:.0f} | {mine / bare - 1:.0%} |"
        )


def _mean_return(env, policy, episodes=20):
    total = 0
    for seed in range(episodes):
        observation, over = env.reset(seed=1000 + seed)[0], False
        while not over:
            observation, reward, terminated, truncated, _ = env.step(policy(observation))
            total, over = total + reward, terminated or truncated
    return total / episodes


def cartpole():
    """The fewest rounds after which 20 further episodes, which are not timed, average 490."""
    env = gymnasium.make("CartPole-v1")
    for episodes in (5, 3, 1):
        rows = []
        for seed in range(10):
            for rounds in range(30):
                start = time.process_time()
                result = poise.imitate(
                    env, tasks.cart_pole_expert, tasks.cart_pole_view, rounds, episodes, seed=seed
                )
                seconds = time.process_time() - start
                if _mean_return(env, result.policy) >= 490:
                    rows.append((seconds, result.expert_queries))
                    break
        seconds, queries = np.median(rows, axis=0)
        print(
            f"{episodes} a round: {len(rows)} of 10 seeds; "
            f"median {seconds:.3f} s, {queries:.0f} queries"
        )


def strategic():
    for reaction in (1, 2, 5, 20):
        task = tasks.StrategicClassifier(reaction)
        for method in ("auto", "greedy"):
            result = poise.retrain(task.fit, task.collect, task.start, method=method, max_calls=200)
            print(f"reaction {reaction}, {method}: {result.calls} refits, {result.status}")


def jolts(runs=1000):
    print("| Parameters | No jolt fell | Jolt of 0.1 | 1e-3 | 1e-6 |\n|--:|--:|--:|--:|--:|")
    for n in (1, 3, 10):
        passed, spared = [], 0
        for size in (0.1, 1e-3, 1e-6):
            for seed in range(runs):
                rng = np.random.default_rng(seed)
                fit = tasks.JoltedFit(n, size, lambda _, rng=rng: rng.random() < 0.2, seed)
                passed.append(poise.retrain(fit, np.asarray, np.zeros(n)).converged)
                spared += not any(fit.jolts)
        shares = [spared / len(passed), *np.reshape(passed, (3, -1)).mean(1)]
        print(f"| {n} | {' | '.join(f'{share:.1%}' for share in shares)} |")


if __name__ == "__main__":
    commands = {run.__name__: run for run in (native, overhead, cartpole, strategic, jolts)}
    for command in sys.argv[1:] or ["native"]:
        commands[command]()
