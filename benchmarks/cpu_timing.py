"""Timings that can be compared on a busy machine."""

from __future__ import annotations

import time


def best_seconds(jobs, rounds=7, least=0.02, clock=time.thread_time):
    """For each job, the least CPU time of a call over `rounds`, in which the jobs take turns."""

    def seconds(job, calls):
        start = clock()
        for _ in range(calls):
            job()
        return (clock() - start) / calls

    calls = [int(least / max(seconds(job, 2), 1e-6)) + 1 for job in jobs]
    timings = [list(map(seconds, jobs, calls)) for _ in range(rounds)]
    return [min(column) for column in zip(*timings, strict=True)]


def timed(job, clock=time.process_time):
    """The seconds of one call, and what it returned."""
    start = clock()
    outcome = job()
    return clock() - start, outcome


def ms(seconds):
    return f"{1e3 * seconds:,.0f}" if seconds > 0.01 else f"{1e3 * seconds:.2g}"
