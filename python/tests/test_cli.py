import json
import os
import pty
import signal
import subprocess
import sys

import pytest

from poise.cli import main


@pytest.fixture
def game(tmp_path):
    path = tmp_path / "$\\frac{$.csv"
    path.write_text(",[/bold],=1+1\nup,3,-1\ndown,-2,1\n")
    return str(path)


def test_prints_the_value_and_the_labelled_mixes(game, capsys):
    assert main(["game", game]) == 0
    out, err = capsys.readouterr()
    assert out.startswith("Value 0.142857 ")
    assert "0.285714    [/bold]" in out
    assert err == ""


def test_json_has_the_results_fields(game, capsys):
    assert main(["game", game, "--json", "--method", "optimistic", "--mirror", "entropy"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["lower"] <= 1 / 7 <= result["upper"]
    assert result["certificate"] == {"measure": "gap", "value": result["gap"]}
    assert result["column_labels"] == ["[/bold]", "=1+1"]
    assert result["trace"]["regret_bound"][-1] == result["regret_bound"] >= result["gap"]


def test_stopping_short_is_status_1_with_the_result(capsys):
    assert main(["game", "blotto", "--max-calls", "2"]) == 1
    assert "Raise max_calls" in capsys.readouterr().out


@pytest.mark.parametrize(
    "arguments", [["--tol", "-1"], ["--plot", "no/such/folder.png"], ["--plot", "plot.doc"]]
)
def test_bad_input_is_status_2_before_any_work(game, arguments, capsys):
    assert main(["game", game, *arguments]) == 2
    out, err = capsys.readouterr()
    assert (out, err[:7]) == ("", "poise: ")


@pytest.mark.parametrize("method", ["auto", "mirror-prox"])
def test_plot(game, tmp_path, method):
    assert main(["game", game, "--method", method, "--plot", str(tmp_path / "gap.svg")]) == 0
    drawn = (tmp_path / "gap.svg").read_text()
    assert "certified gap" in drawn
    assert ("average regret" in drawn) == (method != "auto")


def test_a_terminal_gets_a_bar_and_ctrl_c_gets_the_best_result():
    ours, theirs = pty.openpty()
    endless = "game blotto --json --method mirror-descent --tol 0 --max-seconds 60 --max-calls 1e12"
    with subprocess.Popen(
        [sys.executable, "-m", "poise", *endless.split()],
        stdout=subprocess.PIPE,
        stderr=theirs,
        env={**os.environ, "TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(theirs)
        shown = b""
        while b"error about" not in shown:
            shown += os.read(ours, 1024)
        process.send_signal(signal.SIGINT)
        result = json.load(process.stdout)
    os.close(ours)
    assert (process.returncode, result["status"]) == (1, "interrupted")


def test_the_rock_paper_scissors_bots(data, capsys):
    assert main(["game", str(data / "games" / "openspiel_rrps_bots.csv")]) == 0
    assert capsys.readouterr().out.startswith("Value 0.334252 ")
