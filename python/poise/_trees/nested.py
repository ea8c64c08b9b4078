"""Game trees written as nested nodes."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, SupportsFloat, TypeAlias

from poise import _core

Node: TypeAlias = "Move | Chance | SupportsFloat | Callable[[], Node]"


@dataclass(frozen=True, eq=False, repr=False)
class Move:
    """A node at which `player` picks one of `actions`, each of which leads to a node.

    `name` is all that the player knows there: their nodes with one name form an information set.
    Names and actions are turned into text.
    """

    player: Literal["row", "column"]
    name: Hashable
    actions: Mapping[Hashable, Node]


@dataclass(frozen=True, eq=False, repr=False)
class Chance:
    """A node at which chance picks one of `outcomes`, which are pairs (probability, node)."""

    outcomes: Iterable[tuple[SupportsFloat, Node]]

    def __post_init__(self) -> None:
        # A generator would be empty the second time that the node is visited.
        object.__setattr__(self, "outcomes", tuple(self.outcomes))


def build_tree(root: Node) -> _core.GameTree:
    """The tree below `root`.

    A node is a `Move`, a `Chance`, the row player's payoff, or a function that returns a node. A
    function is called only when its turn comes, so a large tree need never exist as objects.

    >>> guess = lambda win: Move("column", "guess", {"left": -win, "right": win})
    >>> build_tree(Move("row", "hide", {"left": guess(1), "right": guess(-1)}))
    <GameTree of 7 nodes, with 1 and 1 information sets>
    """
    builder = _core.TreeBuilder()
    waiting: list[Iterator[tuple[object, Node]]] = [iter([("root", root)])]
    path: list[object] = []
    while waiting:
        branch = next(waiting[-1], None)
        if branch is None:
            waiting.pop()
            continue
        label, node = branch
        path[len(waiting) - 1 :] = [label]
        while callable(node):
            node = node()
        try:
            waiting.append(iter(_add(builder, node)))
        except ValueError as error:
            shown = path if len(path) <= 12 else ["...", *path[-10:]]
            raise ValueError(f"at {' > '.join(map(str, shown))}: {error}") from None
    return builder.build()


def _add(builder: _core.TreeBuilder, node: object) -> Iterable[tuple[object, Node]]:
    """Add one node, and return its branches."""
    if isinstance(node, Move):
        if not isinstance(node.actions, Mapping):
            raise ValueError("a Move's actions must be a dictionary, from each action to its node")
        builder.move(node.player, str(node.name), [str(action) for action in node.actions])
        return node.actions.items()
    if isinstance(node, Chance):
        if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in node.outcomes):
            raise ValueError("a Chance's outcomes must be a list of pairs (probability, node)")
        builder.chance([_number(probability, "a probability") for probability, _ in node.outcomes])
        return ((f"outcome {k}", pair[1]) for k, pair in enumerate(node.outcomes, 1))
    builder.leaf(_number(node, "a Move, a Chance or the row player's payoff"))
    return ()


def _number(value: object, expected: str) -> float:
    try:
        if isinstance(value, SupportsFloat):
            return float(value)
    except (TypeError, OverflowError):
        pass
    raise ValueError(f"found {value!r:.60}; expected {expected}")
