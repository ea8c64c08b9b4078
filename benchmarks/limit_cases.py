"""The jobs of limits.py. Each function makes an input of a given size and returns a job on it."""

from __future__ import annotations

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse

import poise
from poise._forecast.files import read_forecasts
from poise._game_input import load_game
from poise._tables.columns import Columns
from poise._tables.matrix_files import read_matrix
from poise._traffic.sources import load_network

Job = Callable[[], object]
Prepare = Callable[[int], Job]
CASES: dict[str, tuple[str, int, Prepare]] = {}


def case(name: str, usual: int, unit: str) -> Callable[[Prepare], Prepare]:
    def register(prepare: Prepare) -> Prepare:
        CASES[name] = (unit, usual, prepare)
        return prepare

    return register


def _normal(*shape: int) -> np.ndarray:
    return np.random.default_rng(0).standard_normal(shape)


def _square(cells: int) -> np.ndarray:
    return _normal(math.isqrt(cells), math.isqrt(cells))


def _sparse(entries: int) -> scipy.sparse.csr_array:
    n = entries // 10
    places = np.random.default_rng(0).integers(n, size=(2, entries))
    return scipy.sparse.csr_array((_normal(entries), places), shape=(n, n))


@case("read a matrix, CSV", 250_000, "cells")
def matrix_csv(size: int) -> Job:
    np.savetxt("a.csv", _square(size), "%.6f", ",")
    return lambda: read_matrix(Path("a.csv"))


@case("read a matrix, quoted with decimal commas", 250_000, "cells")
def matrix_quoted(size: int) -> Job:
    np.savetxt("a.csv", _square(size), '"%.6f"', ";")
    Path("a.csv").write_text(Path("a.csv").read_text().replace(".", ","))
    return lambda: read_matrix(Path("a.csv"))


@case("read a matrix, .xlsx", 20_000, "cells")
def matrix_workbook(size: int) -> Job:
    pd.DataFrame(_square(size)).to_excel("a.xlsx")
    return lambda: read_matrix(Path("a.xlsx"))


@case("read a matrix, .mtx", 250_000, "entries")
def matrix_market(size: int) -> Job:
    scipy.io.mmwrite("a.mtx", _sparse(size))
    return lambda: read_matrix(Path("a.mtx"))


@case("read .nfg", 250_000, "cells")
def strategic_form(size: int) -> Job:
    payoffs, n = _square(size).ravel(), math.isqrt(size)
    header = f'NFG 1 R "" {{ "a" "b" }} {{ {n} {n} }}'
    np.savetxt("a.nfg", np.c_[payoffs, -payoffs], "%.6f", header=header, comments="")
    return lambda: load_game("a.nfg", encoding=None)


def _write_tree(nodes: int) -> str:
    """A deal, then one choice of four by each player; the second sees nothing."""
    deals = nodes // 21 + 1
    actions = '{ "a" "b" "c" "d" }'
    lines = ['EFG 2 R "" { "a" "b" }', 'c "" 1 "" { ' + f'"" 1/{deals} ' * deals + "} 0"]
    for k, payoff in enumerate(_normal(16 * deals).round(3).tolist()):
        lines += [f'p "" 1 {k // 16 + 1} "" {actions} 0'] * (k % 16 == 0)
        lines += [f'p "" 2 {k // 4 % 4 + 4 * (k // 160) + 1} "" {actions} 0'] * (k % 4 == 0)
        lines.append(f't "" {k + 1} "" {{ {payoff} {-payoff} }}')
    Path("a.efg").write_text("\n".join(lines))
    return "a.efg"


@case("read .efg", 500_000, "nodes")
def extensive_form(size: int) -> Job:
    path = _write_tree(size)
    return lambda: load_game(path, encoding=None)


@case("read forecasts, 10 experts", 20_000, "rows")
def forecast_table(size: int) -> Job:
    frame = pd.DataFrame(_normal(size, 11).round(3), pd.date_range("2000", periods=size, freq="h"))
    frame.mask(frame > 2).rename(columns="e{}".format).to_csv("a.csv", index_label="time")
    return lambda: read_forecasts(Path("a.csv"), "e0", None, None, None, None, None)


@case("read links by column names", 40_000, "rows")
def link_table(size: int) -> Job:
    names = ["from", "to", "capacity", "time"]
    np.savetxt("a.csv", _normal(size, 4), "%.4f", ",", header=",".join(names))
    return lambda: list(map(Columns(Path("a.csv"), dict.fromkeys(names, ())).numbers, names))


@case("`solve_game`, dense", 2_500_000, "cells")
def dense_game(size: int) -> Job:
    payoffs = _square(size)
    return lambda: poise.solve_game(payoffs)


