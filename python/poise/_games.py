"""Two-player constant-sum games."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from poise import _core
from poise._arrays import Array
from poise._files import PathLike
from poise._game_input import load_game
from poise._progress import ProgressOption, reporting
from poise._result import Result, build_result
from poise._text import printable

_MOST_SHOWN = 12


@dataclass(frozen=True, eq=False, repr=False)
class GameResult(Result):
    """An equilibrium of a game in which the row player maximises. `x` is `row`, then `column`."""

    value: float
    """The midpoint of `lower` and `upper`."""
    lower: float
    """What `row` is proved to earn against any reply."""
    upper: float
    """The most that `column` is proved to concede to any reply."""
    gap: float
    """What the two players together could gain by changing their mixes."""
    row: Array
    column: Array
    row_labels: list[Hashable] | None
    column_labels: list[Hashable] | None

    def __repr__(self) -> str:
        return "\n".join(
            [
                f"Value {self._value_text()} to the row player, proved to lie in "
                f"[{self.lower!r}, {self.upper!r}].",
                *_mix_lines("row", self.row, self.row_labels),
                *_mix_lines("column", self.column, self.column_labels),
                self.summary,
            ]
        )

    def _value_text(self) -> str:
        """Six digits or, with a large offset, all before the point and three more; if proved."""
        width = self.upper - self.lower
        if self.lower <= 0 <= self.upper:
            return "0" if self.converged else f"about {self.value:.1g}"
        size = math.floor(math.log10(abs(self.value)))
        proved = size - math.floor(math.log10(width)) if width > 0 else 17
        wanted = size + 4 if 3 <= size < 15 else 6
        return f"{self.value:.{max(1, min(wanted, proved))}g}"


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
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> GameResult:
    """Find a certified equilibrium of a two-player constant-sum game.

    Args:
        payoffs: What the row player receives and wants high: an array, a SciPy sparse matrix, a
            DataFrame, the path of a table, .npy, .mtx or .nfg file, or a built-in game's name.
        tol: Stop once the gap is at most this fraction of the payoffs in play. With neither `tol`
            nor `atol` it is 1e-9, or 1e-3 for a learner.
        atol: Stop once the gap is at most this.
        method: "auto", the default; the name of a learner, such as "optimistic"; or
            a learner of your own on `Product(Simplex(rows), Simplex(columns))`.
        mirror: For a named learner; Euclidean by default.
        step: For a named learner; tuning-free by default.
        threads: All processors by default. The result does not depend on it.
        max_seconds: 600 by default.
        max_calls: A million by default.
        checkpoint: A file in which the run is saved, and from which it goes on if it exists.
        progress: True for a bar on a terminal, or a function that takes a `Progress`.
        header: Whether a table's first row holds labels, if the file leaves that open.
        index: The same for its first column.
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
        method == "auto" or not isinstance(method, str)
    ):
        raise ValueError("mirror and step apply to a named learner; add method='mirror-prox', say")
    stop = _core.StopRule(tol, atol, max_seconds, max_calls, checkpoint)
    game = load_game(
        payoffs, header=header, index=index, decimal=decimal, sheet=sheet, encoding=encoding
    )
    with reporting(progress, stop) as report:
        fields = _core.solve_game(game.payoffs, method, mirror, step, threads or 0, stop, report)
    fields.update(row_labels=game.row_labels, column_labels=game.column_labels)
    return build_result(GameResult, fields)
