"""Runs PyNOL and SMPyBandits on the streams of `stream_families`."""

from __future__ import annotations

import contextlib
import io

import numpy as np

PYNOL = ("OGD", "Ader", "Sword", "Sword++")


def pynol_loss(name, features, labels):
    """Each is told the horizon, and bounds on the gradient and the smoothness, and starts at 0."""
    from pynol.environment.domain import Ball
    from pynol.environment.environment import Environment
    from pynol.learner.base import OGD
    from pynol.learner.models.dynamic.ader import Ader
    from pynol.learner.models.dynamic.sword import SwordBest
    from pynol.learner.models.dynamic.swordpp import SwordPP

    rounds, ball = len(labels), Ball(dimension=features.shape[1], radius=1)
    least, center = 2 / rounds**0.5, np.zeros(features.shape[1])
    grid = {
        "domain": ball,
        "T": rounds,
        "G": 1,
        "min_step_size": least,
        "max_step_size": 2,
        "prior": center,
    }
    learner = {
        "OGD": lambda: OGD(domain=ball, step_size=least, prior=center),
        "Ader": lambda: Ader(surrogate=False, **grid),
        "Sword": lambda: SwordBest(L_smooth=1, **grid),
        "Sword++": lambda: SwordPP(L_smooth=1, **grid),
    }[name]()
    total = 0.0
    for a, y in zip(features, labels, strict=True):
        loss = Environment(
            func=lambda x, a=a, y=y: (a @ x - y) ** 2 / 4,
            grad_func=lambda x, a=a, y=y: (a @ x - y) / 2 * a,
        )
        total += learner.opt(loss)[1]
    return total


def smpybandits_regret(losses, seed):
    with contextlib.redirect_stdout(io.StringIO()):
        from SMPyBandits.Policies import TsallisInf

    np.random.seed(seed)  # noqa: NPY002 (it draws from NumPy's global generator)
    policy = TsallisInf(len(losses[0]))
    policy.startGame()
    mistakes = 0
    for row in losses:
        arm = policy.choice()
        policy.getReward(arm, 1 - row[arm])
        mistakes += arm != 0
    return 0.1 * mistakes
