"""Two-player constant-sum games."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from poise import _core
from poise._arguments import checked
from poise._arrays import Array
from poise._files import PathLike
from poise._game_input import load_game
from poise._game_result import ZeroSumResult
from poise._progress import ProgressOption, reporting
from poise._result import build_result
from poise._text import printable
from poise._trees.result import Strategy, TreeResult

_MOST_SHOWN = 12


@dataclass(frozen=True, eq=False, repr=False)
class GameResult(ZeroSumResult):
    """An equilibrium of a game in which the row player maximises. `x` is `row`, then `column`."""

    row: Array
    column: Array
    row_labels: list[Hashable] | None
    column_labels: list[Hashable] | None

    def __repr__(self) -> str:
        return "\n".join(
            [
                self._value_line(),
                *_mix_lines("row", self.row, self.row_labels),
                *_mix_lines("column", self.column, self.column_labels),
                self.summary,
            ]
        )


def _mix_lines(player: str, mix: Array, labels: list[Hashable] | None) -> list[str]:
    used = np.count_nonzero(mix)
    order = np.argsort(-mix, kind="stable")[:used]
    lines = [f"The {player} player uses {used} of {len(mix)} strategies:"]
    for k in order[:_MOST_SHOWN]:
        label = "" if labels is None else printable(str(labels[k]))
        lines.append(f"  {mix[k]:<11.6g} {label or f'{player} {k + 1}'}")
    if used > _MOST_SHOWN:
        lines.append(f"  {mix[order[_MOST_SHOWN:]].sum():<11.6g} the other {used - _MOST_SHOWN}")
    return lines


@checked
def solve_game(
    payoffs: Any,
    *,
    tol: float | None = None,
    atol: float | None = None,
    method: str | _core.Learner | None = None,
    mirror: _core.Regularizer | None = None,
    step: float | _core.Step | Callable[[int], float] | None = None,
    threads: int | None = None,
    max_seconds: float | None = None,
    max_calls: float | None = None,
    checkpoint: PathLike | None = None,
    progress: ProgressOption = False,
    header: bool | None = None,
    index: bool | None = None,
    skip: int | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> GameResult | TreeResult:
    """Find a certified equilibrium of a two-player constant-sum game.

    Args:
        payoffs: What the row player receives and wants high: an array, a SciPy sparse matrix, a
            DataFrame, the path of a table, .npy, .mtx or .nfg file, or a built-in game's name.
            Or a game tree: a `GameTree`, its root `Move` or `Chance`, the path of an .efg file, or
            an OpenSpiel game. The result is then a `TreeResult`.
        tol: Stop once the gap is at most this fraction of the payoffs in play. With neither `tol`
            nor `atol` it is 1e-9, or 1e-3 for a learner.
        atol: Stop once the gap is at most this.
        method: "auto", the default; the name of a learner, such as "optimistic"; or
            a learner of your own on `Product(Simplex(rows), Simplex(columns))`. For a tree also
            "cfr", "cfr+", "dcfr", "pcfr+" or "pdcfr+"; your own learner is on `tree.over`.
        mirror: For a named learner; Euclidean by default.
        step: For a named learner; tuning-free by default.
        threads: All processors by default. The result does not depend on it.
        max_seconds: 600 by default.
        max_calls: A million by default.
        checkpoint: A file in which the run is saved, and from which it goes on if it exists.
        progress: True for a bar on a terminal, or a function that takes a `Progress`.
        header: Whether a table's first row holds labels, if the file leaves that open.
        index: The same for its first column.
        skip: How many lines of title to pass over, if a message asks.
        decimal: A table's decimal mark, "." or ",", if the file leaves that open.
        sheet: The sheet to read, if a workbook has several.
        encoding: A text file's encoding; UTF-8 by default.

    Raises:
        ValueError: The payoffs or an option are bad.
        Interrupted: Ctrl-C stopped the solve; the exception holds the result so far.

    >>> solve_game("rock-paper-scissors").row.round(4)
    array([0.3333, 0.3333, 0.3333])
    """
    method = "auto" if method is None else method
    if (mirror is not None or step is not None) and (
        not isinstance(method, str) or method in ("auto", *_core.regret_rule_names())
    ):
        raise ValueError(
            "mirror and step apply to a named learner; choose the method mirror-prox, say"
        )
    stop = _core.StopRule(tol, atol, max_seconds, max_calls, checkpoint)
    game = load_game(
        payoffs,
        header=header,
        index=index,
        skip=skip,
        decimal=decimal,
        sheet=sheet,
        encoding=encoding,
    )
    with reporting(progress, stop) as report:
        fields = _core.solve_game(game.payoffs, method, mirror, step, threads or 0, stop, report)
    if isinstance(tree := game.payoffs, _core.GameTree):
        for player in ("row", "column"):
            fields[player] = Strategy(tree, player, fields[player])
        return build_result(TreeResult, fields | {"notes": tree.notes})
    fields.update(row_labels=game.row_labels, column_labels=game.column_labels)
    return build_result(GameResult, fields)
