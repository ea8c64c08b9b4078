"""The default method beside SciPy's root finders, on fourteen problems and the same callbacks.

python benchmarks/vi.py [peers] [seeds] [copies]
"""

import sys
import time
import warnings
from contextlib import suppress
from statistics import geometric_mean

import numpy as np
import scipy.optimize
from threadpoolctl import threadpool_limits

from vi_suite import SUITE, side_by_side

TOL = 1e-8
MOST_CALLS = 20_000
MOST_SECONDS = 0.5
# Each method's own tests are set so that it never stops before the benchmark stops it.
ROOT_OPTIONS = {
    "hybr": {"xtol": 0, "maxfev": MOST_CALLS},
    "df-sane": {"ftol": 0, "fatol": 0, "maxfev": MOST_CALLS},
    "krylov": {"fatol": 0, "maxiter": MOST_CALLS},
    "anderson": {"fatol": 0, "maxiter": MOST_CALLS},
}


class Stop(Exception):
    pass


def run_scipy(case, method, normal_map):
    """The calls up to the first point that passes, or None.

    SciPy solves the natural map, or Robinson's normal map, whose norm bounds the natural residual.
    Either way a call costs one F, one prox and one norm.
    """
    calls, solved = 0, False
    deadline = time.process_time() + MOST_SECONDS

    def equation(z):
        nonlocal calls, solved
        calls += 1
        if normal_map:
            x = case.prox(z)
            value = case.F(x) + z - x
        else:
            value = z - case.prox(z - case.F(z))
        solved = value @ value <= TOL**2
        if solved or calls >= MOST_CALLS or (calls % 16 == 0 and time.process_time() > deadline):
            raise Stop
        return value

    with suppress(Stop, ValueError, ArithmeticError):
        scipy.optimize.root(equation, case.x0, method=method, options=ROOT_OPTIONS[method])
    return calls if solved else None


def least_seconds(work, repeats=7):
    times = []
    while len(times) < repeats and sum(times) < 0.5:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def scipy_runs(case):
    """(seconds, calls, name) for each set-up that solves the problem."""
    for method in ROOT_OPTIONS:
        for normal_map in (False, True):
            if calls := run_scipy(case, method, normal_map):
                seconds = least_seconds(lambda m=method, n=normal_map: run_scipy(case, m, n))
                yield seconds, calls, method + (", normal map" if normal_map else "")


def checked_calls(case, scale=1.0, **options):
    """The calls of a solve whose residual is confirmed here, or None."""
    result = case.solve(scale, **options)
    if not result.converged:
        return None
    assert scale != 1 or case.residual(result.x) <= TOL
    return result.calls


def peers():
    print("| Problem | Calls | ms | SciPy's fewest calls | Its least ms | By | Speed-up |")
    print("|---|--:|--:|--:|--:|---|--:|")
    all_calls, speed_ups = [], []
    for name, make in SUITE.items():
        case = make(1)
        runs = list(scipy_runs(case))
        all_calls.append(checked_calls(case))
        seconds = least_seconds(case.solve)
        peer = "none solves it | | |"
        if runs:
            best, _, method = min(runs)
            speed_ups.append(best / seconds)
            fewest = min(calls for _, calls, _ in runs)
            peer = f"{fewest} | {1e3 * best:.2f} | {method} | {best / seconds:.1f}"
        print(f"| {name} | {all_calls[-1]} | {1e3 * seconds:.2f} | {peer} |", flush=True)
    means = geometric_mean(all_calls), geometric_mean(speed_ups)
    print("| Geometric mean | {:.0f} | | | | | {:.1f} |".format(*means))


def seeds():
    cases = [make(seed) for make in SUITE.values() for seed in range(101, 111)]
    print("| Run | Solved | Geometric mean of calls |\n|---|--:|--:|")
    for name, options in {
        "Default": {},
        "F and tol times 1e6": {"scale": 1e6},
        "F and tol times 1e-6": {"scale": 1e-6},
        '`method="plain"`': {"method": "plain"},
    }.items():
        calls = list(filter(None, (checked_calls(case, **options) for case in cases)))
        print(
            f"| {name} | {len(calls)} of {len(cases)} | {geometric_mean(calls):.0f} |", flush=True
        )


def copies():
    print("| Problem | One | Ten copies | Hardest of ten seeds | Ten seeds together |")
    print("|---|--:|--:|--:|--:|")
    for name, make in SUITE.items():
        if "1000" not in name:
            cases = [make(seed) for seed in range(1, 11)]
            alone = [checked_calls(case) for case in cases]
            copied = [checked_calls(side_by_side([case] * 10)) for case in cases]
            mixed = checked_calls(side_by_side(cases), max_calls=MOST_CALLS) or f"over {MOST_CALLS}"
            means = f"{geometric_mean(alone):.0f} | {geometric_mean(copied):.0f}"
            print(f"| {name} | {means} | {max(alone)} | {mixed} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    with threadpool_limits(1):
        for part in (peers, seeds, copies):
            if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
                part()
