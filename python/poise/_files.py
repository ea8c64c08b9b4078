"""Writes files so that a failure loses nothing."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

PathLike = str | os.PathLike[str]


def native_path(path: object) -> bytes:
    """A file's name as the library takes it."""
    name = os.fsencode(path) if isinstance(path, str | os.PathLike) else b""
    if not name or b"\0" in name:
        raise ValueError(f"{path!r:.60} is not the name of a file; give a string or a Path")
    return name


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse, before any work is done, paths that cannot or must not be written."""
    read = [path for path in inputs if path and os.path.exists(path)]  # noqa: PTH110, never raises
    targets: set[str] = set()
    for path in filter(None, outputs):
        with _writing(path):
            if path.exists() and any(map(path.samefile, read)):
                raise ValueError(
                    f"{path}: this is an input file; choose another name for the output"
                )
            if _is_stream(path):
                continue
            if (target := os.path.realpath(path)) in targets:
                raise ValueError(f"{path}: two outputs have this name; give each its own")
            targets.add(target)
            if path.is_dir() or (path.exists() and not os.access(path, os.W_OK)):
                raise PermissionError("it is a folder, or read-only")
            trial = _partial_beside(Path(target))
            trial.touch(exist_ok=False)
            trial.unlink()


def make_folder(name: PathLike) -> Path:
    """The folder's whole path. It is made if it is not there."""
    path = Path(os.fsdecode(native_path(name)))
    with _writing(path):
        if path.exists() and not path.is_dir():
            raise ValueError(f"{path}: this is a file; name a folder, for one file a run")
        path.mkdir(exist_ok=True)
    return path.absolute()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole."""
    with _writing(path):
        if _is_stream(path):
            with path.open("ab") as file:
                yield file
            return
        target = Path(os.path.realpath(path))
        partial = _partial_beside(target)
        try:
            with partial.open("xb") as file:
                with suppress(OSError):  # there is no earlier file, or its disk keeps no modes
                    partial.chmod(stat.S_IMODE(target.stat().st_mode))
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def _is_stream(path: Path) -> bool:
    """Whether it is a pipe, /dev/null or the like, which must be written to and never replaced."""
    return path.is_fifo() or path.is_char_device() or str(path) in ("/dev/stdout", "/dev/stderr")


def _partial_beside(target: Path) -> Path:
    return target.with_name(f".poise-{os.urandom(6).hex()}.partial")


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ValueError(
            f"{path}: cannot write there: {error.strerror or error}; "
            "choose a file in a folder that you can write, on a disk with room"
        ) from None
