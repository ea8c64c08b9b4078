"""`poise play`."""

from __future__ import annotations

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from numpy.typing import ArrayLike

import poise
from poise import _core
from poise._executors import as_executor
from poise._files import make_folder
from poise._play import bound_lines
from poise._seeds import play_seeds
from poise._text import printable
from poise.cli import executor, options as shared, output
from poise.cli.problem_file import errors_located_in, load_problem
from poise.cli.table_files import TableFiles


def add_to(commands: shared.Commands) -> None:
    parser = commands.add_parser(
        "play",
        help="compare learners' regrets with their bounds",
        description="Let learners play a problem, and show each one's regret beside its bounds.",
    )
    parser.add_argument(
        "problem",
        type=Path,
        metavar="PROBLEM",
        help="a quadratic problem in a .json file, a .py file that sets `problem`, or a built-in "
        f"one: {', '.join(_core.built_in_problems())}",
    )
    parser.add_argument(
        "--learner",
        type=printable,
        action="append",
        metavar="NAME[:STEP]",
        help=f"may be repeated: {', '.join(_core.learner_names())}. STEP is a number, 1/sqrt(n), "
        "1/n, or the name of the bound that prescribes it. Default: the advice of diagnose",
    )
    parser.add_argument(
        "--rounds", type=shared.count, default=1000, metavar="N", help="default: 1000"
    )
    parser.add_argument("--max-seconds", type=float, default=600, metavar="S", help="default: 600")
    parser.add_argument(
        "--checkpoint",
        dest="folder",
        type=Path,
        metavar="FOLDER",
        help="save each run here every minute and when it stops; go on from what is there",
    )
    group = parser.add_argument_group("spoiling the gradients")
    group.add_argument("--noise", type=float, default=0, help="the norm of random noise")
    group.add_argument("--bias", type=float, default=0, help="the norm of an opposing bias")
    group.add_argument("--seed", type=shared.count, default=0, help="the first seed; default: 0")
    group.add_argument(
        "--seeds", type=shared.count, metavar="N", help="runs of each; default: 5 with noise"
    )
    group.add_argument("--executor", metavar="SPEC", help=executor.HELP)
    shared.add_output(parser, plot="draw each learner's regret beside its bounds")
    shared.add_table_options(parser, several=True)
    parser.set_defaults(run=run)


@dataclass
class _Comparison:
    """What is printed. `runs` has, for each learner, the fields of one run for each seed."""

    problem: str
    status: str
    constants: dict[str, Any]
    runs: dict[str, list[dict[str, Any]]]

    def __str__(self) -> str:
        known = [f"{k} {v:.6g}" for k, v in self.constants.items() if isinstance(v, float)]
        lines = [f"{printable(self.problem)}: {', '.join(known) or 'no constants declared'}"]
        if len(ranking := self._ranking()) > 1:
            lines += ["", "Dynamic regret, the least first:", *ranking]
        for learner, runs in self.comparable().items():
            lines += ["", *_describe(learner, runs)]
        lines += ["", "Each bound is named after its theorem; see the manual's docs/theory.md."]
        if self.status != "finished":
            lines += ["", f"Stopped short: {self.status.replace('_', ' ')}."]
        return "\n".join(lines)

    def comparable(self) -> dict[str, list[dict[str, Any]]]:
        """A seed that was stopped short would spoil the mean of those that finished."""
        return {
            learner: [run for run in runs if run["status"] == "finished"] or runs
            for learner, runs in self.runs.items()
        }

    def _ranking(self) -> list[str]:
        ranked = sorted(
            (statistics.fmean(run["dynamic_regret"] for run in runs), learner)
            for learner, runs in self.comparable().items()
            if runs[0]["status"] == "finished"
        )
        return [f"  {regret:<10.4g}  {learner}" for regret, learner in ranked]


def _describe(learner: str, runs: list[dict[str, Any]]) -> list[str]:
    def mean(name: str) -> float:
        return statistics.fmean(run[name] for run in runs)

    regrets = [run["dynamic_regret"] for run in runs]
    several = len(runs) > 1
    examined = all("report" in run for run in runs)
    static = f"static {mean('static_regret'):.4g}, " if examined else ""
    spread = f" (from {min(regrets):.4g} to {max(regrets):.4g})" if several else ""
    lines = [
        f"{learner}, {runs[0]['rounds']} rounds{f', mean of {len(runs)} seeds' if several else ''}",
        f"  regret: dynamic {mean('dynamic_regret'):.4g}{spread}, {static}"
        f"linearized {mean('linearized_regret'):.4g}{'' if runs[0]['proved'] else ' (estimated)'}",
    ]
    if not examined:
        return [*lines, "  no time was left for the bounds, which take further calls"]
    by_name: dict[str, list[poise.Bound]] = {}
    for run in runs:
        for fields in run["report"]:
            by_name.setdefault(fields["name"], []).append(poise.Bound(**fields))
    means = []
    for bounds in by_name.values():
        value = statistics.fmean(bound.value for bound in bounds)
        measured = statistics.fmean(bound.measured for bound in bounds)
        means.append(bounds[0]._replace(value=value, measured=measured))
    lines += bound_lines(means)
    if not runs[0]["bounds"]:
        lines.append(f"  no bound on the regret: {runs[0]['left_out']['linearized']}")
    return lines


