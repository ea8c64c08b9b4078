"""Certified equilibria of problems in which your decision changes the loss you face.

>>> import poise
>>> result = poise.solve_game([[3, -1], [-2, 1]])
>>> round(result.value, 6), result.converged
(0.142857, True)
"""

from poise._core import VERSION as __version__
from poise._core import (
    Ball,
    Box,
    Entropy,
    Euclidean,
    Learner,
    Ledger,
    MirrorDescent,
    MirrorProx,
    Optimistic,
    Product,
    Regularizer,
    Set,
    Simplex,
    Step,
    instruction_set,
)
from poise._games import GameResult, solve_game
from poise._problems import Bifunction, solve
from poise._progress import Progress
from poise._result import Certificate, Interrupted, Regret, Result

__all__ = [
    "Ball",
    "Bifunction",
    "Box",
    "Certificate",
    "Entropy",
    "Euclidean",
    "GameResult",
    "Interrupted",
    "Learner",
    "Ledger",
    "MirrorDescent",
    "MirrorProx",
    "Optimistic",
    "Product",
    "Progress",
    "Regret",
    "Regularizer",
    "Result",
    "Set",
    "Simplex",
    "Step",
    "__version__",
    "instruction_set",
    "solve",
    "solve_game",
]
