import csv
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest

import poise
from poise import Chance, Move
from poise._trees.nested import build_tree
from poise.cli import main
from random_trees import PAYOFFS, guarantees, lp_value, random_tree

PENNIES = """EFG 2 R "pennies" { "A" "B" }
p "" 1 1 "=1+1" { "pile" "façe" } 0
p "" 2 1 "[/bold]\x1b" { "@h" "t" } 0
t "" 1 "" { 2 -2 }
t "" 2 "" { -1 1 }
p "" 2 1 0
t "" 2
t "" 3 "" { 1 -1 }
"""
LOOP = Chance([(0.5, 1), (0.5, lambda: LOOP)])


@pytest.mark.parametrize("payoffs", PAYOFFS)
def test_random_trees_agree_with_a_linear_program(payoffs):
    for seed in range(16):
        root = random_tree(seed, payoffs, openness=1 if seed % 4 == 0 else 0.3)
        result = poise.solve_game(root, max_calls=5000)
        assert result.converged
        assert result.value == pytest.approx(lp_value(root), rel=1e-7, abs=1e-7)
        assert guarantees(root, result) == pytest.approx((result.lower, result.upper), 1e-7, 1e-7)


@pytest.mark.parametrize("method", ["cfr", "pcfr+", "mirror-prox"])
def test_bounds_are_those_of_the_named_strategies_at_any_stage(method):
    for seed in range(5):
        root = random_tree(seed, depth=6)
        result = poise.solve_game(root, method=method, max_calls=4)
        assert guarantees(root, result) == pytest.approx((result.lower, result.upper), abs=1e-9)
        assert result.exploitability == pytest.approx((result.upper - result.lower) / 2, abs=1e-12)


def test_nodes_may_be_made_lazily_to_any_depth():
    def chain(depth):
        if depth == 3000:
            return Chance((Fraction(1, 3), np.float32(k)) for k in range(3))
        player, forfeit = [("row", 0), ("column", 2)][depth % 2]
        return Move(player, depth, {"stop": forfeit, "go": lambda: chain(depth + 1)})

    result = poise.solve_game(chain(0))
    assert result.converged
    assert result.value == pytest.approx(1)
    assert result.column["2999"] == {"stop": 0, "go": 1}


@pytest.mark.parametrize(
    ("root", "words"),
    [
        (Move(1, "x", {"a": 0}), "at root: the player is 1; use 'row'"),
        (Move("row", "x", {"a": "3"}), "at root > a: found '3'"),
        (Move("row", "x", {"a": (1, -1)}), "the row player's payoff"),
        (Move("row", "x", [1, 2]), "dictionary"),
        (Move("row", "x", {}), "0 actions"),
        (Chance({0.5: 1}), "pairs"),
        (Chance([(0.5, 1), (0.5, float("nan"))]), "outcome 2: a payoff is nan"),
        (Move("row", "x", {"a": Move("row", "x", {"a": 0})}), "imperfect recall"),
        (Move("row", ["x"], {"a": 0}), "use a tuple"),
        (Move("row", 1, {"a": Move("row", "1", {"a": 0})}), "both written '1'"),
        (Chance((0.5, Move("row", "x", {k: 0})) for k in "ab"), r"\['b'\] here"),
        (LOOP, "its own ancestor"),
    ],
)
def test_a_bad_tree_is_refused_with_the_place(root, words):
    with pytest.raises(ValueError, match=words):
        poise.solve_game(root)


def test_equal_names_are_one_information_set_whatever_the_order_of_actions():
    heads = Move("column", (1,), {"h": 2, "t": -1})
    tails = Move("column", (np.float64(1),), {"t": 1, "h": -1})
    result = poise.solve_game(Move("row", "hide", {"H": heads, "T": tails}))
    assert result.column == {"(1,)": pytest.approx({"h": 0.4, "t": 0.6})}


