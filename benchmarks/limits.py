"""Time, memory and the wait for Ctrl-C of each reader and solver, at a usual size and ten times it.

Usage: python benchmarks/limits.py [WORD...], for the cases whose names have one of the words. Each
measurement has a process of its own. It needs Linux, for the peak of memory.
"""

from __future__ import annotations

import itertools
import multiprocessing
import os
import re
import signal
import sys
import tempfile
import time
from pathlib import Path

from limit_cases import CASES


def _megabytes(field: str) -> float:
    found = re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(found[1]) / 1024 if found else float("nan")


def measure(name: str, factor: int) -> tuple[float, float, float]:
    """CPU seconds, megabytes beyond the input, and the longest time with no signal heeded."""
    _, usual, prepare = CASES[name]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        prepare(usual // 100)()  # loads the modules
        job = prepare(usual * factor)
        Path("/proc/self/clear_refs").write_text("5")
        held, start, heeded = _megabytes("VmRSS"), time.process_time(), [time.thread_time()]
        signal.signal(signal.SIGALRM, lambda *_: heeded.append(time.thread_time()))
        signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
        job()
        signal.setitimer(signal.ITIMER_REAL, 0)
        heeded.append(time.thread_time())
        wait = max(b - a for a, b in itertools.pairwise(heeded))
        return time.process_time() - start, _megabytes("VmHWM") - held, wait


def main(words: list[str]) -> None:
    print("| Job | Usual size | Seconds | at 10x | MB | at 10x | Wait at 10x, s |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for name, (unit, usual, _) in CASES.items():
        if words and not any(word in name for word in words):
            continue
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            small, large = (pool.apply(measure, (name, factor)) for factor in (1, 10))
        print(
            f"| {name} | {usual:,} {unit} | {small[0]:.2g} | {large[0]:.2g} "
            f"| {small[1]:.0f} | {large[1]:.0f} | {large[2]:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:])
