"""`poise combine`."""

from __future__ import annotations

import argparse
import dataclasses
from collections.abc import Iterable, Sequence
from pathlib import Path

import poise
from poise._text import printable
from poise.cli import options as shared, output


def add_to(commands: shared.Commands) -> None:
    parser = commands.add_parser(
        "combine",
        help="combine forecasts online",
        description="Combine experts' forecasts row by row, with weights learnt from the rows "
        "before. A blank forecast is an expert asleep; a row with no target is still forecast.",
    )
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="a CSV or other text table, or .xlsx, with a header and the oldest row first",
    )
    parser.add_argument("--target", required=True, metavar="COLUMN", help="what is forecast")
    parser.add_argument(
        "--experts",
        nargs="+",
        metavar="COLUMN",
        help="default: the columns of numbers; dates and text are carried along",
    )
    group = parser.add_argument_group("loss and method")
    group.add_argument(
        "--loss", type=printable, metavar="NAME", help="square (the default), absolute or pinball"
    )
    group.add_argument("--quantile", type=float, metavar="Q", help="for pinball; default: 0.5")
    group.add_argument(
        "--method",
        type=printable,
        metavar="NAME",
        help="multi-memory (the default), ml-poly, adahedge, hedge or fixed-share",
    )
    group.add_argument("--max-seconds", type=float, metavar="S", help="default: no limit")
    group = parser.add_argument_group("carrying on")
    group.add_argument(
        "--state",
        type=Path,
        metavar="FILE",
        help="carry on from this JSON file if it exists, and save to it afterwards",
    )
    group.add_argument(
        "--learnt",
        type=shared.count,
        metavar="N",
        help="leave out the first N rows; default: dated rows that the state has already learnt",
    )
    group = shared.add_output(parser, plot="draw the weights")
    group.add_argument(
        "--predictions", type=Path, metavar="FILE", help="write them as CSV; a state adds to it"
    )
    group.add_argument("--weights", type=Path, metavar="FILE", help="the same, with the weights")
    shared.add_table_options(parser, labels=False)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from poise._forecast.output import continued, prediction_rows
    from poise._tables.csv_output import write_csv

    output.check_paths(
        options, [options.file], [options.predictions, options.weights], [options.state]
    )
    keywords = shared.keywords(options, "file", "state", "predictions", "weights")
    resumed = options.state and options.state.exists()
    if resumed:
        keywords["state"] = options.state
    try:
        result = poise.combine(options.file, progress=True, **keywords)
    except poise.Interrupted as interrupted:
        return _report_interrupt(interrupted.result, options.json)
    try:
        shown = _shown(result, options.json)
    except KeyboardInterrupt:  # during the search for the best fixed mix
        return _report_interrupt(dataclasses.replace(result, status="interrupted"), options.json)

    tables: dict[Path, Iterable[Sequence[object]]] = {}
    for path, with_weights in ((options.predictions, False), (options.weights, True)):
        if path:
            rows = prediction_rows(result, with_weights)
            adding = resumed and path.is_file()
            tables[path] = continued(path, rows, len(result.table.carried)) if adding else rows
    for path, table in tables.items():
        write_csv(path, table)
    if options.plot and not (resumed and result.rounds == 0 and options.plot.exists()):
        output.save_plot(result.plot(), options.plot)
    # The state goes last: if anything before it fails, the same command can be run again.
    if options.state:
        result.state.save(options.state)
    output.print_result(shown, options.json)
    return 0 if result.status == "finished" else 1


def _report_interrupt(result: poise.Combination, as_json: bool) -> int:
    """No file is written, so that the same command can be run again."""
    output.print_result(_shown(result, as_json), as_json)
    return 1


def _shown(result: poise.Combination, as_json: bool) -> object:
    if not as_json:
        return str(result)
    names = ("status", "loss", "rmse", "rounds", "seconds", "experts", "predictions", "weights")
    hindsight = result.hindsight if result.status == "finished" else None
    return {
        "method": result.state.combiner.method,
        **{name: getattr(result, name) for name in names},
        "next_weights": result.state.combiner.weights,
        "regret": hindsight and result.regret,
        "hindsight": hindsight and hindsight._asdict(),
        "carried": [name for name, _ in result.table.carried],
        "skipped": result.table.skipped,
    }
