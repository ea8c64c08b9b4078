"""The executor that `--executor` names."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from poise._extras import import_extra

HELP = (
    "where to run them: a number of local processes, a Dask scheduler's address (tcp://...), or "
    "MODULE:NAME of a function or class that makes a concurrent.futures executor"
)
_MOST_PROCESSES = 256


@contextmanager
def opened(spec: str | None) -> Iterator[Any]:
    if spec is None:
        yield None
    elif spec.isdecimal():
        yield from _processes(int(spec))
    elif "://" in spec:
        with _dask_client(spec) as client:
            yield client
    else:
        with _named(spec) as executor:
            yield executor


def _processes(count: int) -> Iterator[Any]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    if not 1 <= count <= _MOST_PROCESSES:
        raise ValueError(f"--executor is {count}; give from 1 to {_MOST_PROCESSES} processes")
    # Ctrl-C is for this process, which then ends its workers.
    others = set(multiprocessing.active_children())
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(count, context, signal.signal, (signal.SIGINT, signal.SIG_IGN))
    try:
        yield pool
    finally:
        # A pool that loses its workers while it still holds cancelled tasks prints a traceback.
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
            worker.join()


def _dask_client(address: str) -> Any:
    try:
        return import_extra("distributed", "dask").Client(address, timeout=10)
    except (ImportError, OSError, ValueError) as error:
        raise ValueError(f"--executor {address}: {error}") from None


def _named(spec: str) -> Any:
    import pkgutil

    try:
        made = pkgutil.resolve_name(spec)()
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise ValueError(f"--executor {spec}: {error}; it is {HELP}") from None
    if not (hasattr(made, "submit") and hasattr(made, "__enter__")):
        raise ValueError(f"--executor {spec} does not make an executor; it is {HELP}")
    return made
