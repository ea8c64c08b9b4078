"""Tables read by the names of their columns."""

import itertools

import numpy as np
import pandas as pd
import pytest

import poise
from poise._tables.columns import Columns

LINKS = pd.DataFrame(
    {
        "From": ["A", "Main St", "B, east"],
        "to": ["B", "C", "\u77f3"],
        "Free flow time": [6, 4.5, 2],
        "capacity": [25900, 4958.125, 1200],
        "note": ["x", "", "c; d, 4"],
    }
)
WANTED = {"from": ["tail"], "to": [], "free_flow_time": [], "capacity": []}
DIALECTS = [(",", "."), (";", ","), ("\t", "."), ("\t", ","), (" ", "."), (" ", ","), (",", ",")]
SAVES = list(itertools.product(DIALECTS, [False, True], [0, 1], ["", "Load from May 3, 2026\n\n"]))


def read(tmp_path, text, **options):
    (tmp_path / "links.csv").write_text(text)
    return Columns(tmp_path / "links.csv", WANTED, {"toll": []}, **options)


def assert_links(columns):
    assert (columns.text("from"), columns.text("to")) == (list(LINKS.From), list(LINKS.to))
    assert columns.numbers("free_flow_time").tolist() == [6, 4.5, 2]
    assert columns.numbers("capacity").tolist() == [25900, 4958.125, 1200]
    assert "toll" not in columns


def test_links_however_pandas_saves_them(tmp_path):
    assert_links(Columns(LINKS, WANTED))
    for (sep, decimal), index, quoting, title in SAVES:
        text = LINKS.to_csv(sep=sep, decimal=decimal, index=index, quoting=quoting)
        assert_links(read(tmp_path, title + text))
    LINKS.to_excel(tmp_path / "links.xlsx", startrow=2, startcol=1)
    assert_links(Columns(tmp_path / "links.xlsx", WANTED))


def test_forecasts_with_gaps_however_pandas_or_numpy_saves_them(tmp_path):
    values = np.array([[10.5, np.nan, 9], [12, 11.25, np.nan], [np.nan, 8, 7.5], [9, 6, 14.5]])
    frame, path = pd.DataFrame(values, columns=["load", "gam", "forest"]), tmp_path / "f.csv"

    def check():
        table = poise.combine(path, "load").table
        np.testing.assert_array_equal(np.c_[table.targets, table.values], values)

    for (sep, decimal), index, quoting, title in SAVES:
        path.write_text(
            title + frame.to_csv(sep=sep, decimal=decimal, index=index, quoting=quoting)
        )
        check()
    for sep in " ,\t":
        np.savetxt(path, values, delimiter=sep, header=sep.join(frame), footer="run 7")
        check()


def test_row_numbers_with_no_heading_as_r_writes_them(tmp_path):
    columns = read(tmp_path, '"TAIL" "to" "capacity" "free.flow.time"\n"1" 7 8 9,5 2\n')
    assert (columns.text("from"), columns.numbers("capacity").tolist()) == (["7"], [9.5])


def test_a_blank_has_a_value_only_if_the_caller_gives_one(tmp_path):
    columns = read(tmp_path, "from,to,capacity,free_flow_time\n1,,,4\n2,3,5,4\n")
    assert columns.text("to", blank="-") == ["-", "3"]
    assert columns.numbers("capacity", blank=-1).tolist() == [-1, 5]


def test_a_node_spelt_in_two_ways_is_not_taken_for_two(tmp_path):
    trips = pd.DataFrame({"origin": ["Caf\xe9"], "destination": ["Dock"], "demand": [5]})
    path, header = tmp_path / "links.csv", "from,to,free_flow_time,capacity\n"
    path.write_text(header + "Cafe\u0301,Dock,1,9\nCaf\xe9,Dock,1,9\n")
    assert poise.assign_traffic(path, trips).flows == pytest.approx([2.5, 2.5], abs=0.01)
    path.write_text(header + "Caf\xe9,Dock,1,9\nCaf\xe9,DOCK,1,9\n")
    with pytest.raises(ValueError, match=r":3: found 'DOCK', and elsewhere 'Dock'"):
        poise.assign_traffic(path, trips)


def test_one_column_shows_the_decimal_mark_of_another(tmp_path):
    columns = read(tmp_path, "from\tto\tcapacity\tfree_flow_time\n1\t2\t25.900\t4,5\n")
    assert columns.numbers("capacity").tolist() == [25900]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("", ":1: there are no rows"),
        ("1,2,3,4,x\n\n2,3,4,,x\n", ":4: the column 'capacity' is blank"),
        ("1,2,3\n", ":2: the column 'capacity' is blank"),
        ("1,2,3,NaN\n", ":2: the column 'capacity' has 'NaN'"),
        ("5,2,3,4,5,x\n", ":2: the row has 6 cells"),
        ('1,2,3,"1,234"\n', ":2: .*--decimal"),
        ('1,2,3,4,"Main St\n2,3,4,5,x\n', ":2: .*missing quote"),
    ],
)
def test_damage_is_refused_with_its_line(tmp_path, rows, words):
    with pytest.raises(ValueError, match=words):
        read(tmp_path, "from,to,free_flow_time,capacity,note\n" + rows).numbers("capacity")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("from to free_flow_time capacity note\n1   2   3   4\n", "spaces do not show"),
        ("from,tail,to,free_flow_time,capacity\n1,1,2,3,4\n", "both mean from"),
        ("from,to,capacity\n1,2,3\n", "no column 'free_flow_time'"),
    ],
)
def test_a_doubtful_column_is_refused(tmp_path, text, words):
    with pytest.raises(ValueError, match=words):
        read(tmp_path, text)


def test_prices_and_failed_formulas_do_not_pass_for_text(tmp_path):
    (path := tmp_path / "t.csv").write_text("y,a,b\n1,2,$2.24\n3,4,$-3.99\n")
    with pytest.raises(ValueError, match=":2: the column 'b'"):
        poise.combine(path, "y")
    path.write_text("state,action,reward,next_state,done\nfar,go,1,#REF!,0\n")
    with pytest.raises(ValueError, match="#REF!"):
        poise.fitted_q(path)
