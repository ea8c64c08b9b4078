"""Tables that could silently give another answer than the clean file's."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import poise
from poise.cli import main

LINKS = pd.DataFrame(
    [(a, b, 10.125, 900) for a in (1, 2, 3) for b in (1, 2, 3) if a != b],
    columns=["from", "to", "time", "capacity"],
)
LOADS = pd.DataFrame(
    np.random.default_rng(0).uniform(9, 12, (12, 3)).round(2),
    [f"2024-01-{day:02}" for day in range(1, 13)],
    ["load", "a", "b"],
)
GAME = pd.DataFrame([[3, -1], [-2, 1]], ["up", "down"], ["left", "right"])


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(text, name="table.txt"):
    Path(name).write_text(text)
    return name


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save("table.xlsx")
    return "table.xlsx"


@pytest.mark.parametrize(
    "text",
    [
        "o,d,trips\n1,2,2500\n2,1,1200\no,d,trips,note\n3,1,300,new\n",
        "o d trips\n1 2 2500\no d trips\n3 1 300\n",
        "1,2,2500\no,d,trips\n3,1,300\n",
    ],
)
def test_rows_above_a_header_are_not_taken_for_a_title(text):
    with pytest.raises(ValueError, match="its header is on line"):
        poise.assign_traffic(LINKS, written(text))


@pytest.mark.parametrize(
    "title", ["Trips for 2024", "Year,2024", "Trips,,\nZones,3,", "# 1 2 3", "Year,2026,1"]
)
@pytest.mark.parametrize("separator", ", ")
def test_a_title_with_numbers_is_still_a_title(title, separator):
    text = f"{title}\no,d,trips\n1,2,25\n3,1,3\n".replace(",", separator)
    assert poise.assign_traffic(LINKS, written(text)).demand == 28


def test_forecasts_above_a_wider_header_are_not_dropped():
    text = "date,load,a\n2024-01-01,3,4\ndate,load,a,b\n2024-01-02,3,4,5\n"
    with pytest.raises(ValueError, match="its header is on line 3"):
        poise.combine(written(text), "load")


def test_a_number_keeps_its_value_beside_text_with_a_decimal_comma():
    rows = [("o", "d", "trips"), (1, 2, 250.125), (3, 1, "12,5")]
    with pytest.raises(ValueError, match=r"250\.125 may be decimal"):
        poise.assign_traffic(LINKS, workbook(rows))
    assert poise.assign_traffic(LINKS, workbook(rows), decimal=",").demand == 262.625
    noted = [("o", "d", "trips", "note"), (1, 2, "1.250", "3,4"), (3, 1, 2.5)]
    assert poise.assign_traffic(LINKS, workbook(noted)).demand == 3.75
    frame = pd.DataFrame(rows[1:], columns=rows[0])
    assert poise.assign_traffic(LINKS, frame, decimal=",").demand == 262.625


def test_a_workbooks_numbers_ignore_the_decimal_mark_of_another_file():
    links = workbook([LINKS.columns.tolist(), *LINKS.astype(object).to_numpy().tolist()])
    result = poise.assign_traffic(links, written("o;d;trips\n1;2;2.500\n"), decimal=",")
    assert result.demand == 2500 and result.costs.min() == 10.125


@pytest.mark.parametrize(
    "text", ["o\td\ttrips\n1\t2\t2.500\n3\t1\t300\n", "o;d;trips\n1.0;2.0;2.500\n"]
)
def test_points_that_may_group_thousands_are_asked_about(text):
    with pytest.raises(ValueError, match="may be decimal or group"):
        poise.assign_traffic(LINKS, written(text))


@pytest.mark.parametrize("cells", [("2.500", "3.000"), ("2.125", "3"), ("2.500", "0.5")])
def test_plain_decimals_between_tabs_are_not(cells):
    text = "o\td\ttrips\n1\t2\t{}\n3\t1\t{}\n".format(*cells)
    assert poise.assign_traffic(LINKS, written(text)).demand == sum(map(float, cells))


@pytest.mark.parametrize("label", ["", "Total (MWh)", "Summe", "YTD", "Zusammen"])
@pytest.mark.parametrize("dated", [True, False])
def test_a_row_of_totals_is_not_learnt(label, dated):
    rows = LOADS if dated else LOADS.set_axis(list("abcdefghijkl"))
    frame = pd.concat([rows, rows.sum().to_frame(label).T]).rename_axis("when")
    for table in (frame, written(frame.to_csv())):
        with pytest.raises(ValueError, match=r"row 13 .*remove it"):
            poise.combine(table, "load")


def test_nor_is_a_subtotal_but_a_summarys_word_may_describe_a_row():
    subtotal = pd.concat([LOADS[:6], LOADS[:6].sum().to_frame("Total").T, LOADS[6:]])
    for table in (subtotal, subtotal.set_axis([*"abcdef", "Total", *"ghijkl"])):
        with pytest.raises(ValueError, match=r"row 7 \(Total\) sums up"):
            poise.combine(table, "load")
    weather = LOADS.assign(weather=["average", *["dry"] * 10, "total eclipse"])
    weather.iloc[5] = [30, 20, 20, "total outage"]
    for table in (weather, weather.reset_index(drop=True), LOADS.rename({"2024-01-12": "today"})):
        assert poise.combine(table, "load").rounds == 12


@pytest.mark.parametrize(("label", "how"), [("Summe", "sum"), ("Col max", "max")])
def test_a_summary_is_no_strategy(label, how):
    frame = pd.concat([GAME, GAME.agg(how).to_frame(label).T])
    for table in (frame, frame.T, written(frame.to_csv())):
        with pytest.raises(ValueError, match="sums up the others"):
            poise.solve_game(table)
    frame.iloc[-1] = [-5, -5]
    assert poise.solve_game(frame).value == pytest.approx(1 / 7)


@pytest.mark.parametrize(
    ("label", "rows"),
    [
        ("all-in", [[-1, -1], [1, -2], [1, -1]]),
        ("Max", [[1000, 1002], [1004, 999], [1001, 1006]]),
        ("Total", [[1, -1], [-1, 1], [0, 0]]),
    ],
)
def test_a_strategy_may_have_a_summarys_word(label, rows):
    assert poise.solve_game(pd.DataFrame(rows, ["a", "b", label])).converged


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (",1,2,Total\n1,0,5,5\n2,7,0,7\nTotal,7,5,12\n", "sums up the others"),
        (",1,2\n1,,5\n2,7,\n", "is blank; .* write 0 for no trips$"),
    ],
)
def test_a_matrix_of_trips_gets_its_own_advice(text, words):
    with pytest.raises(ValueError, match=words):
        poise.assign_traffic(LINKS, written(text), matrix=True)


@pytest.mark.parametrize(
    ("one", "other"), [("Gate 1", "GATE 1"), ("Main St", "Main  St"), ("Dock", "Dock\u200b")]
)
def test_a_node_with_two_spellings_is_refused(one, other):
    text = f"from,to,time,capacity\nHome,{one},1,9\n{other},Work,1,9\nHome,Work,30,9\n"
    with pytest.raises(ValueError, match="spell them alike"):
        poise.assign_traffic(written(text), written("o,d,trips\nHome,Work,4\n", "trips.csv"))


def test_the_order_of_the_trips_changes_no_bit():
    rng = np.random.default_rng(0)
    trips = LINKS[["from", "to"]].assign(demand=rng.uniform(100, 3000, len(LINKS)))
    one, other = (poise.assign_traffic(LINKS, rows) for rows in (trips, trips[::-1]))
    assert one.flows.tolist() == other.flows.tolist()
    assert list(one.routes.destinations) == list(other.routes.destinations)


def test_a_two_way_link_is_not_solved_as_one_way():
    trips = written("o,d,trips\n1,2,4\n")
    assert poise.assign_traffic(LINKS.assign(two_way=False), trips).converged
    with pytest.raises(ValueError, match="a row of its own"):
        poise.assign_traffic(LINKS.assign(Bidirectional=1), trips)


def test_labels_in_another_order_are_not_matched_by_position(capsys):
    matrix = pd.DataFrame([[2, 1], [1, 3]], ["x", "y"], ["x", "y"])
    offset = pd.Series({"x": -5, "y": -6}, name="q")
    assert poise.solve_lcp(matrix, offset).x == pytest.approx([1.8, 1.4])
    for m, q in ((matrix, offset[::-1]), (matrix[["y", "x"]], offset)):
        with pytest.raises(ValueError, match="different orders"):
            poise.solve_lcp(m, q)
        assert main(["vi", written(m.to_csv()), written(q.to_csv(), "q.csv")]) == 2
        assert "different orders" in capsys.readouterr().err


def test_neither_a_copy_of_the_target_nor_serial_dates_become_an_expert():
    with pytest.raises(ValueError, match="would forecast itself"):
        poise.combine(LOADS, LOADS["load"].tolist())
    with pytest.raises(ValueError, match="like row numbers or dates"):
        poise.combine(LOADS.assign(ending=45292 + 7 * np.arange(12)), "load")


@pytest.mark.parametrize("vector", [np.array, list, tuple])
def test_a_log_saved_by_pandas_gives_the_frames_fit(vector):
    states = [vector([float(k), 1.0]) for k in range(5)]
    log = pd.DataFrame({"state": states[:-1], "next_state": states[1:]}).assign(
        action=["NA", "NA", "NA", "EU"], reward=[0, 0, 1, 2], done=[False, False, False, True]
    )
    sources = (log, written(log.to_csv(index=False), "log.csv"), log.to_dict("records"))
    fits = [poise.fitted_q(source, lambda s: [s[1], s[0]]).x.tolist() for source in sources]
    assert fits[0] == fits[1] == fits[2]
