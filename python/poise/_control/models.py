"""Worlds that are known exactly: tables of transitions, and linear systems."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from poise import _core
from poise._arguments import checked
from poise._arrays import Array, as_matrix, as_real, as_tensor, as_vector, is_sparse
from poise._control.options import whole
from poise._control.worlds import DEFAULT_HORIZON, gymnasium, opened, time_limit

_HARMLESS_WRAPPERS = {"TimeLimit", "OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics"}


class TabularMDP:
    """Finitely many states and actions, numbered from 0, played for `horizon` steps.

    Args:
        transitions: `transitions[s, a, t]`, the chance of going from s to t; or a sparse matrix
            with the row `s * actions + a`.
        rewards: By state and action, by state alone, or by (s, a, t).
        start: The first state, or a probability for each. By default all are as likely.
        horizon: The most steps of an episode.
        terminal: The states whose entry ends an episode.

    >>> stay_or_go = TabularMDP([[[1, 0], [0, 1]], [[0, 1], [0, 1]]], [0, 1], start=0, horizon=10)
    >>> stay_or_go.expected_return(stay_or_go.optimal_actions())
    9.0
    """

    def __init__(
        self,
        transitions: Any,
        rewards: ArrayLike,
        start: ArrayLike | None = None,
        horizon: int = 100,
        terminal: ArrayLike = (),
    ) -> None:
        shape, (s, a, t), chances = _entries(transitions)
        earned = as_tensor(rewards, "rewards")
        if earned.ndim == 0 or earned.shape != shape[: earned.ndim]:
            raise ValueError(
                f"rewards has shape {earned.shape}; it must be {shape[:1]}, {shape[:2]} or {shape}"
            )
        ends = np.isin(t, _terminal_states(terminal, shape[0]))
        outcomes = np.column_stack([s, a, t, chances, earned[(s, a, t)[: earned.ndim]], ends])
        self.__setstate__((*shape[:2], outcomes, _start(start, shape[0]), horizon))

    @classmethod
    def from_gymnasium(cls, env: Any, horizon: int | None = None) -> TabularMDP:
        """The exact table of an environment, or its id, that has one, as the toy-text ones do.

        `horizon` is by default its time limit, or 1000.
        """
        with opened(env) as made:
            if obstacle := why_no_table(made):
                raise ValueError(f"the environment has no exact table: {obstacle}")
            states, actions = int(made.observation_space.n), int(made.action_space.n)
            outcomes = _outcomes_of(made.unwrapped.P, states, actions)
            start = getattr(made.unwrapped, "initial_state_distrib", None)
            if start is None:
                firsts = [made.reset(seed=seed)[0] for seed in range(1000)]
                start = np.bincount(firsts, minlength=states) / len(firsts)
            if horizon is None:
                horizon = time_limit(made) or DEFAULT_HORIZON
        mdp = cls.__new__(cls)
        mdp.__setstate__((states, actions, outcomes, as_vector(start, "the start"), horizon))
        return mdp

    def __getstate__(self) -> tuple[Any, ...]:
        return self.states, self.actions, self._outcomes, self._start, self.horizon

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.states: int = state[0]
        self.actions: int = state[1]
        self._outcomes, self._start = state[2].reshape(-1), state[3]
        self.horizon = whole(state[4], "horizon", 1)
        self._native = _core.TabularMDP(*self.__getstate__())

    @checked
    def optimal_actions(self, discount: float = 0.99) -> NDArray[np.int64]:
        """An optimal action for each state, and of several the lowest."""
        return np.array(self._native.optimal_actions(discount))

    def expected_return(self, policy: Any) -> float:
        """The exact return of a policy: a `Policy`, a function, actions or their probabilities."""
        return self._native.expected_return(self.probabilities(policy, "the policy").ravel())

    def probabilities(self, policy: Any, name: str = "the policy") -> Array:
        """The same policy as a table of probabilities by state and action."""
        if isinstance(policy, Mapping):
            policy = policy.get
        if callable(policy):
            policy = list(map(getattr(policy, "probabilities", policy), range(self.states)))
        table = as_tensor(policy, f"{name}'s actions")
        if table.shape == (self.states, self.actions):
            return table
        if table.shape not in ((self.states,), (self.states, 1)):
            raise ValueError(
                f"{name} has shape {table.shape}; give an action for each of the {self.states} "
                f"states, or {self.actions} probabilities for each"
            )
        chosen: NDArray[np.bool_] = table.reshape(-1, 1) == np.arange(self.actions)
        if np.count_nonzero(chosen) < self.states:
            state = int(np.argmin(chosen.any(axis=1)))
            raise ValueError(
                f"{name} gave the action {table.flat[state]:g} in state {state}; it must be a "
                f"whole number from 0 to {self.actions - 1}"
            )
        return chosen.astype(np.float64)

    def __repr__(self) -> str:
        return f"<TabularMDP: {self.states} states, {self.actions} actions, {self.horizon} steps>"


def why_no_table(env: Any) -> str | None:
    """Why `env.unwrapped.P` does not describe this environment; None if it does."""
    spaces = (env.observation_space, env.action_space)
    numbered = all(isinstance(s, gymnasium().spaces.Discrete) and s.start == 0 for s in spaces)
    if not (numbered and hasattr(env.unwrapped, "P")):
        return "it needs numbered states and actions, and the attribute P"
    if getattr(env.unwrapped, "fickle_passenger", False):
        return "its table leaves out the fickle passenger"
    while env is not env.unwrapped:
        if type(env).__name__ not in _HARMLESS_WRAPPERS:
            return f"its wrapper {type(env).__name__} may change what the table says"
        env = env.env
    return None


def _outcomes_of(table: Any, states: int, actions: int) -> Array:
    try:
        rows = [
            (s, a, after, chance, reward, ended)
            for s in range(states)
            for a in range(actions)
            for chance, after, reward, ended in table[s][a]
        ]
        return np.array(rows, dtype=float)
    except (LookupError, TypeError, ValueError) as error:
        raise ValueError(
            "P[state][action] must list (probability, next state, reward, terminated) for every "
            f"state and action ({error!r:.80})"
        ) from None


def _entries(transitions: Any) -> tuple[tuple[int, ...], tuple[Any, ...], Array]:
    """The shape (states, actions, states), and the places and values of the entries not 0."""
    if is_sparse(transitions):
        pairs, states = transitions.shape
        if states == 0 or pairs % states != 0:
            raise ValueError(
                f"transitions is {pairs} x {states}; give a row for each state and action"
            )
        entries, actions = transitions.tocoo(), pairs // states
        return (states, actions, states), (*divmod(entries.row, actions), entries.col), entries.data
    table = as_tensor(transitions, "transitions")
    if table.ndim != 3 or table.shape[0] != table.shape[2]:
        raise ValueError(
            f"transitions has shape {table.shape}; it must be (states, actions, states). If the "
            "actions come first, use transitions.swapaxes(0, 1)"
        )
    places = table.nonzero()
    return table.shape, places, table[places]


def _terminal_states(terminal: Any, states: int) -> Any:
    given = as_real(sorted(terminal) if isinstance(terminal, set) else terminal, "terminal")
    if given.dtype.kind == "b" and given.shape == (states,):
        return np.flatnonzero(given)
    if given.dtype.kind == "b" or not np.isin(given, np.arange(states)).all():
        raise ValueError(f"terminal must list states from 0 to {states - 1}, or mark each")
    return given


def _start(start: Any, states: int) -> Array:
    if start is None:
        return np.ones(states) / max(states, 1)
    if np.ndim(start) > 0:
        return as_vector(start, "start").copy()
    if start not in range(states):
        raise ValueError(f"start is {start!r:.60}; the states are 0 to {states - 1}")
    return np.array(np.arange(states) == start, np.float64)


class LinearQuadratic:
    """x' = A x + B u + noise, at a cost of x'Qx + u'Ru averaged over `horizon` steps.

    The noise and the first state have mean 0 and the covariances `noise` and `start`. A number
    stands for that multiple of the identity. A gain K stands for the control u = -K x.

    >>> LinearQuadratic(A=1, B=1).optimal_gain().round(6)
    array([[0.618034]])
    """

    def __init__(
        self,
        A: ArrayLike,
        B: ArrayLike,
        Q: ArrayLike = 1.0,
        R: ArrayLike = 1.0,
        noise: ArrayLike = 1.0,
        start: ArrayLike = 1.0,
        horizon: int = 50,
    ) -> None:
        a, b = np.atleast_2d(as_tensor(A, "A")), np.atleast_1d(as_tensor(B, "B"))
        b = b[:, None] if b.ndim == 1 else b
        self.states: int = len(a)
        self.inputs: int = b.shape[-1]
        self.horizon = whole(horizon, "horizon", 1)
        terms = {"A": a.copy(), "B": b.copy()}
        for name, given in {"Q": Q, "R": R, "noise": noise, "start": start}.items():
            term = as_tensor(given, name)
            size = self.inputs if name == "R" else self.states
            terms[name] = (
                np.diag(np.full(size, term) if term.ndim == 0 else term)
                if term.ndim < 2
                else term.copy()
            )
        self._terms = tuple(terms.values())
        a_, b_, q, r, shocks, first = (as_matrix(term, name)[0] for name, term in terms.items())
        self._native = _core.LinearQuadratic(a_, b_, q, r, shocks, first, self.horizon)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (*self._terms, self.horizon)

    def optimal_gain(self) -> Array:
        """The gain that is optimal over an endless horizon, from the Riccati equation."""
        return self._native.optimal_gain().reshape(self.inputs, self.states)

    def cost(self, gain: ArrayLike) -> float:
        """The exact expected cost."""
        return self._native.cost(as_rows(gain, "the gain"))

    def __repr__(self) -> str:
        return (
            f"<LinearQuadratic: {self.states} states, {self.inputs} inputs, {self.horizon} steps>"
        )


def as_rows(values: object, name: str) -> _core.Matrix:
    """A matrix, of which a vector is the one row."""
    return as_matrix(np.atleast_2d(as_real(values, name)), name)[0]
