"""The same play under several seeds, here or on an executor's workers."""

from __future__ import annotations

import math
import os
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from poise import _core
from poise._arguments import checked
from poise._executors import as_executor, in_order
from poise._files import PathLike, make_folder
from poise._play import Run, play
from poise._problem import Problem
from poise._result import Interrupted

MakeLearner = Callable[[Problem, int], _core.Learner]

# About the most that the static regret and the bounds take, on a small problem.
_CALLS_TO_EXAMINE = 2000


class _Task(NamedTuple):
    problem: Problem | Callable[[], Problem]
    learner: str | MakeLearner
    rounds: int
    seed: int
    deadline: float
    folder: Path | None
    stop_sign: Path | None
    """A file that appears when workers must save their runs and stop."""
    options: dict[str, Any]


@checked
def play_seeds(
    problem: Problem | Callable[[], Problem],
    learner: str | MakeLearner,
    rounds: int = 100,
    seeds: Iterable[int] = range(5),
    executor: Any = None,
    *,
    max_seconds: float = math.inf,
    checkpoint: PathLike | None = None,
    **options: Any,
) -> list[dict[str, Any]]:
    """`play` once for each seed, and give each run's figures as plain data, in order.

    `problem` may be a function that makes it, for workers that cannot be sent it. `learner` is a
    name, or a function of the problem and the seed. `executor` is a `concurrent.futures` executor
    or a Dask client, and changes no figure but the seconds. `checkpoint` is a folder, which gets a
    file for each seed. Other keywords go to `play`. The list ends at the first run that is stopped
    short. If no time is left for the further calls that they take, a run has no `static_regret`,
    `average`, `bounds`, `left_out`, `report` or `curves`.

    >>> import poise
    >>> halving = poise.Quadratic(poise.Box(-1, 1), hessian=1, coupling=-0.5)
    >>> [run["seed"] for run in play_seeds(halving, "mirror-descent", seeds=[3, 4], noise=0.1)]
    [3, 4]
    """
    if not (isinstance(learner, str) or callable(learner)):
        raise ValueError(
            "each seed needs a new learner; give its name, or a function of problem and seed"
        )
    if not isinstance(seeds, Iterable):
        raise ValueError(f"seeds is {seeds!r:.60}; list them, as in range(5)")
    # The time of day, which the workers share.
    deadline = time.time() + max_seconds
    folder = None if checkpoint is None else make_folder(checkpoint)
    sign = None
    if executor is not None:
        sign = (folder or Path(tempfile.gettempdir())) / f".poise-stop-{os.urandom(6).hex()}"
        options["progress"] = partial(_heed, sign)

    def wind_up() -> float:
        """With no folder, workers have nothing to save, and those elsewhere never see the sign."""
        if sign:
            sign.touch()
        return 10 if folder else 0.2

    tasks = (_Task(problem, learner, rounds, s, deadline, folder, sign, options) for s in seeds)
    played = (
        (_play(task) for task in tasks)
        if executor is None
        else in_order(as_executor(executor), _play, list(tasks), wind_up=wind_up)
    )
    runs = []
    try:
        with closing(played):
            for run in played:
                runs.append(run)
                if run["status"] != "finished":
                    break
    except KeyboardInterrupt:
        raise Interrupted(runs) from None
    finally:
        if sign:
            sign.unlink(missing_ok=True)
    if runs and runs[-1]["status"] == "interrupted":
        raise Interrupted(runs)
    return runs


def _heed(stop_sign: Path, _progress: object) -> None:
    if stop_sign.exists():
        raise KeyboardInterrupt


def _play(task: _Task) -> dict[str, Any]:
    if task.stop_sign and task.stop_sign.exists():
        return {"seed": task.seed, "status": "interrupted"}
    given = task.problem
    problem = given() if callable(given) and not isinstance(given, Problem) else given
    learner = task.learner if isinstance(task.learner, str) else task.learner(problem, task.seed)
    left = max(task.deadline - time.time(), 0)
    options: dict[str, Any] = {"trace": False, "curves": True, **task.options}
    options["checkpoint"] = task.folder and task.folder / f"seed-{task.seed}.poise"
    try:
        run = play(problem, learner, task.rounds, seed=task.seed, max_seconds=left, **options)
    except Interrupted as interrupted:
        run = interrupted.result
    fields = _recorded(run, task.seed) | ({"trace": run.trace} if options["trace"] else {})
    left = 0 if run.status == "interrupted" else task.deadline - time.time()
    if _CALLS_TO_EXAMINE * run.seconds / max(run.rounds, 1) > max(left, 0.2):
        return fields
    try:
        return fields | _examined(run) | ({"curves": run.curves} if options["curves"] else {})
    except KeyboardInterrupt:
        return fields | {"status": "interrupted"}


def _recorded(run: Run, seed: int) -> dict[str, Any]:
    plain = "status rounds seconds dynamic_regret linearized_regret path_variation budget"
    return {
        "seed": seed,
        **{name: getattr(run, name) for name in plain.split()},
        "proved": run.dynamic.proved,
        "best": run.best._asdict(),
        "last": run.last._asdict(),
    }


def _examined(run: Run) -> dict[str, Any]:
    """The figures that take further calls of the problem."""
    return {
        **{name: getattr(run, name) for name in ("static_regret", "bounds", "left_out")},
        "average": run.average._asdict(),
        "report": [bound._asdict() for bound in run.report],
    }
