"""An environment's actions, to and from the library's: a number from 0, or a vector."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from poise import _core
from poise._arrays import Array, as_real

MOST_ACTIONS = 2048


class Actions:
    count = 0
    """How many there are, or 0 for vectors between `lower` and `upper`."""
    lower: Sequence[float] | Array = ()
    upper: Sequence[float] | Array = ()
    plain = False
    """Whether they are the integers from 0."""
    blank: Callable[[], Any] | None = None
    """Makes an action of float32 or float64, for the library to fill in."""

    def encode(self, action: Any) -> Any:
        """The expert's action as the library's. The library checks its range."""
        raise NotImplementedError

    def decode(self, action: Any) -> Any:
        raise NotImplementedError

    def blank_policy(self, features: int) -> _core.Policy:
        weights = np.zeros(features * (self.count or len(self.lower)))
        return _core.Policy(self.count, self.lower, self.upper, False, weights, False)


def _numbers(action: Any, size: int) -> Array:
    values = as_real(action, "the expert's action")
    if action is None or values.size != size:
        wanted = "one number" if size == 1 else f"{size} numbers"
        raise ValueError(f"the expert gave {action!r:.60}; an action here is {wanted}")
    return values.astype(np.float64).reshape(-1)


class Numbered(Actions):
    def __init__(self, count: int, start: int = 0) -> None:
        self.count, self._start, self.plain = count, start, start == 0

    def encode(self, action: Any) -> float:
        value = float(action) if isinstance(action, np.bool_ | int) else _numbers(action, 1)[0]
        if not (0 <= value - self._start < self.count and value % 1 == 0):
            raise ValueError(
                f"the expert gave the action {value:g}; it must be a whole number from "
                f"{self._start} to {self._start + self.count - 1}"
            )
        return value - self._start

    def decode(self, action: int) -> int:
        return action + self._start


class Labelled(Actions):
    """The actions that a log names."""

    def __init__(self, labels: list[Any]) -> None:
        self.count, self._labels = len(labels), labels

    def decode(self, action: int) -> Any:
        return self._labels[action]


class Combined(Actions):
    """Several choices at once. Each combination is one action."""

    def __init__(self, sizes: Any, starts: Any, dtype: Any) -> None:
        self._sizes = tuple(sizes.ravel().tolist())
        self._starts, self._dtype = starts, dtype
        self.count = math.prod(self._sizes)
        if self.count > MOST_ACTIONS:
            raise ValueError(
                f"the actions form {self.count} combinations; the limit is {MOST_ACTIONS}"
            )

    def encode(self, action: Any) -> int:
        places = _numbers(action, len(self._sizes)) - self._starts.ravel()
        if not ((places >= 0) & (places < self._sizes) & (places == np.floor(places))).all():
            raise ValueError(f"the expert gave {action!r:.60}, which is not in the action space")
        return int(np.ravel_multi_index(tuple(places.astype(int)), self._sizes))

    def decode(self, action: int) -> Any:
        places = np.reshape(np.unravel_index(action, self._sizes), self._starts.shape)
        return (places + self._starts).astype(self._dtype)


class Bounded(Actions):
    def __init__(self, lower: Any, upper: Any) -> None:
        self._shape, self._dtype = lower.shape, lower.dtype
        if lower.dtype.char in "fd":
            self.blank = partial(np.empty, lower.shape, lower.dtype)
        self._whole = lower.dtype.kind != "f"
        self.lower, self.upper = lower.astype(float).ravel(), upper.astype(float).ravel()

    def encode(self, action: Any) -> Array:
        return _numbers(action, len(self.lower))

    def decode(self, action: Array) -> Any:
        return (action.round() if self._whole else action).astype(self._dtype).reshape(self._shape)


def actions_of(space: Any, spaces: Any) -> Actions:
    """`spaces` is the module gymnasium.spaces."""
    if isinstance(space, spaces.Discrete):
        return Numbered(int(space.n), int(space.start))
    if isinstance(space, spaces.Box):
        return Bounded(space.low, space.high)
    if isinstance(space, spaces.MultiDiscrete):
        return Combined(space.nvec, space.start, space.dtype)
    if isinstance(space, spaces.MultiBinary):
        return Combined(np.full(space.shape, 2), np.zeros(space.shape, int), space.dtype)
    raise ValueError(
        f"the action space is {space!r:.80}; wrap the environment so that it is Discrete, Box, "
        "MultiDiscrete or MultiBinary"
    )
