"""The command's own pool of processes."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any


class Processes(ProcessPoolExecutor):
    """Workers that never see Ctrl-C, and end with the `with` block or with the command."""

    def __init__(self, count: int) -> None:
        self._others = set(multiprocessing.active_children())
        super().__init__(count, multiprocessing.get_context("spawn"), _follow_parent)

    def submit(self, /, *call: Any, **keywords: Any) -> Future[Any]:
        # This is where a worker starts, and it inherits the mask.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            return super().submit(*call, **keywords)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def __exit__(self, *_: object) -> None:
        # A pool that loses its workers while it still holds cancelled tasks prints a traceback.
        self.shutdown(wait=False, cancel_futures=True)
        for worker in set(multiprocessing.active_children()) - self._others:
            worker.terminate()
            worker.join()


def _follow_parent() -> None:
    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
