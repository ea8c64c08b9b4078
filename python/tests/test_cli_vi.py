import json

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

from poise.cli import main


@pytest.fixture
def solve(tmp_path, monkeypatch, capsys):
    """Runs `poise vi` where M is the identity and q is (-3, 4), and gives the status and result."""
    monkeypatch.chdir(tmp_path)
    files = {
        "m.csv": "1,0\n0,1",
        "q.csv": "-3\n4",
        "both.csv": "1,0,-3\n0,1,4",
        "box.csv": "0,1\n-2,2",
        "rows.csv": "1,-1,1",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    np.save("q.npy", [-3, 4])
    scipy.io.mmwrite("both.mtx", sp.coo_array([[1, 0, -3], [0, 1, 4]]))

    def run(*arguments):
        status = main(["vi", *map(str, arguments), "--json"])
        out, err = capsys.readouterr()
        return status, json.loads(out) if out else err

    return run


@pytest.mark.parametrize(
    ("arguments", "answer"),
    [
        ("m.csv q.csv", [3, 0]),
        ("both.mtx --plot trace.png", [3, 0]),
        ("m.csv q.npy --over space", [3, -4]),
        ("both.csv --over box:-1,inf", [3, -1]),
        ("both.csv --over box:box.csv", [1, -2]),
        ("both.csv --over ball", [0.6, -0.8]),
        ("both.csv --over simplex:9", [8, 1]),
        ("both.csv --over polyhedron:rows.csv", [0, -1]),
    ],
)
def test_projects_onto_each_set(solve, arguments, answer):
    status, result = solve(*arguments.split())
    assert status == 0
    assert result["x"] == pytest.approx(answer, abs=1e-8)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("m.csv", "VECTOR"),
        ("m.csv m.csv", "one row or one column"),
        ("m.csv none.csv", "none.csv"),
        ("both.csv q.csv", "square"),
        ("both.csv --over cone", "choose orthant"),
        ("both.csv --over box:2,1", "empty"),
    ],
)
def test_bad_input_exits_with_2(solve, arguments, words):
    status, message = solve(*arguments.split())
    assert status == 2 and words in message


@pytest.mark.parametrize(
    ("rows", "answer"),
    [
        ("2,-7", [3.5]),
        ("2,1,3\n1,2,0", [0, 0]),
        ("4,-1,0,1,-3\n-1,3,1,0,2\n0,1,5,-2,-4\n1,0,-2,3,1", [0.75, 0, 0.8, 0]),
        ("1,1,-1\n1,1,-1", [0.5, 0.5]),
        ("0,1,1\n-1,0,-1", None),
    ],
)
def test_small_complementarity_problems(solve, tmp_path, rows, answer):
    (tmp_path / "lcp.csv").write_text(rows)
    status, result = solve("lcp.csv")
    if answer is None:
        assert (status, result["status"]) == (1, "diverging")
    else:
        assert status == 0 and result["x"] == pytest.approx(answer, abs=1e-8)


def test_a_long_solution_is_written_in_full(tmp_path, capsys):
    np.savetxt(problem := tmp_path / "Mq.txt", np.c_[3 * np.eye(12), -np.ones(12)])
    assert main(["vi", str(problem)]) == 0
    assert "--solution" in capsys.readouterr().out
    assert main(["vi", str(problem), "--solution", str(tmp_path / "x.csv")]) == 0
    assert np.loadtxt(tmp_path / "x.csv", skiprows=1) == pytest.approx([1 / 3] * 12)


def test_a_table_option_reaches_only_its_own_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    files = {"M": "2026\n2,0\n0,2\n", "q": "-1,5\n-2,25\n", "P": "1,0,0.125\n-1,1,7\n"}
    for name, text in (files | {"b": "upper,lower\n0.125,0\n7,0\n"}).items():
        (tmp_path / name).write_text(text)
    assert main(["vi", "M", "q", "--skip", "1"]) == 2
    assert "put --for q before" in capsys.readouterr().err
    for over in ("polyhedron:P", "box:b"):
        assert main(f"vi M q --skip 1 --for q --decimal , --over {over} --json".split()) == 0
        assert json.loads(capsys.readouterr().out)["x"] == pytest.approx([0.125, 1.125])


def test_a_column_headed_q_must_be_the_last(solve, tmp_path):
    (tmp_path / "headed.csv").write_text("q,a,b\n-3,1,0\n4,0,1")
    status, message = solve("headed.csv", "--no-index")
    assert status == 2 and "column 1 is headed q" in message
