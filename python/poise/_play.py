"""A learner plays a problem, and what happened is set beside what the theory promises."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from poise import _core
from poise._arguments import checked
from poise._arrays import Array, as_vector
from poise._files import PathLike
from poise._problem import Measured, Problem, learner_for, native_of
from poise._progress import ProgressOption, reporting
from poise._result import Interrupted
from poise._run_answers import RunAnswers

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Decision(NamedTuple):
    x: Array
    gap: float
    error: float
    """How far the true gap may be from `gap`."""


class Bound(NamedTuple):
    """What the theory promises about a quantity, beside what was measured."""

    name: str
    quantity: str
    upper: bool
    holds: Literal["always", "with_high_probability", "in_expectation"]
    value: float
    measured: float

    @property
    def caps_dynamic_regret(self) -> bool:
        """Whether this is an upper bound on the dynamic regret of the one run."""
        return self.quantity == "dynamic regret" and self.upper and self.holds != "in_expectation"

    @property
    def claim(self) -> str:
        when = "" if self.holds == "always" else f", {self.holds.replace('_', ' ')}"
        return f"{'at most' if self.upper else 'at least'} {self.value:.4g} ({self.name}{when})"

    def __str__(self) -> str:
        return f"{self.quantity} {self.measured:.4g}: {self.claim}"


def bound_lines(bounds: Iterable[Bound]) -> list[str]:
    """Each quantity as measured, with what is promised of it, in 80 columns."""
    lines: dict[str, list[str]] = {}
    for bound in sorted(bounds, key=lambda bound: not bound.upper):
        own = lines.setdefault(bound.quantity, [f"  {bound.quantity} {bound.measured:.4g}:"])
        if len(own[-1]) + len(bound.claim) > 78:
            own.append("     ")
        own[-1] += f" {bound.claim},"
    return [line for own in lines.values() for line in (*own[:-1], own[-1].rstrip(","))]


class Regrets:
    """A run's regrets under one weighting. Regret is always charged on the true losses."""

    def __init__(self, native: _core.Run, weighted: bool) -> None:
        self._native = native
        self._weighted = weighted

    @cached_property
    def dynamic(self) -> Measured:
        """The dynamic regret, with what inner solves and rounding may have missed."""
        return Measured(*self._native.dynamic_regret(self._weighted))

    @cached_property
    def static(self) -> Measured:
        """The same for the static regret. Reading it solves for the best fixed decision."""
        return Measured(*self._native.static_regret(self._weighted))

    @property
    def dynamic_regret(self) -> float:
        """The total loss, less that of each round's best response."""
        return self.dynamic.value

    @property
    def static_regret(self) -> float:
        """The total loss, less that of the best fixed decision."""
        return self.static.value

    @property
    def linearized_regret(self) -> float:
        """The static regret of the losses linearised at the decisions; it may be infinite."""
        regret = self._native.linearized_regret(self._weighted)
        return math.inf if regret is None else regret


class Run(Regrets):
    """What happened when a learner played. Whatever needs further calls is computed when read."""

    def __init__(self, native: _core.Run) -> None:
        super().__init__(native, weighted=False)
        self.status: str = native.status
        """One of finished, time_limit and interrupted."""
        self.rounds: int = native.rounds
        self.seconds: float = native.seconds
        self.weighted = Regrets(native, weighted=True)
        """The regrets under `weights`. Mirror-prox's probes have weight 0 there."""
        self.path_variation: float = native.path_variation
        """How far the best response moved in all."""
        self.budget: float | None = native.budget
        """The sum of the drifts a_n, if they are known."""

    def __reduce__(self) -> tuple[type[Run], tuple[object]]:
        """A pickle holds every figure, and so needs none of the problem's functions."""
        return Run, (RunAnswers(self._native),)

    @cached_property
    def trace(self) -> dict[str, Array]:
        """Each round's gap, and the regrets so far; see `play`."""
        columns: dict[str, Array] = self._native.trace()
        if "x" in columns:
            columns["x"] = columns["x"].reshape(self.rounds, -1)
        return columns

    @property
    def best(self) -> Decision:
        """The decision with the least gap."""
        return _decision(*self._native.best())

    @property
    def last(self) -> Decision:
        """The last decision played."""
        return _decision(*self._native.last())

    @cached_property
    def average(self) -> Decision:
        """The weighted average of the decisions."""
        return _decision(*self._native.average())

    @cached_property
    def bounds(self) -> dict[str, float]:
        """The upper bounds on this run's dynamic regret that apply, by name."""
        bounds = (Bound(*fields) for fields in self._native.report(False)[0])
        return {bound.name: bound.value for bound in bounds if bound.caps_dynamic_regret}

    @cached_property
    def _full_report(self) -> tuple[list[Bound], dict[str, str]]:
        bounds, left_out = self._native.report(True)
        return [Bound(*fields) for fields in bounds], dict(left_out)

    @property
    def report(self) -> list[Bound]:
        """Every bound that applies, of any quantity."""
        return self._full_report[0]

    @property
    def left_out(self) -> dict[str, str]:
        """For every other bound, the first assumption that fails."""
        return self._full_report[1]

    @cached_property
    def curves(self) -> dict[str, Array]:
        """`bounds` and the dynamic regret at spaced rounds, if the run had `curves=True`."""
        rounds, regrets, reports = zip(*self._native.curves(), strict=True)
        values = [{fields[0]: Bound(*fields).value for fields in report} for report in reports]
        curves = {name: np.array([at.get(name, np.nan) for at in values]) for name in self.bounds}
        return {"round": np.array(rounds, float), "dynamic_regret": np.array(regrets), **curves}

    def plot(self) -> Figure:
        """The dynamic regret beside its bounds, if the run had `curves=True`."""
        from poise._plots import plot_regrets

        return plot_regrets({"the learner": [self.curves]}, "Play")

    def __repr__(self) -> str:
        ending = "" if self.status == "finished" else f" ({self.status.replace('_', ' ')})"
        lines = [
            f"{self.rounds} rounds{ending}: dynamic regret {_shown(self.dynamic)}, "
            f"static {_shown(self.static)}, linearized {self.linearized_regret:.6g}.",
            f"Gaps: best {self.best.gap:.3g}, last {self.last.gap:.3g}, "
            f"average decision {self.average.gap:.3g}.",
            "Bounds that apply:",
            *bound_lines(self.report),
            "Left out:",
        ]
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.left_out.items():
            by_reason.setdefault(reason, []).append(name)
        lines += [f"  {', '.join(names)}: {reason}" for reason, names in by_reason.items()]
        return "\n".join(lines)


