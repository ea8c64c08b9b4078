"""One row of the overview.

A feature is a function that makes its small or its large case, on a seed that no constant of poise
was chosen on, and writes the files that C++ and the command read into the working folder.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

rng = np.random.default_rng(2027)
close = partial(np.allclose, rtol=1e-6, atol=1e-6)


class Limit(NamedTuple):
    """The part of a job that poise cannot leave out or speed up."""

    name: str
    job: Callable | str
    """For a command, a Python program."""


class Case(NamedTuple):
    work: str
    peer: str
    ours: Callable
    theirs: Callable
    agree: Callable = close
    cpp: tuple = ()
    """The arguments of overview.cpp."""
    command: tuple = ()
    """The arguments of `poise`."""
    script: str = ""
    """The call in overview_peers.py that does the command's job."""
    limit: Limit | None = None
    command_limit: Limit = Limit("Starting Python with NumPy", "import numpy")


def repeated(job, calls):
    def run():
        for _ in range(calls):
            job()

    return run


def for_cpp(**arrays):
    for name, values in arrays.items():
        np.asarray(values, float).tofile(name)
