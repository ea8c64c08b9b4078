import itertools
import os
import threading

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

import poise
from poise._tables.matrix_files import read_matrix, read_vector

NUMBERS = [[1.5, -2, 3], [4, 0.25, -6]]
ROWS, COLUMNS = ["up", "down"], ["a", "b", "c"]


def read(tmp_path, text, **options):
    path = tmp_path / "game.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_matrix(path, **options)


@pytest.mark.parametrize(
    ("text", "rows", "columns"),
    [
        ("1.5,-2,3\n4,0.25,-6", None, None),
        ("\ufeff1.5,-2,3\r\n\r\n,,\r\n4,0.25,-6,\r\n", None, None),
        ("1.5,-2,3\r4,0.25,-6\r", None, None),
        ("1,5;-2;3\n4;0,25;-6\n", None, None),
        ('"1,5","-2","3"\n"4","0,25","-6"\n', None, None),
        ("1.5\t-2\t3\n4\t0.25\t-6\n", None, None),
        ("  1.5  -2     3\n  4     0.25 -6\n", None, None),
        (" 1.5 ,\t-2 , 3\n4,\t.25, -6.\n", None, None),
        ("3/2,\u22122,+3\n4e0,25%,-6\n", None, None),
        ("Payoffs\n1.5,-2,3\n4,0.25,-6\n", None, None),
        ("Payoffs in 2026,,\n,,\n1.5,-2,3\n4,0.25,-6\n", None, None),
        (",1.5,-2,3\n,4,0.25,-6\n", None, None),
        ("sep=;\n;a;b;c\nup;1,5;-2;3\ndown;4;0,25;-6\n", ROWS, COLUMNS),
        ("up,1.5,-2,3\ndown,4,0.25,-6\n", ROWS, None),
        (",a,b,c\nup,1.5,-2,3\ndown,4,0.25,-6\n", ROWS, COLUMNS),
        ("Results, May 3, 2026\n\nmove,a,b,c\nup,1.5,-2,3\ndown,4,0.25,-6\n", ROWS, COLUMNS),
        ('"a" "b" "c"\n"up" 1.5 -2 3\n"down" 4 0.25 -6\n', ROWS, COLUMNS),
        ('"a" "b" "c"\n"1" 1.5 -2 3\n"2" 4 0.25 -6\n', ["1", "2"], COLUMNS),
        ("   a  b  c\nup 1.5 -2 3\ndown 4 0.25 -6\n", ROWS, COLUMNS),
        (",0,1,2\n0,1.5,-2,3\n1,4,0.25,-6\n", ["0", "1"], ["0", "1", "2"]),
        ('"a" "b" "c"\n"up" 1,5 -2 3\n"down" 4 0,25 -6\n', ROWS, COLUMNS),
        ("# 0 1 2\nup 1.5 -2 3\ndown 4 0.25 -6\n# seed 7\n", ROWS, ["0", "1", "2"]),
        ("# made by run 7\n1.5,-2,3\n4,0.25,-6\n# end\n", None, None),
        ("Results, May 3, 2026, draft\n1.5,-2,3\n4,0.25,-6\n", None, None),
        ("\uff11\uff0e\uff15,\uff0d2,3\n4,0.25,-6\n", None, None),
        ("bot 1, 1.5, -2, 3\nbot 2, 4, 0.25, -6\n", ["bot 1", "bot 2"], None),
        ("bot 1\t1.5\t-2\t3\nbot 2\t4\t0.25\t-6\n", ["bot 1", "bot 2"], None),
        ('1_2,1.5,-2,3\n"\u77f3, \u7d19",4,0.25,-6\n', ["1_2", "\u77f3, \u7d19"], None),
    ],
)
def test_tables_as_people_save_them(tmp_path, text, rows, columns):
    matrix = read(tmp_path, text)
    assert matrix.values.tolist() == NUMBERS
    assert (matrix.row_labels, matrix.column_labels) == (rows, columns)


