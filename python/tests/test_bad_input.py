"""From the command line, bad input is status 2 and one line; and text stays text."""

import csv
import os
import random
import re
from pathlib import Path

import numpy as np
import pytest

import poise
from poise.cli import main

LABELS = ["=1+1", "[/bold]", "$\\frac{$", "@SUM(A1)", "a;=2+2", "_x\x1b[31m"]
MARKET = b"%%MatrixMarket matrix "
SAMPLES = {
    "game g.csv": ",a,b\nup,3,-1\ndown,-2,1\n",
    "vi m.mtx": MARKET.decode() + "coordinate real general\n1 2 2\n1 1 3\n1 2 -1.5\n",
    "combine f.csv --target y": "date,y,a,b\n2024-01-01,10,8,14\n2024-01-02,11,9,15\n",
    "traffic n.csv trips.csv": "from,to,time,capacity\nA,B,1,10\nA,B,2,20\n",
    "play p.json --rounds 3": '{"over": {"ball": {"n": 2}}, "hessian": 2, "coupling": 0.5}',
}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("trips.csv").write_text("origin,destination,demand\nA,B,30\n")


def npy(header):
    return b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header + bytes(8)


@pytest.mark.parametrize(
    ("command", "content", "words"),
    [
        ("game a.mtx", MARKET + b"coordinate real general\n99999999 99999999 1\n1 1 1", "not fill"),
        ("game a.mtx", MARKET + b"array real symmetric\n3 2\n1\n2\n3\n4\n5\n", "cannot be 3 x 2"),
        ("game a.mtx", MARKET + b"array real general\n1 2\n1 2\n3 4\n", "line 3 is '1 2'"),
        ("game a.mtx", MARKET + b"array real general\n% c\n1 1\n1.234.567\n", "line 4"),
        ("game a.npy", npy(b"{'descr':'V0','fortran_order':False,'shape':(99999,99999)}"), "type"),
        ("game a.npy", npy(b"{'descr':'f8','fortran_order':False,'shape':(99999,99999)}"), "whole"),
        ("game a.npy", npy(b"{'descr':("), "whole"),
        ("combine a.csv --target y", b"y" + b",e" * 9999 + b"\n1,2" * 9999, ":1: .*not fill"),
        ("game a.csv", bytes(9999), ":1: found a zero byte"),
        ("play a.json", b"[" * 99999, "nest"),
        ("play a.json", b'{"over":{"ball":{"n":1e10}},"hessian":1,"coupling":0}', "limit"),
        ("play a.py", b"\nx = (", "a.py:2: SyntaxError"),
        (
            "play a.py",
            b"import poise\nproblem = poise.Bifunction(poise.Ball(2), gradient=lambda x, y: 1 / 0)",
            "a.py:2: ZeroDivisionError",
        ),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_file_is_refused_with_its_cause(command, content, words, capsys):
    Path(command.split()[1]).write_bytes(content)
    assert main(command.split()) == 2
    assert re.fullmatch(f"poise: (?=a\\.).*{words}.*\n", capsys.readouterr().err)


@pytest.mark.parametrize("command", SAMPLES)
def test_no_slip_of_the_hand_gives_a_traceback(command):
    slips = [*'",;\n\r\t #-0/:.%\0\x1f\xb2', "1e999", "nan", "null", "[]", "9" * 22, ""]
    rng, text, statuses = random.Random(0), SAMPLES[command], set()
    for _ in range(60):
        k = rng.randrange(len(text))
        slipped = text[:k] + rng.choice(slips) + text[k + rng.randrange(3) :]
        Path(command.split()[1]).write_text(slipped)
        statuses.add(main(command.split()))
    assert {0, 2} <= statuses <= {0, 1, 2}


def test_a_closed_standard_output(monkeypatch):
    monkeypatch.setattr("sys.stdout", None)
    assert main(["game", "blotto"]) == 2


def test_a_file_whose_name_is_not_utf_8():
    name = os.fsdecode(b"caf\xe9.nfg")
    Path(name).write_text('NFG 1 R "" { "a" "b" } { 1 1 } 1 -1')
    assert main(["game", name, "--plot", "a.svg", "--checkpoint", name + ".run"]) == 0
    assert main(["game", name + "x"]) == main(["game", name, "--method", name]) == 2
    assert main(["game", "blotto", "--checkpoint", name + ".run"]) == 2


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: poise.solve_game([[1]], tol="1e-6"), "tol is '1e-6'; it must be a number"),
        (lambda: poise.solve_game([[1]], threads=2.5), "threads is 2.5; it must be a whole"),
        (lambda: poise.solve_game([[1]], threads=2**40), "threads is .*out of range"),
        (lambda: poise.solve_lcp([[1]], [1], threads=-1), "threads is -1"),
        (lambda: poise.Quadratic(poise.Ball(1), 1, 0, threads=2**31), "threads is 2147483648"),
        (lambda: poise.combine([[1], [2]], np.array([9, "NaT"], "m8[s]")), "dates or durations"),
        (lambda: poise.solve_game([[np.timedelta64(1, "s"), None]]), "must be numbers"),
        (lambda: poise.solve_lcp([[1]], [1], memory="3"), "memory is '3'"),
        (lambda: poise.combine([[1]], [1], loss=2), "loss is 2; it must be a string"),
    ],
)
def test_a_mistyped_argument_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_a_type_error_in_the_callers_function_stays_one():
    with pytest.raises(TypeError, match="len"):
        poise.solve_vi(lambda x: len(3), [0])


def test_labels_are_shown_as_typed_and_never_run(capsys):
    with Path("f.csv").open("w", newline="") as file:
        rows = np.random.default_rng(0).random((len(LABELS), len(LABELS) + 1))
        table = [[label, *row] for label, row in zip(LABELS, rows, strict=True)]
        csv.writer(file).writerows([["-when", "y", *LABELS], *table])
    options = ["--target", "y", "--weights", "w.csv", "--plot", "w.svg"]
    assert main(["combine", "f.csv", *options]) == 0
    out, err = capsys.readouterr()
    assert ("\x1b" in out, err) == (False, "")
    assert all(label in Path("w.svg").read_text() for label in LABELS[:5])
    for delimiter in ",;":
        rows = csv.reader(Path("w.csv").read_text().splitlines(), delimiter=delimiter)
        assert not any(cell.startswith(("=", "@", "-w")) for row in rows for cell in row)
    assert "\n'=1+1," in Path("w.csv").read_text()
