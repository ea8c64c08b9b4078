"""Draws what continuous online learning promises, in five panels.

    python examples/regret_story.py [story.png]

Every problem is f_x(y) = |y - k J x - c|^2 / 2 on the unit disc, with J a quarter turn, so that
alpha = 1 and beta = k.
"""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import poise

DISC = poise.Ball(2)
START = [1.0, 0.0]
ROUNDS = 10_000


def turning(k: float, **more: Any) -> poise.Quadratic:
    return poise.Quadratic(DISC, hessian=1, coupling=[[0, k], [-k, 0]], **more)


def decaying_descent() -> poise.Learner:
    return poise.MirrorDescent(DISC, step=poise.Step(1, "1/sqrt(n)"), x0=START)


def draw(
    axes: Axes,
    label: str,
    problem: poise.Problem,
    learner: poise.Learner,
    bound: str | None,
    **feedback: Any,
) -> None:
    curves = poise.play(problem, learner, ROUNDS, curves=True, **feedback).curves
    (line,) = axes.loglog(curves["round"], curves["dynamic_regret"], label=label)
    if bound:
        axes.loglog(curves["round"], curves[bound], "--", color=line.get_color(), label=bound)
    axes.set(xlabel="round", ylabel="dynamic regret")


def main(path: str) -> None:
    figure = Figure(figsize=(13, 7.5), layout="constrained")
    bounded, cycling, noisy, biased, drifting, spare = figure.subplots(2, 3).flat
    spare.remove()

    problem = turning(0.5)
    descent = poise.MirrorDescent(DISC, step=problem.step("corollary_3"), x0=START)
    draw(bounded, "greedy", problem, poise.Greedy(DISC, START), "greedy")
    draw(bounded, "gradient descent", problem, descent, "corollary_3")
    bounded.set_title("beta < alpha: bounded regret")

    draw(cycling, "greedy", turning(1), poise.Greedy(DISC, START), None)
    draw(cycling, "Mann", turning(1), poise.Mann(DISC, START), "proposition_7")
    cycling.set_title("beta = alpha: greedy cycles, Mann converges")

    draw(noisy, "gradient descent", problem, decaying_descent(), "proposition_9", noise=1)
    noisy.set_title("Noise: regret grows as sqrt(rounds)")

    # A constant pull puts the equilibrium on the rim, where the gradient does not vanish. An
    # adversary who turns that gradient round for a share of the rounds then costs in proportion.
    pulled = turning(0.5, linear=[-2, 0])
    totals = np.linspace(0, 4000, 9)
    runs = [
        poise.play(
            pulled,
            poise.MirrorDescent(DISC, step=0.2, x0=START),
            ROUNDS,
            bias=lambda n, x, gradient, total=total: [4.0 * (n <= total / 4), 0],
        )
        for total in totals
    ]
    biased.plot(totals, [run.dynamic_regret for run in runs], "o-", label="gradient descent")
    biased.plot(
        totals, [run.bounds["proposition_9"] for run in runs], "C0--", label="proposition_9"
    )
    biased.set(
        xlabel="total bias", ylabel="dynamic regret", title="Bias: regret is linear in its total"
    )

    angles = np.sqrt(np.arange(1, ROUNDS + 1))
    circling = turning(0.25, drift=np.c_[np.cos(angles), np.sin(angles)] / 2)
    descent = poise.MirrorDescent(DISC, step=circling.step("theorem_5"), x0=START)
    draw(drifting, "greedy", circling, poise.Greedy(DISC, START), "greedy_tracking")
    draw(drifting, "gradient descent", circling, descent, "gradient_tracking")
    drifting.set_title("Tracking under drift")

    for axes in figure.axes:
        axes.legend(fontsize="small", title="dashed: bound", title_fontsize="small")
        axes.grid(alpha=0.3)
    figure.savefig(path, dpi=100)
    print(f"Wrote {path}")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "story.png")
