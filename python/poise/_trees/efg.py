"""Gambit's files of game trees."""

from __future__ import annotations

from pathlib import Path

from poise import _core
from poise._arguments import checked
from poise._files import PathLike
from poise._text import open_text, printable, reading


@checked
def read_efg(path: PathLike, encoding: str | None = None) -> _core.GameTree:
    """The game tree in a Gambit .efg file, whose player 1 is the row player."""
    with reading(Path(path)), open_text(Path(path), encoding) as file:
        return _core.parse_efg(file.read(), printable(str(path)))
