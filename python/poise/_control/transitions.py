"""Logged transitions, from a file, a DataFrame, a dictionary of arrays or a list of tuples."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from poise._arrays import Array, as_real, as_vector, is_data_frame
from poise._columns import Columns
from poise._numbers import is_number

_STATE = ("state", "states", "observation", "observations", "obs", "s")
_NAMES = {
    "state": _STATE,
    "next_state": (
        *(f"next_{name}" for name in _STATE),
        *(f"{n}_next" for n in _STATE),
        "new_state",
    ),
    "action": ("action", "actions", "a"),
    "reward": ("reward", "rewards", "r"),
    "terminated": ("terminated", "terminal", "terminals", "terminations", "is_terminal"),
    "done": ("done", "dones", "is_done"),
    "truncated": ("truncated", "truncations", "timeout", "timeouts"),
}
_FLAGS = ("terminated", "done", "truncated")
_MOST_COORDINATES = 256


class Log(NamedTuple):
    states: list[Any]
    """The distinct ones, as `features` is to receive them."""
    actions: list[Any]
    outcomes: Array
    """A row for each transition: state, action, next state, weight, reward, terminated."""


class _LogColumns(Columns):
    """Where an episode has ended, the next state does not matter, and may be blank."""

    ended: Any = ()
    before: Mapping[str, str] = {}
    """For each column of the next state, the column that stands in for it there."""

    def _column(self, name: str) -> list[str]:
        cells = super()._column(name)
        if name in self.before:
            stand_ins = super()._column(self.before[name])
            for row in np.flatnonzero(self.ended):
                cells[row] = stand_ins[row]
        return cells


def read_log(source: Any, state: Sequence[str] | None, **reading: str | None) -> Log:
    """`state` names the columns of a state that is a vector; `next_NAME` holds the next one."""
    if is_data_frame(source) and any(np.ndim(cell) for cell in source.iloc[:1].to_numpy().flat):
        source = {str(name): source[name].tolist() for name in source.columns}
    if isinstance(source, Path) or is_data_frame(source):
        return _assemble(_from_table(source, state, reading))
    if not isinstance(source, Mapping):
        if {len(row) if hasattr(row, "__len__") else 0 for row in source} != {5}:
            raise ValueError("give transitions as (state, action, reward, next state, terminated)")
        order = ("state", "action", "reward", "next_state", "terminated")
        source = dict(zip(order, zip(*source, strict=True), strict=True))
    return _assemble(_from_mapping(source))


def _from_mapping(source: Mapping[Any, Any]) -> dict[str, Any]:
    found = {
        name: values
        for key, values in source.items()
        for name, aliases in _NAMES.items()
        if str(key).lower() in aliases
    }
    if missing := [name for name in _NAMES if name not in found and name not in _FLAGS]:
        raise ValueError(
            f"the log has no {missing[0]!r}; give state, action, reward and next_state"
        )
    if len({len(values) for values in found.values()}) > 1 or len(found["state"]) == 0:
        raise ValueError("the log's columns must have the same length, of at least 1")
    for name in ("reward", *(flag for flag in _FLAGS if flag in found)):
        found[name] = as_vector(as_real(found[name], name).squeeze(), name).reshape(-1)
    return found


def _from_table(
    source: Any, state: Sequence[str] | None, reading: Mapping[str, str | None]
) -> dict[str, Any]:
    required = {name: _NAMES[name] for name in ("action", "reward")}
    optional = {name: _NAMES[name] for name in _FLAGS}
    if state is None:
        suffixes = ["", *(f"_{k}" for k in range(_MOST_COORDINATES + 1))]
        pairs = [(f"state{suffix}", f"next_state{suffix}") for suffix in suffixes]
        for name in ("state", "next_state"):
            optional |= {name + end: tuple(a + end for a in _NAMES[name]) for end in suffixes}
    else:
        pairs = [(name, f"next_{name}") for name in ([state] if isinstance(state, str) else state)]
        for name, following in pairs:
            required |= {name: (), following: (f"{name}_next",)}
        # A short alias, such as r, may be the name of a coordinate.
        required = {k: tuple(a for a in v if a not in required) for k, v in required.items()}
    columns = _LogColumns(source, required, optional, what="the log", **reading)

    pairs = [pair for pair in pairs if any(name in columns for name in pair)]
    absent = [name for pair in pairs for name in pair if name not in columns]
    if absent or not pairs:
        raise ValueError(
            f"{source if isinstance(source, Path) else 'the log'}: there is no column "
            f"{(absent or ['state'])[0]!r}; give state and next_state, or state_0, state_1, ... "
            "and next_state_0, ..., or name the state's columns with state="
        )
    found: dict[str, Any] = {"reward": columns.numbers("reward")}
    for flag in _FLAGS:
        if flag in columns:
            found[flag] = columns.numbers(flag)
            for row in np.flatnonzero((found[flag] != 0) & (found[flag] != 1))[:1]:
                columns.fail(int(row), f"the column {flag!r} must hold 0 or 1, or true or false")
    columns.ended, columns.before = _ended(found), {after: before for before, after in pairs}
    (found["action"],) = _labels(columns, "action")
    if len(pairs) == 1:
        found["state"], found["next_state"] = _labels(columns, *pairs[0])
    else:
        for name, names in zip(("state", "next_state"), zip(*pairs, strict=True), strict=True):
            found[name] = np.column_stack([columns.numbers(column) for column in names])
    return found


def _labels(columns: Columns, *names: str) -> list[Any]:
    """Columns of numbers, as integers if all are whole; or else of words."""
    cells = columns.text(names[0])
    sample = cells[:: len(cells) // 50 + 1]
    if 2 * sum(map(is_number, sample)) < len(sample):
        return columns.labels(*names)
    values = np.array([columns.numbers(name) for name in names])
    is_whole = (values == np.floor(values)).all() and np.abs(values).max() < 2**53
    return list(values.astype(np.int64) if is_whole else values)


def _distinct(values: Any, name: str) -> tuple[list[Any], Any]:
    """The distinct values, and the place of each value among them."""
    try:
        array = np.asarray(values)
        numeric = array.dtype.kind in "biuf"
    except ValueError:
        numeric = False
    if not numeric:
        places: dict[Any, int] = {}
        try:
            found = np.array([places.setdefault(value, len(places)) for value in values])
        except TypeError:
            return list(values), np.arange(len(values))
        return list(places), found
    if not np.isfinite(array).all():
        raise ValueError(f"the log has {name} that are missing or not finite; fill them in")
    if array.ndim == 1:
        distinct, found = np.unique(array, return_inverse=True)
        return distinct.tolist(), found
    # Rows compare as bytes many times faster than NumPy sorts them.
    rows = np.ascontiguousarray(array).reshape(len(array), -1)
    keys = rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    _, firsts, found = np.unique(keys, return_index=True, return_inverse=True)
    return list(array[firsts]), found


def _ended(found: dict[str, Any]) -> Any:
    if "terminated" in found:
        return found["terminated"] != 0
    # An episode that a time limit cut short could still have earned more.
    done = found.get("done", np.zeros(len(found["reward"])))
    return (done != 0) & (found.get("truncated", 0) == 0)


def _assemble(found: dict[str, Any]) -> Log:
    count, ended = len(found["reward"]), _ended(found)
    before, after = found["state"], found["next_state"]
    if isinstance(before, np.ndarray) and np.shape(after) == before.shape:
        over = np.reshape(ended, (-1,) + (1,) * (before.ndim - 1))
        both: Any = np.concatenate([before, np.where(over, before, after)])
    else:
        # What follows the end does not matter, and is often None.
        both = [*before, *(s if end else t for s, t, end in zip(before, after, ended, strict=True))]
    states, places = _distinct(both, "states")
    actions, taken = _distinct(found["action"], "actions")
    columns = [places[:count], taken, places[count:], np.ones(count), found["reward"], ended]
    return Log(states, actions, np.column_stack(columns))