def test_a_learner_made_of_parts_plays_and_pickles():
    tree = poise.kuhn_poker()
    rows, columns = tree.treeplex("row"), tree.treeplex("column")
    learner = poise.PerFactor(
        [
            poise.CounterfactualRegret(rows, poise.RegretMatching(rows.behaviours, beta=-np.inf)),
            poise.CounterfactualRegret(
                columns, poise.MirrorDescent(columns.behaviours, mirror=poise.Tsallis(0.5))
            ),
        ]
    )
    poise.solve_game(tree, method=learner, max_calls=10)
    twins = [learner, pickle.loads(pickle.dumps(learner)), poise.Optimistic(tree.over)]
    results = [poise.solve_game(tree, method=twin, atol=0.02) for twin in twins]
    assert np.array_equal(results[0].x, results[1].x)
    for result in results:
        assert result.converged
        assert result.lower <= -1 / 18 <= result.upper


def test_a_result_pickles_whole():
    result = poise.solve_game("kuhn-poker")
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.row, copy.column, repr(copy)) == (result.row, result.column, repr(result))


def test_threads_give_the_serial_result():
    tree = poise.leduc_poker(6)
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda n: poise.solve_game(tree, threads=n), [1, 2, 2]))
    assert all(np.array_equal(result.x, results[0].x) for result in results)


def test_an_interrupted_solve_keeps_its_bounds_and_resumes(tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    tree, options = poise.liars_dice(5), {"method": "cfr+", "tol": 0}
    with pytest.raises(poise.Interrupted) as caught:
        poise.solve_game(tree, progress=interrupt, checkpoint=tmp_path / "run", **options)
    stopped = caught.value.result
    with pytest.raises(ValueError, match="another method"):
        poise.solve_game(tree, checkpoint=tmp_path / "run", method="dcfr")
    options["max_calls"] = stopped.calls + 50
    resumed = poise.solve_game(tree, checkpoint=tmp_path / "run", **options)
    assert np.array_equal(resumed.x, poise.solve_game(tree, **options).x)
    assert stopped.lower <= resumed.value <= stopped.upper


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_command_reads_a_file_however_it_was_saved(tmp_path, capsys, encoding):
    path = tmp_path / "GAME.EFG"
    path.write_text(PENNIES, encoding, newline="\r\n")
    command = ["game", str(path), "--json"]
    if not encoding.startswith("utf-8"):
        assert main(command) == 2
        assert "--encoding" in capsys.readouterr().err
        command += ["--encoding", encoding]
    assert main(command) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["row"] == {"=1+1": pytest.approx({"pile": 0.4, "façe": 0.6})}
    assert result["exploitability"] < 1e-9


def test_the_commands_output_keeps_text_as_text(tmp_path, capsys):
    path, out = tmp_path / "game.efg", tmp_path / "out.csv"
    path.write_text(PENNIES, "utf-8")
    assert main(["game", str(path), "--strategies", str(path)]) == 2
    assert main(["game", str(path), "--strategies", str(out)]) == 0
    assert "[/bold]\\x1b:  t (0.6), @h (0.4)" in capsys.readouterr().out
    rows = list(csv.reader(out.read_text("utf-8").splitlines()))
    assert [row[:3] for row in rows[:2]] == [
        ["player", "information_set", "action"],
        ["row", "'=1+1", "pile"],
    ]
    assert [float(row[3]) for row in rows[1:]] == pytest.approx([0.4, 0.6, 0.4, 0.6])


def test_a_small_total_of_huge_outcomes_is_kept(tmp_path):
    (path := tmp_path / "game.efg").write_text(
        'EFG 2 R "" { "" "" } p "" 1 1 "" { "a" "b" } 1 "" { 1e16 -1e16 }\n'
        't "" 2 "" { -10000000000000002 10000000000000002 }\n'
        't "" 3 "" { -9999999999999998 9999999999999998 }\n'
    )
    assert poise.solve_game(path).value == pytest.approx(2)


@pytest.mark.parametrize(("openness", "protocol"), [(0.3, 0), (1, 5)])
def test_a_tree_pickles(openness, protocol):
    tree = build_tree(random_tree(4, openness=openness))
    first, second = map(poise.solve_game, (tree, pickle.loads(pickle.dumps(tree, protocol))))
    assert (second.x.tolist(), second.gap, second.row) == (first.x.tolist(), first.gap, first.row)
