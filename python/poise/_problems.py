"""The ways to state a problem."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from poise import _core
from poise._arrays import Array, as_matrix, as_vector
from poise._problem import Problem

OfOne = Callable[[Array], ArrayLike]
OfTwo = Callable[[Array, Array], ArrayLike]
Monotone = Literal["unknown", "gradient", "bifunction", "skew-symmetric"]


@dataclass(frozen=True, eq=False)
class _OnSet(Problem):
    over: _core.Set

    def __post_init__(self) -> None:
        if not isinstance(self.over, _core.Set):
            raise ValueError(f"over is {self.over!r:.60}; give a set, such as Box(lower, upper)")
        self._native()


@dataclass(frozen=True, eq=False)
class Bifunction(_OnSet):
    """A problem made of your functions. It needs `value` or `gradient`.

    The constants are in the Euclidean norm, and taken on trust: `diagnose` tries to refute them.
    For an equilibrium problem, `value` is its Phi.
    """

    value: OfTwo | None = None
    """f_x(y), convex in y."""
    gradient: OfTwo | None = None
    """The gradient of f_x at y."""
    best_response: OfOne | None = None
    """A minimiser of f_x over the set. Without it, an inner solve finds one."""
    alpha: float | None = None
    """f_x is alpha-strongly convex."""
    beta: float | None = None
    """The gradient at any one y is beta-Lipschitz in x."""
    gamma: float | None = None
    """The gradient is gamma-Lipschitz in y."""
    _: KW_ONLY
    mu: float | None = None
    """F is mu-strongly monotone; alpha - beta is implied."""
    monotone: Monotone = "unknown"
    """Whether F ("gradient") or Phi ("bifunction") is monotone, or Phi is skew-symmetric."""
    equilibrium: ArrayLike | None = None
    """Lets the bounds use distances to it when mu does not."""

    def _native(self) -> _core.Problem:
        constants = _core.Constants(self.alpha, self.beta, self.gamma, self.mu, self.monotone)
        return _core.bifunction(
            self.over, self.value, self.gradient, self.best_response, constants, self.equilibrium
        )


@dataclass(frozen=True, eq=False)
class Predictable(_OnSet):
    """A `Bifunction` that drifts: its functions take the round n first, as in `value(n, x, y)`."""

    value: Callable[[int, Array, Array], ArrayLike] | None = None
    gradient: Callable[[int, Array, Array], ArrayLike] | None = None
    best_response: Callable[[int, Array], ArrayLike] | None = None
    alpha: float | None = None
    beta: float | None = None
    gamma: float | None = None
    budget: Callable[[int], float] | None = None
    """a_n: a bound on how far the gradient moves from round n - 1 to n, at any fixed x and y."""

    def _native(self) -> _core.Problem:
        constants = _core.Constants(self.alpha, self.beta, self.gamma)
        return _core.predictable(
            self.over, self.value, self.gradient, self.best_response, constants, self.budget
        )


@dataclass(frozen=True, eq=False)
class Quadratic(_OnSet):
    """f_x(y) = y' H y / 2 + y' (B x + c + d_n), evaluated in C++. Its constants are computed.

    Each matrix is dense, sparse, or a number that multiplies the identity. They are copied.
    """

    hessian: Any
    """H, symmetric and positive semidefinite."""
    coupling: Any
    """B."""
    linear: ArrayLike | None = None
    """c."""
    _: KW_ONLY
    drift: ArrayLike | Callable[[int], ArrayLike] | None = None
    """d_n, as one row for each round or as a function of n."""
    equilibrium: ArrayLike | None = None
    threads: int | None = None

    @cached_property
    def _built(self) -> _core.Problem:
        linear = self.linear
        if linear is not None and np.ndim(linear) == 0:
            linear = np.full(self.over.dim, as_vector(linear, "linear"))
        drift: object = self.drift
        if drift is not None and not callable(drift):
            rows = np.array(drift)
            drift = as_matrix(rows[:, None] if rows.ndim == 1 else rows, "the drift")[0]
        hessian = self._square(self.hessian, "the hessian")
        coupling = self._square(self.coupling, "the coupling")
        threads = self.threads or 0
        if not (isinstance(threads, int | np.integer) and abs(threads) < 2**31):
            raise ValueError(f"threads is {threads!r:.60}; give a count, or leave it out")
        return _core.quadratic(
            self.over, hessian, coupling, linear, drift, self.equilibrium, threads
        )

    def _square(self, values: Any, name: str) -> _core.Matrix:
        if np.isscalar(values) or getattr(values, "ndim", None) == 0:
            return _core.scaled_identity(self.over.dim, as_vector(values, name).item())
        # The constants are computed once, so the caller must not be able to change the matrix.
        return as_matrix(values.copy() if hasattr(values, "copy") else values, name)[0]

    def _native(self) -> _core.Problem:
        return self._built

    @property
    def _calls_python(self) -> bool:
        return callable(self.drift)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_built"}


@dataclass(frozen=True, eq=False)
class VariationalInequality(_OnSet):
    """Find x with <F(x), y - x> + h(y) - h(x) >= 0 for all y: f_x(y) = <F(x), y> + h(y)."""

    F: OfOne
    lipschitz: float | None = None
    mu: float | None = None
    """F is mu-strongly monotone; 0 says that it is monotone."""
    penalty: OfOne | None = None
    """The convex h of a mixed variational inequality."""
    penalty_gradient: OfOne | None = None

    def _native(self) -> _core.Problem:
        return _core.variational_inequality(
            self.over, self.F, self.lipschitz, self.mu, self.penalty, self.penalty_gradient
        )


@dataclass(frozen=True, eq=False)
class FixedPoint(_OnSet):
    """Find x = T(x), for a T from the set to itself: f_x(y) = |y - T(x)|^2 / 2."""

    T: OfOne
    lipschitz: float | None = None

    def _native(self) -> _core.Problem:
        return _core.fixed_point_problem(self.over, self.T, self.lipschitz)


@dataclass(frozen=True, eq=False)
class Minimization(_OnSet):
    """Minimise a convex h, whose curvature lies between alpha and gamma: f_x(y) = h(y)."""

    value: OfOne | None = None
    gradient: OfOne | None = None
    alpha: float | None = None
    gamma: float | None = None

    def _native(self) -> _core.Problem:
        return _core.minimization(self.over, self.value, self.gradient, self.alpha, self.gamma)


@dataclass(frozen=True, eq=False)
class SaddlePoint(Problem):
    """Find min over u of max over v of a convex-concave `value(u, v)`. A decision is u, then v."""

    minimizer: _core.Set
    maximizer: _core.Set
    value: OfTwo | None = None
    gradient_u: OfTwo | None = None
    gradient_v: OfTwo | None = None
    over: _core.Set = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "over", _core.Product(self.minimizer, self.maximizer))
        self._native()

    def _native(self) -> _core.Problem:
        return _core.saddle_point(
            self.minimizer, self.maximizer, self.value, self.gradient_u, self.gradient_v
        )
