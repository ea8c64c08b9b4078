"""What solving a game tree returns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from poise import _core
from poise._arrays import Array
from poise._game_result import ZeroSumResult
from poise._text import printable

_MOST_SHOWN = 12
_FEW_OF_MANY = 4


class Strategy(Mapping[str, dict[str, float]]):
    """For each of a player's information sets, by name, the probability of each action.

    Entries are made when they are asked for, so a large tree costs no objects. It pickles as a
    plain dictionary.
    """

    def __init__(self, tree: _core.GameTree, player: str, behaviour: Array) -> None:
        self._tree, self._player, self._behaviour = tree, player, behaviour

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: k for k, name in enumerate(self)}

    def __len__(self) -> int:
        return self._tree.information_set_count(self._player)

    def __iter__(self) -> Iterator[str]:
        return (self._tree.information_set_name(self._player, k) for k in range(len(self)))

    def __getitem__(self, name: str) -> dict[str, float]:
        return self._tree.mix(self._player, self._places[name], self._behaviour)

    def _entries(self) -> Iterator[tuple[str, dict[str, float]]]:
        for k, name in enumerate(self):
            yield name, self._tree.mix(self._player, k, self._behaviour)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (), None, None, self._entries()

    def __repr__(self) -> str:
        return "\n".join(_strategy_lines(self._player, self))


def _strategy_lines(player: str, strategy: Mapping[str, dict[str, float]]) -> list[str]:
    count = len(strategy)
    lines = [f"The {player} player has {count} information set{'s' * (count != 1)}"]
    listed = count if count <= _MOST_SHOWN else _FEW_OF_MANY
    lines[0] += f", of which the first {listed}:" if listed < count else ".:"[count > 0]
    entries = strategy._entries() if isinstance(strategy, Strategy) else strategy.items()
    for name, mix in islice(entries, listed):
        used = sorted((action for action in mix if mix[action] > 0), key=lambda a: -mix[a])
        shown = [f"{action} ({mix[action]:.6g})" for action in used[:_MOST_SHOWN]]
        if len(used) > _MOST_SHOWN:
            shown.append(f"and {len(used) - _MOST_SHOWN} more")
        lines.append(printable(f"  {name}:  {', '.join(shown)}"))
    return lines


@dataclass(frozen=True, eq=False, repr=False)
class TreeResult(ZeroSumResult):
    """An equilibrium of a game tree. `x` is the two strategies in sequence form."""

    exploitability: float
    """Half the gap: what an exact best response gains, averaged over the two players."""
    row: Mapping[str, dict[str, float]]
    """For each of the row player's information sets, the probability of each action."""
    column: Mapping[str, dict[str, float]]
    notes: list[str]
    """Sentences on what was adjusted in the input."""

    def __repr__(self) -> str:
        return "\n".join(
            [
                self._value_line(),
                *_strategy_lines("row", self.row),
                *_strategy_lines("column", self.column),
                *self.notes,
                f"Exploitability {self.exploitability:.2g}, which is half the gap.",
                self.summary,
            ]
        )
