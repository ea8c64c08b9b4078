"""From whatever the caller gave `solve_game` to labelled payoffs or a game tree."""

from __future__ import annotations

import os
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from poise import _core
from poise._arrays import as_matrix, is_data_frame
from poise._text import printable, read_text, reading
from poise._trees.efg import read_efg
from poise._trees.nested import Chance, Move, build_tree
from poise._trees.openspiel import from_openspiel, is_openspiel_game


class Game(NamedTuple):
    payoffs: _core.Payoffs | _core.GameTree
    row_labels: list[Hashable] | None = None
    column_labels: list[Hashable] | None = None


def load_game(source: Any, **file_options: Any) -> Game:
    if isinstance(source, str | os.PathLike):
        return _from_file(Path(source), file_options)
    if given := [name for name, value in file_options.items() if value is not None]:
        raise ValueError(f"{given[0]} applies only when the payoffs are a file; leave it out")
    if isinstance(source, _core.GameTree):
        return Game(source)
    if isinstance(source, Move | Chance):
        return Game(build_tree(source))
    if isinstance(source, _core.TreeBuilder):
        raise ValueError("this is a TreeBuilder; pass the tree that its build() returns")
    if is_openspiel_game(source):
        return Game(from_openspiel(source))
    if is_data_frame(source):
        from poise._tables.summaries import check_no_summary

        values, labels = _numbers_of(source), (source.index.tolist(), source.columns.tolist())
        game = _from_values(values, *labels)
        check_no_summary(values, *labels, "the payoffs")
        return game
    return _from_values(source)


def _from_values(
    values: Any,
    row_labels: Sequence[Hashable] | None = None,
    column_labels: Sequence[Hashable] | None = None,
) -> Game:
    matrix, error = as_matrix(values, "the payoffs")
    return _labelled(_core.Payoffs(matrix, 2 * error), row_labels, column_labels)


def _labelled(
    payoffs: _core.Payoffs, rows: Sequence[Hashable] | None, columns: Sequence[Hashable] | None
) -> Game:
    return Game(payoffs, list(rows) if rows else None, list(columns) if columns else None)


def _numbers_of(frame: Any) -> Any:
    for name, kind in frame.dtypes.items():
        if kind.kind not in "biuf" and any(isinstance(cell, str) for cell in frame[name].values):
            raise ValueError(
                f"the payoffs' column {name!r} holds text; if it names the rows, "
                f"pass frame.set_index({name!r})"
            )
    values = frame.to_numpy()
    return frame.to_numpy(object, na_value=None) if values.dtype == object else values


def built_in_names() -> str:
    return ", ".join(_core.built_in_games() + _core.built_in_trees())


def _from_file(path: Path, options: dict[str, Any]) -> Game:
    # The readers load only when a file is read, which keeps `import poise` quick.
    from poise._tables.matrix_files import read_matrix

    name = printable(str(path))
    with reading(path):
        if not path.exists():
            return _built_in(name)
    if path.suffix.lower() == ".nfg":
        return _with_own_labels(_core.parse_nfg(read_text(path, options["encoding"]), name))
    if path.suffix.lower() == ".efg":
        return Game(read_efg(path, options["encoding"]))
    game = _from_values(*read_matrix(path, **options))
    assert isinstance(game.payoffs, _core.Payoffs)
    try:
        game.payoffs.check()
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    return game


def _built_in(name: str) -> Game:
    if payoffs := _core.built_in_game(name):
        return _with_own_labels(payoffs)
    if tree := _core.built_in_tree(name):
        return Game(tree)
    raise ValueError(f"{name}: no such file; give a path or a built-in game: {built_in_names()}")


def _with_own_labels(payoffs: _core.Payoffs) -> Game:
    return _labelled(payoffs, payoffs.row_labels, payoffs.column_labels)
