import json
import runpy
import sys
from pathlib import Path

import pytest

from poise.cli import main


def runs(capsys, *arguments):
    assert main(["play", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)["runs"]


def test_prints_and_plots_regret_beside_bound(tmp_path, capsys):
    plot = tmp_path / "regret.svg"
    assert main(["play", "rotation", "--learner=greedy", "--learner=mann", f"--plot={plot}"]) == 0
    out = capsys.readouterr().out
    assert "regret: dynamic 1000," in out
    assert "dynamic regret 2: at most 4 (linearized), at most 2 (theorem_4)" in out
    assert "tightest bound: theorem_4" in plot.read_text()


def test_noise_brings_several_seeds(capsys):
    (seeds,) = runs(capsys, "contraction", "--noise=0.5", "--rounds=1e2").values()
    assert len({run["dynamic_regret"] for run in seeds}) == 5
    assert all(run["dynamic_regret"] <= run["bounds"]["proposition_9"] for run in seeds)


def test_a_step_can_be_named_by_its_bound(capsys):
    ((run,),) = runs(capsys, "drift", "--learner=mirror-descent:theorem_5").values()
    assert run["dynamic_regret"] <= run["bounds"]["theorem_5"]


def test_problems_from_files(tmp_path, capsys):
    (tmp_path / "b.csv").write_text("-0.5\n")
    described = {"over": [{"Box": {"lower": -1, "upper": 1}}], "hessian": 1, "coupling": "b.csv"}
    (tmp_path / "p.json").write_text(json.dumps({**described, "x0": [1]}))
    (tmp_path / "p.py").write_text(
        "import poise\nproblem = poise.FixedPoint(poise.Box(-1, 1), lambda x: x / 2)\nx0 = [1]\n"
    )
    for name in ("p.json", "p.py"):
        (run,) = runs(capsys, tmp_path / name, "--learner=greedy")["greedy"]
        assert run["dynamic_regret"] == pytest.approx(1 / 6)


@pytest.mark.parametrize(
    ("text", "arguments", "words"),
    [
        ('{"over":\n}', [], "p.json:2:"),
        ('{"over": {"ball": {"n": 2}}, "hessian": 1}', [], "'coupling' is missing"),
        ('{"over": {"ball": {"size": 2}}, "hessian": 1, "coupling": 0}', [], '"over" must be'),
        ('{"over": {"ball": {"n": 2}}, "hessian": "no.csv", "coupling": 0}', [], "no.csv"),
        (
            '{"over": {"ball": {"n": 2}}, "hessian": 1, "coupling": 0}',
            ["--learner=optimistic", "--learner=mann", "--bias=1"],
            "mann: with noise or bias",
        ),
    ],
)
def test_bad_input_is_status_2(tmp_path, capsys, text, arguments, words):
    (tmp_path / "p.json").write_text(text)
    assert main(["play", str(tmp_path / "p.json"), *arguments]) == 2
    assert words in capsys.readouterr().err


def test_the_example_draws_the_papers_story(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["story", str(tmp_path / "story.svg")])
    runpy.run_path(
        str(Path(__file__).parents[2] / "examples" / "regret_story.py"), run_name="__main__"
    )
    assert "Tracking under drift" in (tmp_path / "story.svg").read_text()
