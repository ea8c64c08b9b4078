# The public names. `__init__.py` reads this file too, and loads each name when it is first used.

from ._control import (
    Estimate as Estimate,
    FittedQResult as FittedQResult,
    ImitationResult as ImitationResult,
    LinearQuadratic as LinearQuadratic,
    Policy as Policy,
    Retrainer as Retrainer,
    RetrainResult as RetrainResult,
    Stability as Stability,
    TabularMDP as TabularMDP,
    fitted_q as fitted_q,
    imitate as imitate,
    retrain as retrain,
)
from ._core import (
    L1 as L1,
    Ball as Ball,
    Bandit as Bandit,
    BasePotential as BasePotential,
    Box as Box,
    Combiner as Combiner,
    ConditionalGradient as ConditionalGradient,
    Constants as Constants,
    Entropy as Entropy,
    Euclidean as Euclidean,
    Experts as Experts,
    FollowTheLeader as FollowTheLeader,
    FollowTheRegularizedLeader as FollowTheRegularizedLeader,
    Greedy as Greedy,
    Halpern as Halpern,
    LazyMirrorDescent as LazyMirrorDescent,
    Learner as Learner,
    Ledger as Ledger,
    LogBarrier as LogBarrier,
    Loss as Loss,
    Mann as Mann,
    MirrorDescent as MirrorDescent,
    MirrorProx as MirrorProx,
    Optimistic as Optimistic,
    Penalty as Penalty,
    Polyhedron as Polyhedron,
    Potential as Potential,
    Product as Product,
    Projection as Projection,
    Pull as Pull,
    RegretInequality as RegretInequality,
    RegretTerms as RegretTerms,
    Regularizer as Regularizer,
    Set as Set,
    Simplex as Simplex,
    Step as Step,
    Tracker as Tracker,
    Tsallis as Tsallis,
    TwoStepMirrorDescent as TwoStepMirrorDescent,
    ValueOnly as ValueOnly,
    instruction_set as instruction_set,
)
from ._diagnose import Diagnosis as Diagnosis, diagnose as diagnose
from ._forecast.combine import (
    Combination as Combination,
    Hindsight as Hindsight,
    combine as combine,
)
from ._forecast.state import CombineState as CombineState
from ._games import GameResult as GameResult, solve_game as solve_game
from ._play import Bound as Bound, Decision as Decision, Run as Run, play as play
from ._problem import Measured as Measured, Problem as Problem, Residuals as Residuals
from ._problems import (
    Bifunction as Bifunction,
    FixedPoint as FixedPoint,
    Minimization as Minimization,
    Predictable as Predictable,
    Quadratic as Quadratic,
    SaddlePoint as SaddlePoint,
    VariationalInequality as VariationalInequality,
)
from ._progress import Progress as Progress
from ._result import (
    Certificate as Certificate,
    Interrupted as Interrupted,
    Regret as Regret,
    Result as Result,
)
from ._seeds import play_seeds as play_seeds
from ._solve import solve as solve
from ._traffic import (
    Routes as Routes,
    TrafficResult as TrafficResult,
    assign_traffic as assign_traffic,
)
from ._trees import (
    Chance as Chance,
    CounterfactualRegret as CounterfactualRegret,
    GameTree as GameTree,
    Move as Move,
    PerFactor as PerFactor,
    RegretMatching as RegretMatching,
    Strategy as Strategy,
    TreeBuilder as TreeBuilder,
    Treeplex as Treeplex,
    TreeResult as TreeResult,
    build_tree as build_tree,
    from_openspiel as from_openspiel,
    kuhn_poker as kuhn_poker,
    leduc_poker as leduc_poker,
    liars_dice as liars_dice,
    read_efg as read_efg,
    to_openspiel as to_openspiel,
)
from ._vi import (
    Multipliers as Multipliers,
    VIResult as VIResult,
    fixed_point as fixed_point,
    solve_lcp as solve_lcp,
    solve_vi as solve_vi,
)

__version__: str
