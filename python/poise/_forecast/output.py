"""A combination of forecasts as text, a table and a figure."""

from __future__ import annotations

import csv
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from poise._forecast.dates import read_dates
from poise._tables.csv_output import csv_rows
from poise._text import printable, reading

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from poise._forecast.combine import Combination, Hindsight

_SHOWN = 5
_PLOTTED_EXPERTS = 9
_PLOTTED_ROWS = 2000


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _expert(result: Combination, k: int) -> str:
    """A bare number, as an array's columns have for names, would be read as one of the figures."""
    name = result.experts[k]
    return f"column {name}" if name.isdigit() else name


def summary_lines(result: Combination) -> Iterator[str]:
    table, combiner = result.table, result.state.combiner
    yield (
        f"Combined {_count(combiner.n, 'expert')} over {_count(len(table.targets), 'row')} "
        f"by {combiner.method}."
    )
    if result.status == "time_limit":
        yield "Stopped at the time limit, before the last row. Raise max_seconds."
    elif result.status == "interrupted":
        yield "Interrupted. This is the result so far."
    if table.skipped:
        yield f"Left out the first {_count(table.skipped, 'row')}, as already learnt."
    if table.carried:
        yield "Carried along: " + ", ".join(name or "(no name)" for name, _ in table.carried)
    yield from _loss_lines(result)

    weights = combiner.weights
    order = [k for k in np.argsort(-weights, kind="stable") if weights[k] > 0]
    shown = ", ".join(f"{_expert(result, k)} ({weights[k]:.3f})" for k in order[:_SHOWN])
    yield f"Next weights: {shown}" + f" and {len(order) - _SHOWN} more" * (len(order) > _SHOWN)
    for row in np.flatnonzero(np.isnan(table.targets) & ~np.isnan(result.predictions))[-_SHOWN:]:
        label = table.carried[0][1][row] if table.carried else ""
        label = label or f"row {table.skipped + row + 1}"
        yield f"Forecast for {label}: {result.predictions[row]:.7g}"


def _loss_lines(result: Combination) -> Iterator[str]:
    combiner = result.state.combiner
    if result.loss is None:
        yield "No row has both a target and a forecast, so there is no loss to report."
        return
    squared = combiner.loss == "square"
    measure = "RMSE" if squared else f"Mean {combiner.loss} loss"
    level = f" at {combiner.quantile:g}" if combiner.quantile else ""
    yield f"{measure}{level} over {_count(result.rounds, 'row')}:"
    losses = [(result.loss, "this combination")]
    # Hindsight takes longer than the run, which was stopped for taking too long.
    if result.status == "finished" and result.hindsight:
        losses += _rivals(result, result.hindsight)
    for loss, label in losses:
        yield f"  {math.sqrt(loss) if squared else loss:<13.7g} {label}"


def _rivals(result: Combination, past: Hindsight) -> list[tuple[float, str]]:
    losses = [
        (past.uniform_loss, "uniform mix"),
        (past.best_expert_loss, f"best expert in hindsight: {_expert(result, past.best_expert)}"),
    ]
    if past.best_mix_loss is not None and past.best_mix_lower_bound is not None:
        doubt = past.best_mix_loss - past.best_mix_lower_bound
        proved = doubt <= 1e-6 * past.best_mix_loss + 1e-10 * past.uniform_loss
        label = "in hindsight" if proved else "found in hindsight (not proved best)"
        losses.append((past.best_mix_loss, f"best fixed mix {label}"))
    return losses


def prediction_rows(result: Combination, weights: bool) -> Iterator[Sequence[object]]:
    """The columns carried along, the target, the prediction and, if asked, each expert's weight."""
    table = result.table
    names = [name for name, _ in table.carried] + [table.target_name]
    added = ["prediction", *(f"weight_{name}" for name in result.experts if weights)]
    yield names + [name + "_" * (name in names) for name in added]
    numbers = [table.targets, result.predictions, *(result.weights.T if weights else ())]
    yield from zip(
        *(cells for _, cells in table.carried), *(one.data for one in numbers), strict=True
    )


def continued(path: Path, rows: Iterator[Sequence[object]], labels: int) -> Iterable[list[str]]:
    """`rows` below those of earlier runs in `path`. The first `labels` columns name a row."""
    header, *new = map(list, csv_rows(rows))
    try:
        with reading(path), path.open(encoding="utf-8-sig", newline="") as file:
            old = list(filter(None, csv.reader(file))) or [header]
    except (UnicodeError, csv.Error):
        old = [[]]
    if old[0] != header or any(len(row) != len(header) for row in old):
        raise ValueError(
            f"{path}: with a state, new rows are added to this file, but it has other columns; "
            "choose another name for the output"
        )

    def names(part: list[list[str]]) -> list[set[object]]:
        dates = read_dates([(header[j], [row[j] for row in part]) for j in range(labels)])
        return [
            {tuple(row[:labels]), *(one[k] for one in dates.values())} for k, row in enumerate(part)
        ]

    # The last rows may be given again: they awaited a target, or their run saved no state.
    repeated = {tuple(row) for row in new if labels}
    end = len(old)
    while end > 1 and ("" in old[end - 1][labels:] or tuple(old[end - 1]) in repeated):
        end -= 1
    again = set().union(*names(new))
    kept = [row for row, name in zip(old[end:], names(old[end:]), strict=True) if not name & again]
    return itertools.chain(old[:end], kept, new)


def plot_weights(result: Combination) -> Figure:
    """The heaviest experts' weights, stacked. A long run is drawn as means over runs of rows."""
    from matplotlib.figure import Figure

    from poise._plots import as_typed

    figure = Figure(figsize=(8.5, 4.4), layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel="row", ylabel="weight", ylim=(0, 1))
    axes.set_title(
        printable(f"Weights for {result.table.target_name}, by {result.state.combiner.method}"),
        **as_typed(),
    )
    rows = len(result.weights)
    if rows == 0:
        return figure
    edges = np.append(np.arange(0, rows, -(-rows // _PLOTTED_ROWS)), rows)
    means = np.add.reduceat(result.weights, edges[:-1]) / np.diff(edges)[:, None]
    order = np.argsort(-means.sum(axis=0), kind="stable")
    heavy, light = order[:_PLOTTED_EXPERTS], order[_PLOTTED_EXPERTS:]
    bands = [means[:, k] for k in heavy]
    labels = [printable(result.experts[k])[:40] for k in heavy]
    colours = [f"C{k + (k >= 7)}" for k in range(len(heavy))]  # C7 is grey, like the rest
    if len(light):
        bands.append(means[:, light].sum(axis=1))
        labels.append(_count(len(light), "other"))
        colours.append("0.8")
    steps = [np.append(band, band[-1]) for band in bands]
    areas = axes.stackplot(edges + 0.5, steps, colors=colours, step="post", linewidth=0)
    axes.set_xlim(0.5, rows + 0.5)
    if result.table.carried:
        name, cells = result.table.carried[0]
        ticks = np.unique(np.linspace(0, rows - 1, 5).astype(int))
        axes.set_xticks(ticks + 1, [printable(cells[k])[:20] for k in ticks], **as_typed())
        axes.set_xlabel(printable(name), **as_typed())
    # Labels are set afterwards, since a legend leaves out those that start with an underscore.
    legend = figure.legend(areas[::-1], ["-"] * len(areas), loc="outside right upper")
    for text, label in zip(legend.get_texts(), labels[::-1], strict=True):
        text.set(text=label, **as_typed())
    return figure
