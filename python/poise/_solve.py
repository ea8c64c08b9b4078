"""The general solver."""

from __future__ import annotations

from poise import _core
from poise._problem import Problem, learner_for, native_of
from poise._progress import ProgressOption, reporting
from poise._result import Result, build_result


def solve(
    problem: Problem,
    tol: float = 1e-8,
    *,
    method: str | _core.Learner | None = None,
    max_seconds: float | None = None,
    max_calls: float | None = None,
    progress: ProgressOption = False,
) -> Result:
    """Let a learner play `problem` until a certificate is at most `tol`.

    `method` is a learner's name, or a learner of your own, which goes on from its present state. By
    default it is "mirror-prox", or "value-only" for a problem with no gradient. The limits default
    to 600 seconds and a million calls.
    """
    native = native_of(problem)
    if method is None:
        method = "mirror-prox" if native.has_gradient else "value-only"
    learner = learner_for(problem, method)
    stop = _core.StopRule(tol, None, max_seconds, max_calls)
    with reporting(progress, stop) as report:
        return build_result(
            Result, _core.solve(native, learner, stop, report, problem._calls_python)
        )
