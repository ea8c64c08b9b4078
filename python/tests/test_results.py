"""What can be done with any result: copy it, pickle it, draw it and write it out."""

import csv
import dataclasses
import math
import pickle

import numpy as np
import pandas as pd
import pytest

import poise
from poise._tables.csv_output import write_csv

SOLVES = {
    "game": lambda: poise.solve_game([[3, -1], [-2, 1]]),
    "tree": lambda: poise.solve_game("kuhn-poker"),
    "traffic": lambda: poise.assign_traffic("braess"),
    "fixed_point": lambda: poise.fixed_point(np.cos, [1.0]),
    "solve": lambda: poise.solve(poise.Quadratic(poise.Ball(2), 1, 0.5, 1), method="optimistic"),
    "retrain": lambda: poise.retrain(np.cos, lambda w: w, 1.0),
    "imitate": lambda: poise.imitate(poise.LinearQuadratic([[1.0]], [[1.0]])),
}


@pytest.mark.parametrize("name", SOLVES)
def test_a_result_has_just_its_fields_and_can_be_copied(name):
    result = SOLVES[name]()
    assert set(vars(result)) == {field.name for field in dataclasses.fields(result)}
    assert repr(dataclasses.replace(result)) == repr(result)
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_a_results_plot_ends_at_its_certificate():
    result = SOLVES["solve"]()
    (line,) = (one for one in result.plot().axes[0].lines if "certified" in one.get_label())
    assert line.get_xydata()[-1].tolist() == [result.calls, result.certificate.value]


def test_a_run_pickles_without_the_problems_functions():
    problem = poise.Bifunction(
        poise.Box(-1, 1), lambda x, y: (y - x / 2) ** 2, lambda x, y: 2 * y - x, lambda x: x / 2
    )
    run = poise.play(problem, poise.Greedy(problem.over, x0=[1]), 20, curves=True)
    again = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(run))))
    assert repr(again) == repr(run)
    assert again.weighted.dynamic_regret == pytest.approx((1 - 0.25**20) / 3)
    drawn = again.plot().axes[0].lines[0].get_ydata()
    assert drawn[-1] == run.trace["dynamic_regret"][-1]


def test_floats_are_written_as_python_writes_them(tmp_path):
    rng = np.random.default_rng(0)
    numbers = (rng.normal(size=3000) * 10.0 ** rng.integers(-20, 20, 3000)).tolist()
    numbers += [0.0, -0.0, 1e-4, 1e15, 1e16, 123456789012345678.0, 5e-324, -math.inf, 7.0]
    write_csv(tmp_path / "out.csv", [("x", "=y"), *((x, -1) for x in numbers), (math.nan, "@z")])
    with (tmp_path / "out.csv").open(newline="") as file:
        rows = list(csv.reader(file))
    assert rows == [["x", "'=y"], *([repr(x), "-1"] for x in numbers), ["", "'@z"]]


@pytest.mark.parametrize("zone", [None, "Europe/Paris"])
def test_a_frames_times_are_those_of_its_file(zone, tmp_path):
    hours = pd.date_range("2024-10-26", periods=60, freq="h", tz=zone, name="time")
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), hours, [*"aby"])
    frame.to_csv(tmp_path / "f.csv")
    later = poise.combine(tmp_path / "f.csv", "y", state=poise.combine(frame[:40], "y").state)
    assert later.predictions == pytest.approx(poise.combine(frame, "y").predictions[40:])
    with pytest.raises(ValueError, match=r"backwards at row 2 \(2024-10-28 "):
        poise.combine(frame[::-1], "y")
