"""Imitation learning that settles on its own distribution of states."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from poise import _core
from poise._arguments import checked
from poise._arrays import Array, as_tensor, as_vector
from poise._control.actions import Actions, Bounded, Numbered
from poise._control.models import LinearQuadratic, TabularMDP, as_rows
from poise._control.options import check_columns, is_first, method_name, whole
from poise._control.policy import Features, Policy, as_function, feature_matrix, one_hot
from poise._control.results import Estimate, RefitResult, Stability, convert
from poise._control.worlds import DEFAULT_HORIZON, World, collector, opened, time_limit
from poise._files import PathLike
from poise._progress import ProgressOption, reporting
from poise._result import build_result

_Fitted = tuple[dict[str, Any], Features, Actions]


@dataclass(frozen=True, eq=False, repr=False)
class ImitationResult(RefitResult):
    """`x` is the policy's weights, row by row. None is what a stopped run had not yet measured."""

    policy: Policy
    reward: Estimate | None
    """The policy's expected return. On a linear system that is minus the cost."""
    expert_reward: Estimate | None
    cloning_reward: Estimate | None
    """The return of behaviour cloning, the fit to the expert's own episodes."""
    gap: Estimate | None
    """The policy's loss on its own states, less that of the best policy for those states."""
    dynamic_regret: Estimate
    """The sum of the rounds' gaps."""
    expert_queries: int
    rounds: dict[str, Array]
    """For each finished round: weights, gap, reward, expert_share and expert_queries so far."""
    stability: Stability | None
    """What greedy refits do here, if that was asked and the run converged."""


@checked
def imitate(
    env: Any,
    expert: Any = None,
    features: Any = None,
    rounds: int | None = None,
    episodes: int = 5,
    ridge: float | None = None,
    seed: int = 0,
    executor: Any = None,
    *,
    method: str | None = None,
    policy: Literal["linear", "softmax"] | None = None,
    mixing: float = 0.0,
    damping: float | None = None,
    step: float | None = None,
    x0: ArrayLike | None = None,
    horizon: int | None = None,
    stability: bool = False,
    tol: float | None = None,
    max_seconds: float | None = None,
    checkpoint: PathLike | None = None,
    progress: ProgressOption = False,
) -> ImitationResult:
    """Learn a policy that agrees with `expert` on the states that the policy itself visits.

    Args:
        env: A Gymnasium environment, single or vector; its id; or a function that makes one. A
            `TabularMDP` or a `LinearQuadratic` is solved exactly, with no episodes.
        expert: `expert(observation)` gives an action. For a `TabularMDP` also a table of actions or
            probabilities, and for a `LinearQuadratic` a gain; for both, None is the optimal one.
        features: `features(observation)` gives a vector; None is the flattened observation. For
            numbered states also a matrix with a row for each. For a `LinearQuadratic`, the matrix
            C of what the learner sees, C x.
        rounds: By default 10. On an exact model 100, or for the default method until it converges.
        episodes: In each round.
        ridge: The loss is its mean over states plus ridge |weights|^2 / 2. By default it acts on
            standardised features, and a `LinearQuadratic` has none.
        seed: It determines every episode.
        executor: A `concurrent.futures` executor or a Dask client, to play the episodes on. The
            result has the same bits as without one.
        method: "auto", "cloning", "dagger", "greedy", "damped", "aggrevate", "gradient" or
            "mirror-descent".
        policy: By default softmax on a `TabularMDP`, and otherwise linear.
        mixing: For "dagger" and "aggrevate": in round n the expert acts with chance mixing**n.
        damping: For "damped": the share of the way to each refit; by default 1/2.
        step: For "gradient" and "mirror-descent": a constant step, in place of a falling one.
        x0: The first weights; by default those of behaviour cloning.
        horizon: The most steps of an episode; by default the environment's limit, or 1000.
        stability: On an exact model, spend further refits to tell what greedy refits would do.
        tol: Stop once a refit moves the weights by at most this; on an exact model 1e-8.
        max_seconds: By default 600.
        checkpoint: A file from which a second run goes on, to the bits of an unbroken one.
        progress: True for a bar on a terminal, or a function that takes a `Progress`.

    >>> plant = LinearQuadratic(A=[[-0.5, 1], [0.5, 0.5]], B=[1, 0.5], R=0.1)
    >>> result = imitate(plant, features=[1, 0], stability=True)
    >>> round(-result.reward, 4), round(-result.cloning_reward), result.stability.verdict
    (8.2502, 4501, 'oscillates')
    """
    rounds = None if rounds is None else whole(rounds, "rounds")
    seed = whole(seed, "seed")
    exact = isinstance(env, TabularMDP | LinearQuadratic)
    if exact and (executor is not None or horizon is not None):
        raise ValueError("an exact model plays no episodes; leave out executor and horizon")
    stop = _core.StopRule(
        tol, None, max_seconds, 10 if rounds is None and not exact else rounds, checkpoint
    )
    with reporting(progress, stop) as report:
        options = _core.ImitationOptions(
            method_name(method),
            is_first(policy, "policy", "softmax", "linear"),
            rounds,
            ridge,
            mixing,
            damping,
            step,
            None if x0 is None else as_tensor(x0, "x0").ravel(),
            stability,
            stop,
            report,
        )
        if isinstance(env, TabularMDP):
            check_columns(env.actions, x0=x0)
            fields, seen, actions = _on_table(options, env, expert, features)
        elif isinstance(env, LinearQuadratic):
            check_columns(env.inputs, x0=x0)
            fields, seen, actions = _on_system(options, env, expert, features)
        else:
            plan = (whole(episodes, "episodes", 1), horizon, seed, x0)
            fields, seen, actions = _on_samples(options, env, expert, features, executor, *plan)
    fields["policy"] = Policy(fields["policy"], seen, actions, seed)
    convert(fields, Estimate, "reward", "expert_reward", "cloning_reward", "gap", "dynamic_regret")
    convert(fields, Stability, "stability")
    table = fields["rounds"].reshape(-1, 4 + len(fields["x"]))
    names = ("gap", "reward", "expert_share", "expert_queries")
    fields["rounds"] = {"weights": table[:, 4:], **dict(zip(names, table.T, strict=False))}
    return build_result(ImitationResult, fields)


