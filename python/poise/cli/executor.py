"""The executor that `--executor` names."""

from __future__ import annotations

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
        return
    from concurrent.futures import BrokenExecutor

    make = _processes if spec.isdecimal() else _dask_client if "://" in spec else _named
    try:
        with make(spec) as executor:
            yield executor
    except BrokenExecutor:
        raise ValueError(
            f"--executor {spec}: a worker died, perhaps for want of memory; use fewer, or leave "
            "out --executor to see the fault"
        ) from None


def _processes(spec: str) -> Any:
    count = int(spec)
    if not 1 <= count <= _MOST_PROCESSES:
        raise ValueError(f"--executor is {count}; give from 1 to {_MOST_PROCESSES} processes")
    from poise.cli.processes import Processes

    return Processes(count)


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
