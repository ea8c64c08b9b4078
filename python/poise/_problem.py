"""What every problem can do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import NamedTuple

from numpy.typing import ArrayLike

from poise import _core
from poise._arrays import Array


class Measured(NamedTuple):
    """A number within `error` of the truth; if not `proved`, both are estimates."""

    value: float
    error: float
    proved: bool


class Residuals(NamedTuple):
    """How far a point x is from a solution, in each sense."""

    gap: Measured
    """max -Phi(x, y) over y."""
    variational: float
    """max <F(x), x - y> over y, which is at least the gap."""
    fixed_point: float
    """|x - T(x)|."""
    dual: tuple[float, float]
    """Bounds on max Phi(u, x) over u: what a search attained, and what monotonicity proves."""
    dual_variational: tuple[float, float]
    """The same for max <F(u), x - u>."""


class Problem(ABC):
    """A bifunction f_x(y) on a set: the loss of deciding y in the world that x creates.

    An equilibrium is an x that minimises f_x. It also solves the variational inequality of
    `operator`, the equilibrium problem of `phi`, and the fixed-point problem of `fixed_point_map`.
    `round` matters only to a problem that drifts.
    """

    over: _core.Set

    @abstractmethod
    def _native(self) -> _core.Problem:
        """The library's form of the problem.

        One that holds Python functions is built anew for each use, since the garbage collector
        cannot see what C++ holds.
        """

    @property
    def _calls_python(self) -> bool:
        return True

    @property
    def constants(self) -> _core.Constants:
        """alpha, beta, gamma, mu and the kind of monotonicity, as declared, implied or computed."""
        return self._native().constants

    def step(self, bound: str) -> _core.Step:
        """The step that the bound of this name prescribes, such as "contraction"."""
        return _core.prescribed_step(self.constants, bound)

    def loss(self, x: ArrayLike, round: int = 1) -> _core.Loss:
        """f_x, to evaluate or to tell to a learner that needs more than a gradient."""
        return _core.Loss(self._native(), x, _counted(round))

    def operator(self, x: ArrayLike, round: int = 1) -> Array:
        """F(x), the gradient of f_x at x."""
        return self._views(round).operator_at(x)

    def phi(self, x: ArrayLike, y: ArrayLike, round: int = 1) -> float:
        """Phi(x, y) = f_x(y) - f_x(x)."""
        return self._views(round).phi(x, y)

    def fixed_point_map(self, x: ArrayLike, round: int = 1) -> Array:
        """T(x), the best response to f_x."""
        return self._views(round).fixed_point_map(x)

    def gap(self, x: ArrayLike, round: int = 1) -> Measured:
        """f_x(x) - min f_x."""
        return Measured(*self._views(round).gap(x))

    def residuals(self, x: ArrayLike, round: int = 1) -> Residuals:
        gap, *others = self._views(round).residuals(x)
        return Residuals(Measured(*gap), *others)

    def _views(self, round: int) -> _core.Views:
        return _core.Views(self._native(), _counted(round))


def _counted(round: int) -> int:
    if round < 1:
        raise ValueError(f"round is {round}; rounds count from 1")
    return round


def native_of(problem: object) -> _core.Problem:
    if not isinstance(problem, Problem):
        raise ValueError(
            f"the problem is a {type(problem).__name__}; give a Bifunction, a Quadratic or the "
            "like (for a matrix of payoffs, use solve_game)"
        )
    return problem._native()


def learner_for(problem: Problem, learner: object, x0: ArrayLike | None = None) -> _core.Learner:
    """A learner as given, or by its name."""
    if isinstance(learner, str):
        return _core.make_learner(learner, problem.over, x0=x0)
    if not isinstance(learner, _core.Learner):
        raise ValueError(f"the learner is {learner!r}; give one such as Mann(over), or its name")
    if x0 is not None:
        raise ValueError("a learner has its own start; give x0 to it, as in Mann(over, x0=x0)")
    return learner
