"""Draws the README's picture: a loop that oscillates, beside poise settling it.

python examples/settling.py docs/settling.svg
"""

import sys

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

import poise


def demand_at(price):
    return 100 * np.exp(-price / 2)


def price_for(demand):
    return 1 + demand / 2


def deployed_prices(method):
    prices = []

    def collect(price):
        prices.append(float(price))
        return demand_at(price)

    result = poise.retrain(price_for, collect, 1.0, method=method, max_calls=26)
    return prices, result


def draw(path):
    plain, _ = deployed_prices("greedy")
    settled, result = deployed_prices("auto")
    figure = Figure(figsize=(8, 2.3), layout="constrained")
    panels = {"Refit and deploy: never settles": plain, "poise.retrain: the same loop": settled}
    for axes, (title, prices), colour in zip(
        figure.subplots(1, 2, sharex=True, sharey=True), panels.items(), ("C3", "C0"), strict=True
    ):
        axes.axhline(result.x, color="0.6", linestyle="--", linewidth=1)
        axes.plot(range(1, len(prices) + 1), prices, "o-", color=colour, markersize=4)
        axes.set(title=title, xlabel="refit", xticks=[1, 5, 10, 15, 20, 25])
        axes.spines[["top", "right"]].set_visible(False)
    # Once it has settled, it tries a few old prices again, to see that the refits have no noise.
    near = [abs(price - result.x) < 1e-6 for price in settled]
    checks = [k + 1 for k in range(near.index(True), len(settled)) if not near[k]]
    figure.axes[1].annotate("checks for noise", (np.mean(checks), result.x + 2), ha="center")
    figure.axes[0].set_ylabel("price")
    note = f"equilibrium {result.x:.6f}\nresidual {result.certificate.value:.0e}"
    figure.axes[1].annotate(note, (26, max(plain)), ha="right", va="top")
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "poise"}):
        figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    draw(sys.argv[1] if len(sys.argv) > 1 else "settling.svg")
