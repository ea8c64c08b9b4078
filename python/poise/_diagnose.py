"""What kind of problem is this?"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from poise import _core
from poise._arguments import checked
from poise._arrays import Array
from poise._problem import Problem, native_of


class Witness(NamedTuple):
    """An extreme difference quotient, with the pair of points that gives it.

    For alpha and gamma the points are two y, and `held` is the x of the loss. For beta they are
    two x, and `held` is the y. For mu and monotonicity they are two decisions.
    """

    value: float
    first: Array
    second: Array
    held: Array


class Refutation(NamedTuple):
    claim: Literal["alpha", "beta", "gamma", "mu", "monotone"]
    declared: float
    witness: Witness


class CurvedSet(NamedTuple):
    """On a ball, a `margin` of at least 0 makes the equilibrium solve the dual inequality too."""

    convexity: float
    margin: float
    estimated: bool


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    """The estimates err on the hopeful side: the true alpha and mu are no larger, and the true beta
    and gamma no smaller."""

    alpha: float
    beta: float
    gamma: float
    mu: float
    witnesses: dict[str, Witness]
    """The points behind each estimate."""
    refuted: list[Refutation]
    """What the problem declares and a pair of points disproves."""
    regime: Literal["contractive", "non-expansive", "no guarantee"]
    estimated: bool
    """Whether the regime rests on the estimates, rather than on known constants or a proof."""
    learner: str
    step: _core.Step | None
    curved_set: CurvedSet | None
    summary: str

    def __repr__(self) -> str:
        return self.summary


@checked
def diagnose(problem: Problem, *, samples: int = 200, seed: int = 0) -> Diagnosis:
    """Estimate a problem's constants from `samples` pairs of points each, and advise a learner."""
    fields = _core.diagnose(native_of(problem), samples, seed)
    witnesses = {name: Witness(*fields[name]) for name in ("alpha", "beta", "gamma", "mu")}
    fields.update({name: witness.value for name, witness in witnesses.items()})
    fields["refuted"] = [Refutation(c, d, Witness(*w)) for c, d, w in fields["refuted"]]
    fields["curved_set"] = fields["curved_set"] and CurvedSet(*fields["curved_set"])
    return Diagnosis(witnesses=witnesses, **fields)
