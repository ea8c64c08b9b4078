"""Collect-and-refit loops: imitation learning, retraining and fitted Q-iteration."""

from poise._control.fitted_q import FittedQResult, fitted_q
from poise._control.imitation import ImitationResult, imitate
from poise._control.models import LinearQuadratic, TabularMDP
from poise._control.policy import Policy
from poise._control.results import Estimate, Stability
from poise._control.retraining import Retrainer, RetrainResult, retrain

__all__ = [
    "Estimate",
    "FittedQResult",
    "ImitationResult",
    "LinearQuadratic",
    "Policy",
    "RetrainResult",
    "Retrainer",
    "Stability",
    "TabularMDP",
    "fitted_q",
    "imitate",
    "retrain",
]