@pytest.mark.parametrize(
    ("text", "words", "options", "numbers"),
    [
        ("0,1,2\n5,6,7\n", "--header", {"header": True}, [[5, 6, 7]]),
        ("0,1,2\n5,6,7\n", "--no-header", {"header": False}, [[0, 1, 2], [5, 6, 7]]),
        ("id,a\n1,5\n2,6\n", "--index", {"index": True}, [[5], [6]]),
        ("x,7,8\n3,5,6\n", "--header", {"header": True, "index": True}, [[5, 6]]),
        ("me,10,20\na,3,1\nb,2,4\n", "--header", {"header": True}, [[3, 1], [2, 4]]),
        ("p,lo,hi\n1.5,3,9\n2.5,8,4\n", "--index", {"index": True}, [[3, 9], [8, 4]]),
        ("0,1\n-3,-1\n-2,-4\n", "--header", {"header": True}, [[-3, -1], [-2, -4]]),
        ("0,3,1\n1,2,4\n", "--index", {"index": True}, [[3, 1], [2, 4]]),
        ("a,3,1\nTotal,3,1\n", "summary", {"index": True}, [[3, 1], [3, 1]]),
        ("1,234;5\n", "--decimal", {"decimal": ","}, [[1.234, 5]]),
        ("1,234\t5\n", "--decimal", {"decimal": "."}, [[1234, 5]]),
        ("V1\n1\t6\n2\t-2\n3\t4\n", "--index", {"index": True}, [[6], [-2], [4]]),
        ("0\n5\n-2\n", "--header", {"header": True}, [[5], [-2]]),
        ("0,1.5,-2.5\n", "--index", {"index": True}, [[1.5, -2.5]]),
        ("1,2\n0.5,1.5\n", "--header", {"header": True}, [[0.5, 1.5]]),
        ("2025,2024\n3,-1\n", "--header", {"header": True}, [[3, -1]]),
        ("30,20,10\n3,-1,2\n", "--header", {"header": True}, [[3, -1, 2]]),
        ('"7"\n5\n-2\n', "--header", {"header": True}, [[5], [-2]]),
        ('"x"\n"7",5\n"3",-2\n', "--index", {"index": True}, [[5], [-2]]),
        ("name,7\nup,5\n", "--header", {"header": True}, [[5]]),
        ("won,a\nTRUE,5\nFALSE,6\n", "--index", {"index": True}, [[5], [6]]),
        ("1,50\n-0,25\n", "--decimal", {"decimal": ","}, [[1.5], [-0.25]]),
        ("bid,a\n7,3.5\n2,1.5\n5,0.5\n", "--index", {"index": True}, [[3.5], [1.5], [0.5]]),
        ("price,a\n20,33\n10,30\n5,31\n", "--index", {"index": True}, [[33], [30], [31]]),
        ("# 1,3,-1\nb,-2,1\n", "--no-header", {"header": False}, [[3, -1], [-2, 1]]),
        ("x\n1,5\n2,25\n", "--decimal", {"decimal": ","}, [[1.5], [2.25]]),
        ("q\nabout 3.5\n-1\n", "--skip", {"skip": 2}, [[-1]]),
        ("3.5*,-1,2\n", "--index", {"index": True}, [[-1, 2]]),
        (",-1,2\n", "--index", {"index": True}, [[-1, 2]]),
        ("2026\n3,-1,2\n5,0,4\n", "--skip", {"skip": 1}, [[3, -1, 2], [5, 0, 4]]),
        ("Game 3,final\n,7\nup,5\n", "--skip", {"skip": 1}, [[5]]),
        ("1.234;5\n", "--decimal", {"decimal": ","}, [[1234, 5]]),
        ("\xe9,1\n".encode("cp1252"), "--encoding", {"encoding": "cp1252"}, [[1]]),
        ("1\t2\n".encode("utf-16"), "--encoding", {"encoding": "utf-16"}, [[1, 2]]),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(tmp_path, text, words, options, numbers):
    with pytest.raises(ValueError, match=words):
        read(tmp_path, text)
    assert read(tmp_path, text, **options).values.tolist() == numbers


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no numbers"),
        ("1,2\n\n3,\n", ":3: row 2, column 2 is blank"),
        ("1\t2\t3\n4\t\t6\n", ":2: row 2, column 2 is blank"),
        (",-2,1\n5,0,3\n4,1,1\n", ":1: .*missing number"),
        (",-2,1,3\n-3,5,0,-1\n2,-1,-4,6\n", ":1: .*missing number"),
        ("1,x,3\n4,5,6\n", ":1: row 1, column 2 is 'x'"),
        ("1,2,3\n4x,5,6\n", ":2: row 2, column 1 is '4x'"),
        ("NA,NA\n1,2\n", ":1: row 1, column 1 is 'NA'"),
        ("1,2\n3,1e999\n", "row 2, column 2"),
        ("up,1\ndown,4,5,6\n", ":1: row 1, column 2 is blank"),
        ("1,5;2\n0.25;3\n", ":2: row 2, column 1"),
        (",x,y\na,,\nb,1,2\n", ":2: row 1, column 1 is blank"),
        ("a,(1),(2)\nb,2,1\n", ":1: row 1, column 1 is"),
        ("$3,-$1\n$2,$4\n", ":1: row 1, column 1 is"),
        ("0,\u20131\n1,0\n", ":1: row 1, column 2 is"),
        (",x,y\na,3,-1\nSource: me\n", ":3: this line has no numbers"),
        ('a,1,2\n"b,3,4\nc,5,6\n', ":2: .*missing quote"),
        ("1 2 3\n4  6\n7 8 9\n", ":2: row 2, column 2 is blank"),
        ("a,b,c\n1,2\n3,4\n", "header has 3 cells"),
        ("5,\n,3\n", "is blank"),
        ("3,1\n2,5\n4,1,7\n", ":3: the row has 3 cells"),
        (",7,3\n10,33,31\n", r"header= in Python\)$"),
        ("up,1,2\n,3,4\n", ":2: the row has no label"),
        (f"3,0.{'1' * 4095}\n", "at most 4096 characters"),
    ],
)
def test_damage_is_refused_with_its_place(tmp_path, text, words):
    with pytest.raises(ValueError, match=words):
        read(tmp_path, text)


