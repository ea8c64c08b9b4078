"""What the results of the three loops share."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from poise._arrays import Array
from poise._result import Result


class Estimate(float):
    """A number. If it was sampled, `interval` is a 95% interval for it; if exact, None."""

    interval: tuple[float, float] | None

    def __new__(cls, value: float, interval: tuple[float, float] | None = None) -> Estimate:
        made = super().__new__(cls, value)
        made.interval = interval
        return made


class Stability(NamedTuple):
    """What plain retraining does near the equilibrium, as estimated from the refit's slope."""

    verdict: Literal["converges", "oscillates", "leaves", "unknown"]
    eigenvalues: tuple[complex, ...]
    """Of the slope, largest in size first; one for each direction that was explored."""
    damping: float | None
    """The h with which w += h * (refit - w) converges fastest; None if none is known to."""
    damping_limit: float | None
    """An estimate of the h below which it converges at all."""
    doubt: float
    """About how far off the eigenvalue that decides the verdict may be."""
    summary: str

    def __repr__(self) -> str:
        return self.summary


@dataclass(frozen=True, eq=False, repr=False)
class RefitResult(Result):
    """The certificate is how far one more refit moves `x`."""

    residuals: Array
    """The same distance in each round."""
    last: Array
    """What the method would have tried next."""


def convert(fields: dict[str, Any], kind: Any, *names: str) -> None:
    """Replace the library's tuples under these names by `kind`."""
    for name in names:
        if fields[name] is not None:
            fields[name] = kind(*fields[name])
