"""Problems made of the caller's functions, and the general solver."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from numpy.typing import ArrayLike

from poise import _core
from poise._arrays import Array
from poise._progress import ProgressOption, reporting
from poise._result import Result, build_result


@dataclass(frozen=True)
class Bifunction:
    """The loss f_x(y) of deciding y in the world that the decision x creates.

    An equilibrium is an x that minimises f_x over the set.
    """

    over: _core.Set
    value: Callable[[Array, Array], ArrayLike] | None = None
    """f_x(y), convex in y. Needed only with `best_response`."""
    gradient: Callable[[Array, Array], ArrayLike] | None = None
    """The gradient of f_x at y."""
    best_response: Callable[[Array], ArrayLike] | None = None
    """A minimiser of f_x over the set. With it, a certificate is the exact gap."""

    def __post_init__(self) -> None:
        self._native()

    def _native(self) -> _core.Problem:
        # Built for each use: the garbage collector cannot see functions that C++ holds.
        return _core.Bifunction(self.over, self.value, self.gradient, self.best_response)


def solve(
    problem: Bifunction,
    tol: float = 1e-8,
    *,
    method: str | _core.Learner = "mirror-prox",
    max_seconds: float | None = None,
    max_calls: int | None = None,
    progress: ProgressOption = False,
) -> Result:
    """Let a learner play `problem` until a certificate is at most `tol`.

    `method` is "mirror-descent", "optimistic", "mirror-prox" or a learner of your own, which goes
    on from its present state. The limits default to 600 seconds and a million calls.
    """
    learner = _core.make_learner(method, problem.over) if isinstance(method, str) else method
    stop = _core.StopRule(tol, None, max_seconds, max_calls)
    with reporting(progress, stop) as report:
        return build_result(Result, _core.solve(problem._native(), learner, stop, report))
