"""The general solver."""

from __future__ import annotations

from numpy.typing import ArrayLike

from poise import _core
from poise._arguments import checked
from poise._files import PathLike
from poise._problem import Problem, learner_for, native_of
from poise._progress import ProgressOption, reporting
from poise._result import Result, build_result
from poise._vi import METHODS, run_default


@checked
def solve(
    problem: Problem,
    tol: float = 1e-8,
    *,
    x0: ArrayLike | None = None,
    method: str | _core.Learner | None = None,
    max_seconds: float | None = None,
    max_calls: float | None = None,
    checkpoint: PathLike | None = None,
    progress: ProgressOption = False,
) -> Result:
    """Find an equilibrium of `problem`, to a certificate of at most `tol`.

    By default `method` is "auto", the method of `solve_vi`, or "value-only" for a problem with no
    gradient. It may also be "plain", a learner's name, or a learner of your own, which goes on from
    its present state. The limits default to 600 seconds and a million calls. The run is saved in
    the file `checkpoint`, and goes on from it if it exists.
    """
    native = native_of(problem)
    stop = _core.StopRule(tol, None, max_seconds, max_calls, checkpoint)
    if method is None:
        method = "auto" if native.has_gradient else "value-only"
    if isinstance(method, str) and method in METHODS:
        return run_default(
            lambda options: _core.solve_equilibrium(native, x0, problem._calls_python, options),
            stop,
            progress,
            method,
        )
    learner = learner_for(problem, method, x0)
    with reporting(progress, stop) as report:
        return build_result(
            Result, _core.solve(native, learner, stop, report, problem._calls_python)
        )
