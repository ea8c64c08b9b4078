"""Fitted Q-iteration that converges, or says why it cannot."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from poise import _core
from poise._arguments import checked
from poise._arrays import as_tensor, is_data_frame
from poise._control.actions import MOST_ACTIONS, Actions, Labelled, Numbered
from poise._control.models import TabularMDP, why_no_table
from poise._control.options import check_columns, is_first, method_name, whole
from poise._control.policy import Features, Policy, as_function, feature_matrix, one_hot
from poise._control.results import Estimate, RefitResult, convert
from poise._control.worlds import DEFAULT_HORIZON, World, collector, opened, time_limit
from poise._files import PathLike
from poise._progress import ProgressOption, reporting
from poise._result import build_result

_Fitted = tuple[dict[str, Any], Features, Actions]
_Tables = dict[str, ArrayLike | None]
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".parquet", ".npz", ".gz")


@dataclass(frozen=True, eq=False, repr=False)
class FittedQResult(RefitResult):
    """`x` is the weights of Q, row by row. The certificate is for the data that were used."""

    policy: Policy
    """Greedy for Q. Its `scores` are the values Q."""
    fit: Literal["averager", "least-squares"]
    reward: Estimate | None
    """The policy's expected return over an episode, undiscounted. A log cannot tell it."""
    dead_ends: int = 0
    """How many states the data lead to and show no action in. Their values are guesses."""


@checked
def fitted_q(
    env: Any,
    features: Any = None,
    discount: float = 0.99,
    *,
    fit: Literal["averager", "least-squares"] | None = None,
    ridge: float = 0.0,
    temperature: float | None = None,
    weights: ArrayLike | None = None,
    method: str | None = None,
    damping: float | None = None,
    x0: ArrayLike | None = None,
    episodes: int = 100,
    rounds: int | None = None,
    horizon: int | None = None,
    seed: int = 0,
    executor: Any = None,
    state: Sequence[str] | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    tol: float | None = None,
    max_seconds: float | None = None,
    max_calls: float | None = None,
    checkpoint: PathLike | None = None,
    progress: ProgressOption = False,
) -> FittedQResult:
    """Fit Q(s, a), linear in `features(s)` for each action, to its own Bellman targets.

    Args:
        env: A Gymnasium environment, its id or a function that makes one, used through its exact
            table if it has one; a `TabularMDP`; or logged transitions, as a file, a DataFrame, a
            dictionary of arrays or a list of (state, action, reward, next state, terminated).
        features: `features(observation)` gives a vector. For numbered states also a matrix with a
            row for each, or None for a feature of its own for each state.
        discount: Between 0 and 1.
        fit: By default the averager, which always converges, unless a feature is negative or
            there is a ridge.
        ridge: Least squares adds ridge |weights|^2 / 2 to its mean loss.
        temperature: Explore by the softmax of Q / temperature. By default exploration is fixed.
        weights: On a table, the fixed weight of each state and action; by default equal.
        method: "auto"; or "greedy", the classic iteration, "damped" or "follow-the-leader".
        damping: For "damped": the share of the way to each refit; by default 1/2.
        x0: The first weights; by default 0.
        episodes: In each batch, if the environment has no table.
        rounds: The number of batches; by default 1, or 10 with a temperature.
        horizon: The most steps of an episode; by default the environment's limit, or 1000.
        seed: It determines every episode.
        executor: A `concurrent.futures` executor or a Dask client, to play the episodes on.
        state: In a table of transitions, the state's columns; `next_NAME` holds the next one's.
        decimal: A file's decimal mark, if a message asks for it.
        sheet: A workbook's sheet.
        encoding: A file's encoding; by default UTF-8.
        tol: How far a refit may move the weights. By default 1e-8, scaled with the rewards if the
            largest is below 1 or above 1000.
        max_seconds: By default 600.
        max_calls: The most refits; by default a million.
        checkpoint: A file from which a second run goes on, to the bits of an unbroken one.
        progress: True for a bar on a terminal, or a function that takes a `Progress`.

    >>> log = [("far", "walk", 0, "near", False), ("near", "walk", 1, None, True)]
    >>> fitted_q(log, discount=0.9).policy.scores("far").round(6)
    array([0.9])
    """
    tables = {"weights": weights, "x0": x0}
    stop = _core.StopRule(None, tol, max_seconds, max_calls, checkpoint)
    if rounds is None:
        rounds = 1 if temperature is None else 10
    with reporting(progress, stop) as report:
        options = _core.FittedQOptions(
            discount,
            is_first(fit, "fit", "averager", "least-squares"),
            ridge,
            temperature,
            None if weights is None else as_tensor(weights, "weights").ravel(),
            method_name(method),
            damping,
            None if x0 is None else as_tensor(x0, "x0").ravel(),
            stop,
            report,
        )
        if isinstance(env, TabularMDP):
            if horizon is not None:
                raise ValueError("a TabularMDP has its own horizon; leave it out")
            fields, seen, actions = _on_table(options, env, features, tables)
        elif _is_log(env):
            reading = {"decimal": decimal, "sheet": sheet, "encoding": encoding}
            fields, seen, actions = _on_log(options, env, features, tables, state, reading)
        else:
            plan = (episodes, horizon, seed, rounds)
            fields, seen, actions = _on_environment(options, env, features, tables, executor, *plan)
    fields["policy"] = Policy(fields["policy"], seen, actions)
    convert(fields, Estimate, "reward")
    return build_result(FittedQResult, fields)