@pytest.mark.parametrize("seed", range(20))
def test_what_pandas_writes_comes_back_exactly(tmp_path, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.standard_normal(rng.integers(1, 6, 2)) * 10.0 ** rng.integers(-9, 9))
    if seed % 2:
        frame = frame.rename(index="row {}".format, columns="column, {}".format)
    sep, decimal = [(",", "."), (";", ","), ("\t", "."), ("\t", ",")][seed // 2 % 4]
    matrix = read(tmp_path, frame.to_csv(sep=sep, decimal=decimal))
    np.testing.assert_array_equal(matrix.values, frame)
    assert matrix.column_labels == [str(name) for name in frame.columns]


@pytest.mark.parametrize(
    "title",
    ["Payoffs", "Payoffs of the game", "# Payoffs in 2026", "Results, May 3, 2026\n", "2026"],
)
def test_a_title_changes_nothing(tmp_path, title):
    for rows, columns, sep in itertools.product([1, 3], [1, 2, 3], ",;\t "):
        values = np.arange(rows * columns).reshape(rows, columns) % 4 - 1.5
        for frame in (pd.DataFrame(values), pd.DataFrame(values).rename(index="r{}".format)):
            text = frame.to_csv(sep=sep)
            assert read(tmp_path, f"{title}\n{text}").values.tolist() == values.tolist(), text


@pytest.mark.parametrize(
    "text", ["1,2\n3,4", "0,1\n1,0", "1,2,3\n3,1,2\n2,3,1", "a,1,2\nb,3,4", "1\n5", "0,5,3"]
)
def test_small_numbers_in_order_raise_no_doubt(tmp_path, text):
    assert read(tmp_path, text).values.size == sum(map(str.isdigit, text))


def test_truth_values_as_a_german_excel_writes_them(tmp_path):
    assert read(tmp_path, "WAHR;FALSCH\nFALSCH;FALSCH\n").values.tolist() == [[1, 0], [0, 0]]


def test_the_expected_size_shows_that_there_are_no_labels(tmp_path):
    (path := tmp_path / "q.csv").write_text("0\n1\n-2\n")
    assert read_vector(path, 3).tolist() == [0, 1, -2]
    for short in ("0\n1.5\n-2.5\n", "0\n1\n\n-2\n"):
        path.write_text(short)
        with pytest.raises(ValueError, match="heading that pandas"):
            read_vector(path, 3)


@pytest.mark.parametrize("text", ["1\xa0200\n3\xa0400\n", "u;1 200\nd;3 400\n"])
def test_spaces_that_group_thousands(tmp_path, text):
    assert read(tmp_path, text).values.tolist() == [[1200], [3400]]


def test_a_header_with_no_row_labels_as_numpy_writes_it(tmp_path, base):
    np.savetxt(tmp_path / "game.txt", base, header="a b c d")
    matrix = read_matrix(tmp_path / "game.txt")
    assert (matrix.values.tolist(), matrix.column_labels) == (base.tolist(), list("abcd"))


def test_workbooks(tmp_path):
    path = tmp_path / "game.XLSX"
    frame = pd.DataFrame(NUMBERS, ROWS, COLUMNS)
    with path.open("wb") as file, pd.ExcelWriter(file, engine="openpyxl") as book:
        frame.to_excel(book, sheet_name="first", startrow=2, startcol=1)
        (frame + 1).to_excel(book, sheet_name="second")
    with pytest.raises(ValueError, match="--sheet"):
        read_matrix(path)
    matrix = read_matrix(path, sheet="first")
    assert (matrix.values.tolist(), matrix.row_labels) == (NUMBERS, ROWS)


def test_a_formula_that_was_never_calculated_is_not_a_blank(tmp_path):
    book = openpyxl.Workbook()
    book.active.append([3, -1])
    book.active.append(["=-A1", "=-B1"])
    book.save(tmp_path / "game.xlsx")
    with pytest.raises(ValueError, match=":2: "):
        read_matrix(tmp_path / "game.xlsx")


def test_a_sheet_of_notes_or_a_hidden_one_needs_no_choice(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me: payoffs are on the next sheet"])
    book.create_sheet("payoffs").append([3, -1])
    book.create_sheet("old").append([9, 9])
    book["old"].sheet_state = "hidden"
    book.save(tmp_path / "game.xlsx")
    assert read_matrix(tmp_path / "game.xlsx").values.tolist() == [[3, -1]]
    assert read_matrix(tmp_path / "game.xlsx", sheet="OLD").values.tolist() == [[9, 9]]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("1.5\n-2\n0.25\n", {}),
        ("1.5,-2,0.25", {}),
        ("q\n1,5\n-2\n0,25\n", {"decimal": ","}),
        (",0\n0,1.5\n1,-2\n2,0.25\n", {}),
        ('"x"\n"1" 1.5\n"2" -2\n"3" 0.25\n', {"index": True}),
        ("0\n1.5\n-2\n0.25\n", {"header": True}),
    ],
)
def test_a_vector_is_read_or_the_message_names_the_option(tmp_path, text, options):
    path = tmp_path / "q.csv"
    path.write_text(text)
    assert read_vector(path, 3, **options).tolist() == [1.5, -2, 0.25]
    for option in options:
        with pytest.raises(ValueError, match=f"--{option}"):
            read_vector(path, 3)