def _step(text: str, problem: poise.Problem) -> poise.Step | None:
    size, _, decay = text.partition("/")
    try:
        number = float(size)
    except ValueError:
        return problem.step(text.replace("-", "_")) if text else None
    return poise.Step(number, f"1/{decay}" if decay else "none")


def _learner(spec: str, x0: ArrayLike | None, problem: poise.Problem, _seed: int) -> poise.Learner:
    name, _, text = spec.lower().partition(":")
    return _core.make_learner(name, problem.over, _step(text, problem), x0)


def _advised(problem: poise.Problem, spoilt: bool) -> dict[str, str]:
    """The learner, under a label that has fewer digits."""
    if spoilt:
        return {"mirror-descent:1/sqrt(n)": "mirror-descent:1/sqrt(n)"}
    advice = poise.diagnose(problem)
    if not advice.step:
        return {advice.learner: advice.learner}
    return {f"{advice.learner}:{advice.step.size:.4g}": f"{advice.learner}:{advice.step.size!r}"}


def _play_all(
    problem: poise.Problem, x0: ArrayLike | None, options: argparse.Namespace, into: _Comparison
) -> None:
    deadline = time.monotonic() + options.max_seconds
    specs = {spec: spec for spec in options.learner or ()}
    specs = specs or _advised(problem, options.noise or options.bias)
    feedback = {"noise": options.noise, "bias": options.bias}
    for spec in specs.values():  # one round each, so that a misfit is refused before any real work
        try:
            poise.play(problem, _learner(spec, x0, problem, 0), 1, **feedback)
        except ValueError as error:
            raise ValueError(f"{spec}: {error}") from None
    # A problem that a Python file defines cannot be sent, so each worker reads the file itself.
    path = options.problem.absolute() if options.problem.is_file() else options.problem
    sendable = options.executor is None or (path.is_file() and path.suffix.lower() != ".py")
    sent = problem if sendable else partial(_problem_in, path, TableFiles(options, path))
    count = options.seeds or (5 if options.noise > 0 else 1)
    folder = options.folder and make_folder(options.folder)
    with executor.opened(options.executor) as pool:
        for label, spec in specs.items():
            seeds = range(options.seed, options.seed + count)
            make, left = partial(_learner, spec, x0), deadline - time.monotonic()
            try:
                runs = play_seeds(
                    sent,
                    make,
                    options.rounds,
                    seeds,
                    None if pool is None else _Locating(as_executor(pool), path),
                    max_seconds=left,
                    checkpoint=folder and folder / quote(label.lower(), safe=":()"),
                    progress=True,
                    **feedback,
                )
                into.status = runs[-1]["status"]
            except poise.Interrupted as interrupted:
                runs, into.status = interrupted.result, "interrupted"
            if runs:
                into.runs[label] = runs
            if into.status != "finished":
                return


@dataclass
class _Locating:
    """An executor whose workers find the line of an error, since its traceback stays with them."""

    pool: Any
    path: Path

    def submit(self, *call: Any) -> Any:
        return self.pool.submit(_located, self.path, *call)


def _located(path: Path, work: Callable[..., Any], *arguments: Any) -> Any:
    with errors_located_in(path):
        return work(*arguments)


def _problem_in(path: Path, files: TableFiles) -> poise.Problem:
    return load_problem(path, files)[0]


def run(options: argparse.Namespace) -> int:
    output.check_paths(options, [options.problem])
    if options.seeds == 0:
        raise ValueError("--seeds is 0; give at least 1")
    problem, x0 = load_problem(options.problem, TableFiles(options, options.problem))
    names = ("alpha", "beta", "gamma", "mu", "monotone")
    constants = {name: getattr(problem.constants, name) for name in names}
    comparison = _Comparison(options.problem.name, "finished", constants, {})
    with errors_located_in(options.problem):
        _play_all(problem, x0, options, comparison)
    output.print_result(comparison, options.json)
    curves = {
        learner: [run["curves"] for run in runs]
        for learner, runs in comparison.comparable().items()
        if all("curves" in run for run in runs)
    }
    if options.plot and curves:
        from poise._plots import plot_regrets

        output.save_plot(plot_regrets(curves, comparison.problem), options.plot)
    elif options.plot:
        print("poise: no plot was drawn, as no run had time for its bounds", file=sys.stderr)
    return 0 if comparison.status == "finished" else 1
