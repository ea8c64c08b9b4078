"""`poise game`."""

from __future__ import annotations

import argparse
from pathlib import Path

import poise
from poise import _core
from poise.cli import options as shared
from poise.cli import output

_MIRRORS = {"euclidean": poise.Euclidean, "entropy": poise.Entropy}


def add_to(commands: shared.Commands) -> None:
    parser = commands.add_parser(
        "game",
        help="solve a two-player zero-sum game",
        description="Solve a two-player constant-sum game. The row player wants high payoffs.",
    )
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="the row player's payoffs: a CSV or other text table, .xlsx, .npy, .mtx or .nfg; "
        f"or a built-in game: {', '.join(_core.built_in_games())}",
    )
    group = parser.add_argument_group("accuracy and method")
    group.add_argument(
        "--tol",
        type=float,
        help="stop at a gap of this fraction of the payoffs in play; "
        "default: 1e-9, or 1e-3 for a learner",
    )
    group.add_argument("--atol", type=float, help="stop at this gap")
    group.add_argument(
        "--method",
        metavar="NAME",
        help="auto (the default), or a learner, whose regret is then reported: "
        f"{', '.join(_core.learner_names())}",
    )
    group.add_argument("--mirror", choices=_MIRRORS, help="for a learner; default: euclidean")
    group.add_argument("--step", type=float, help="for a learner; default: tuning-free")
    shared.add_limits(parser)
    shared.add_output(parser, plot="draw the gap and the regret against work")
    shared.add_table_options(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    output.check_paths(options, [options.file])
    keywords = shared.keywords(options, "file")
    if options.mirror:
        keywords["mirror"] = _MIRRORS[options.mirror]()
    return output.report_solve(
        lambda: poise.solve_game(options.file, progress=True, **keywords),
        options,
        title=options.file.name,
    )
