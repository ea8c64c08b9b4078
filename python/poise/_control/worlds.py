"""Gymnasium environments as the library steps them, here or on an executor's workers."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from poise import _core
from poise._arrays import as_vector
from poise._control.actions import actions_of
from poise._control.policy import Features, as_function
from poise._executors import as_executor, in_order
from poise._extras import import_extra

DEFAULT_HORIZON = 1000
_MOST_TASKS = 256


def gymnasium() -> Any:
    return import_extra("gymnasium", "gym")


@contextmanager
def opened(source: Any) -> Iterator[Any]:
    """The environment that an id names or a function makes, closed afterwards; or the one given."""
    if hasattr(source, "action_space") and not isinstance(source, type):
        yield source
        return
    if isinstance(source, str):
        try:
            env = gymnasium().make(source)
        except gymnasium().error.Error as error:
            raise ValueError(f"cannot make the environment {source!r:.80}: {error}") from None
    else:
        env = source() if callable(source) else None
    if not hasattr(env, "action_space"):
        raise ValueError(
            f"env is {source!r:.60}; give a Gymnasium environment, its id, a function that makes "
            "one, or a model such as TabularMDP"
        )
    try:
        yield env
    finally:
        env.close()


def time_limit(env: Any) -> int | None:
    """The least limit on the steps of an episode that the environment is known to have."""
    layers = [env]
    while hasattr(layers[-1], "env"):
        layers.append(layers[-1].env)
    limits = [vars(layer).get("_max_episode_steps") for layer in layers]
    limits.append(getattr(env.unwrapped, "max_episode_steps", None))
    if hasattr(env.unwrapped, "envs"):
        limits.append(time_limit(env.unwrapped.envs[0]))
    if hasattr(env, "num_envs") and env.spec is not None:
        limits.append(env.spec.max_episode_steps)
    return min((int(limit) for limit in limits if limit), default=None)


class World:
    """An environment with the caller's functions. The library reads these attributes."""

    def __init__(self, env: Any, expert: Any, features: Any) -> None:
        gym = gymnasium()
        self.env, self.expert = env, expert
        self.lanes = int(env.num_envs) if isinstance(env, gym.vector.VectorEnv) else 0
        space = env.single_action_space if self.lanes else env.action_space
        self.actions = actions_of(space, gym.spaces)
        if features is None:
            seen = env.single_observation_space if self.lanes else env.observation_space
            features = partial(gym.spaces.flatten, seen)
        self.features: Features = as_function(features, "features")
        if self.lanes:
            self._dtype = space.dtype
            self._iterate = partial(gym.vector.utils.iterate, env.observation_space)
            mode = getattr(env.unwrapped, "autoreset_mode", env.metadata.get("autoreset_mode"))
            self._resets_itself = getattr(mode, "name", "") != "DISABLED"
            kinds = (gym.vector.SyncVectorEnv, gym.vector.AsyncVectorEnv)
            self._seeds_each = isinstance(env.unwrapped, kinds)

    def count_features(self) -> int:
        first = self.reset_lanes([0])[0] if self.lanes else self.reset(0)
        return as_vector(self.features(first), "the vector of features").size

    def reset(self, seed: int) -> Any:
        return self.env.reset(seed=seed)[0]

    def reset_lanes(self, seeds: list[int]) -> list[Any]:
        seed = self._filled(seeds) if self._seeds_each else seeds[0]
        return list(self._iterate(self.env.reset(seed=seed)[0]))

    def step_lanes(self, actions: list[Any]) -> list[tuple[Any, ...]]:
        """For each lane, what a single environment's `step` would return."""
        batch = np.array(self._filled(actions), self._dtype)
        observed, rewards, terminated, truncated, info = self.env.step(batch)
        seen = list(self._iterate(observed))
        if "final_obs" in info:
            for lane in np.flatnonzero(info["_final_obs"]):
                seen[lane] = info["final_obs"][lane]
        flags = (terminated.tolist(), truncated.tolist())
        if not self._resets_itself and (ended := terminated | truncated).any():
            seen = copy.deepcopy(seen)
            self.env.reset(options={"reset_mask": ended})
        return list(zip(seen, rewards.tolist(), *flags, seen, strict=True))

    def _filled(self, values: list[Any]) -> list[Any]:
        """Spare lanes copy the first."""
        return values + values[:1] * (self.lanes - len(values))


class _Task(NamedTuple):
    source: Any
    expert: Any
    features: Any
    plan: _core.RolloutPlan
    first: int
    episodes: int


def _play(task: _Task) -> list[Any]:
    # Threads are handed the caller's own environment, which they must not share.
    source = copy.deepcopy(task.source) if hasattr(task.source, "action_space") else task.source
    with opened(source) as env:
        return task.plan.play(World(env, task.expert, task.features), task.first, task.episodes)


Collect = Callable[[_core.RolloutPlan, Callable[[], bool]], list[Any]]


def collector(executor: Any, source: Any, world: World) -> Collect | None:
    """What plays a plan's episodes on the executor's workers, each in its own environment."""
    if executor is None:
        return None
    pool = as_executor(executor)
    if source is world.env and isinstance(source.unwrapped, gymnasium().vector.AsyncVectorEnv):
        raise ValueError("an AsyncVectorEnv cannot be copied; give a function that makes one")

    def collect(plan: _core.RolloutPlan, stopped: Callable[[], bool]) -> list[Any]:
        # A vector environment's episodes share their lanes as they do in a serial run.
        width = max(world.lanes, 1)
        size = width * -(-plan.episodes // (width * _MOST_TASKS))
        tasks = [
            _Task(source, world.expert, world.features, plan, k, min(size, plan.episodes - k))
            for k in range(0, plan.episodes, size)
        ]
        return [log for logs in in_order(pool, _play, tasks, stopped) for log in logs]

    return collect