def _on_table(
    options: _core.ImitationOptions, mdp: TabularMDP, expert: Any, features: Any
) -> _Fitted:
    seen = one_hot(mdp.states) if features is None else as_function(features, "features")
    taught = mdp.probabilities(mdp.optimal_actions() if expert is None else expert, "the expert")
    fields = options.on_table(mdp._native, taught.ravel(), feature_matrix(seen, range(mdp.states)))
    return fields, seen, Numbered(mdp.actions)


def _on_system(
    options: _core.ImitationOptions, system: LinearQuadratic, expert: Any, features: Any
) -> _Fitted:
    if expert is None:
        gain = system.optimal_gain()
    else:
        gain = -_matrix_of(expert, system.states, "expert") if callable(expert) else expert
    if callable(features):
        features = _matrix_of(features, system.states, "features")
    view = np.eye(system.states) if features is None else as_tensor(features, "features")
    view = np.array(view, ndmin=2)
    fields = options.on_system(
        system._native, as_rows(gain, "the expert's gain"), as_rows(view, "features")
    )
    reach = np.full(system.inputs, np.inf)
    return fields, partial(np.dot, view), Bounded(-reach, reach)


def _matrix_of(function: Features, states: int, name: str) -> Array:
    """The matrix of a function of the state, which is refused unless it seems linear."""
    points = np.vstack([np.eye(states), np.outer([-0.01, 1.3, -50], np.cos(np.arange(states)))])
    images = [as_vector(function(x.copy()), f"the result of {name}").ravel() for x in points]
    if len({len(image) for image in images}) == 1:
        matrix = np.array(images[:states])
        slack = 1e-5 * np.abs(points) @ np.abs(matrix)
        if (np.abs(points @ matrix - images) <= slack).all():
            return matrix.T
    raise ValueError(
        f"on a LinearQuadratic, {name} must be linear in the state; for others, simulate the "
        "system as a Gymnasium environment"
    )


def _on_samples(
    options: _core.ImitationOptions,
    source: Any,
    expert: Any,
    features: Any,
    executor: Any,
    episodes: int,
    horizon: int | None,
    seed: int,
    x0: ArrayLike | None,
) -> _Fitted:
    if expert is None:
        raise ValueError("expert is None; give a function from an observation to an action")
    with opened(source) as env:
        world = World(env, as_function(expert, "expert"), features)
        check_columns(world.actions.count or len(world.actions.lower), x0=x0)
        steps = (time_limit(env) or DEFAULT_HORIZON) if horizon is None else horizon
        fields = options.on_samples(
            world.actions.blank_policy(world.count_features()),
            world,
            collector(executor, source, world),
            episodes,
            whole(steps, "horizon", 1),
            seed,
        )
    return fields, world.features, world.actions
