"""Starts the `poise` command. It stands outside the package, to run before any of that loads."""

import gc
import os
import signal
import sys


def run() -> int:
    on_ctrl_c = signal.getsignal(signal.SIGINT)
    if on_ctrl_c is signal.default_int_handler:
        signal.signal(signal.SIGINT, _leave)
    # Only a Python file of the user's has work for NumPy's BLAS, whose threads are slow to start.
    if not any(argument.lower().endswith(".py") for argument in sys.argv[1:]):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()  # modules are never garbage, so searching them wastes time

    def start_work() -> None:
        gc.freeze()
        gc.enable()
        signal.signal(signal.SIGINT, on_ctrl_c)

    from poise.cli import main

    status = main(when_loaded=start_work)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.freeze()
    return status


def _leave(*_: object) -> None:
    """Nothing can be lost yet, and a module that is loading may turn an exception into another."""
    os.write(2, b"poise: interrupted\n")
    os._exit(1)