def test_a_table_can_come_through_a_pipe(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    threading.Thread(target=path.write_text, args=["\ufeff3,-1\n"]).start()
    assert read_matrix(path).values.tolist() == [[3, -1]]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_matrix_market_with_a_mark_and_any_line_ends(tmp_path, end):
    lines = ["\ufeff%%MatrixMarket matrix array real general", "1 2", "3", "-1"]
    (tmp_path / "a.MTX").write_bytes(end.join(lines).encode())
    assert read_matrix(tmp_path / "a.MTX").values.tolist() == [[3, -1]]


def test_npy_and_matrix_market(tmp_path, base):
    np.save(tmp_path / "a.npy", np.asfortranarray(base))
    scipy.io.mmwrite(tmp_path / "dense.mtx", base)
    scipy.io.mmwrite(tmp_path / "sparse.mtx", scipy.sparse.coo_array(base))
    for path in tmp_path.iterdir():
        assert poise.solve_game(path).value == pytest.approx(5 / 8)


def test_the_half_that_a_skew_symmetric_file_omits_is_restored(tmp_path):
    path = tmp_path / "skew.mtx"
    path.write_text("%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n-2\n3\n")
    np.testing.assert_allclose(poise.solve_game(path).row, np.array([3, 2, 1]) / 6)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.mtx", b"%%MatrixMarket matrix array real general\n90000 90000\n1\n"),
        ("a.mtx", b"%%MatrixMarket matrix array real general\n2 2\n1\n2\n3\n"),
        ("a.mtx", b"%%MatrixMarket matrix coordinate real general\n2 2 1\n3 1 1\n"),
        ("a.mtx", b"%%MatrixMarket matrix coordinate real general\n% a, b\n1 1 1\n1 1 1,5\n"),
        ("a.mtx", b"%%MatrixMarket matrix array integer general\n1 1\n1.5\n"),
        ("a.mtx", b"1 2\n3 4\n"),
        ("a.npy", b"1,2\n3,4\n"),
        ("a.npy", b""),
        ("a.xlsx", b"1,2\n3,4\n"),
        ("a.nfg", b"\xff\xfe"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=name):
        poise.solve_game(tmp_path / name)


def test_a_payoff_past_the_limit_is_refused_by_its_file_and_place(tmp_path):
    (path := tmp_path / "g.csv").write_text("1,2\n3,1e200\n")
    with pytest.raises(ValueError, match=r"g\.csv: the payoff at row 2, column 2"):
        poise.solve_game(path)
