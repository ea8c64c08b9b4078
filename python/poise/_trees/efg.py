"""Gambit's files of game trees."""

from __future__ import annotations

from pathlib import Path

from poise import _core
from poise._arguments import checked
from poise._files import PathLike
from poise._text import printable, read_text


@checked
def read_efg(path: PathLike, encoding: str | None = None) -> _core.GameTree:
    """The game tree in a Gambit .efg file, whose player 1 is the row player."""
    return _core.parse_efg(read_text(Path(path), encoding), printable(str(path)))
