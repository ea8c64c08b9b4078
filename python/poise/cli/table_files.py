"""Options for a command that reads several tables. What settles one must not reach another."""

from __future__ import annotations

import argparse
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

NAMES = ("header", "index", "skip", "decimal", "sheet", "encoding")
_SHARED = ("sheet", "encoding")
T = TypeVar("T")


class ForFile(argparse.Action):
    """`--for FILE` ends one group of table options, and starts that file's."""

    def __call__(self, _parser: Any, options: Any, path: Any, _flag: Any = None) -> None:
        options.groups = [*options.groups, (_given(options), path)]
        for name in NAMES:
            setattr(options, name, None)


def _given(options: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name in NAMES if (value := getattr(options, name)) is not None}


class TableFiles:
    """Options before any `--for` are the `main` file's, though all share its sheet and encoding."""

    def __init__(self, options: argparse.Namespace, main: Path) -> None:
        groups = [*(given for given, _ in options.groups), _given(options)]
        self.shared = {name: groups[0].get(name) for name in _SHARED}
        self._main = main
        self._own: dict[Path, dict[str, Any]] = {}
        for path, given in zip([main, *(path for _, path in options.groups)], groups, strict=True):
            if path != main and not path.exists():
                raise ValueError(f"{path}: no such file; after --for, name a file that is read")
            self._own.setdefault(path.resolve(), {}).update(given)

    def read(self, reader: Callable[..., T], path: Path, **expected: Any) -> T:
        try:
            return reader(path, **expected, **(self.shared | self._own.get(path.resolve(), {})))
        except ValueError as error:
            if path == self._main or " --" not in str(error):
                raise
            scope = f"--for {shlex.quote(str(path))}"
            raise ValueError(f"{error}; put {scope} before this file's options") from None
