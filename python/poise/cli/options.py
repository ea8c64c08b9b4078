"""The options that commands share. Each has the name of the Python keyword that it sets."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from poise.cli.table_files import ForFile

if TYPE_CHECKING:
    Commands = argparse._SubParsersAction[argparse.ArgumentParser]
else:
    Commands = Any


def count(text: str) -> int:
    """A whole number, also written as 1e6."""
    value = float(text)
    if not (value.is_integer() and 0 <= value < 2**63):
        raise ValueError(text)
    return int(value)


def add_limits(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("limits")
    group.add_argument("--max-seconds", type=float, metavar="S", help="default: 600")
    group.add_argument(
        "--max-calls",
        type=count,
        metavar="N",
        help="units of work, each about one pass over the problem; default: 1e6",
    )
    group.add_argument(
        "--threads", type=count, metavar="N", help="default: all; the result does not depend on it"
    )
    group.add_argument(
        "--checkpoint",
        type=Path,
        metavar="FILE",
        help="save the run here every minute and when it stops; go on from it if it exists",
    )


def add_table_options(
    parser: argparse.ArgumentParser, labels: bool = True, several: bool = False
) -> None:
    group = parser.add_argument_group(
        "reading a table (for numeric labels, or when a message asks)"
    )
    if several:
        group.add_argument(
            "--for",
            action=ForFile,
            dest="groups",
            default=[],
            type=Path,
            metavar="FILE",
            help="start the options for another file, as in --for q.csv --header. Options before "
            "it are for the first file, though all share its --sheet and --encoding",
        )
    if labels:
        either = argparse.BooleanOptionalAction
        group.add_argument("--header", action=either, help="whether the first row holds labels")
        group.add_argument("--index", action=either, help="whether the first column holds labels")
        group.add_argument("--skip", type=count, metavar="N", help="pass over a title's N lines")
    group.add_argument("--decimal", choices=".,", metavar="MARK", help="the decimal mark: . or ,")
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    group.add_argument("--encoding", metavar="NAME", help="default: UTF-8")


def add_output(parser: argparse.ArgumentParser, plot: str) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("output")
    group.add_argument("--json", action="store_true", help="print the result as one JSON object")
    group.add_argument("--plot", type=Path, metavar="FILE", help=f"{plot} (.png, .svg or .pdf)")
    return group


def keywords(options: argparse.Namespace, *others: str) -> dict[str, Any]:
    """The options that were given, less those for output and the `others`, as Python keywords."""
    left_out = {"run", "json", "plot", *others}
    return {k: v for k, v in vars(options).items() if k not in left_out and v is not None}
