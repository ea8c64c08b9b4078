"""The overview's chores, which are easy to leave slow."""

import pickle
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.io
import scipy.optimize
import scipy.special

import poise
from overview_case import Case, Limit, for_cpp, rng
from poise._tables.matrix_files import read_matrix


def batch(large):
    shape = (100_000, 30) if large else (20, 30)
    theta = rng.gumbel(size=shape)
    for_cpp(theta=theta)
    return Case(
        "Softmax of a batch, {:,} x {}".format(*shape),
        "`scipy.special`",
        partial(poise.Entropy().normalize, theta),
        partial(scipy.special.softmax, theta, axis=-1),
        cpp=("batch", shape[1]),
    )


def conversion(large):
    n = 1_000_000 if large else 10
    counts = rng.poisson(3, 2 * n)[::2]
    return Case(
        f"Softmax of {n:,} strided integers",
        "`scipy.special`",
        partial(poise.Entropy().normalize, counts),
        partial(scipy.special.softmax, counts),
    )


def certificate(large):
    n = 2000 if large else 6
    coupling, linear = rng.normal(size=(n, n)) / n, rng.normal(size=n)
    problem = poise.Quadratic(poise.Box(-np.ones(n), 1), 1, coupling, linear)
    x = rng.uniform(-1, 1, n)

    def theirs():
        slope = coupling @ x + linear
        y = np.clip(-slope, -1, 1)
        return (x - y) @ ((x + y) / 2 + slope)

    return Case(
        f"The gap at a point, n = {n:,}",
        "NumPy",
        lambda: problem.gap(x).value,
        theirs,
        limit=Limit("Reading the matrix from memory once", lambda: coupling @ x),
    )


def state(large):
    n = 1_000_000 if large else 10
    learner = poise.MirrorDescent(poise.Simplex(n), mirror=poise.Entropy(), step=0.1)
    learner.tell(rng.normal(size=n))
    arrays = {"x": learner.ask(), "theta": np.log(learner.ask()), "round": 1}

    def theirs():
        return pickle.loads(pickle.dumps(arrays))["x"]

    return Case(
        f"Save and load a learner, n = {n:,}",
        "Its two arrays pickled",
        lambda: pickle.loads(pickle.dumps(learner)).ask(),
        theirs,
        limit=Limit("Copying the arrays through pickle", theirs),
    )


def _frame(shape):
    return pd.DataFrame(rng.normal(size=shape).round(7))


def _reading(kind, name, read, **options):
    def theirs():
        return read(name, **options).to_numpy()

    return Case(
        "Read {}, {:,} x {:,}".format(kind, *theirs().shape),
        f"`pandas.{read.__name__}`",
        lambda: read_matrix(Path(name)).values,
        theirs,
        limit=Limit("The table library's own reading", theirs),
    )


def table(large):
    _frame((2000, 1000) if large else (10, 10)).to_csv("table.csv", header=False, index=False)
    return _reading("a CSV table", "table.csv", pd.read_csv, header=None)


def labelled_table(large):
    frame = _frame((50_000, 20) if large else (10, 10))
    frame = frame.rename(index="plan {}".format, columns="reply {}".format)
    frame.to_csv("table.csv", sep=";", decimal=",")
    options = {"sep": ";", "decimal": ",", "index_col": 0}
    return _reading("labels and decimal commas", "table.csv", pd.read_csv, **options)


def workbook(large):
    _frame((300, 100) if large else (10, 10)).to_excel("table.xlsx", header=False, index=False)
    return _reading("a workbook", "table.xlsx", pd.read_excel, header=None)


FEATURES = (batch, conversion, certificate, state, table, labelled_table, workbook)
