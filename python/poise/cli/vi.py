"""`poise vi`."""

from __future__ import annotations

import argparse
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import poise
from poise._arrays import Array, check_same_order, is_sparse
from poise._vi import METHODS
from poise.cli import options as shared, output, table_files

_SET_FORMS = (
    "orthant, space, box:LOWER,UPPER, box:FILE, ball[:RADIUS], simplex[:TOTAL] or polyhedron:FILE"
)
_MOST_SHOWN = 10  # entries of x

Reader = Callable[..., Any]


def add_to(commands: shared.Commands) -> None:
    parser = commands.add_parser(
        "vi",
        help="solve an affine variational inequality or a complementarity problem",
        description="Find x in a set with <M x + q, y - x> >= 0 for every y in it. On the orthant "
        "that is x >= 0 and M x + q >= 0, with one of the two 0 in each coordinate.",
    )
    parser.add_argument(
        "matrix",
        type=Path,
        metavar="MATRIX",
        help="M: a CSV or other text table, .xlsx, .npy or .mtx",
    )
    parser.add_argument(
        "vector",
        type=Path,
        nargs="?",
        metavar="VECTOR",
        help="q, as one row or one column; default: the last column of MATRIX",
    )
    parser.add_argument(
        "--over",
        default="orthant",
        metavar="SET",
        help=f"{_SET_FORMS}; default: orthant. A box's file has the columns lower and upper; a "
        "polyhedron's holds the A of A x <= b, with b as its last column",
    )
    group = parser.add_argument_group("accuracy and method")
    group.add_argument("--tol", type=float, help="stop at this natural residual; default: 1e-8")
    group.add_argument(
        "--mu", type=float, help="M is this strongly monotone; bounds the distance to the solution"
    )
    group.add_argument("--method", choices=METHODS, help="default: auto; plain is unaccelerated")
    group.add_argument(
        "--memory", type=shared.count, metavar="N", help="past points that acceleration keeps"
    )
    shared.add_limits(parser)
    shared.add_output(parser, plot="draw the residual against work").add_argument(
        "--solution", type=Path, metavar="OUT.csv", help="write x as one column, in full"
    )
    shared.add_table_options(parser, several=True)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    inputs = [options.matrix, options.vector, Path(options.over.partition(":")[2])]
    output.check_paths(options, inputs, [options.solution])
    from poise._tables.csv_output import write_csv
    from poise._tables.matrix_files import read_matrix, read_vector

    files = table_files.TableFiles(options, options.matrix)
    read = partial(files.read, read_matrix)
    matrix, rows, names = read(options.matrix)
    columns = names and names[: matrix.shape[0]]
    check_same_order((f"the rows of {options.matrix}", rows), ("its columns", columns))
    if options.vector:
        offset = files.read(read_vector, options.vector, size=matrix.shape[0], labels=rows or names)
    elif matrix.shape[1] == matrix.shape[0] + 1:
        if "q" in (headings := [name.lower() for name in names or ()])[:-1] and headings[-1] != "q":
            raise ValueError(
                f"{options.matrix}: column {headings.index('q') + 1} is headed q, but q is taken "
                "from the last column; move it there, or rename it"
            )
        matrix, offset = _split_last_column(matrix)
    else:
        raise ValueError(
            f"{options.matrix}: the matrix is {matrix.shape[0]} x {matrix.shape[1]}; give a square "
            "one and a VECTOR, or one with q as an extra last column"
        )
    over = _set(options.over, matrix.shape[0], read)
    keywords = shared.keywords(
        options, "matrix", "vector", "over", "solution", "groups", *table_files.NAMES
    )

    def solve() -> poise.Result:
        try:
            result = poise.solve_lcp(matrix, offset, over=over, progress=True, **keywords)
        except poise.Interrupted as interrupted:
            result = interrupted.result
        if options.solution:
            write_csv(options.solution, zip(["x", *result.x.tolist()]))
        return result

    status = output.report_solve(solve, options, title=options.matrix.name)
    if len(offset) > _MOST_SHOWN and not (options.solution or options.json):
        print("For all of x, add --solution OUT.csv or --json.")
    return status


def _dense(values: Any) -> Array:
    return np.asarray(values.toarray() if is_sparse(values) else values)


def _split_last_column(matrix: Any) -> tuple[Any, Array]:
    columns = matrix.tocsr() if is_sparse(matrix) else matrix
    return columns[:, :-1], _dense(columns[:, -1:]).ravel()


def _set(text: str, n: int, read: Reader) -> poise.Set:
    kind, _, detail = text.partition(":")
    try:
        numbers = [float(number) for number in detail.split(",")] if detail else []
    except ValueError:
        numbers = None
    match kind.lower(), numbers:
        case "orthant", []:
            return poise.Box(0, math.inf)
        case "space", []:
            return poise.Box(-math.inf, math.inf)
        case "box", [lower, upper]:
            return poise.Box(lower, upper)
        case "ball", [] | [_] as size:
            return poise.Ball(n, size[0] if size else 1)
        case "simplex", [] | [_] as size:
            return poise.Simplex(n, size[0] if size else 1)
        case "box", None:
            return _box(Path(detail), n, read)
        case "polyhedron", None:
            return poise.Polyhedron(*_split_last_column(read(Path(detail)).values))
    raise ValueError(f"--over is {text!r}; choose {_SET_FORMS}")


def _box(path: Path, n: int, read: Reader) -> poise.Box:
    bounds, _, names = read(path, infinite=True, size=2 * n)
    if bounds.shape != (n, 2):
        raise ValueError(f"{path}: its shape is {bounds.shape}; give {n} rows of 2 bounds")
    upper_first = names and names[0].lower().startswith(("up", "ub", "max", "hi"))
    try:
        return poise.Box(*_dense(bounds).T[:: -1 if upper_first else 1])
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
