"""Ctrl-C gives the best result so far, wherever it lands."""

import itertools
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import poise
from poise.cli import main

SPIN = np.array([[0.01, 1], [-1, 0.01]])


def ctrl_c(*_):
    signal.raise_signal(signal.SIGINT)


def operator(at, pause=0.0):
    """A rotation about (1, 1), in whose call number `at` the user presses Ctrl-C."""
    calls = itertools.count(1)

    def apply(x):
        apply.calls = next(calls)
        if pause:
            time.sleep(pause)
        if apply.calls == at:
            ctrl_c()
        return SPIN @ (x - 1)

    return apply


def interrupted(solver, *arguments, **options):
    with pytest.raises(poise.Interrupted) as caught:
        solver(*arguments, **options)
    assert caught.value.result.status == "interrupted"
    return caught.value.result


def test_inside_a_quick_operator_the_result_is_certified():
    result = interrupted(poise.solve_vi, operator(30), [0, 0], method="plain")
    assert result.certificate.measure == "residual"
    assert result.certificate.value == pytest.approx(np.linalg.norm(SPIN @ (result.x - 1)))
    assert result.certificate.value < 1.4


def test_a_slow_operator_is_not_called_again_and_nothing_is_claimed():
    slow = operator(4, pause=0.04)
    result = interrupted(poise.solve_vi, slow, [0, 0], mu=0.01)
    assert (slow.calls, result.certificate.measure, result.converged) == (4, "estimate", False)


def test_before_any_result_it_is_a_plain_interrupt():
    with pytest.raises(KeyboardInterrupt) as caught:
        poise.solve_vi(operator(1), [0, 0])
    assert not isinstance(caught.value, poise.Interrupted)


@pytest.mark.parametrize("at", range(20, 26))
def test_a_run_keeps_the_rounds_played(at):
    problem = poise.VariationalInequality(poise.Ball(2), operator(at))
    run = interrupted(poise.play, problem, "mirror-descent", 100, trace="full")
    assert {len(column) for column in run.trace.values()} == {run.rounds}


def test_with_a_checkpoint_the_step_is_finished_and_saved(tmp_path):
    def solve(at, pause=0.0, **options):
        problem = poise.VariationalInequality(poise.Ball(2, 3), operator(at, pause))
        return poise.solve(problem, 0, method="mirror-descent", max_calls=600, **options)

    interrupted(solve, 200, 0.001, checkpoint=tmp_path / "run")
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert solve(0, checkpoint=tmp_path / "run").x.tolist() == solve(0).x.tolist()


def test_a_checkpoint_keeps_its_permissions(tmp_path):
    (path := tmp_path / "run").touch(0o600)
    poise.solve_game("blotto", checkpoint=path)
    assert path.stat().st_size > 0 and path.stat().st_mode & 0o777 == 0o600


def test_a_combination_stops_short_and_goes_on():
    rng = np.random.default_rng(0)
    forecasts, target = rng.random((9000, 4)), rng.random(9000)
    part = poise.combine(forecasts, target, max_seconds=0)
    rows = len(part.predictions)
    assert (part.status, part.rounds, len(part.table.targets)) == ("time_limit", rows, rows)
    assert "time limit" in str(part)
    rest = poise.combine(forecasts[rows:], target[rows:], state=part.state)
    whole = poise.combine(forecasts, target)
    assert [*part.predictions, *rest.predictions] == whole.predictions.tolist()


def test_an_interrupted_combination_is_printed_and_writes_nothing(tmp_path, monkeypatch, capsys):
    (tmp_path / "f.csv").write_text("y,a,b\n10,8,14\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(poise._core, "hindsight", ctrl_c)
    assert main(["combine", "f.csv", "--target", "y", "--state", "state.json"]) == 1
    assert "Interrupted" in capsys.readouterr().out
    assert not (tmp_path / "state.json").exists()


@pytest.mark.parametrize("module", ["poise", "numpy"])
def test_while_the_command_loads_there_is_no_traceback(module):
    script = f"""import signal, sys, _poise_command
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(lambda event, names: event == "import" and names[0] == {module!r}
                 and signal.raise_signal(signal.SIGINT))
_poise_command.run()"""
    command = [sys.executable, "-c", script, "game", "blotto"]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stderr) == (1, "poise: interrupted\n")


def test_a_hard_projection_and_a_long_parse_heed_a_signal():
    def heeded_during(job):
        times = []
        before = signal.signal(signal.SIGVTALRM, lambda *_: times.append(1))
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.005, 0.005)
        try:
            job()
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            signal.signal(signal.SIGVTALRM, before)
        return len(times)

    rng = np.random.default_rng(0)
    over = poise.Polyhedron(rng.standard_normal((1400, 700)), np.ones(1400))
    text = 'NFG 1 R "" { "a" "b" } { 2000 2000 } ' + "1.5 -1.5 " * 2000**2
    # Signals that wait for the library to return count as one.
    assert heeded_during(lambda: over.project(5 * rng.standard_normal(700))) > 2
    assert heeded_during(lambda: poise._core.parse_nfg(text, "game")) > 2
