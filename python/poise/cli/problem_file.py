"""The problem that `poise play` is given: built in, described in JSON, or defined in Python."""

from __future__ import annotations

import contextlib
import json
import runpy
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

import poise
from poise import _core
from poise._text import open_text, printable, reading
from poise.cli.table_files import TableFiles

MOST_COORDINATES = 10_000_000
_SETS = {"box": poise.Box, "ball": poise.Ball, "simplex": poise.Simplex}
_REQUIRED = ("over", "hessian", "coupling")
_OPTIONAL = ("linear", "drift", "equilibrium", "x0")


class _BuiltIn(poise.Problem):
    def __init__(self, native: _core.Problem) -> None:
        self.over = native.over
        self._built = native

    def _native(self) -> _core.Problem:
        return self._built

    @property
    def _calls_python(self) -> bool:
        return False


def load_problem(path: Path, files: TableFiles) -> tuple[poise.Problem, ArrayLike | None]:
    """The problem, and the first decision if it names one."""
    if not path.exists():
        if (found := _core.built_in_problem(printable(str(path)))) is None:
            names = ", ".join(_core.built_in_problems())
            raise ValueError(f"{path}: no such file; give a path or a built-in problem: {names}")
        return _BuiltIn(found[0]), found[1]
    if path.suffix.lower() == ".py":
        with reading(path), errors_located_in(path):
            names_defined = runpy.run_path(str(path))
        if not isinstance(names_defined.get("problem"), poise.Problem):
            raise ValueError(
                f"{path}: set the variable `problem` to a poise.Bifunction or the like"
            )
        return names_defined["problem"], names_defined.get("x0")
    try:
        with reading(path), open_text(path, files.shared["encoding"]) as file:
            return _quadratic(json.load(file, parse_float=_number), path, files)
    except json.JSONDecodeError as error:
        raise ValueError(f"{path}:{error.lineno}: {error.msg}; the file must be JSON") from None
    except RecursionError:
        raise ValueError(f"{path}: its brackets nest too deeply; describe one problem") from None


@contextlib.contextmanager
def errors_located_in(path: Path) -> Iterator[None]:
    """What the Python code in `path` raises is bad input, and is reported by its line."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        if isinstance(error, SyntaxError) and not lines:
            lines = [error.lineno or 1]
        if not lines:
            raise
        kind = type(error).__name__
        raise ValueError(f"{path}:{lines[-1]}: {kind}: {error}; correct this code") from None


def _number(text: str) -> float:
    """Some programs write every count as 2.0."""
    value = float(text)
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def _by_lower_case(fields: object, path: Path, what: str) -> dict[str, Any]:
    if not isinstance(fields, dict):
        raise ValueError(f"{path}: {what} must be a JSON object, in braces")
    return {key.strip().lower(): value for key, value in fields.items()}


def _quadratic(
    described: object, path: Path, files: TableFiles
) -> tuple[poise.Problem, ArrayLike | None]:
    fields = _by_lower_case(described, path, "the problem")
    if wrong := sorted(fields.keys() - {*_REQUIRED, *_OPTIONAL} | set(_REQUIRED) - fields.keys()):
        raise ValueError(
            f"{path}: {wrong[0]!r} is {'unknown' if wrong[0] in fields else 'missing'}; give "
            f"{', '.join(_REQUIRED)}, and any of {', '.join(_OPTIONAL)}"
        )
    over = _set(fields.pop("over"), path)
    for name, value in fields.items():
        if isinstance(value, str):
            from poise._tables.matrix_files import read_matrix, read_vector

            file = path.parent / value
            if name in ("linear", "equilibrium", "x0"):
                fields[name] = files.read(read_vector, file, size=over.dim)
            else:
                fields[name] = files.read(read_matrix, file, size=over.dim**2).values
    x0 = fields.pop("x0", None)
    try:
        return poise.Quadratic(over, **fields), x0
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _set(described: object, path: Path) -> poise.Set:
    if isinstance(described, list):
        return poise.Product(*(_set(factor, path) for factor in described))
    given = _by_lower_case(described, path, "a set")
    if len(given) == 1 and (kind := next(iter(given))) in _SETS:
        with contextlib.suppress(TypeError):  # an argument that the set does not take
            arguments = _by_lower_case(given[kind], path, f"the {kind}")
            if arguments.get("n", 0) > MOST_COORDINATES:
                raise ValueError(f"{path}: n is {arguments['n']}; the limit is {MOST_COORDINATES}")
            made: poise.Set = _SETS[kind](**arguments)
            return made
    raise ValueError(
        f'{path}: "over" must be like {{"ball": {{"n": 2, "radius": 1}}}}, '
        '{"box": {"lower": [0, 0], "upper": [1, 1]}}, {"simplex": {"n": 3}}, or a list of those'
    )
