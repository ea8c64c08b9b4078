"""Variational inequalities, fixed points and complementarity problems, with nothing to tune."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from poise import _core
from poise._arguments import checked
from poise._arrays import Array, as_matrix, check_same_order, is_data_frame
from poise._files import PathLike
from poise._progress import ProgressOption, reporting
from poise._result import Result, build_result

METHODS = ("auto", "plain")
PenaltyOption = _core.Penalty | Callable[[Array, float], ArrayLike] | None


@dataclass(frozen=True, eq=False)
class Multipliers:
    """A polyhedron's prices: F(x) + A' inequalities + A_eq' equalities + bounds = 0."""

    inequalities: Array
    """At least 0, and 0 where a row is slack."""
    equalities: Array
    bounds: Array
    """Positive at an upper bound, and negative at a lower one."""


@dataclass(frozen=True, eq=False, repr=False)
class VIResult(Result):
    """A `Result` of the default method."""

    multipliers: Multipliers | None
    """If the set is a polyhedron."""

    def __repr__(self) -> str:
        with np.printoptions(precision=6, threshold=10, edgeitems=4, linewidth=96):
            return f"x = {self.x}\n{self.summary}"


@checked
def solve_vi(
    F: Callable[[Array], ArrayLike],
    x0: ArrayLike,
    over: _core.Set | None = None,
    penalty: PenaltyOption = None,
    tol: float = 1e-8,
    *,
    mu: float | None = None,
    noise: float | None = None,
    confidence: float = 0.95,
    method: str | None = None,
    memory: int | None = None,
    max_seconds: float | None = None,
    max_calls: float | None = None,
    checkpoint: PathLike | None = None,
    progress: ProgressOption = False,
) -> VIResult:
    """Find x in `over` with <F(x), y - x> + h(y) - h(x) >= 0 for every y in it.

    `tol` bounds the natural residual |x - prox(x - F(x))|. No `over` is the whole space. The
    `penalty` h is an `L1`, or your own `prox(z, step)`, which minimises step h(x) + |x - z|^2 / 2.

    If F is `mu`-strongly monotone, the result bounds the distance to the solution. If F is noisy,
    `noise` bounds the norm of its error, and the certificate holds with probability `confidence`.
    `method` is "auto" or, for no acceleration, "plain"; `memory` is how many past points
    acceleration keeps. The limits default to 600 seconds and a million calls. The run is saved in
    the file `checkpoint`, and goes on from it if it exists.

    >>> solve_vi(lambda x: x - [2, -1], [0, 0], over=_core.Box(0, 1)).x
    array([1., 0.])
    """
    return run_default(
        lambda options: _core.solve_vi(F, x0, _set(over), _penalty(penalty), options),
        _core.StopRule(tol, None, max_seconds, max_calls, checkpoint),
        progress,
        method,
        memory=memory,
        mu=mu,
        noise=noise,
        confidence=confidence,
    )


@checked
def fixed_point(
    T: Callable[[Array], ArrayLike],
    x0: ArrayLike,
    over: _core.Set | None = None,
    tol: float = 1e-8,
    *,
    contraction: float | None = None,
    noise: float | None = None,
    confidence: float = 0.95,
    method: str | None = None,
    memory: int | None = None,
    max_seconds: float | None = None,
    max_calls: float | None = None,
    checkpoint: PathLike | None = None,
    progress: ProgressOption = False,
) -> VIResult:
    """Find x with |x - T(x)| <= `tol`, for a T that maps `over` into itself.

    If T multiplies Euclidean distances by at most `contraction`, the result bounds the distance to
    the fixed point. The other options are those of `solve_vi`.

    >>> fixed_point(np.cos, [1.0]).x.round(6)
    array([0.739085])
    """
    return run_default(
        lambda options: _core.fixed_point(T, x0, _set(over), options),
        _core.StopRule(tol, None, max_seconds, max_calls, checkpoint),
        progress,
        method,
        memory=memory,
        contraction=contraction,
        noise=noise,
        confidence=confidence,
    )


@checked
def solve_lcp(
    M: Any,
    q: ArrayLike,
    tol: float = 1e-8,
    *,
    x0: ArrayLike | None = None,
    over: _core.Set | None = None,
    penalty: PenaltyOption = None,
    mu: float | None = None,
    method: str | None = None,
    memory: int | None = None,
    threads: int | None = None,
    max_seconds: float | None = None,
    max_calls: float | None = None,
    checkpoint: PathLike | None = None,
    progress: ProgressOption = False,
) -> VIResult:
    """Find x >= 0 with w = M x + q >= 0 and x'w = 0, for a dense or sparse M.

    `tol` bounds |min(x, w)|. With another set as `over`, it solves the variational inequality of
    M x + q on that set. The other options are those of `solve_vi`.

    >>> solve_lcp([[2, 1], [1, 2]], [-1, 3]).x.round(6)
    array([0.5, 0. ])
    """
    matrix = as_matrix(M, "the matrix")[0]
    if is_data_frame(M):
        of_q = getattr(q, "index", None) if hasattr(q, "iloc") else None
        check_same_order(("the rows of M", M.index), ("its columns", M.columns), ("q", of_q))
    return run_default(
        lambda options: _core.solve_lcp(
            matrix, q, x0, _set(over), _penalty(penalty), threads or 0, options
        ),
        _core.StopRule(tol, None, max_seconds, max_calls, checkpoint),
        progress,
        method,
        memory=memory,
        mu=mu,
    )


def run_default(
    solver: Callable[[_core.VIOptions], dict[str, Any]],
    stop: _core.StopRule,
    progress: ProgressOption,
    method: str | None,
    *,
    memory: int | None = None,
    mu: float | None = None,
    contraction: float | None = None,
    noise: float | None = None,
    confidence: float = 0.95,
) -> VIResult:
    """Call one of the library's entry points to the default method, and wrap what it returns."""
    method = "auto" if method is None else method
    with reporting(progress, stop) as report:
        fields = solver(
            _core.VIOptions(stop, report, method, memory, mu, contraction, noise, confidence)
        )
    if fields["multipliers"] is not None:
        fields["multipliers"] = Multipliers(**fields["multipliers"])
    return build_result(VIResult, fields)


def _set(over: object) -> _core.Set | None:
    if over is None or isinstance(over, _core.Set):
        return over
    raise ValueError(
        f"over is {over!r:.60}; give a set, such as Box(lower, upper) or Projection(n, project)"
    )


def _penalty(penalty: object) -> _core.Penalty | None:
    if penalty is None or isinstance(penalty, _core.Penalty):
        return penalty
    return _core.custom_penalty(penalty)
