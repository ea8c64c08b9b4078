"""The default method on a sparse, strongly monotone complementarity problem of growing size.

python benchmarks/vi_scale.py [--side 1000]
"""

import argparse
import resource
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import scipy.sparse as sp

import poise
from cpu_timing import timed


def grid_problem(side):
    """Diffusion, a drift and decay on a square grid: five entries a row, and mu = 1/2."""
    line = sp.diags_array([-1.3, 2.25, -0.7], offsets=[-1, 0, 1], shape=(side, side))
    matrix = sp.csr_array(sp.kronsum(line, line))
    return matrix, np.random.default_rng(0).normal(size=side * side)


def measure(side, memory):
    matrix, offset = grid_problem(side)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # Later solves would also count what the allocator has kept of earlier ones.
    poise.solve_lcp(matrix, offset, memory=memory, threads=1)
    grown = 1024 * (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
    runs, products = [], []
    for _ in range(3):
        products.append(timed(lambda: [(matrix @ offset).size for _ in range(20)])[0] / 20)
        seconds, result = timed(lambda: poise.solve_lcp(matrix, offset, memory=memory, threads=1))
        runs.append(seconds)
    assert np.linalg.norm(np.minimum(result.x, matrix @ result.x + offset)) <= 1e-8
    own = min(runs) / result.calls / min(products) - 1
    return result.calls, min(runs), own, grown / offset.size


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=1000)
    side = parser.parse_args().side
    print("| Unknowns | memory | Calls | CPU s | Own work / product | Bytes per unknown |")
    print("|--:|--:|--:|--:|--:|--:|")
    for size, memory in [(side // 2, 3), *((side, m) for m in (None, 1, 2, 5))]:
        # A process of its own has a peak memory of its own.
        with ProcessPoolExecutor(1) as pool:
            calls, seconds, own, footprint = pool.submit(measure, size, memory).result()
        shown = "default" if memory is None else memory
        print(f"| {size**2:,} | {shown} | {calls} | {seconds:.2f} | {own:.1f} | {footprint:.0f} |")


if __name__ == "__main__":
    main()
