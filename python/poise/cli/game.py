"""`poise game`."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from pathlib import Path

import poise
from poise import _core
from poise._game_input import built_in_names
from poise._tables.csv_output import write_csv
from poise._text import printable
from poise.cli import options as shared, output

_MIRRORS = {"euclidean": poise.Euclidean, "entropy": poise.Entropy}


def add_to(commands: shared.Commands) -> None:
    parser = commands.add_parser(
        "game",
        help="solve a two-player zero-sum game",
        description="Solve a two-player zero-sum game, or one with any constant sum, given as a "
        "matrix or as a tree. The row player wants high payoffs.",
    )
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="the row player's payoffs: a CSV or other text table, .xlsx, .npy, .mtx or .nfg; "
        f"a game tree in .efg; or a built-in game: {built_in_names()}",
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
        type=printable,
        metavar="NAME",
        help="auto (the default), or a learner, whose regret is then reported: "
        f"{', '.join(_core.learner_names())}. A tree takes those that learn from gradients, or "
        f"{', '.join(_core.regret_rule_names())}",
    )
    group.add_argument("--mirror", choices=_MIRRORS, help="for a learner; default: euclidean")
    group.add_argument("--step", type=float, help="for a learner; default: tuning-free")
    shared.add_limits(parser)
    shared.add_output(parser, plot="draw the gap and the regret against work").add_argument(
        "--strategies",
        type=Path,
        metavar="OUT.csv",
        help="write columns player,information_set,action,probability",
    )
    shared.add_table_options(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    output.check_paths(options, [options.file], tables=[options.strategies])
    keywords = shared.keywords(options, "file", "strategies")
    if options.mirror:
        keywords["mirror"] = _MIRRORS[options.mirror]()

    def solve() -> poise.Result:
        result: poise.GameResult | poise.TreeResult
        try:
            result = poise.solve_game(options.file, progress=True, **keywords)
        except poise.Interrupted as interrupted:
            result = interrupted.result
        if options.strategies:
            write_csv(options.strategies, _strategy_rows(result))
        return result

    return output.report_solve(solve, options, title=options.file.name)


def _strategy_rows(result: poise.GameResult | poise.TreeResult) -> Iterator[tuple[object, ...]]:
    yield "player", "information_set", "action", "probability"
    if isinstance(result, poise.TreeResult):
        for player, strategy in ("row", result.row), ("column", result.column):
            for name, mix in strategy.items():
                yield from ((player, name, *action) for action in mix.items())
        return
    for player, labels, shares in (
        ("row", result.row_labels, result.row),
        ("column", result.column_labels, result.column),
    ):
        for k, share in enumerate(shares.tolist()):
            yield player, "", labels[k] if labels else k + 1, share
