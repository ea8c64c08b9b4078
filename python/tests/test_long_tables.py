"""The shortcuts for long tables change no result and no refusal."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from poise._core import Lines
from poise._forecast.dates import read_dates
from poise._tables import labelled_matrix, matrix_files
from poise._tables.numbers import SEPARATOR, plain_numbers

ODD_CELLS = [
    "",
    "x",
    "1,234",
    "1.234",
    "1,5",
    "nan",
    "inf",
    "1e999",
    "1/2",
    "5%",
    '"3"',
    "+-1",
    "1 2",
]


def outcome(path, **options):
    try:
        values, *labels = matrix_files.read_matrix(path, **options)
    except ValueError as error:
        return str(error)
    return values.tolist(), labels


def random_table(rng):
    rows, columns = rng.integers(33, 45), rng.integers(1, 5)
    delimiter = rng.choice([",", ", ", ";", "\t", " ", "  ", "|"])
    form = rng.choice(["{:.0f}", "{:.3f}", "{:+.2e}", "{:.17g}"])
    cells = [[form.format(v) for v in row] for row in 9 * rng.normal(size=(rows, columns))]
    if "," not in delimiter and rng.random() < 0.4:
        cells = [[cell.replace(".", ",") for cell in row] for row in cells]
    if rng.random() < 0.2:
        cells = [[str(k), *row] for k, row in enumerate(cells, rng.integers(3))]
    if rng.random() < 0.4:
        cells[rng.integers(rows)][rng.integers(columns)] = rng.choice(ODD_CELLS)
    if rng.random() < 0.1:
        cells[rng.integers(rows)].append(rng.choice(["", "1"]))
    lines = [delimiter.join(row) for row in cells]
    names = delimiter.join("abcde"[: len(cells[0])])
    tops = [[], [], [names], ["A title", "", names], ["# " + names]]
    if rng.random() < 0.1:
        lines.insert(rng.integers(rows), "")
    return "\n".join(tops[rng.integers(5)] + lines) + rng.choice(["", "\n", "\n\n", "\n# end\n"])


def test_the_shortcut_agrees_with_the_whole_reader(tmp_path, monkeypatch):
    rng, path = np.random.default_rng(0), tmp_path / "table.csv"
    shortcut, taken = labelled_matrix._plain_matrix, []

    def watched(*arguments):
        taken.append(shortcut(*arguments))
        return taken[-1]

    for _ in range(600):
        path.write_text(random_table(rng))
        options = {"header": [None, None, True, False][rng.integers(4)]}
        monkeypatch.setattr(labelled_matrix, "_plain_matrix", watched)
        quick = outcome(path, **options)
        monkeypatch.setattr(labelled_matrix, "_plain_matrix", lambda *_: None)
        assert quick == outcome(path, **options), path.read_text()
    assert sum(found is not None for found in taken) > 80


def test_plain_numbers_are_rounded_as_python_rounds_them():
    rng = np.random.default_rng(1)
    numbers = rng.normal(size=500) * 10.0 ** rng.integers(-300, 300, 500)
    cells = [f"{x:.{rng.integers(25)}e}" for x in numbers]
    assert plain_numbers(Lines(cells), ".").ravel().tolist() == list(map(float, cells))


def test_lines_part_into_rows_as_pythons_strings_do():
    rng = np.random.default_rng(2)
    marks = [*",,,;  \t\n\na1", "\xa0", "\u2003", "\x0c", "\u00e9", "\U0001f600"]
    for _ in range(300):
        text, delimiter = "".join(rng.choice(marks, 30)), str(rng.choice([*",;\t"]))
        rows = Lines.cut([text]).rows(delimiter, True)
        joined = text.replace(delimiter, SEPARATOR).split("\n")
        trimmed = [line.rstrip(SEPARATOR + " \t\xa0") for line in joined]
        expected = {k: row.split(SEPARATOR) for k, row in enumerate(trimmed, 1) if row.strip()}
        assert {rows.number(k): row.split(SEPARATOR) for k, row in enumerate(rows)} == expected
        assert rows.widths() == list(map(len, expected.values()))
        padded = [[*cells, "", ""] for cells in expected.values()]
        assert rows.columns([0, 2]) == [[cells[j].strip() for cells in padded] for j in (0, 2)]


def test_a_comma_between_cells_is_no_decimal_mark():
    assert plain_numbers(Lines(["1,5"]).rows(",", True), ",", [0]).tolist() == [[1]]


def test_places_may_come_in_any_order():
    rows = Lines([SEPARATOR.join(["1,5", "text", " 2 ", "more"])])
    assert plain_numbers(rows, ",", [2, 0]).tolist() == [[2, 1.5]]


@pytest.mark.parametrize(
    "cell", ["", "1-2", "1e", "0x10", "nan(1)", "+-1", "--1", "-+1", "1_0", "1e999"]
)
def test_what_is_not_plain_is_left_to_the_careful_reader(cell):
    assert plain_numbers(Lines([f"3 {cell} 4", "3 3 4"]), ".", (), " ") is None


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("3,1\n2,5\n7\n", "may be two cells"),
        ("3,1\n2,5\n" * 7 + "1,1\n7\n" + "3,1\n2,5\n" * 12, "is blank"),
        ("s,a,b\nr0,-,-\nr1,1,2\nr2,3,1\nr3,4,1\n", "is '-'"),
        ("s,a,b\nr0,tbd,tbd\nr1,1,2\nr2,3,1\nr3,4,1\n", "is 'tbd'"),
        ("#REF!,#REF!\n#REF!,#REF!\n1,2\n3,-4\n", "is '#REF!'"),
        ('a\n1.0\n5.0\n""\n4.0\n', "table.csv:4"),
        ("x,a,b\nr1,1,2\nr2,3,0\nTotals,4,2\n", "like a summary"),
    ],
)
def test_no_row_is_lost_or_merged_in_silence(tmp_path, text, words):
    (path := tmp_path / "table.csv").write_text(text)
    assert words in outcome(path)


@pytest.mark.parametrize("comment", ["# made here, today", "# made here, 2026"])
def test_a_comment_below_may_hold_the_separator(tmp_path, comment):
    (path := tmp_path / "table.csv").write_text(f"3,1\n2,5\n{comment}\n")
    assert outcome(path) == ([[3, 1], [2, 5]], [None, None])


@pytest.mark.parametrize(
    ("layout", "order", "unit"),
    [
        ("%Y-%m-%d", "ymd", 86400),
        ("%Y-%m-%dT%H:%M:%S", "ymd", 1),
        ("%Y-%m-%d %H:%M", "ymd", 60),
        ("%Y-%m-%d %H:%M:%S+00:00", "ymd", 1),
        ("%Y%m%dT%H%M%SZ", "ymd", 1),
        ("%Y%m%d %H:%M", "ymd", 60),
        ("%H:%M %d/%m/%Y", "dmy", 60),
        ("%d.%m.%Y %H:%M", "dmy", 60),
        ("%m/%d/%Y %I:%M %p", "mdy", 60),
    ],
)
def test_a_column_of_dates_in_one_layout_gives_their_seconds(layout, order, unit):
    seconds = np.random.default_rng(3).integers(10**9, size=200) // unit * unit
    start = datetime(1990, 1, 1)
    cells = [(start + timedelta(seconds=int(s))).strftime(layout) for s in seconds]
    read = read_dates([("time", cells)])
    assert list(read) == [order]
    assert (read[order] - start.toordinal() * 86400).tolist() == seconds.tolist()