def _decision(x: Array, gap: tuple[float, float, bool]) -> Decision:
    return Decision(x, gap[0], gap[1])


def _shown(measured: Measured) -> str:
    doubt = f" +- {measured.error:.2g}" if measured.error > 1e-6 * abs(measured.value) else ""
    return f"{measured.value:.6g}{doubt}{'' if measured.proved else ' (estimated)'}"


@checked
def play(
    problem: Problem,
    learner: _core.Learner | str,
    rounds: int = 100,
    *,
    noise: float | Callable[[int, Array], ArrayLike] = 0.0,
    noise_bound: float | None = None,
    bias: float | Callable[[int, Array, Array], ArrayLike] = 0.0,
    seed: int = 0,
    risk: float = 0.01,
    weights: ArrayLike | Callable[[int], float] | None = None,
    trace: bool | Literal["full"] = True,
    curves: bool = False,
    first_round: int = 1,
    max_seconds: float = math.inf,
    checkpoint: PathLike | None = None,
    progress: ProgressOption = False,
) -> Run:
    """Let `learner` play `problem`. Afterwards `learner.ask()` is the next decision.

    Args:
        problem: What to play.
        learner: A learner or its name. One that does not fit the feedback is refused.
        rounds: How many.
        noise: The norm of seeded noise on the gradient, or your `noise(n, x)` with mean zero.
        noise_bound: A bound on the norm of your noise, which the padded bounds need.
        bias: The norm of a bias that opposes the gradient, or your `bias(n, x, gradient)`.
        seed: For the built-in noise.
        risk: The chance that a padded bound fails.
        weights: For `Run.weighted` and the average: one a round, or a function of n.
        trace: True keeps each round's gap, and the dynamic and linearised regret so far. "full"
            adds the decisions and the static regret so far, at an inner solve a round.
        curves: Keep what `Run.curves` needs.
        first_round: The first round's n, to go on with a problem that drifts.
        max_seconds: Stop early after this long.
        checkpoint: A file in which the run is saved. If it exists the run goes on from it, until
            it has `rounds` in all.
        progress: True for a bar on a terminal, or a function that takes a `Progress`.

    >>> import poise
    >>> halving = poise.Quadratic(poise.Box(-1, 1), hessian=1, coupling=-0.5)
    >>> run = poise.play(halving, poise.Greedy(halving.over, x0=[1]), rounds=50)
    >>> round(run.dynamic_regret, 6), run.dynamic_regret <= min(run.bounds.values())
    (0.166667, True)
    """
    native = native_of(problem)
    if not (rounds >= 1 and rounds % 1 == 0):
        raise ValueError(f"rounds is {rounds}; it must be a whole number, at least 1")
    if trace not in (False, True, "full"):
        raise ValueError(f"trace is {trace!r}; choose True, False or 'full'")
    if callable(noise):
        spoil = _core.Noise(noise_bound or 0.0, noise, bias, seed)
    else:
        spoil = _core.Noise(noise, None, bias, seed)
    weigh = _by_round(weights, first_round, rounds)
    stop = _core.StopRule(max_seconds=max_seconds, max_calls=rounds, checkpoint=checkpoint)
    detail = 2 if trace == "full" else int(trace)
    calls_python = problem._calls_python or any(map(callable, (noise, bias, weigh)))
    player = learner_for(problem, learner)
    with reporting(progress, stop) as report:
        options = (stop, first_round, spoil, risk, weigh, detail, curves, report, calls_python)
        run = Run(_core.play(native, player, *options))
    if run.status == "interrupted":
        raise Interrupted(run)
    return run


def _by_round(
    weights: ArrayLike | Callable[[int], float] | None, first_round: int, rounds: int
) -> Callable[[int], float] | None:
    if weights is None or callable(weights):
        return weights
    listed = as_vector(weights, "weights").ravel()
    if len(listed) != rounds:
        raise ValueError(f"there are {len(listed)} weights for {rounds} rounds; give one for each")
    return lambda n: float(listed[n - first_round])
