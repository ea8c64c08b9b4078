"""The `poise` command. Exit status: 0 solved, 1 stopped short, 2 bad input."""

from __future__ import annotations

import argparse
import importlib
import io
import signal
import sys
from collections.abc import Callable, Sequence

import poise
from poise._text import printable

_COMMANDS = ("game", "traffic", "vi", "combine", "play")


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="poise",
        description="Find an equilibrium, and prove how close it is.",
        epilog="Exit status: 0 solved, 1 stopped short (the best result is given), 2 bad input.",
    )
    parser.add_argument("--version", action="version", version=f"poise {poise.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    # Only the command that is asked for is loaded, to start quickly.
    for name in [name for name in arguments[:1] if name in _COMMANDS] or _COMMANDS:
        importlib.import_module(f"poise.cli.{name}").add_to(commands)
    return parser.parse_args(arguments)


def main(
    arguments: Sequence[str] | None = None, when_loaded: Callable[[], None] = lambda: None
) -> int:
    if sys.stdout is None:
        return _fail("standard output is closed; send it to a file, or to /dev/null", 2)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        options = _parse(sys.argv[1:] if arguments is None else arguments)
        when_loaded()
        status: int = options.run(options)
        sys.stdout.flush()
    except ValueError as error:
        return _fail(printable(str(error)), 2)
    except MemoryError:
        return _fail("out of memory; use a smaller input, or a sparse format", 2)
    except KeyboardInterrupt:
        return _fail("interrupted", 1)
    except BrokenPipeError:
        # The reader has gone, as after `| head`. Ending as the signal would skips the last flush.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        signal.raise_signal(signal.SIGPIPE)
    except OSError as error:
        place = error.filename or "standard output"
        return _fail(printable(f"{place}: {error.strerror or error}"), 2)
    return status


def _fail(message: str, status: int) -> int:
    print(f"poise: {message}", file=sys.stderr)
    return status
