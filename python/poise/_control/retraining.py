"""Retraining a model on data that reacts to it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from poise import _core
from poise._arguments import checked
from poise._arrays import Array, as_tensor
from poise._control.options import method_name
from poise._control.results import RefitResult, Stability, convert
from poise._files import PathLike
from poise._progress import ProgressOption, reporting
from poise._result import build_result


@dataclass(frozen=True, eq=False, repr=False)
class RetrainResult(RefitResult):
    """`x` is the stable parameters, in the shape of `w0`."""

    noise: float
    """The root mean square distance of a refit from the mean of such refits; 0 if it is exact."""
    stability: Stability | None
    """What plain retraining would do; None if not asked, or `x` is far from an equilibrium."""


@checked
def retrain(
    fit: Callable[[Any], ArrayLike],
    collect: Callable[[Array], Any],
    w0: ArrayLike,
    tol: float = 1e-8,
    *,
    over: _core.Set | None = None,
    stability: bool = True,
    method: str | None = None,
    damping: float | None = None,
    max_seconds: float | None = None,
    max_calls: float | None = None,
    checkpoint: PathLike | None = None,
    progress: ProgressOption = False,
) -> RetrainResult:
    """Find parameters w that `fit(collect(w))` gives back to within `tol`.

    `collect(w)` deploys the parameters and returns the data that they bring about, and `fit(data)`
    returns parameters of the same shape. Either may be random. `over` is a set that the flattened
    parameters must stay in. Without `stability`, no refits go to the verdict on plain retraining.

    `method` is "auto"; or, to compare, "greedy" for plain retraining, "damped" with `damping`, or
    "follow-the-leader". The limits default to 600 seconds and 1000 refits, or 200 once noise has
    put `tol` out of reach. The refits are kept in the file `checkpoint`, and a run that finds them
    there does not make them again.

    >>> result = retrain(np.mean, lambda w: [1 - 1.5 * w], 0.0)
    >>> round(float(result.x), 6), result.stability.verdict
    (0.4, 'oscillates')
    """
    if not (callable(fit) and callable(collect)):
        raise ValueError("fit and collect must be functions, as in w = fit(collect(w))")
    start = _parameters(w0)
    shape, flat = start.shape, start.ndim == 1

    def refit(w: Array) -> Array:
        return _flattened(fit(collect(w if flat else w.reshape(shape)[()])), shape)

    stop = _core.StopRule(
        tol, None, max_seconds, 1000 if max_calls is None else max_calls, checkpoint
    )
    with reporting(progress, stop) as report:
        fields = _core.retrain(
            refit,
            start.ravel(),
            _set(over),
            method_name(method),
            damping,
            stability,
            stop,
            200 if max_calls is None else stop.max_calls,
            report,
        )
    convert(fields, Stability, "stability")
    for name in ("x", "last"):
        fields[name] = fields[name].reshape(shape)
    return build_result(RetrainResult, fields)


class Retrainer:
    """The default method of `retrain`, for a loop that you own. It pickles between any two calls.

    Deploy `ask()`, collect data, fit, and `tell` it the fit. It asks for some parameters more than
    once, to measure the noise in your refits.

    >>> loop = Retrainer([0.0])
    >>> while loop.residual > 1e-8:
    ...     loop.tell(1 - 1.5 * loop.ask())
    >>> loop.x.round(6), loop.stability.verdict
    (array([0.4]), 'oscillates')
    """

    _verdict: Stability | None = None
    """As it stood when `x` settled. Later refits crowd out the points that showed the slope."""

    def __init__(self, w0: ArrayLike, over: _core.Set | None = None) -> None:
        start = _parameters(w0)
        self._shape = start.shape
        self._native = _core.Settle(start.ravel(), _set(over))

    def ask(self) -> Array:
        """The parameters to deploy next. Asking changes nothing."""
        return self._native.ask().reshape(self._shape)

    def tell(self, refit: ArrayLike) -> None:
        """Give the parameters that were fitted to the data which `ask()` brought about."""
        values = _flattened(refit, self._shape)
        if not np.isfinite(values).all() and self.residual == np.inf:
            raise ValueError("the first refit is not finite; start from parameters where it is")
        self._native.tell(values)
        if self.residual > 1e-8 * max(1, np.abs(values).max()):
            self._verdict = None
        elif self._verdict is None or self._verdict.verdict == "unknown":
            self._verdict = self.stability

    @property
    def x(self) -> Array:
        """The parameters that seem nearest to stable."""
        return self._native.best.reshape(self._shape)

    @property
    def residual(self) -> float:
        """How far a refit moves `x`; with noise, an estimate plus two standard errors."""
        return self._native.residual

    @property
    def noise(self) -> float:
        """The root mean square distance of a refit from the mean of such refits."""
        return self._native.noise

    @property
    def calls(self) -> int:
        return self._native.rounds

    @property
    def stability(self) -> Stability | None:
        """What plain retraining would do near `x`, as far as the refits so far show."""
        if self._verdict is not None and self._verdict.verdict != "unknown":
            return self._verdict
        found: Any = self._native.stability()
        return None if found is None else Stability(*found)

    def __repr__(self) -> str:
        lines = [f"After {self.calls} refits, a refit moves x by about {self.residual:.2g}."]
        if self.noise > 0:
            ending = ", which is all that is left." if self._native.in_noise else "."
            lines.append(f"The refits are noisy: each is off by about {self.noise:.2g}{ending}")
        if stability := self.stability:
            lines.append(stability.summary)
        return "\n".join(lines) if self.residual < np.inf else "No refit has been measured yet."


def _parameters(w0: ArrayLike) -> Array:
    start = as_tensor(w0, "w0")
    if start.size == 0 or not np.isfinite(start).all():
        raise ValueError("w0 must hold at least one number, and all must be finite")
    return start


def _flattened(refit: object, shape: tuple[int, ...]) -> Array:
    if type(refit) is np.ndarray and refit.shape == shape and refit.dtype == np.float64:
        return refit.ravel()
    if refit is None or hasattr(refit, "fit"):
        raise ValueError(f"the fit gave {refit!r:.60}; return its parameters, as an array")
    values = as_tensor(refit, "the fitted parameters")
    if values.shape != shape and values.squeeze().shape != tuple(n for n in shape if n != 1):
        raise ValueError(f"the fit has shape {values.shape}; it must have that of w0, {shape}")
    return values.reshape(-1)


def _set(over: object) -> _core.Set | None:
    if over is None or isinstance(over, _core.Set):
        return over
    raise ValueError(f"over is {over!r:.60}; give a set, such as Box(lower, upper)")
