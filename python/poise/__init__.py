"""Certified equilibria of problems in which your decision changes the loss you face.

>>> import poise
>>> result = poise.solve_game([[3, -1], [-2, 1]])
>>> round(result.value, 6), result.converged
(0.142857, True)
"""

from poise._combine import Combination, Hindsight, combine
from poise._combine_state import CombineState
from poise._core import VERSION as __version__
from poise._core import (
    Ball,
    Bandit,
    BasePotential,
    Box,
    Combiner,
    Entropy,
    Euclidean,
    Experts,
    FollowTheRegularizedLeader,
    LazyMirrorDescent,
    Learner,
    Ledger,
    LogBarrier,
    MirrorDescent,
    MirrorProx,
    Optimistic,
    Potential,
    Product,
    Pull,
    RegretInequality,
    RegretTerms,
    Regularizer,
    Set,
    Simplex,
    Step,
    Tracker,
    Tsallis,
    TwoStepMirrorDescent,
    instruction_set,
)
from poise._games import GameResult, solve_game
from poise._problems import Bifunction, solve
from poise._progress import Progress
from poise._result import Certificate, Interrupted, Regret, Result

__all__ = [
    "Ball",
    "Bandit",
    "BasePotential",
    "Bifunction",
    "Box",
    "Certificate",
    "Combination",
    "CombineState",
    "Combiner",
    "Entropy",
    "Euclidean",
    "Experts",
    "FollowTheRegularizedLeader",
    "GameResult",
    "Hindsight",
    "Interrupted",
    "LazyMirrorDescent",
    "Learner",
    "Ledger",
    "LogBarrier",
    "MirrorDescent",
    "MirrorProx",
    "Optimistic",
    "Potential",
    "Product",
    "Progress",
    "Pull",
    "Regret",
    "RegretInequality",
    "RegretTerms",
    "Regularizer",
    "Result",
    "Set",
    "Simplex",
    "Step",
    "Tracker",
    "Tsallis",
    "TwoStepMirrorDescent",
    "__version__",
    "combine",
    "instruction_set",
    "solve",
    "solve_game",
]
