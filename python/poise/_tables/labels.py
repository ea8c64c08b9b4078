"""Whether a matrix's first row and column hold labels. Where they only may, the caller is asked."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from poise._core import Lines
from poise._tables.numbers import TRUTH, forms_of, is_numeric, is_text, parse_finite
from poise._tables.rows import Row, Rows, Table

SAMPLE = 8
"""How many rows and columns of numbers a first row or column is compared with."""

_CORNER = re.compile(
    r".*[\\/].*|#|no\.?|i|id|index|key|label|name|row|year|zone|state"
    r"|action|move|player|strategy|unnamed: 0",
    re.IGNORECASE,
)
_NEARLY_NUMBER = re.compile(r"\d[.,]\d|^\W*\d+\s?\D{0,2}$")
_KINDS = {
    "years": re.compile(r"(19|20)\d\d"),
    "percentages": re.compile(r".*%"),
    "truth values": re.compile("|".join(TRUTH), re.IGNORECASE),
}


def title_hint(row: Row) -> str:
    return f"if the title ends on this line, use --skip {row.line} (skip= in Python)"


def has_header(table: Table, rows: Rows, lines: Lines, index: bool | None) -> bool:
    top = rows[0].header_cells
    corner, rest = top[0], top[1:]
    below = rows[1:].column(0)
    if not below:
        return not any(map(is_numeric, top))
    labelled = all(map(is_text, forms_of(below))) if index is None else index
    comment = rows[0].is_comment and not rows[1].is_comment
    short = len(top) == rows[1].width - 1
    row_like = comment and not short and bool(corner and rest) and all(map(is_numeric, rest))
    if (
        not any(map(is_numeric, top))
        or (comment and not (labelled and row_like))
        or (labelled and (not corner or (short and not is_text(corner))))
    ):
        _check_no_second_header(table, rows, lines, labelled)
        return True
    if not corner and (any(map(is_text, rest)) or (_counts(rest) and _counts(below))):
        return True

    if not corner:
        doubt: str | None = "starts with a blank, which is a table's corner or a missing number"
    elif short:
        doubt = "is a cell short, so it is a header with no corner, or its last cell is blank"
    elif comment:
        doubt = "starts with #, like a comment"
    elif is_text(corner) and any(map(is_numeric, forms_of(below))):
        doubt = f"starts with the text {corner!r:.60}, above a column of numbers"
    elif top == ["0"]:
        doubt = "is 0, like the heading that pandas writes"
    else:
        edge = _first_row(rows, lines, table.delimiter, labelled)
        doubt = edge.likeness() or edge.order()
    if doubt is None:
        return False
    # A title is no answer to a whole row of numbers: passing over that would hide the labels below.
    title = f"; {title_hint(rows[0])}" * (len(top) == 1 or is_text(corner))
    raise table.error(
        rows[0],
        f"the row {', '.join(top)!r:.40} {doubt}; say whether it holds labels with --header or "
        f"--no-header (header= in Python){title}",
    )


def has_index(table: Table, body: Rows, lines: Lines, names: list[str] | None) -> bool:
    first, width = body.column(0), max(body.widths)
    if width == 1:
        return False
    if (any(first) and not any(map(is_numeric, forms_of(first)))) or (
        names is not None and not names[0]
    ):
        return True
    if names is not None and len(names) == width - 1:
        if _counts(first) or any(map(is_text, first)):
            return True
        doubt: str | None = "has no label above it"
    elif names is not None and is_text(names[0]) and is_numeric(names[-1]) and is_numeric(names[1]):
        doubt = f"is headed {names[0]!r:.60}, unlike the others, which numbers name"
    elif names is None and width == 2 < len(first) < len(table.rows) and _counts(first):
        doubt = "counts, like the row numbers that R writes under a single heading"
    else:
        edge = _first_column(body, lines, table.delimiter, first, names)
        doubt = edge.likeness() or edge.order()
    if doubt is None:
        return False
    raise table.error(
        body[0],
        f"the first column {doubt}; say whether it holds labels with --index or --no-index "
        "(index= in Python)",
    )


def check_lone_label(table: Table, row: Row, label: str, option: str) -> None:
    """With no others beside it, a label such as `about 3.5` may as well be a number mistyped."""
    if is_text(label) and _NEARLY_NUMBER.search(label) and not row.is_comment:
        raise table.error(
            row, f"{label!r:.60} may be a label or a number; correct it, or use {option}"
        )


def _check_no_second_header(table: Table, rows: Rows, lines: Lines, labelled: bool) -> None:
    """A title may have about as many cells as a header, and stand above one that holds numbers."""
    top, below = rows[:2]
    snug = top.width == below.width and top.line + 1 == below.line and table.delimiter != " "
    if len(rows) < 3 or not top.cell(0) or (snug and not top.is_comment):
        return
    edge = _first_row(rows[1:], lines, table.delimiter, labelled or is_text(below.cell(0)))
    if like := edge.likeness():
        raise table.error(
            rows[0],
            f"the next row {like}; if this line is the header use --header (header= in Python); "
            f"{title_hint(rows[0])}",
        )


class _Edge(NamedTuple):
    """A first row or column that holds numbers, which may yet be labels."""

    cells: list[str]
    inner: list[list[str]]
    """The starts of the rows, or columns, that follow it."""
    corner: str | None
    """The cell before it, if the other edge holds labels."""
    quoted: bool
    """Whether it is in quotes that the other numbers do without, as R writes labels."""

    def likeness(self) -> str | None:
        """How it is like labels, and unlike the other numbers."""
        others = list(itertools.chain.from_iterable(self.inner))
        sign = self._sign_of_labels(others) if self.cells and others else None
        return sign if sign and not any(map(math.isnan, map(_value, self.cells[:SAMPLE]))) else None

    def _sign_of_labels(self, others: list[str]) -> str | None:
        cells, labelled = self.cells, self.corner is not None
        if self.quoted:
            return "is quoted, unlike the other numbers"
        if _CORNER.fullmatch(self.corner or ""):
            return f"holds numbers, after the corner {self.corner!r:.60}"
        for name, kind in _KINDS.items():
            if all(map(kind.fullmatch, cells)) and not any(map(kind.fullmatch, others)):
                return f"holds {name}, unlike the other cells"
        plainer = all(map(str.isdigit, cells)) and 2 * _count_marks(others) > len(others)
        # A small game may well start with 0 and 1, or with 1, 2 and 3.
        long = len(cells) > 2 or (len(cells) == 2 and len(self.inner) > 1)
        unusual = labelled or cells[0] == "0" or (len(cells) > 4 and not _is_even(self.inner[0]))
        if _counts(cells) and (plainer or (long and unusual) or (labelled and cells == ["0"])):
            return f"counts from {cells[0]}, like the numbering that pandas or R writes"
        even = _is_even(cells) and not _is_even(self.inner[0])
        if even and (labelled or plainer or _lie_apart(cells[:SAMPLE], others)):
            return f"runs {cells[0]}, {cells[1]}, ... in even steps, like labels"
        return None

    def order(self) -> str | None:
        """A weaker sign, which counts only beside labels."""
        cells = self.cells
        long = len(cells) > 2 or len(cells) == len(self.inner) > 1
        if self.corner is None or not long:
            return None
        if all(step > 0 for step in _steps(cells)):
            return f"rises {cells[0]}, {cells[1]}, ..., like labels"
        start, others = cells[:SAMPLE], [cell for line in self.inner for cell in line]
        if not (others and all(map(str.isdigit, cells)) and len(set(cells)) == len(cells)):
            return None
        marks = _count_marks(others)
        plainer = 2 * marks > len(others) or (marks > 0 and len(cells) == len(self.inner))
        apart = len(cells) > 2 and (_lie_apart(start, others) or _lie_apart(others, start))
        return "holds whole numbers unlike the others, like labels" if plainer or apart else None


def _first_row(rows: Rows, lines: Lines, delimiter: str | None, labelled: bool) -> _Edge:
    top = rows[0].cells
    inner = [row.cells[labelled : labelled + SAMPLE] for row in rows[1:SAMPLE]]
    ends = [lines[row.line - 1].rstrip().endswith('"') for row in rows[:2]]
    quoted = ends == [True, False] and str(delimiter) not in top[-1]
    return _Edge(top[labelled:], inner, _corner(top[0], rows[1]) if labelled else None, quoted)


def _corner(cell: str, below: Row) -> str:
    """Blank if the next label is of its kind, as `b/c` is of `a/b`'s."""
    return "" if _CORNER.fullmatch(below.cell(0)) else cell


