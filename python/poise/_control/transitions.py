"""Logged transitions, from a file, a DataFrame, a dictionary of arrays or a list of tuples."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from poise._arrays import Array, as_real, as_vector, is_data_frame
from poise._tables.columns import Columns, _key
from poise._tables.headers import fit_header, read_headed
from poise._tables.numbers import MISSING, is_number, parse_finite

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
    "terminated": (
        *("terminated", "terminal", "terminals", "termination", "terminations", "terminateds"),
        *("is_terminal", "is_terminated"),
    ),
    "done": (
        *("done", "dones", "is_done", "ended", "is_ended", "finished", "is_finished"),
        *("episode_end", "episode_ended", "episode_done", "end_of_episode", "game_over"),
    ),
    "truncated": (
        *("truncated", "truncation", "truncations", "truncateds", "is_truncated", "timeout"),
        *("timeouts", "TimeLimit.truncated", "info.TimeLimit.truncated"),
    ),
}
_FLAGS = ("terminated", "done", "truncated")
_MOST_COORDINATES = 256
_HINTS_AT_AN_END = re.compile("^end|end$|done|term|finish|final|last|over$|stop|trunc|absorb|dead")
_INTEGER = re.compile(r"[+-]?[0-9]{1,100}")
_FAILED_CELL = re.compile(r"nan|NaN|#N/A|#[A-Z/0]+[!?]")
_BRACKETED = re.compile(r"[\[(](.+)[\])]", re.DOTALL)
_PADDED = re.compile(r"0[0-9]+")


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

    def others(self, reading: Mapping[str, Any]) -> Iterator[tuple[str, Iterable[Any]]]:
        """The columns that were not asked for, and their names."""
        used = set(self._places.values())
        if not self._table:
            for j, name in enumerate(self._source.columns):
                if j not in used:
                    yield str(name), self._source.iloc[:, j]
            return
        rows = self._table.rows
        places = [j for j in range(rows[0].width) if j not in used]
        if not (places := [j for j in places if _truths([rows[0].cell(j)])]):
            return
        known = {_key(alias) for aliases in _NAMES.values() for alias in aliases}
        header, table = read_headed(
            self._source, lambda cells: len(known & set(map(_key, cells))), **reading
        )
        header = fit_header(header, table)
        yield from zip(map(header.cell, places), rows.columns(places), strict=True)


def _truths(values: Iterable[Any]) -> set[str]:
    """How a column writes true and false; empty if it holds anything else."""
    words = set()
    for value in values:
        word = "" if np.ndim(value) else str(value).strip().lower().removesuffix(".0")
        if word not in ("true", "false", "yes", "no", "0", "1"):
            return set()
        words.add(word)
    return words


def _refuse_unread_ending(others: Iterable[tuple[str, Iterable[Any]]], where: object) -> None:
    """Without an ending column no episode ends, so one under another name must not pass."""
    for name, values in others:
        words = _truths(values)
        if words - {"0", "1"} or (words and _HINTS_AT_AN_END.search(_key(name))):
            raise ValueError(
                f"{where}: no column says where episodes end, and {name!r:.60} is true or false; "
                "if it is true at the end, rename it terminated; if not, add a column terminated"
            )


def read_log(source: Any, state: Sequence[str] | None, **reading: str | None) -> Log:
    """`state` names the columns of a state that is a vector; `next_NAME` holds the next one."""
    if is_data_frame(source) and any(np.ndim(cell) for cell in source.iloc[:1].to_numpy().flat):
        source = {str(name): source[name].tolist() for name in source.columns}
    if isinstance(source, Path) or is_data_frame(source):
        return _assemble(_from_table(source, state, reading))
    if not isinstance(source, Mapping) and len(source) and isinstance(source[0], Mapping):
        source = {key: [row.get(key) for row in source] for key in source[0]}
    if not isinstance(source, Mapping):
        if {len(row) if hasattr(row, "__len__") else 0 for row in source} != {5}:
            raise ValueError("give transitions as (state, action, reward, next state, terminated)")
        order = ("state", "action", "reward", "next_state", "terminated")
        source = dict(zip(order, zip(*source, strict=True), strict=True))
    return _assemble(_from_mapping(source))


def _from_mapping(source: Mapping[Any, Any]) -> dict[str, Any]:
    meanings = {_key(alias): name for name, aliases in _NAMES.items() for alias in aliases}
    found: dict[str, Any] = {}
    others = {}
    for key, values in source.items():
        name = meanings.get(_key(str(key)))
        if name in found:
            raise ValueError(f"the log has {key!r} and another key that means {name}; rename one")
        if name:
            found[name] = values
        elif isinstance(values, Iterable):
            others[str(key)] = values
    infos = list(others.get("info", others.get("infos", ())))
    if "truncated" not in found and infos and all(isinstance(info, Mapping) for info in infos):
        found["truncated"] = [info.get("TimeLimit.truncated", False) for info in infos]
    if "terminated" not in found and "done" not in found:
        _refuse_unread_ending(others.items(), "the log")
    if missing := [name for name in _NAMES if name not in found and name not in _FLAGS]:
        raise ValueError(
            f"the log has no {missing[0]!r}; give state, action, reward and next_state"
        )
    if len({len(values) for values in found.values()}) > 1 or len(found["state"]) == 0:
        raise ValueError("the log's columns must have the same length, of at least 1")
    for name in ("reward", *(flag for flag in _FLAGS if flag in found)):
        values = found[name]
        if name == "truncated" and np.asarray(values).dtype.kind in "fO":
            # Gym writes this key only where it is true.
            values = [0 if _is_missing(value) else value for value in np.ravel(values)]
        found[name] = as_vector(as_real(values, name).squeeze(), name).reshape(-1)
        for row in np.flatnonzero((found[name] != 0) & (found[name] != 1) & (name in _FLAGS))[:1]:
            raise ValueError(
                f"the log, row {row}: {name!r} is {found[name][row]}; it must be 0 or 1, or true "
                "or false"
            )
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
    where = source if isinstance(source, Path) else "the log"
    if absent or not pairs:
        raise ValueError(
            f"{where}: there is no column "
            f"{(absent or ['state'])[0]!r}; give state and next_state, or state_0, state_1, ... "
            "and next_state_0, ..., or name the state's columns with state="
        )
    found: dict[str, Any] = {"reward": columns.numbers("reward")}
    if "terminated" not in columns and "done" not in columns:
        _refuse_unread_ending(columns.others(reading), where)
    for flag in _FLAGS:
        if flag in columns:
            # Gym writes TimeLimit.truncated only where it is true.
            found[flag] = columns.numbers(flag, 0 if flag == "truncated" else None)
            for row in np.flatnonzero((found[flag] != 0) & (found[flag] != 1))[:1]:
                columns.fail(int(row), f"the column {flag!r} must hold 0 or 1, or true or false")
    columns.ended, columns.before = _ended(found), {after: before for before, after in pairs}
    (found["action"],) = _labels(columns, "action")
    if len(pairs) == 1:
        saved = _vectors(columns, *pairs[0]) if isinstance(source, Path) else None
        states = saved or _labels(columns, *pairs[0])
        found["state"], found["next_state"] = states
    else:
        coordinates = [_coordinate(columns, *pair) for pair in pairs]
        found["state"], found["next_state"] = np.stack(coordinates, axis=-1)
    return found


def _exact(cells: list[str], values: Array) -> list[Any]:
    """The cells' numbers, with no digit of an integer lost."""
    pairs = zip(cells, values.tolist(), strict=True)
    return [int(cell) if _INTEGER.fullmatch(cell) else value for cell, value in pairs]


