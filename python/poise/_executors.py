"""Work on any `concurrent.futures` executor. Results come back in the order of their tasks."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

T = TypeVar("T")
Task = TypeVar("Task")


def as_executor(executor: Any) -> Any:
    """A Dask client stands for its executor, told not to reuse the results of equal calls."""
    if type(executor).__module__.startswith("distributed.") and hasattr(executor, "get_executor"):
        return executor.get_executor(pure=False)
    if isinstance(executor, type) or not callable(getattr(executor, "submit", None)):
        raise ValueError(
            f"executor is {executor!r:.60}; give a concurrent.futures executor or a Dask client"
        )
    return executor


def in_order(
    executor: Any,
    work: Callable[[Task], T],
    tasks: Sequence[Task],
    stopped: Callable[[], bool] = bool,
    wind_up: Callable[[], float] | None = None,
) -> Generator[T]:
    """Each task's result, until `stopped()`. Tasks that are left over are cancelled.

    If `wind_up()` can tell those to end, they first get the seconds that it returns.
    """
    from concurrent.futures import wait

    futures = []
    try:
        with _sending():
            for task in tasks:
                futures.append(executor.submit(work, task))
            for future in futures:
                while not wait([future], timeout=0.05).done:
                    if stopped():
                        return
                yield future.result()
    finally:
        try:
            if wind_up and not all(future.done() for future in futures):
                wait(futures, timeout=wind_up())
        finally:
            _cancel(executor, futures)


def _cancel(executor: Any, futures: list[Any]) -> None:
    # Before Python 3.11.3, a process pool whose last task was cancelled may never shut down.
    if sum(future.cancel() for future in futures):
        with suppress(RuntimeError):  # it is broken, or shut down already
            executor.submit(int)


@contextmanager
def _sending() -> Iterator[None]:
    try:
        yield
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        text = str(error).lower()
        if not any(sign in text for sign in ("pickle", "local object", "serialize")):
            raise
        raise ValueError(
            f"this executor cannot send the work to its workers ({error!s:.200}); define your "
            "functions at the top of a module, or use Dask, which also sends lambdas"
        ) from error
