import csv
import json
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import poise
from poise.cli import main

HEADER = "date,load,a,b\n"
DAYS = [
    "2024-01-01,10,8.5,1400\n",
    "2024-01-02,12,,13\n",
    "2024-01-03,11,10,12.25\n",
    "2024-01-04,,9,\n",
]
CLEAN = HEADER + "".join(DAYS)
EXPECTED = poise.combine(
    [[8.5, 1400], [np.nan, 13], [10, 12.25], [9, np.nan]], [10, 12, 11, np.nan]
).predictions


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def combine_text(text, **options):
    Path("f.csv").write_text(text, newline="")
    return poise.combine("f.csv", "load", **options)


def run(text, *options):
    Path("f.csv").write_text(text)
    return main(["combine", "f.csv", "--target", "load", *options])


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        HEADER + "(day),,,\n" + "".join(DAYS) + "Source: the 2024 meters\n",
        "\ufeff" + CLEAN.upper().replace("\n", "\r\n\r\n"),
        "Load\nForecasts of load, by day\n\n" + CLEAN,
        CLEAN.replace(",", ";").replace(".", ",").replace("2024-01-", "2024.01."),
        CLEAN.replace(",", "\t").replace("1400", "1,400.0"),
        CLEAN.replace(",,", ",NA,").replace("9,\n", "9, n/a\n"),
        CLEAN.replace(",,", ",-,").replace(",", " "),
        CLEAN.replace("date", "when").replace("2024-01-", "202401"),
        CLEAN.replace("date", "when").replace("2024-01-", "2024/"),
        CLEAN.replace("date", "Week").replace("2024-01-0", ""),
        CLEAN.replace("date", "").replace("2024-01-0", ""),
        CLEAN.replace("date,", "").replace("2024-01-0", ""),
        CLEAN.replace(",b\n", ",b,note,spare\n").replace("13\n", '13,"cold,\nwet"\n'),
    ],
)
def test_a_file_as_people_save_it(text):
    result = combine_text(text)
    assert [name.lower() for name in result.experts] == ["a", "b"]
    np.testing.assert_array_equal(result.predictions, EXPECTED)


def test_a_workbook():
    book = openpyxl.Workbook()
    book.active.append(["when", "load", "a", "b"])
    for day, *cells in csv.reader(DAYS):
        book.active.append([date.fromisoformat(day), *(float(c) if c else None for c in cells)])
    book.save("f.xlsx")
    np.testing.assert_array_equal(poise.combine("f.xlsx", "load").predictions, EXPECTED)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        (HEADER, "no rows"),
        (CLEAN.replace("load", "y"), "no column 'load'; the columns are date, y, a, b"),
        (CLEAN.replace("12.25", "12.2S"), "f.csv:4: the column 'b' has '12.2S'"),
        (CLEAN.replace("12.25", "inf"), "f.csv:4: the column 'b' has 'inf'"),
        (CLEAN.replace("12.25", "12,25"), "f.csv:4: the row has 5 cells"),
        (CLEAN.replace(",b", ",a"), "2 columns are called 'a'"),
        (HEADER + "".join(DAYS[::-1]), "oldest first"),
        (CLEAN + "Total,33,27.5,1425.25\n", r"row 5 \(Total\) sums up"),
        ("load;a\n1,234;2,345\n", "--decimal"),
        ("k,load,a\n" + "".join(f"{k},{k * k},3\n" for k in range(6)), "'k' counts 0, 1"),
    ],
)
def test_a_doubtful_file_gets_its_cause(text, words):
    with pytest.raises(ValueError, match=words):
        combine_text(text)