def _coordinate(columns: Columns, *names: str) -> Array:
    values = np.array([columns.numbers(name) for name in names])
    if np.abs(values).max() >= 2**53:
        seen: dict[float, Any] = {}
        for name, numbers in zip(names, values, strict=True):
            for row, exact in enumerate(_exact(columns.text(name), numbers)):
                if seen.setdefault(float(exact), exact) != exact:
                    columns.fail(
                        row,
                        f"the column {name!r} has {exact}, too long to tell from "
                        f"{seen[float(exact)]} in a vector; subtract a typical value",
                    )
    return values


def _vectors(columns: Columns, *names: str) -> list[Array] | None:
    """Cells such as [0. 1.] or (14, 10, False), which is how pandas saves vectors."""
    vectors: dict[str, list[float | None]] = {}
    texts = [columns.text(name) for name in names]
    for cell in dict.fromkeys(itertools.chain(*texts)):
        if not (inside := _BRACKETED.fullmatch(cell)):
            return None
        vectors[cell] = [parse_finite(part, ".") for part in inside[1].replace(",", " ").split()]
    if len(set(map(len, vectors.values()))) > 1 or any(None in one for one in vectors.values()):
        return None
    return [np.array([vectors[cell] for cell in cells]) for cells in texts]


def _labels(columns: Columns, *names: str) -> list[Any]:
    """Columns of numbers, as integers if all are whole; or else of words, as 007 beside 7 is."""
    cells = columns.text(names[0])
    # NA may be a word among words, however often it comes.
    filled = [cell for cell in cells if cell.lower() not in MISSING]
    sample = filled[:: len(filled) // 50 + 1]
    if 2 * sum(map(is_number, sample)) < len(sample):
        words = columns.labels(*names)
        for name, cells in zip(names, words, strict=True):
            for gap in filter(_FAILED_CELL.fullmatch, dict.fromkeys(cells)):
                columns.fail(cells.index(gap), f"the column {name!r} has {gap}; fill it in")
        return words
    values = np.array([columns.numbers(name) for name in names])
    texts = [columns.text(name) for name in names]
    if np.abs(values).max() >= 2**53:
        return list(map(_exact, texts, values))
    spellings = set().union(*texts)
    if any(map(_PADDED.fullmatch, spellings)):
        digits = [cell for cell in spellings if cell.isascii() and cell.isdigit()]
        if len({cell.lstrip("0") for cell in digits}) < len(digits):
            return texts
    return list(values.astype(np.int64) if (values == np.floor(values)).all() else values)


def _is_missing(value: Any) -> bool:
    if isinstance(value, tuple):
        return any(isinstance(part, float) and np.isnan(part) for part in value)
    # The missing values of pandas are known by name, so that it need not be loaded.
    is_nan = isinstance(value, float | np.floating) and not np.isfinite(value)
    return bool(is_nan or value is None or type(value).__name__ in ("NAType", "NaTType"))


def _distinct(values: Any, name: str) -> tuple[list[Any], Any]:
    """The distinct values, and the place of each value among them."""
    try:
        array = np.asarray(values)
        numeric = array.dtype.kind in "biuf"
    except ValueError:
        numeric = False
    if numeric and array.dtype.kind == "f" and array is not values:
        # Beside a float, long integers would be rounded.
        numeric = array.ndim > 1 or not (np.abs(array) >= 2**53).any()
    missing = f"the log has {name} that are missing or not finite; fill them in"
    if not numeric:
        places: dict[Any, int] = {}
        try:
            found = np.array([places.setdefault(value, len(places)) for value in values])
        except TypeError:
            return list(values), np.arange(len(values))
        if any(map(_is_missing, places)):
            raise ValueError(missing)
        return list(places), found
    if not np.isfinite(array).all():
        raise ValueError(missing)
    if array.dtype.kind == "f":
        array = array + 0  # which makes -0.0 the same bytes as 0.0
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
    is_array = isinstance(before, np.ndarray) and isinstance(after, np.ndarray)
    if is_array and after.shape == before.shape and after.dtype.kind == before.dtype.kind:
        over = np.reshape(ended, (-1,) + (1,) * (before.ndim - 1))
        both: Any = np.concatenate([before, np.where(over, before, after)])
    else:
        # What follows the end does not matter, and is often None.
        both = [*before, *(s if end else t for s, t, end in zip(before, after, ended, strict=True))]
    states, places = _distinct(both, "states")
    actions, taken = _distinct(found["action"], "actions")
    columns = [places[:count], taken, places[count:], np.ones(count), found["reward"], ended]
    return Log(states, actions, np.column_stack(columns))
