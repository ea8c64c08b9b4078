"""What every solver returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from poise._arrays import Array

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Status = Literal[
    "converged",
    "time_limit",
    "call_limit",
    "stalled",
    "interrupted",
    "cycling",
    "diverging",
    "non_finite",
]


@dataclass(frozen=True)
class Certificate:
    """How close `x` is proved to be to an equilibrium, computed on the caller's own data."""

    measure: Literal["gap", "gap_bound", "residual", "estimate", "residual_bound"]
    value: float


@dataclass(frozen=True, eq=False)
class Regret:
    """How much less the best fixed decision would have lost, with the losses linearised."""

    by_factor: Array
    """One entry for each factor of a product set: in a game, the row and the column player."""
    total: float
    rounds: int
    weight: float
    """The sum of the rounds' weights."""
    average: float
    """`total / weight`, plus an allowance for rounding."""


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Whatever the status, `x` is the best point certified and `certificate` holds for it."""

    status: Status
    converged: bool
    x: Array
    point: Literal["last", "average", "vertex", "best"]
    """Which of the method's points `x` is."""
    certificate: Certificate
    tolerance: float
    """The value that the certificate had to reach."""
    calls: int
    """Evaluations of the operator, those of certificates included."""
    seconds: float
    regret: Regret | None
    """The regret, when a learner played."""
    regret_bound: float | None
    """The bound that this regret gives on the gap of the learner's average, where it gives one."""
    distance_bound: float | None
    """A bound on the distance from `x` to the solution, where the problem's constants give one."""
    trace: dict[str, Array]
    """Columns calls, seconds, certificate, estimate and regret_bound; NaN where not measured."""
    summary: str
    """How good `x` is proved to be, and what to try if it fell short."""

    def plot(self) -> Figure:
        """The certificate against the calls made."""
        from poise._plots import plot_trace

        return plot_trace(self, "Solve")

    def __repr__(self) -> str:
        return self.summary


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a solve or a run. `result` is what it would have returned, had it ended."""

    def __init__(self, result: Any) -> None:
        super().__init__(result)
        self.result = result


R = TypeVar("R", bound=Result)
T = TypeVar("T")


def _filled(kind: type[T], fields: dict[str, Any]) -> T:
    """`kind(**fields)`, which for a frozen dataclass would cost a tenth of a small solve."""
    record = object.__new__(kind)
    object.__setattr__(record, "__dict__", fields)
    return record


def build_result(kind: type[R], fields: dict[str, Any]) -> R:
    """The result with the fields that the library returned; raises it if it was interrupted."""
    fields["certificate"] = _filled(Certificate, fields["certificate"])
    if fields["regret"] is not None:
        fields["regret"] = _filled(Regret, fields["regret"])
    result = _filled(kind, fields)
    if result.status == "interrupted":
        raise Interrupted(result)
    return result
