"""Figures of a run. They are drawn without pyplot, so no window or global state is involved."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from poise._arrays import Array
from poise._result import Result
from poise._text import printable

_WIDE_FONTS = (
    "Noto Sans CJK JP",
    "Noto Sans CJK SC",
    "WenQuanYi Zen Hei",
    "Droid Sans Fallback",
    "Arial Unicode MS",
    "Microsoft YaHei",
    "Noto Sans Devanagari",
    "Noto Sans Thai",
)
_ANY_LEARNER = {"linearized", "theorem_4", "corollary_1"}


def as_typed() -> dict[str, Any]:
    """The style for the user's text: never a formula, and with the fonts here for other scripts."""
    installed = {font.name for font in fontManager.ttflist}
    families = [*rcParams["font.family"], *(name for name in _WIDE_FONTS if name in installed)]
    return {"parse_math": False, "usetex": False, "fontfamily": families}


def plot_trace(result: Result, title: str, measure: str | None = None) -> Figure:
    """The certificate, which `measure` may name, and a learner's regret, against the calls made."""
    figure = Figure(figsize=(7, 4.4), layout="constrained")
    axes = figure.subplots()
    measure = measure or result.certificate.measure.replace("_", " ")
    series: list[tuple[str, str, dict[str, Any]]] = [
        (
            "estimate",
            f"the method's estimate of the {measure}",
            {"color": "0.6", "marker": ".", "ms": 3},
        ),
        (
            "regret_bound",
            "average regret (bounds the gap of the average)",
            {"color": "C1", "lw": 3},
        ),
        ("certificate", f"certified {measure}", {"color": "C0", "marker": "o", "ms": 4}),
    ]
    positive = np.concatenate([result.trace[name] for name, *_ in series] + [[result.tolerance]])
    positive = positive[(positive > 0) & np.isfinite(positive)]
    # A logarithmic axis has no 0, so an exact result is drawn below everything else.
    floor = positive.min() / 100 if positive.size else 1e-16
    for name, label, style in series:
        known = np.isfinite(result.trace[name])
        if known.any():
            values = result.trace[name][known]
            exact = name == "certificate" and values[-1] == 0
            text = f"{label} (ends at exactly 0)" if exact else label
            axes.plot(result.trace["calls"][known], np.maximum(values, floor), label=text, **style)
    if result.tolerance > 0:
        axes.axhline(result.tolerance, color="C2", linestyle="--", linewidth=1, label="tolerance")
    axes.set(yscale="log", xlabel="calls (units of work)", ylabel=measure)
    axes.set_xscale("log" if result.calls > 100 else "linear")
    if result.calls <= 100:
        axes.set_xlim(0, result.calls + 1)
        axes.locator_params(axis="x", integer=True)
    axes.set_title(f"{printable(title)}: {result.status.replace('_', ' ')}", **as_typed())
    axes.grid(alpha=0.3)
    axes.legend()
    return figure


def plot_regrets(curves: dict[str, list[dict[str, Array]]], title: str) -> Figure:
    """For each learner, the `Run.curves` of its seeds: the regret beside its bounds."""
    figure = Figure(figsize=(7.5, 4.6), layout="constrained")
    axes = figure.subplots()
    for k, (learner, seeds) in enumerate(curves.items()):
        length = min(len(seed["round"]) for seed in seeds)
        stacked = {name: np.array([seed[name][:length] for seed in seeds]) for name in seeds[0]}
        rounds, regrets = stacked.pop("round")[0], stacked.pop("dynamic_regret")
        axes.plot(rounds, regrets.mean(axis=0), color=f"C{k}", label=learner)
        if len(seeds) > 1:
            band = regrets.min(axis=0), regrets.max(axis=0)
            axes.fill_between(rounds, *band, color=f"C{k}", alpha=0.1, label="  range of the seeds")
        if not stacked:
            continue
        # The least bound is often attained, so it is drawn wide enough to show behind the regret.
        final = {name: bound[:, -1].mean() for name, bound in stacked.items()}
        least = min(final, key=final.__getitem__)
        styles: dict[str, dict[str, Any]] = {
            least: {"label": f"  tightest bound: {least}", "linewidth": 6, "alpha": 0.25}
        }
        own = min(final.keys() - _ANY_LEARNER, key=lambda name: (final[name], name), default=least)
        dashed = {"label": f"  this learner's own bound: {own}", "linestyle": "--", "linewidth": 1}
        styles.setdefault(own, dashed)
        for name, style in styles.items():
            axes.plot(rounds, stacked[name].mean(axis=0), color=f"C{k}", **style)
    axes.set(xscale="log", xlabel="round", ylabel="dynamic regret")
    if any(seeds[0]["dynamic_regret"][-1] > 0 for seeds in curves.values()):
        axes.set_yscale("log", nonpositive="mask")
    axes.set_title(printable(title), **as_typed())
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper", fontsize="small")
    return figure
