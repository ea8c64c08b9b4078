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
    ConditionalGradient,
    Constants,
    Entropy,
    Euclidean,
    FollowTheLeader,
    Greedy,
    Halpern,
    Learner,
    Ledger,
    Loss,
    Mann,
    MirrorDescent,
    MirrorProx,
    Optimistic,
    Product,
    Regularizer,
    Set,
    Simplex,
    Step,
    ValueOnly,
    instruction_set,
)
from poise._diagnose import Diagnosis, diagnose
from poise._games import GameResult, solve_game
from poise._play import Bound, Decision, Run, play
from poise._problem import Measured, Problem, Residuals
from poise._problems import (
    Bifunction,
    FixedPoint,
    Minimization,
    Predictable,
    Quadratic,
    SaddlePoint,
    VariationalInequality,
)
from poise._progress import Progress
from poise._result import Certificate, Interrupted, Regret, Result
from poise._solve import solve

__all__ = [
    "Ball",
    "Bifunction",
    "Bound",
    "Box",
    "Certificate",
    "ConditionalGradient",
    "Constants",
    "Decision",
    "Diagnosis",
    "Entropy",
    "Euclidean",
    "FixedPoint",
    "FollowTheLeader",
    "GameResult",
    "Greedy",
    "Halpern",
    "Interrupted",
    "Learner",
    "Ledger",
    "Loss",
    "Mann",
    "Measured",
    "Minimization",
    "MirrorDescent",
    "MirrorProx",
    "Optimistic",
    "Predictable",
    "Problem",
    "Product",
    "Progress",
    "Quadratic",
    "Regret",
    "Regularizer",
    "Residuals",
    "Result",
    "Run",
    "SaddlePoint",
    "Set",
    "Simplex",
    "Step",
    "ValueOnly",
    "VariationalInequality",
    "__version__",
    "diagnose",
    "instruction_set",
    "play",
    "solve",
    "solve_game",
]
