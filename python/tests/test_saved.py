"""Saved state: what earlier releases stored still opens, and a failure loses nothing."""

import json
import pickle
import resource
import shutil
import signal
import stat
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import poise
from poise.cli import main

STORED = Path(__file__).parent / "saved"


def test_learners_pickled_in_format_1():
    stored = pickle.loads((STORED / "learners-1.pickle").read_bytes())
    for learner, decision in stored:
        np.testing.assert_allclose(learner.ask(), decision, rtol=1e-12)
    hedge = stored[0][0]
    hedge.tell([0, 1, 0])
    weights = np.exp(-0.5 * np.array([1, 1.25, 1.5]))
    np.testing.assert_allclose(hedge.ask(), weights / weights.sum())


def test_a_combination_saved_in_format_1():
    forecasts, target = [[8, 14], [9, 15], [7, 12], [6, 10]], [10, 11, 9, 8]
    later = poise.combine(forecasts[3:], target[3:], state=STORED / "combine-1.json")
    np.testing.assert_allclose(later.weights, poise.combine(forecasts, target).weights[3:])


def test_one_changed_digit_in_a_combinations_state_is_noticed(tmp_path):
    poise.combine([[8, 14]], [10]).state.save(path := tmp_path / "state.json")
    saved = json.loads(path.read_text())
    path.write_text(json.dumps(saved, indent=2))
    assert poise.CombineState.load(path).combiner.n == 2
    next(values for values in saved["fields"].values() if len(values) == 2)[0] += 1
    path.write_text(json.dumps(saved))
    with pytest.raises(ValueError, match="not a whole state"):
        poise.CombineState.load(path)


CHECKPOINTED = {
    "game": partial(poise.solve_game, [[4, -2, 1, 3], [-3, 5, 0, -1], [2, -1, -4, 6]]),
    "vi": partial(poise.solve_vi, lambda x: x**3 + x[::-1] * [1, -1] - [2, 0], [0, 0]),
    "tree": partial(poise.solve_game, "kuhn-poker"),
    "traffic": partial(poise.assign_traffic, "braess"),
    "retrain": partial(poise.retrain, lambda y: 1 - 1.5 * y, lambda w: w, 0.0),
}


@pytest.mark.parametrize(
    ("name", "field", "answer"),
    [
        ("game", "value", 5 / 8),
        ("vi", "x", [1, 1]),
        ("tree", "value", -1 / 18),
        ("traffic", "total_cost", 4000 * 80),
        ("retrain", "x", 0.4),
    ],
)
def test_a_checkpoint_in_format_1(tmp_path, name, field, answer):
    path = shutil.copy(STORED / f"{name}-1.checkpoint", tmp_path)
    result = CHECKPOINTED[name](checkpoint=path)
    assert result.converged
    assert getattr(result, field) == pytest.approx(answer)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda data: data[:-9], "damaged"),
        (lambda data: data[:-40] + b"\x07" + data[-39:], "damaged"),
        (lambda data: data[:16] + b"\x02" + data[17:], "upgrade poise"),
        (lambda data: data[:32] + (2**50).to_bytes(8, "little") + data[40:], "damaged"),
        (lambda data: pickle.dumps(print), "not a checkpoint"),
    ],
)
def test_a_bad_checkpoint_is_refused_and_left_alone(tmp_path, base, change, words):
    data = change((STORED / "game-1.checkpoint").read_bytes())
    (path := tmp_path / "run").write_bytes(data)
    with pytest.raises(ValueError, match=f"run: .*{words}"):
        poise.solve_game(base, checkpoint=path)
    assert path.read_bytes() == data


def test_the_command_goes_on_to_the_same_bits(tmp_path, capsys):
    def run(*options):
        status = main(["game", "blotto", "--json", *options])
        result = json.loads(capsys.readouterr().out)
        return status, result["x"], result["calls"]

    saving = ["--checkpoint", str(tmp_path / "run")]
    assert run(*saving, "--max-calls", "3")[0] == 1
    assert run(*saving) == run()
    assert main(["game", "rock-paper-scissors", *saving]) == 2
    assert "another problem" in capsys.readouterr().err


@pytest.fixture
def forecasts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("f.csv", np.random.default_rng(0).random((200, 3)), header="y a b")
    return ["combine", "f.csv", "--target", "y"]


