"""Ctrl-C in a run that has a checkpoint."""

from __future__ import annotations

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Report = Callable[..., object]


class _Patience:
    """Holds Ctrl-C back until the step ends, where the run can be saved, if steps are quick.

    Otherwise it would mostly land in the caller's function, in the middle of a step.
    """

    def __init__(self, report: Report | None) -> None:
        self._report = report
        self._reported = (-math.inf, -math.inf)
        self._held = False

    def __call__(self, *fields: object) -> None:
        self.release()
        self._reported = (self._reported[1], time.monotonic())
        if self._report:
            self._report(*fields)

    def on_signal(self, *_: object) -> None:
        if self._held or time.monotonic() - self._reported[0] > 0.15:
            self._held = False
            raise KeyboardInterrupt
        self._held = True

    def release(self) -> None:
        if self._held:
            self._held = False
            raise KeyboardInterrupt


def has_default_ctrl_c() -> bool:
    main = threading.current_thread() is threading.main_thread()
    return main and signal.getsignal(signal.SIGINT) is signal.default_int_handler


@contextmanager
def patiently(report: Report | None) -> Iterator[Report]:
    patience = _Patience(report)
    signal.signal(signal.SIGINT, patience.on_signal)
    try:
        yield patience
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    patience.release()
