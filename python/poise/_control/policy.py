"""A fitted policy, and the features that it sees."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from poise import _core
from poise._arrays import Array, as_matrix, as_real, as_vector, is_sparse
from poise._control.actions import Actions

Features = Callable[[Any], ArrayLike]


class Policy:
    """Call it with an observation for an action. It pickles if its features do."""

    def __init__(
        self, native: _core.Policy, features: Features, actions: Actions, seed: int = 0
    ) -> None:
        self._native, self._actions, self._seed = native, actions, seed
        self._random: np.random.Generator | None = None
        self.features = features

    def __call__(self, observation: Any) -> Any:
        """A softmax policy draws its action, from a stream that the run's seed started."""
        draw = 0.0
        if self._native.softmax:
            self._random = self._random or np.random.default_rng(self._seed)
            draw = self._random.random()
        action = self._native.act(self.features(observation), draw)
        return self._actions.decode(int(action[0]) if self._actions.count else action)

    @property
    def weights(self) -> Array:
        """A row for each feature, and a column for each action or coordinate of one."""
        return self._native.weights

    @property
    def actions(self) -> list[Any]:
        """The action that each column of `weights` stands for; empty if they are continuous."""
        return list(map(self._actions.decode, range(self._actions.count)))

    def scores(self, observation: Any) -> Array:
        """One for each column of `weights`. After fitted Q-iteration they are the values Q."""
        return self._native.scores(self.features(observation))

    def probabilities(self, observation: Any) -> Array:
        if not self._actions.count:
            raise ValueError("the actions are continuous, and have no probabilities")
        return self._native.probabilities(self.features(observation))

    def __repr__(self) -> str:
        kind = "softmax" if self._native.softmax else "linear"
        return f"<{kind} policy on {len(self.weights)} features>"


class Lookup:
    """A table with a row for each state, as a function of the state."""

    def __init__(self, table: Any, name: str) -> None:
        self.table = table.tocsr() if is_sparse(table) else as_real(table, name)
        self._name = name
        if self.table.ndim == 0:
            raise ValueError(f"{name} is {table!r:.60}; give a function, or a row for each state")

    def __call__(self, state: Any) -> Any:
        if not (np.ndim(state) == 0 and state in range(self.table.shape[0])):
            raise ValueError(
                f"{self._name} is a table for the states 0 to {self.table.shape[0] - 1}, and the "
                f"observation is {state!r:.60}; give a function of the observation"
            )
        row: Any = self.table[[int(state)]]
        return (row.toarray() if is_sparse(row) else row)[0]


def as_function(given: Any, name: str) -> Callable[[Any], Any]:
    return given if callable(given) else Lookup(given, name)


def one_hot(states: int) -> Lookup:
    from scipy.sparse import identity

    return Lookup(identity(states, format="csr"), "features")


def feature_matrix(features: Features, states: Iterable[Any]) -> _core.Matrix:
    """A row for each of the states."""
    if not isinstance(features, Lookup) or not isinstance(states, range):
        return as_matrix(_stacked([features(state) for state in states]), "the features")[0]
    table = features.table
    return as_matrix(table[:, None] if table.ndim == 1 else table, "the features")[0]


def _stacked(rows: list[Any]) -> Array:
    try:
        table = np.array(rows)
        if table.dtype.kind in "biuf" and table.ndim <= 2:
            return table.reshape(len(rows), -1)
    except ValueError:
        pass  # the slower way below says what is wrong
    vectors = [as_vector(row, "the vector of features").reshape(-1) for row in rows]
    if len(lengths := sorted({len(vector) for vector in vectors})) > 1:
        raise ValueError(
            f"features gave {lengths[-1]} numbers for one observation and {lengths[0]} for "
            "another; it must always give as many"
        )
    return np.array(vectors)