@pytest.mark.parametrize("option", ["--predictions", "--state", "--plot", "--checkpoint"])
def test_a_full_disk_leaves_the_earlier_file_whole(forecasts, option, capsys):
    command = ["game", "blotto"] if option == "--checkpoint" else forecasts
    command += [option, "out.svg"]
    assert main(command) == 0
    before = Path("out.svg").read_bytes()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        status = main(command + ["--learnt", "0"] * (option == "--state"))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert status == 2
    assert "out.svg: cannot write" in capsys.readouterr().err
    assert Path("out.svg").read_bytes() == before
    assert sorted(path.name for path in Path().iterdir()) == ["f.csv", "out.svg"]


def test_a_kill_in_the_middle_of_writing_leaves_the_earlier_file_whole(tmp_path):
    (path := tmp_path / "out.csv").write_text("earlier")
    code = (
        "import os, pathlib, sys; from poise._tables.csv_output import write_csv\n"
        "rows = ([k] if k < 9999 else os.kill(os.getpid(), 9) for k in range(10000))\n"
        "write_csv(pathlib.Path(sys.argv[1]), rows)"
    )
    assert subprocess.run([sys.executable, "-c", code, path]).returncode == -signal.SIGKILL
    assert path.read_text() == "earlier"


@pytest.mark.parametrize("name", ["f.csv", "link", "missing/out.csv", ".", "x" * 300, "f.csv/a"])
def test_a_bad_output_is_refused_before_the_input_is_read(forecasts, name, capsys):
    Path("link").symlink_to("f.csv")
    Path("f.csv").write_text("no table")
    assert main([*forecasts, "--predictions", name]) == 2
    assert "choose" in capsys.readouterr().err
    assert Path("f.csv").read_text() == "no table"


def test_replacing_keeps_links_and_permissions(forecasts):
    Path("private.csv").touch(0o600)
    Path("link").symlink_to("private.csv")
    assert main([*forecasts, "--predictions", "link"]) == 0
    assert Path("private.csv").read_text().startswith("y,prediction")
    assert stat.S_IMODE(Path("private.csv").stat().st_mode) == 0o600


def test_retraining_goes_on_without_repeating_its_refits(tmp_path):
    def retrain(last=0, scale=100, **options):
        def collect(price):
            made.append(price)
            if len(made) == last:
                raise KeyboardInterrupt
            return scale * np.exp(-price / 2)

        made = []
        return poise.retrain(lambda demand: 1 + demand / 2, collect, 1.0, **options), len(made)

    path = tmp_path / "run"
    with pytest.raises(poise.Interrupted):
        retrain(last=11, checkpoint=path)
    (pieced, made), (whole, _) = retrain(checkpoint=path), retrain()
    assert (pieced.x, pieced.calls, made) == (whole.x, whole.calls, whole.calls - 10 + 1)
    with pytest.raises(ValueError, match="another problem"):
        retrain(scale=101, checkpoint=path)


def test_imitation_and_fitted_q_go_on_without_repeating_their_episodes(tmp_path):
    pytest.importorskip("gymnasium")
    seen = []

    def features(observation):
        seen.append(observation)
        return [1, *observation[2:]]

    def imitate(rounds, sign=1, **options):
        def expert(observation):
            return int(sign * observation[2] > 0)

        return poise.imitate("CartPole-v1", expert, features, rounds, horizon=30, **options)

    def fitted_q(rounds, **options):
        sampling = {"temperature": 1, "episodes": 5, "rounds": rounds}
        return poise.fitted_q("CartPole-v1", features, 0.5, **sampling, **options)

    for job in (imitate, fitted_q):
        path = tmp_path / job.__name__
        job(3, checkpoint=path)
        seen.clear()
        pieced, looks = job(4, checkpoint=path), len(seen)
        seen.clear()
        assert pieced.x.tolist() == job(4).x.tolist()
        assert looks < 0.7 * len(seen)
    with pytest.raises(ValueError, match="another problem"):
        imitate(4, sign=-1, checkpoint=tmp_path / "imitate")


def test_unpickling_refuses_a_damaged_state():
    learner = poise.MirrorDescent(poise.Simplex(3), step=0.5)
    kind, arguments, (version, fields) = learner.__reduce__()
    for change, words in [
        ({"x": fields["x"][:-8]}, "no field 'x' of size 3"),
        ({"x": np.full(3, np.nan).tobytes()}, "finite"),
        ({"more": b""}, "unknown field"),
    ]:
        with pytest.raises(ValueError, match=words):
            kind(*arguments).__setstate__((version, fields | change))