def _is_log(source: object) -> bool:
    if isinstance(source, str):
        return source.lower().endswith(_TABLE_SUFFIXES) or os.path.isfile(source)  # noqa: PTH113
    return isinstance(source, os.PathLike | Mapping | Sequence | np.ndarray) or is_data_frame(
        source
    )


def _on_table(
    options: _core.FittedQOptions, mdp: TabularMDP, features: Any, tables: _Tables
) -> _Fitted:
    check_columns(mdp.actions, **tables)
    seen = one_hot(mdp.states) if features is None else as_function(features, "features")
    fields = options.on_table(mdp._native, feature_matrix(seen, range(mdp.states)))
    return fields, seen, Numbered(mdp.actions)


class _OwnFeature:
    """A feature for each state of a log."""

    def __init__(self, states: list[Any]) -> None:
        if any(isinstance(state, dict) for state in states):
            raise ValueError("the states are dictionaries; give features, a function of one")
        self._places = {self._key(state): k for k, state in enumerate(states)}
        self.rows = one_hot(len(states))

    @staticmethod
    def _key(state: Any) -> Any:
        return tuple(np.ravel(state).tolist()) if isinstance(state, np.ndarray | list) else state

    def __call__(self, state: Any) -> Any:
        if self._key(state) not in self._places:
            raise ValueError(f"the log has no state {state!r:.60}; give features, to generalise")
        return self.rows(self._places[self._key(state)])


def _on_log(
    options: _core.FittedQOptions,
    source: Any,
    features: Any,
    tables: _Tables,
    state: Sequence[str] | None,
    reading: dict[str, str | None],
) -> _Fitted:
    from poise._control.transitions import read_log

    log = read_log(
        Path(source) if isinstance(source, str | os.PathLike) else source, state, **reading
    )
    if len(log.actions) > MOST_ACTIONS:
        raise ValueError(
            f"the log has {len(log.actions)} different actions, and the limit is {MOST_ACTIONS}; "
            "round them to a few"
        )
    check_columns(len(log.actions), **tables)
    if features is None:
        own = _OwnFeature(log.states)
        seen: Features = own
        matrix = feature_matrix(own.rows, range(len(log.states)))
    else:
        seen = as_function(features, "features")
        matrix = feature_matrix(seen, log.states)
    fields = options.on_log(log.outcomes.reshape(-1), len(log.actions), matrix)
    if fields["dead_ends"]:
        warnings.warn(
            f"the log leads to states in which it shows no action ({fields['dead_ends']} of them), "
            "so their values are guesses; mark where episodes end as terminated, or add rows",
            stacklevel=4,
        )
    return fields, seen, Labelled(log.actions)


def _on_environment(
    options: _core.FittedQOptions,
    source: Any,
    features: Any,
    tables: _Tables,
    executor: Any,
    episodes: int,
    horizon: int | None,
    seed: int,
    rounds: int,
) -> _Fitted:
    with opened(source) as env:
        if why_no_table(env) is None:
            return _on_table(options, TabularMDP.from_gymnasium(env, horizon), features, tables)
        world = World(env, None, features)
        check_columns(world.actions.count, **tables)
        steps = (time_limit(env) or DEFAULT_HORIZON) if horizon is None else horizon
        fields = options.on_samples(
            world.actions.blank_policy(world.count_features()),
            world,
            collector(executor, source, world),
            whole(episodes, "episodes", 1),
            whole(steps, "horizon", 1),
            whole(seed, "seed"),
            whole(rounds, "rounds", 1),
        )
    return fields, world.features, world.actions