def _first_column(
    body: Rows,
    lines: Lines,
    delimiter: str | None,
    first: list[str],
    names: list[str] | None,
) -> _Edge:
    inner = body[:SAMPLE].columns([*range(1, min(body[0].width, SAMPLE))])
    line = lines[body[0].line - 1].strip()
    quoted = line.startswith('"') and not line.endswith('"') and str(delimiter) not in first[0]
    return _Edge(first, inner, names[0] if names else None, quoted)


def _counts(cells: list[str]) -> bool:
    return any(all(cell == str(k) for k, cell in enumerate(cells, start)) for start in (0, 1))


def _count_marks(cells: list[str]) -> int:
    return sum("." in cell or "," in cell for cell in cells)


def _value(cell: str) -> float:
    value = parse_finite(cell.replace(",", "."), ".")
    return math.nan if value is None else value


def _steps(cells: list[str]) -> Iterator[float]:
    return (b - a for a, b in itertools.pairwise(map(_value, cells)))


def _is_even(cells: list[str]) -> bool:
    steps = _steps(cells)
    first = next(steps, 0)
    return len(cells) > 2 and first != 0 and all(math.isclose(step, first) for step in steps)


def _lie_apart(cells: list[str], others: list[str]) -> bool:
    """Whether all of `cells` lie above all of the `others`."""
    return min(map(_value, cells)) > max(map(_value, others))
