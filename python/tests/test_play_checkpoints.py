"""A play goes on from its checkpoint to the bits of an unbroken one."""

import json
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest

import poise
from poise.cli import main

BALL = poise.Ball(2)
SPIN = np.array([[0, 0.5], [-0.5, 0]])
STEADY = poise.Quadratic(BALL, [[2, 1], [1, 3]], SPIN, [-1, 1])
DRIFTING = poise.Quadratic(BALL, 1, SPIN, drift=lambda n: [np.sin(n / 5), 0])
IN_PYTHON = poise.VariationalInequality(BALL, lambda x: x**3 + SPIN @ x - 0.5)
EVERYTHING = {"trace": "full", "curves": True, "weights": float}


def figures(run):
    columns = {**run.trace, **run.curves, "best": run.best.x, "next": run.average.x}
    return {k: v.tobytes() for k, v in columns.items()}, run.budget, str(run)


@pytest.mark.parametrize("problem", [STEADY, DRIFTING])
@pytest.mark.parametrize("learner", poise._core.learner_names())
def test_every_learner_goes_on_to_the_same_bits(tmp_path, problem, learner):
    noise = 0.1 if learner in ("optimistic", "mirror-prox") else 0
    whole = figures(poise.play(problem, learner, 12, noise=noise, **EVERYTHING))
    for rounds in (5, 12, 12):
        run = poise.play(
            problem, learner, rounds, noise=noise, checkpoint=tmp_path / "run", **EVERYTHING
        )
    assert figures(run) == whole


@pytest.mark.parametrize("at", [30, 31, 32])
def test_after_ctrl_c_the_same_learner_goes_on(tmp_path, at):
    calls = []

    def operator(x):
        calls.append(1)
        if len(calls) == at:
            signal.raise_signal(signal.SIGINT)
        return SPIN @ x + x - 0.5

    problem, learner = (
        poise.VariationalInequality(BALL, operator),
        poise.MirrorDescent(BALL, step=0.1),
    )
    with pytest.raises(poise.Interrupted):
        poise.play(problem, learner, 99, curves=True, checkpoint=tmp_path / "run")
    run = poise.play(problem, learner, 99, curves=True, checkpoint=tmp_path / "run")
    assert figures(run) == figures(
        poise.play(problem, poise.MirrorDescent(BALL, step=0.1), 99, curves=True)
    )


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"problem": IN_PYTHON}, "another problem"),
        ({"problem": poise.Quadratic(BALL, [[2, 1], [1, 4]], SPIN, [-1, 1])}, "another problem"),
        ({"step": 0.2}, "another learner"),
        ({"x0": [0.5, 0]}, "another start"),
        ({"seed": 1}, "other options"),
        ({"rounds": 3}, "holds 9 rounds"),
    ],
)
def test_another_runs_checkpoint_is_refused_and_nothing_changes(tmp_path, change, words):
    path, learners = tmp_path / "run", []

    def play(problem=STEADY, step=0.1, x0=(0, 0), rounds=9, seed=0):
        learners.append(poise.MirrorDescent(BALL, step=step, x0=x0))
        poise.play(problem, learners[-1], rounds, noise=0.1, seed=seed, checkpoint=path)

    play()
    saved = path.read_bytes()
    with pytest.raises(ValueError, match=f"run: .*{words}"):
        play(**change)
    assert (path.read_bytes(), learners[-1].ask().tolist()) == (saved, change.get("x0", [0, 0]))


def test_a_checkpoint_in_format_1(tmp_path):
    path = shutil.copy(Path(__file__).parent / "saved" / "play-1.checkpoint", tmp_path)
    halving = poise.Quadratic(poise.Box(-1, 1), hessian=1, coupling=-0.5)
    run = poise.play(halving, poise.Greedy(halving.over, x0=[1]), 50, checkpoint=path)
    assert run.dynamic_regret == pytest.approx(1 / 6)


def test_the_command_keeps_a_file_for_each_run(tmp_path, capsys):
    def regrets(options):
        command = "play rotation --json --noise 0.3 --seeds 2 --learner optimistic --learner "
        assert main(f"{command} mirror-descent:1/sqrt(n) {options}".split()) == 0
        runs = json.loads(capsys.readouterr().out)["runs"].values()
        return [(run["dynamic_regret"], run["bounds"]) for seeds in runs for run in seeds]

    regrets(f"--rounds 7 --checkpoint {tmp_path}")
    assert len(list(tmp_path.glob("*/*.poise"))) == 4
    assert regrets(f"--rounds 30 --checkpoint {tmp_path}") == regrets("--rounds 30")
