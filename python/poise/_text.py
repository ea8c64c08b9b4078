"""Text coming in from files and going out to terminals."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

# Controls, overrides of the writing direction, and the bytes of a file's name that did not decode.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@contextmanager
def open_text(path: Path, encoding: str | None) -> Iterator[TextIO]:
    """Open `path` as UTF-8 unless told otherwise. Text that does not decode is a ValueError."""
    try:
        codec = codecs.lookup(encoding or "utf-8").name
        file = path.open(encoding="utf-8-sig" if codec == "utf-8" else codec)
    except LookupError:
        raise ValueError(f"there is no encoding {encoding!r}; try cp1252 or utf-16") from None
    with file:
        try:
            yield file
        except UnicodeError:
            raise ValueError(
                f"{path}: the file is not {encoding or 'UTF-8'} text; name its encoding with "
                "--encoding (encoding= in Python), such as cp1252 or utf-16"
            ) from None


def read_text(path: Path, encoding: str | None) -> str:
    """The whole file, read in pieces so that Ctrl-C is heeded."""
    with reading(path), open_text(path, encoding) as file:
        return "".join(iter(lambda: file.read(2**20), ""))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """A file that cannot be read is bad input."""
    try:
        yield
    except OSError as error:
        reason = error.strerror or error
        raise ValueError(f"{path}: cannot read it: {reason}; give a file's path") from None


def printable(text: str) -> str:
    """`text` with escapes for what a terminal would obey, or UTF-8 cannot hold."""
    return _UNSAFE.sub(lambda found: repr(found[0])[1:-1], text)
