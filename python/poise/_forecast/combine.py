"""Online combination of forecasts."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from poise import _core
from poise._arguments import checked
from poise._arrays import Array
from poise._forecast.dates import oldest_first
from poise._forecast.history import extended, rows_learnt
from poise._forecast.input import Forecasts, load_forecasts
from poise._forecast.state import CombineState
from poise._forecast.totals import check_no_totals
from poise._progress import ProgressOption, reporting
from poise._result import Interrupted
from poise._text import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Hindsight(NamedTuple):
    """Mean losses of forecasters that learn nothing, over the rows that were scored.

    So that all cover the same rows, an expert that is asleep is given the mean of those awake.
    """

    uniform_loss: float
    best_expert: int
    """Its place among the result's `experts`."""
    best_expert_loss: float
    best_mix: Array | None = None
    """The best fixed weights; None with more than 1000 experts."""
    best_mix_loss: float | None = None
    best_mix_lower_bound: float | None = None
    """No fixed weights lose less than this."""


@dataclass(frozen=True, eq=False, repr=False)
class Combination:
    """What `combine` returns. Row t of `predictions` and `weights` uses only the rows before t."""

    predictions: Array
    """NaN in a row where every expert is asleep."""
    weights: Array
    loss: float | None
    """The mean over the rows that were scored; None if there were none."""
    rounds: int
    """The rows that were scored and learnt from: those with a target and a forecast."""
    seconds: float
    state: CombineState
    """All that was learnt. Give it to `combine` with the next rows, or `save` it."""
    table: Forecasts = field(compare=False)
    """The rows as they were read."""
    status: Literal["finished", "time_limit", "interrupted"] = "finished"
    """A run that stopped short describes the rows that it reached, and has learnt those."""

    @property
    def experts(self) -> list[str]:
        return self.table.names or [str(k) for k in range(self.weights.shape[1])]

    @property
    def rmse(self) -> float | None:
        """The root of the mean loss, if that is the square loss."""
        squared = self.loss is not None and self.state.combiner.loss == "square"
        return math.sqrt(self.loss or 0) if squared else None

    @cached_property
    def hindsight(self) -> Hindsight | None:
        """Computed at first use, since the best fixed mix costs far more than the run."""
        self.table.check_unchanged()
        found = _core.hindsight(self.state.combiner, self.table.values, self.table.targets)
        return None if found is None else Hindsight(*found)

    @property
    def regret(self) -> float | None:
        """The total loss, less that of the best expert."""
        if self.loss is None or self.hindsight is None:
            return None
        return self.rounds * (self.loss - self.hindsight.best_expert_loss)

    def plot(self) -> Figure:
        """The weights, row by row."""
        from poise._forecast.output import plot_weights

        return plot_weights(self)

    def __repr__(self) -> str:
        from poise._forecast.output import summary_lines

        return "\n".join(map(printable, summary_lines(self)))


@checked
def combine(
    forecasts: Any,
    target: Any,
    loss: str | None = None,
    method: str | None = None,
    *,
    quantile: float | None = None,
    experts: Sequence[str] | None = None,
    state: CombineState | str | os.PathLike[str] | None = None,
    learnt: int | None = None,
    max_seconds: float = math.inf,
    progress: ProgressOption = False,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Combination:
    """Combine experts' forecasts row by row, learning their weights from the rows before.

    `forecasts` is an array of rounds by experts, a DataFrame or the path of a table, oldest row
    first. `target` is a vector, or the name of a column. A missing forecast is an expert asleep; a
    row with a missing target still gets its prediction. In a table, the columns of numbers are the
    experts unless `experts` names them; dates and text are carried along.

    `loss` is "square" (the default), "absolute" or "pinball", with its `quantile`. `method` is
    "multi-memory" (the default), "ml-poly", "adahedge", "hedge" or "fixed-share".

    `state`, from an earlier result or its saved file, carries on from there with the same loss,
    method and experts, and is not changed. Dated rows that it has already learnt are left out;
    `learnt` gives their number instead, and a table with no dates needs it.

    After `max_seconds`, or Ctrl-C, the result covers the rows reached.

    >>> result = combine([[8, 14], [9, 15]], [10, float("nan")])
    >>> result.predictions.tolist(), result.loss
    ([11.0, 9.0], 1.0)
    """
    start = time.perf_counter()
    if state is not None and not isinstance(state, CombineState):
        state = CombineState.load(state)
    expected = state.experts if state is not None else None
    table = load_forecasts(
        forecasts, target, experts, expected, decimal=decimal, sheet=sheet, encoding=encoding
    )
    if state is None:
        combiner = _core.Combiner(
            table.values.shape[1], "square" if loss is None else loss, method, quantile
        )
    else:
        combiner = state.resumed(table, loss=loss, method=method, quantile=quantile)
    dates = oldest_first(table.carried)
    check_no_totals(table, dates)
    history = state.history if state is not None else None
    learnt = rows_learnt(history, table, dates) if learnt is None else learnt
    new = table.without_first(learnt)

    stop = _core.StopRule(max_seconds=max_seconds, max_calls=len(new.targets))
    with reporting(progress, stop) as report:
        predictions, weights, rounds, mean, rows, status = _core.combine(
            combiner, new.values, new.targets, stop, report
        )
    if status != "finished":
        predictions, weights = predictions[:rows], weights[:rows]
        table, new = table.first(learnt + rows), new.first(rows)
    after = CombineState(combiner, table.names or expected, extended(history, table, dates, learnt))
    seconds = time.perf_counter() - start
    result = Combination(predictions, weights, mean, rounds, seconds, after, new, status)
    if status == "interrupted":
        raise Interrupted(result)
    return result
