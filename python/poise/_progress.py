"""Progress reports: to the caller's function, or as a bar on a terminal."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING, NamedTuple

from poise import _core
from poise._interrupts import Report, has_default_ctrl_c, patiently

if TYPE_CHECKING:
    import rich.progress


class Progress(NamedTuple):
    """What a `progress` function is shown, about every 50 ms."""

    calls: int
    seconds: float
    error: float
    """The lowest certificate or estimate so far."""
    tolerance: float


ProgressOption = bool | Callable[[Progress], object]


class _Bar:
    """Appears once the work has taken a moment, and is wiped when it ends."""

    def __init__(self, stop: _core.StopRule) -> None:
        self._stop = stop
        self._first_error = math.inf
        self._display: rich.progress.Progress | None = None

    def __call__(self, progress: Progress) -> None:
        if self._first_error == math.inf:
            self._first_error = progress.error
        if progress.seconds < 0.3:
            return
        display = self._display or self._open()
        text = f"error about {progress.error:.1e}"
        if progress.tolerance > 0:
            text += f", tolerance {progress.tolerance:.1e}"
        display.update(display.task_ids[0], completed=self._share(progress), description=text)
        display.refresh()

    def _share(self, progress: Progress) -> float:
        """The share of the digits won, or of a limit used up, whichever will end the run first."""
        shares = [progress.seconds / self._stop.max_seconds, progress.calls / self._stop.max_calls]
        if 0 < progress.tolerance < progress.error <= self._first_error < math.inf:
            won = math.log(self._first_error / progress.error)
            shares.append(won / math.log(self._first_error / progress.tolerance))
        return max(shares)

    def _open(self) -> rich.progress.Progress:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TimeElapsedColumn

        self._display = Progress(
            BarColumn(bar_width=24),
            "{task.description}",
            TimeElapsedColumn(),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
        )
        self._display.add_task("", total=1)
        self._display.start()
        return self._display

    def close(self) -> None:
        if self._display is not None:
            self._display.stop()


_SILENT = nullcontext()


def reporting(
    option: ProgressOption, stop: _core.StopRule
) -> AbstractContextManager[Report | None]:
    """Gives the function for the library to report to, or None."""
    return _SILENT if option is False and not stop.saves else _reporting(option, stop)


@contextmanager
def _reporting(option: ProgressOption, stop: _core.StopRule) -> Iterator[Report | None]:
    bar = None
    if not callable(option) and option and sys.stderr.isatty():
        option = bar = _Bar(stop)
    report: Report | None = None
    if callable(shown := option):
        report = lambda *fields: shown(Progress(*fields))  # noqa: E731
    try:
        if stop.saves and has_default_ctrl_c():
            with patiently(report) as patient:
                yield patient
        else:
            yield report
    finally:
        if bar:
            bar.close()
