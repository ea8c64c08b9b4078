"""Every feature through C++, Python and the command line, beside a peer, as a Markdown table.

scripts/bench [FEATURE ...]

Times are processor time on one thread. This process imports nothing large, since the peak memory of
a program that it starts counts its own.
"""

import argparse
import ctypes
import importlib
import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
DRIVER = HERE.parent / "build/benchmarks/bench_overview"
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


def run(command, folder):
    """What a program prints, its seconds and its peak megabytes."""
    # An installed package has its bytecode cached, so a checkout must be let to cache its own.
    environment = os.environ | ONE_THREAD | {"PYTHONPATH": str(HERE), "PYTHONDONTWRITEBYTECODE": ""}
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE) as child:
        printed = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise RuntimeError(f"{command} failed")
    return printed, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def best_runs(commands, folder):
    """Each command's least seconds with its megabytes, over rounds in which they take turns."""
    rounds, deadline = [], time.monotonic() + 6
    while len(rounds) < 7 and time.monotonic() < deadline:
        rounds.append([run(command, folder)[1:] for command in commands])
    return [min(runs) for runs in zip(*rounds, strict=True)]


def peak_megabytes(job):
    """How far one call of `job` raises this process's memory."""

    def now(field):
        return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])

    ctypes.CDLL(None).malloc_trim(0)  # or memory that was freed earlier would be reused unseen
    Path("/proc/self/clear_refs").write_text("5")
    before = now("VmRSS")
    outcome = job()
    return outcome, (now("VmHWM") - before) / 1024


def features():
    groups = (importlib.import_module(f"overview_{g}") for g in ("solvers", "learners", "chores"))
    return {make.__name__: make for group in groups for make in group.FEATURES}


def measure_in_python(feature, size):
    """Runs in a process of its own, in a folder where it leaves the other interfaces' files."""
    from cpu_timing import best_seconds

    case = features()[feature](size == "large")
    ours, megabytes = peak_megabytes(case.ours)
    start = time.thread_time()
    assert case.agree(ours, case.theirs()), f"{feature}: poise and {case.peer} disagree"
    slow = time.thread_time() - start > 0.3
    # A peer may have threads that no setting turns off, so the whole process is timed.
    jobs = [case.ours, case.theirs] + ([case.limit.job] if case.limit else [])
    distinct = list(dict.fromkeys(jobs))
    timed = best_seconds(distinct, 1 if slow else 7, clock=time.process_time)
    seconds = [timed[distinct.index(job)] for job in jobs]
    fields = ("work", "peer", "cpp", "command", "script", "command_limit")
    measured = {"seconds": seconds, "megabytes": megabytes, "limit": case.limit and case.limit.name}
    print(json.dumps({k: getattr(case, k) for k in fields} | measured))


def duration(seconds):
    unit, factor = next(
        u for u in (("s", 1), ("ms", 1e3), ("µs", 1e6), ("ns", 1e9)) if seconds * u[1] >= 1
    )
    return f"{float(f'{seconds * factor:.2g}'):g} {unit}"


class Timing(NamedTuple):
    ours: float
    theirs: float
    megabytes: float
    limit_name: str | None
    limit: float | None = None

    @property
    def ratio(self):
        return self.theirs / self.ours

    def __str__(self):
        return f"{duration(self.ours)}, **{self.ratio:.{0 if self.ratio >= 10 else 1}f}x**"


def measure(feature, size, folder):
    """The case, and its timing through each interface that offers it."""
    case = json.loads(run([sys.executable, __file__, "--child", feature, size], folder)[0])
    ours, theirs, *limit = case["seconds"]
    timings = {"Python": Timing(ours, theirs, case["megabytes"], case["limit"], *limit)}
    if case["cpp"]:
        printed, _, megabytes = run([DRIVER, *map(str, case["cpp"])], folder)
        timings["C++"] = timings["Python"]._replace(ours=float(printed), megabytes=megabytes)
    if case["command"]:
        name, program = case["command_limit"]
        commands = [
            [Path(sys.executable).with_name("poise"), *case["command"]],
            [sys.executable, "-c", f"import overview_peers as p; p.{case['script']}"],
            [sys.executable, "-c", f"import gc; gc.disable(); {program}; gc.freeze()"],
        ]
        (ours, megabytes), (theirs, _), (limit, _) = best_runs(commands, folder)
        timings["Command"] = Timing(ours, theirs, megabytes, name, limit)
    return case, timings


def row(case, timings):
    cells = [timings.get(interface) for interface in ("C++", "Python", "Command")]
    times = " | ".join(str(cell or "") for cell in cells)
    memory = " / ".join(f"{cell.megabytes:.0f}" if cell else "-" for cell in cells)
    return f"| {case['work']} | {case['peer']} | {times} | {memory} |"


def print_limits(measured):
    print("\n| Work | Through | Speed-up | The limit | Its time | Speed-up at the limit |")
    print("|---|---|--:|---|--:|--:|")
    for case, timings in measured:
        for interface, timing in timings.items():
            if timing.ratio >= 2:
                continue
            limit = "None is known | |"
            if timing.limit:
                most = timing.theirs / timing.limit
                limit = f"{timing.limit_name} | {duration(timing.limit)} | {most:.1f}x"
            print(f"| {case['work']} | {interface} | {timing.ratio:.1f}x | {limit} |")


def start_up(folder):
    Path(folder, "game.nfg").write_text('NFG 1 R "" { "" "" } { 2 2 } 3 -3 -2 2 -1 1 1 -1')
    commands = {
        'python -c "import numpy"': [sys.executable, "-c", "import numpy"],
        'python -c "import poise"': [sys.executable, "-c", "import poise"],
        "poise game game.nfg": [Path(sys.executable).with_name("poise"), "game", "game.nfg"],
    }
    runs = best_runs(list(commands.values()), folder)
    print("\n| Start-up | Time | As a multiple of the first | Peak MB |\n|---|--:|--:|--:|")
    for name, (seconds, megabytes) in zip(commands, runs, strict=True):
        print(f"| `{name}` | {duration(seconds)} | {seconds / runs[0][0]:.1f} | {megabytes:.0f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", help="default: all")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        measure_in_python(*options.features)
        return
    listing = [sys.executable, "-c", "from overview import features; print(*features())"]
    known = [*run(listing, HERE)[0].decode().split(), "start_up"]
    if unknown := set(options.features) - set(known):
        parser.error(f"no feature {min(unknown)}; choose from {', '.join(known)}")
    print("| Work | Peer | C++ | Python | Command | Peak MB |\n|---|---|--:|--:|--:|--:|")
    chosen, measured = options.features or known, []
    for feature, size in itertools.product(chosen, ("small", "large")):
        if feature != "start_up":
            with tempfile.TemporaryDirectory() as folder:
                measured.append(measure(feature, size, folder))
            print(row(*measured[-1]), flush=True)
    if "start_up" in chosen:
        with tempfile.TemporaryDirectory() as folder:
            start_up(folder)
    print_limits(measured)


if __name__ == "__main__":
    main()
