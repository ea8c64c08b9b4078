"""`poise play` and `play_seeds`, when they are stopped short or a worker fails."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import poise
from poise.cli import main
from poise.cli.play import _Comparison

HALVING = poise.Quadratic(poise.Box(-1, 1), hessian=1, coupling=-0.5)
LEARNER = "--learner=mirror-descent:0.1"


def problem_file(folder, line):
    (path := folder / "problem.py").write_text(
        "import multiprocessing, os, pathlib, poise, time\n"
        "class Odd(Exception): pass\n"
        "def operator(x):\n"
        f"    {line}\n"
        "    return x - 0.1\n"
        "problem = poise.VariationalInequality(poise.Ball(2), operator)\n"
    )
    return str(path)


def test_a_seed_that_was_stopped_short_stays_out_of_the_mean():
    whole = poise.play_seeds(HALVING, "mirror-descent", 400, [0, 1], noise=0.5)
    (part,) = poise.play_seeds(HALVING, "mirror-descent", 3, [2], noise=0.5)
    shown = [
        str(_Comparison("p", "time_limit", {}, {"learner": runs}))
        for runs in (whole, [*whole, part | {"status": "time_limit"}])
    ]
    assert shown[0] == shown[1] and "400 rounds, mean of 2 seeds" in shown[0]


def test_only_learners_that_finished_are_ranked():
    runs = {
        str(n): poise.play_seeds(HALVING, "mirror-descent", n, [0], noise=1) for n in (9, 99, 2)
    }
    runs["2"][0]["status"] = "time_limit"
    ranking = str(_Comparison("p", "time_limit", {}, runs)).split("\n\n")[1]
    assert [line.split()[-1] for line in ranking.splitlines()[1:]] == ["9", "99"]


def test_the_bounds_of_a_run_that_has_converged_take_few_calls():
    calls = []
    problem = poise.Bifunction(
        poise.Box(0, 1),
        gradient=lambda x, y: calls.append(1) or y - 0.2 - x / 4,
        best_response=lambda x: 0.2 + x / 4,
        value=lambda x, y: (y - 0.2 - x / 4) ** 2 / 2,
        alpha=1,
        beta=0.25,
        gamma=1,
    )
    run = poise.play(problem, poise.MirrorDescent(problem.over, step=0.1), 300)
    assert run.dynamic_regret <= min(run.bounds.values()) and len(calls) < 600


def test_a_slow_problem_is_not_called_again_once_the_time_is_up(tmp_path, capsys):
    path = problem_file(tmp_path, "time.sleep(0.002)")
    calls = []
    slow = poise.VariationalInequality(
        poise.Ball(2), lambda x: time.sleep(0.002) or calls.append(1) or x
    )
    poise.play(slow, "mirror-descent", 1)
    each = len(calls)
    calls.clear()
    (run,) = poise.play_seeds(slow, "mirror-descent", 10**6, [0], max_seconds=0.05)
    assert run["status"] == "time_limit" and "report" not in run
    assert len(calls) <= each * run["rounds"]
    arguments = ["play", path, LEARNER, "--rounds=100000", "--max-seconds=0.05"]
    assert main([*arguments, "--plot", str(tmp_path / "p.png")]) == 1
    assert "no time was left" in capsys.readouterr().out


def test_workers_save_their_runs_when_the_caller_is_interrupted(tmp_path):
    rounds = []

    def operator(x):
        rounds.append(1)
        if len(rounds) == 500:
            time.sleep(0.3)  # by when the caller is only waiting
            os.kill(os.getpid(), signal.SIGINT)
        return x - 0.1

    problem = poise.VariationalInequality(poise.Ball(2), operator)
    options = {"seeds": [0, 1], "checkpoint": tmp_path}
    with ThreadPoolExecutor(1) as pool, pytest.raises(poise.Interrupted):
        poise.play_seeds(problem, "mirror-descent", 10**6, executor=pool, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["seed-0.poise"]
    (run,) = poise.play_seeds(problem, "mirror-descent", 10**6, max_seconds=0, **options)
    assert 100 <= run["rounds"] < 10**6


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("1 / 0", "problem.py:4: ZeroDivisionError"),
        ("exec('raise Odd(7)')", "problem.py:4: Odd: 7"),
        ("os._exit(3)", "a worker died"),
    ],
)
def test_a_fault_in_a_worker_is_one_line(fault, message, tmp_path, capsys):
    path = problem_file(tmp_path, f"multiprocessing.parent_process() and {fault}")
    assert main(["play", path, LEARNER, "--seeds=2", "--executor=1"]) == 2
    assert message in capsys.readouterr().err


def test_workers_end_with_a_command_that_is_killed(tmp_path):
    started = tmp_path / "started"
    line = f"multiprocessing.parent_process() and pathlib.Path({str(started)!r}).touch()"
    arguments = ["play", problem_file(tmp_path, line), LEARNER, "--rounds=10000000", "--executor=1"]
    command = [sys.executable, "-m", "poise", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        while not started.exists() and parent.poll() is None:
            time.sleep(0.02)
        parent.kill()
        parent.communicate(timeout=20)  # which ends when no worker holds the pipe
    assert started.exists()