def test_the_command_reports_writes_and_plots(capsys):
    text = CLEAN.replace(",a,", ",_$\\a{$\x1b,").replace("2024-01-01", "=1+1")
    assert run(text, "--weights", "w.csv", "--plot", "w.png") == 0
    out = capsys.readouterr().out
    for words in ("uniform mix", "best expert", "best fixed mix", "Forecast for 2024-01-04: 9"):
        assert words in out
    assert "\x1b" not in out
    rows = list(csv.reader(Path("w.csv").read_text().splitlines()))
    assert rows[1] == ["'=1+1", "10.0", "704.25", "0.5", "0.5"]
    assert [float(row[2]) for row in rows[1:]] == EXPECTED.tolist()
    assert Path("w.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("first_new", [0, 2], ids=["the whole file again", "only the new rows"])
def test_the_command_carries_on_the_next_day(first_new, capsys):
    today = HEADER + DAYS[0] + DAYS[1] + DAYS[2].replace(",11,", ",,")
    assert run(today, "--state", "s.json") == 0
    capsys.readouterr()
    for expected in (EXPECTED[2:], EXPECTED[3:]):  # running it twice learns nothing twice
        assert run(HEADER + "".join(DAYS[first_new:]), "--state", "s.json", "--json") == 0
        assert json.loads(capsys.readouterr().out)["predictions"] == expected.tolist()


def test_a_revised_row_is_not_taken_for_a_new_one():
    state = combine_text(CLEAN).state
    with pytest.raises(ValueError, match="--learnt 3"):
        combine_text(CLEAN.replace("12.25", "12.5"), state=state)


@pytest.mark.parametrize("last", ["note", "c", ""])
def test_an_unquoted_group_of_thousands_cannot_spill_into_an_empty_last_column(last):
    rows = "2024-01-01,10,8,9,\n2024-01-02,2500,7,9,\n2024-01-03,11,100,200,\n"
    text = f"date,load,a,b,{last}\n{rows}"
    expected = poise.combine([[8, 9], [7, 9], [100, 200]], [10, 2500, 11]).predictions
    for same in (text, text.replace("2500", '"2,500.0"'), text.replace(",\n2", ",,\n2")):
        assert combine_text(same).predictions.tolist() == expected.tolist()
    cause = "2,500 is one number" if last else "the header has 4"
    for end in ("\n", "\r\n"):
        with pytest.raises(ValueError, match=rf"f\.csv:3: .* {cause}"):
            combine_text(text.replace("2500", "2,500").replace("\n", end))


def dated(rows, form="%Y-%m-%d", heading="date", step=timedelta(1), digits=2, blank=()):
    lines = [f"{heading},load,a,b\n"]
    for k in rows:
        when = (datetime(2024, 1, 1) + k * step).strftime(form)
        load, a, b = (f"{np.sin(k + shift):.{digits}f}" for shift in (0, 0.1, -0.3))
        lines.append(f"{when},{'' if k in blank else load},{a},{b}\n")
    return "".join(lines)


DAY, MINUTE = timedelta(1), timedelta(minutes=1)
CALENDARS = [
    *(
        (form, "when", DAY)
        for form in ("%Y-%m-%d", "%m/%d/%Y", "%d.%m.%y", "%d-%b-%Y", '"%b %d, %Y"', "%A %d %B %Y")
    ),
    ("%Y-%m-%d %H:%M", "when", MINUTE),
    ("%Y-%m-%dT%H:%M:%S+01:00", "when", MINUTE),
    ("%d %b %Y %I:%M %p", "when", 20 * MINUTE),
    ("%Y%m%d%H%M", "when", MINUTE),
    ("%Y-%m-%d,%H:%M", "date,time", MINUTE),
    ("%Y-%m-%d,%H", "date,hour", 60 * MINUTE),
    ("%Y,%m,%d", "year,month,day", DAY),
    ("%Y,%b", "year,month", 31 * DAY),
    ("%G-W%V", "when", 7 * DAY),
    ("%B %Y", "when", 31 * DAY),
    ("%Y", "year", 366 * DAY),
]


@pytest.mark.parametrize(
    "calendar", [*CALENDARS, ("%H:%M", "when", MINUTE), ("%j", "day", DAY), ("%d %b", "when", DAY)]
)
def test_newest_first_is_refused(calendar):
    assert combine_text(dated(range(50), *calendar)).rounds == 50
    with pytest.raises(ValueError, match="oldest first"):
        combine_text(dated(range(50)[::-1], *calendar))


@pytest.mark.parametrize("heading", ["when", "year"])
@pytest.mark.parametrize(
    "form",
    ["20{y}/{z}", "20{y}-{z}", "20{y}/20{z}", "FY20{y}", "FY {y}/{z}", "FY{y} Q{q}", "Q{q} FY{y}"],
)
def test_fiscal_years_newest_first_are_refused(form, heading):
    quarters = (1, 2, 3, 4) if "{q}" in form else (1,)
    labels = [form.format(y=y, z=y + 1, q=q) for y in range(14, 24) for q in quarters]
    rows = [f"{when},{np.sin(k):.2f},{np.cos(k):.2f},0.5\n" for k, when in enumerate(labels)]
    header = f"{heading},load,a,b\n"
    assert combine_text(header + "".join(rows)).rounds == len(rows)
    with pytest.raises(ValueError, match="oldest first"):
        combine_text(header + "".join(reversed(rows)))


def test_one_row_out_of_order_is_refused_but_the_end_of_summer_time_is_not():
    with pytest.raises(ValueError, match=r"row 4 \(2024-01-03"):
        combine_text(dated([0, 1, 3, 2, 4]))
    night = dated([*range(12), *range(8, 16)], "%Y-%m-%d %H:%M", step=15 * MINUTE)
    assert combine_text(night).rounds == 20


@pytest.mark.parametrize("calendar", CALENDARS)
def test_a_stale_table_teaches_nothing(calendar):
    first = combine_text(dated(range(50), *calendar))
    stale = combine_text(dated(range(40), *calendar), state=first.state)
    assert (stale.rounds, stale.state.history) == (0, first.state.history)
    expected = combine_text(dated(range(60), *calendar)).predictions[50:]
    for start in (0, 50):
        later = combine_text(dated(range(start, 60), *calendar), state=stale.state)
        np.testing.assert_array_equal(later.predictions, expected)


def test_a_table_saved_in_another_way_is_not_learnt_again():
    state = combine_text(dated(range(50), "%Y-%m-%d,provisional", "date,status")).state
    assert combine_text(dated(range(60), "%m/%d/%Y"), state=state).rounds == 10
    for form, heading in (("%m/%d/%Y", "date"), ("%Y-%m-%d,final", "date,status")):
        with pytest.raises(ValueError, match="--learnt 50"):
            combine_text(dated(range(60), form, heading, digits=1), state=state)


def test_rows_that_cannot_be_placed_need_learnt():
    undated = combine_text(dated(range(50), "x", "site")).state
    with pytest.raises(ValueError, match=r"without a date.*--learnt N"):
        combine_text(dated(range(40), "x", "site"), state=undated)
    state = combine_text(dated(range(50))).state
    with pytest.raises(ValueError, match=r"the month or the year first.*--learnt N"):
        combine_text(dated([61], "%m/%d/%Y"), state=state)


@pytest.mark.parametrize("first", [dated(range(9), blank=[4]), dated([0, 1, 2, 3, 5, 6, 7, 8])])
def test_a_late_target_is_not_dropped_unasked(first):
    state = combine_text(first).state
    with pytest.raises(ValueError, match=r"row 5 \(2024-01-05\) has not been learnt.*--learnt 9"):
        combine_text(dated(range(12)), state=state)
    state = combine_text(dated(range(12)), state=state, learnt=9).state
    assert combine_text(dated(range(14)), state=state).rounds == 2


@pytest.mark.parametrize("option", ["--predictions", "--weights"])
def test_carrying_on_keeps_the_predictions_written(option):
    for rows, blank in ((60, []), (60, []), (62, [61]), (62, [61]), (40, []), (65, [64])):
        text = dated(range(rows), blank=blank)
        assert run(text, "--state", "s.json", option, "o.csv") == 0
        if rows > 40:
            assert run(text, option, "whole.csv") == 0
        assert Path("o.csv").read_bytes() == Path("whole.csv").read_bytes()
    Path("o.csv").write_text("other,columns\n")
    assert run(dated(range(70)), "--state", "s.json", option, "o.csv") == 2
    assert Path("o.csv").read_text() == "other,columns\n"


def test_a_state_knows_its_experts_by_name():
    state = combine_text("load,a,b\n10,8,14\n").state
    assert combine_text("b,a,load\n5,7,\n", state=state, learnt=0).predictions.tolist() == [7]
    assert combine_text("load,a,b\n,,5\n", state=state, learnt=0).predictions.tolist() == [5]
    with pytest.raises(ValueError, match="'c' is not an expert of the saved state"):
        combine_text("load,a,b,c\n1,2,3,4\n", state=state)
    with pytest.raises(ValueError, match="--learnt 1"):
        combine_text("load,a,b\n10,8,14\n1,2,3\n", state=state)


@pytest.mark.parametrize(
    "options",
    [("--predictions", "f.csv"), ("--state", "f.csv"), ("--state", "o", "--weights", "o")],
)
def test_the_command_writes_over_no_input(options):
    assert run(CLEAN, *options) == 2
    assert [path.read_text() for path in Path().iterdir()] == [CLEAN]


@pytest.mark.parametrize(("row", "name"), [("1e200,1,2", "y"), ("1,2,-1e200", "b")])
def test_a_number_past_the_limit_is_refused_by_its_line(tmp_path, row, name):
    (path := tmp_path / "f.csv").write_text(f"y,a,b\n1.5,2,3\n{row}\n")
    with pytest.raises(ValueError, match=rf"f\.csv:3: the column '{name}'.*at most 1e\+140"):
        poise.combine(path, "y")


def test_a_day_that_does_not_exist_is_named():
    days = [f"2023-02-{day},{day},1,{day % 3}\n" for day in (27, 28, 29)]
    state = combine_text(HEADER + "".join(days[:2])).state
    with pytest.raises(ValueError, match=r"row 3 \(2023-02-29\) is without a date"):
        combine_text(HEADER + "".join(days), state=state)