@case("`solve_game`, sparse, 200 calls", 200_000, "entries")
def sparse_game(size: int) -> Job:
    payoffs = _sparse(size)
    payoffs += scipy.sparse.eye_array(payoffs.shape[0])
    return lambda: poise.solve_game(payoffs, max_calls=200)


@case("`solve_game`, tree, to 1e-4", 500_000, "nodes")
def tree_game(size: int) -> Job:
    tree = poise.read_efg(_write_tree(size))
    return lambda: poise.solve_game(tree, tol=1e-4)


@case("`solve_lcp`, sparse", 500_000, "entries")
def complementarity(size: int) -> Job:
    half = _sparse(size // 2) / 4
    matrix = half - half.T + scipy.sparse.eye_array(half.shape[0], format="csr")
    return lambda: poise.solve_lcp(matrix, _normal(half.shape[0]))


@case("`fixed_point`", 100_000, "unknowns")
def contraction(size: int) -> Job:
    shift = _normal(size)
    return lambda: poise.fixed_point(lambda x: 0.8 * np.roll(x, 1) + shift, np.zeros(size))


@case("`solve_vi`, polyhedron", 10_000, "cells")
def polyhedron(size: int) -> Job:
    rows = _square(size)
    over, centre = poise.Polyhedron(rows, np.ones(len(rows))), _normal(len(rows))
    return lambda: poise.solve_vi(lambda x: x + 0.5 * np.roll(x, 1) - centre, 0 * centre, over)


@case("`play` and its report", 100_000, "rounds")
def rounds(size: int) -> Job:
    problem = poise.Quadratic(poise.Ball(10), hessian=2, coupling=0.5, linear=_normal(10))
    return lambda: str(poise.play(problem, "mirror-descent", size, noise=0.1))


@case("`combine` and hindsight, 100 experts", 20_000, "rows")
def combination(size: int) -> Job:
    table = _normal(size, 101)
    forecasts = table[:, :1] + table[:, 1:]
    return lambda: poise.combine(forecasts, table[:, 0], "absolute").hindsight


def _write_roads(links: int) -> tuple[str, str]:
    """A square grid of two-way streets, with trips between 50 zones."""
    side = math.isqrt(links // 4)
    nodes = np.arange(1, side * side + 1).reshape(side, side)
    pairs = [(nodes[1:], nodes[:-1]), (nodes[:, 1:], nodes[:, :-1])]
    ends = np.concatenate([np.c_[a.flat, b.flat] for pair in pairs for a, b in (pair, pair[::-1])])
    times = 1 + np.abs(_normal(len(ends)))
    layout = "%d %d 900 1 %.3f 0.15 4 0 0 1 ;"
    np.savetxt("net.tntp", np.c_[ends, times], layout, header="<END OF METADATA>", comments="")
    zones = np.random.default_rng(0).choice(nodes.ravel(), 50, replace=False)
    row = " ".join(f"{zone} : 10;" for zone in zones)
    trips = "".join(f"Origin {zone}\n{row}\n" for zone in zones)
    Path("trips.tntp").write_text("<END OF METADATA>\n" + trips)
    return "net.tntp", "trips.tntp"


@case("read TNTP", 40_000, "links")
def road_file(size: int) -> Job:
    net, _ = _write_roads(size)
    return lambda: load_network(net, encoding=None)


@case("`assign_traffic`, 50 zones, to 1e-4", 40_000, "links")
def traffic(size: int) -> Job:
    files = _write_roads(size)
    return lambda: poise.assign_traffic(*files, tol=1e-4)


@case("read transitions and `fitted_q`", 50_000, "rows")
def logged(size: int) -> Job:
    rng = np.random.default_rng(0)
    states, actions = rng.integers(size // 50, size=(size, 2)), rng.integers(4, size=size)
    table = np.c_[states, actions, _normal(size)]
    np.savetxt("a.csv", table, "%d,%d,%d,%.3f", header="state,next_state,action,reward")
    return lambda: poise.fitted_q("a.csv", discount=0.9)


@case("`retrain`", 10_000, "parameters")
def retraining(size: int) -> Job:
    shift = _normal(size)
    return lambda: poise.retrain(np.tanh, lambda w: shift - 0.8 * np.roll(w, 1), np.zeros(size))


@case("`imitate`, CartPole", 10, "episodes a round")
def imitation(size: int) -> Job:
    def expert(observation: np.ndarray) -> int:
        return int(observation @ [1, 2, 20, 4] > 0)

    return lambda: poise.imitate("CartPole-v1", expert, np.asarray, 3, size + 1)
