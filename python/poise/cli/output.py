"""Prints results and writes files."""

from __future__ import annotations

import argparse
import dataclasses
import json
import math
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from poise._files import check_outputs, replacing
from poise._result import Interrupted, Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_NOT_CSV = (
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers"),
    *(".npy", ".npz", ".mtx", ".mat", ".parquet", ".json", ".gz", ".zip"),
)


def report_solve(
    solve: Callable[[], Result], options: argparse.Namespace, title: str, measure: str | None = None
) -> int:
    """Print and plot what `solve` finds, also if it is interrupted, and return the exit status."""
    try:
        result = solve()
    except Interrupted as interrupted:
        result = interrupted.result
    print_result(result, options.json)
    if options.plot:
        from poise._plots import plot_trace

        save_plot(plot_trace(result, title, measure), options.plot)
    return 0 if result.converged else 1


def print_result(result: object, as_json: bool) -> None:
    print(json.dumps(_plain(result), allow_nan=False) if as_json else result)


def _plain(value: object) -> object:
    """`value` in JSON's types, with null for a number that is not finite."""
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
        return {name: _plain(getattr(value, name)) for name in names if not name.startswith("_")}
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        return value.tolist() if np.isfinite(value).all() else _plain(value.tolist())
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def check_paths(
    options: argparse.Namespace,
    inputs: Iterable[Path | None],
    tables: Sequence[Path | None] = (),
    others: Iterable[Path | None] = (),
) -> None:
    """Refuse, before any work, a bad path for the plot, the checkpoint or another output."""
    plot = options.plot
    if plot and plot.suffix.lower() not in _PLOT_SUFFIXES:
        raise ValueError(f"{plot}: a plot's name must end in one of {', '.join(_PLOT_SUFFIXES)}")
    for table in tables:
        if table and table.suffix.lower() in _NOT_CSV:
            raise ValueError(f"{table}: poise writes CSV; end the name in .csv")
    check_outputs([plot, getattr(options, "checkpoint", None), *tables, *others], inputs)


def save_plot(figure: Figure, path: Path) -> None:
    with replacing(path) as file, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=130)
    if any("Glyph" in str(warning.message) for warning in caught):
        print("poise: the plot lacks some letters; install a font such as Noto", file=sys.stderr)
