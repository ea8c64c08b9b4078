"""Certified equilibria of problems in which your decision changes the loss you face.

>>> import poise
>>> result = poise.solve_game([[3, -1], [-2, 1]])
>>> round(result.value, 6), result.converged
(0.142857, True)
"""

from poise._combine import Combination, Hindsight, combine
from poise._combine_state import CombineState
from poise._control import *  # noqa: F403
from poise._core import (
    L1,
    Ball,
    Bandit,
    BasePotential,
    Box,
    Combiner,
    ConditionalGradient,
    Constants,
    Entropy,
    Euclidean,
    Experts,
    FollowTheLeader,
    FollowTheRegularizedLeader,
    Greedy,
    Halpern,
    LazyMirrorDescent,
    Learner,
    Ledger,
    LogBarrier,
    Loss,
    Mann,
    MirrorDescent,
    MirrorProx,
    Optimistic,
    Penalty,
    Polyhedron,
    Potential,
    Product,
    Projection,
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
    ValueOnly,
    instruction_set,
)
from poise._core import VERSION as __version__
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
from poise._seeds import play_seeds
from poise._solve import solve
from poise._traffic import *  # noqa: F403
from poise._trees import *  # noqa: F403
from poise._vi import Multipliers, VIResult, fixed_point, solve_lcp, solve_vi

__all__ = [
    "L1",
    "Ball",
    "Bandit",
    "BasePotential",
    "Bifunction",
    "Bound",
    "Box",
    "Certificate",
    "Combination",
    "CombineState",
    "Combiner",
    "ConditionalGradient",
    "Constants",
    "Decision",
    "Diagnosis",
    "Entropy",
    "Euclidean",
    "Experts",
    "FixedPoint",
    "FollowTheLeader",
    "FollowTheRegularizedLeader",
    "GameResult",
    "Greedy",
    "Halpern",
    "Hindsight",
    "Interrupted",
    "LazyMirrorDescent",
    "Learner",
    "Ledger",
    "LogBarrier",
    "Loss",
    "Mann",
    "Measured",
    "Minimization",
    "MirrorDescent",
    "MirrorProx",
    "Multipliers",
    "Optimistic",
    "Penalty",
    "Polyhedron",
    "Potential",
    "Predictable",
    "Problem",
    "Product",
    "Progress",
    "Projection",
    "Pull",
    "Quadratic",
    "Regret",
    "RegretInequality",
    "RegretTerms",
    "Regularizer",
    "Residuals",
    "Result",
    "Run",
    "SaddlePoint",
    "Set",
    "Simplex",
    "Step",
    "Tracker",
    "Tsallis",
    "TwoStepMirrorDescent",
    "VIResult",
    "ValueOnly",
    "VariationalInequality",
    "__version__",
    "combine",
    "diagnose",
    "fixed_point",
    "instruction_set",
    "play",
    "play_seeds",
    "solve",
    "solve_game",
    "solve_lcp",
    "solve_vi",
]
