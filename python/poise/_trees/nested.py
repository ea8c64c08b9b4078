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
    Results show names and actions as text.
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
    walk = _Walk()
    waiting: list[Iterator[tuple[object, Node]]] = [iter([("root", root)])]
    path: list[object] = []
    above: dict[int, Node] = {}
    while waiting:
        branch = next(waiting[-1], None)
        if branch is None:
            waiting.pop()
            if above:
                above.popitem()
            continue
        label, node = branch
        path[len(waiting) - 1 :] = [label]
        while callable(node):
            node = node()
        try:
            if id(node) in above:
                raise ValueError("this node is its own ancestor; every play must end")
            if branches := walk.add(node):
                waiting.append(iter(branches))
                above[id(node)] = node
        except ValueError as error:
            shown = path if len(path) <= 12 else ["...", *path[-10:]]
            raise ValueError(f"at {' > '.join(map(str, shown))}: {error}") from None
    return walk.builder.build()


class _Walk:
    """Names are told apart by ==. Their text would split (1,) from (1.0,), and join 1 to "1"."""

    def __init__(self) -> None:
        self.builder = _core.TreeBuilder()
        self._sets: dict[tuple[str, Hashable], tuple[str, tuple[Hashable, ...]]] = {}
        self._texts: set[tuple[str, str]] = set()

    def add(self, node: object) -> list[tuple[object, Node]]:
        """Add one node, and return its branches."""
        if isinstance(node, Move):
            return self._add_move(node)
        if not isinstance(node, Chance):
            self.builder.leaf(_number(node, "a Move, a Chance or the row player's payoff"))
            return []
        if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in node.outcomes):
            raise ValueError("a Chance's outcomes must be a list of pairs (probability, node)")
        self.builder.chance([_number(share, "a probability") for share, _ in node.outcomes])
        return [(f"outcome {k}", child) for k, (_, child) in enumerate(node.outcomes, 1)]

    def _add_move(self, move: Move) -> list[tuple[object, Node]]:
        if not isinstance(move.actions, Mapping):
            raise ValueError("a Move's actions must be a dictionary, from each action to its node")
        try:
            known = self._sets.get((move.player, move.name))
        except TypeError:
            raise ValueError(f"the name {move.name!r:.60} is not hashable; use a tuple") from None
        text, actions = known or (str(move.name), tuple(move.actions))
        if known is None:
            if (move.player, text) in self._texts:
                raise ValueError(f"two names that differ are both written {text!r}; change one")
            self._texts.add((move.player, text))
            self._sets[move.player, move.name] = text, actions
        elif move.actions.keys() != set(actions):
            raise ValueError(
                f"the information set {text!r} has the actions {list(move.actions)!r:.100} here, "
                f"but {list(actions)!r:.100} before; make them agree, or use another name"
            )
        self.builder.move(move.player, text, [str(action) for action in actions])
        return [(action, move.actions[action]) for action in actions]


def _number(value: object, expected: str) -> float:
    try:
        if isinstance(value, SupportsFloat):
            return float(value)
    except (TypeError, OverflowError):
        pass
    raise ValueError(f"found {value!r:.60}; expected {expected}")
