"""Every feature through C++, Python and the command line, beside a peer, as a Markdown table.

scripts/bench [FEATURE ...]

Times are processor time on one thread. This process imports nothing large, since the peak memory of
a program that it starts counts its own.
"""

import argparse
import importlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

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
    seconds = best_seconds([case.ours, case.theirs], 1 if slow else 7, clock=time.process_time)
    fields = ("work", "peer", "cpp", "command", "script")
    print(json.dumps({k: getattr(case, k) for k in fields} | {"python": [*seconds, megabytes]}))


def duration(seconds):
    unit, factor = next(u for u in (("s", 1), ("ms", 1e3), ("µs", 1e6)) if seconds * u[1] >= 1)
    return f"{float(f'{seconds * factor:.2g}'):g} {unit}"


def versus(ours, theirs):
    ratio = theirs / ours
    return f"{duration(ours)}, **{ratio:.{0 if ratio >= 10 else 1}f}x**"


def measure(feature, size, folder):
    case = json.loads(run([sys.executable, __file__, "--child", feature, size], folder)[0])
    ours, theirs, megabytes = case["python"]
    cells = {"C++": ("", None), "Python": (versus(ours, theirs), megabytes), "Command": ("", None)}
    if case["cpp"]:
        printed, _, megabytes = run([DRIVER, *map(str, case["cpp"])], folder)
        cells["C++"] = versus(float(printed), theirs), megabytes
    if case["command"]:
        poise = [Path(sys.executable).with_name("poise"), *case["command"]]
        script = [sys.executable, "-c", f"import overview_peers as p; p.{case['script']}"]
        (ours, megabytes), (theirs, _) = best_runs([poise, script], folder)
        cells["Command"] = versus(ours, theirs), megabytes
    times = " | ".join(text for text, _ in cells.values())
    memory = " / ".join("-" if mb is None else f"{mb:.0f}" for _, mb in cells.values())
    return f"| {case['work']} | {case['peer']} | {times} | {memory} |"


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
    for feature in options.features or known:
        for size in ("small", "large") if feature != "start_up" else ():
            with tempfile.TemporaryDirectory() as folder:
                print(measure(feature, size, folder), flush=True)
        if feature == "start_up":
            with tempfile.TemporaryDirectory() as folder:
                start_up(folder)


if __name__ == "__main__":
    main()
