"""Games from OpenSpiel, and policies for it. It is imported only when these are called."""

from __future__ import annotations

import random
import sys
from collections.abc import Iterator
from typing import Any

from poise import _core
from poise._extras import import_extra
from poise._trees.result import TreeResult

_PLAYERS = ("row", "column")


def is_openspiel_game(source: object) -> bool:
    pyspiel = sys.modules.get("pyspiel")
    return pyspiel is not None and isinstance(source, pyspiel.Game)


def _turn_based(game: Any) -> Any:
    pyspiel = import_extra("pyspiel", "openspiel")
    if isinstance(game, str):
        if game.partition("(")[0] not in pyspiel.registered_names():
            raise ValueError(f"OpenSpiel has no game {game!r}; see pyspiel.registered_names()")
        try:
            game = pyspiel.load_game(game)
        except pyspiel.SpielError as error:
            raise ValueError(f"OpenSpiel cannot load {game!r}: {error}") from None
    if not isinstance(game, pyspiel.Game):
        raise ValueError(f"found {game!r:.60}; expected an OpenSpiel game or its name")
    if game.num_players() != 2:
        raise ValueError(f"{game} has {game.num_players()} players; poise solves two-player games")
    kind = game.get_type()
    if kind.chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC:
        raise ValueError(f"{game} samples chance's moves; poise needs their probabilities listed")
    if not kind.provides_information_state_string:
        raise ValueError(f"{game} has no information state strings; poise needs them as names")
    simultaneous = kind.dynamics == pyspiel.GameType.Dynamics.SIMULTANEOUS
    return pyspiel.convert_to_turn_based(game) if simultaneous else game


def _name(state: Any, player: int) -> str:
    return str(state.information_state_string(player)) or "(start)"


def _refuse_if_huge(game: Any) -> None:
    """Estimate the nodes from random plays (Knuth, 1975), so as not to start on chess."""
    rng, plays, total = random.Random(0), 30, 0
    for _ in range(plays):
        state, width = game.new_initial_state(), 1
        while not state.is_terminal():
            actions = state.legal_actions()
            state.apply_action(rng.choice(actions))
            width *= len(actions)
            total += width
            if total > 5 * plays * _core.MOST_TREE_NODES:
                raise ValueError(
                    f"{game} has, by a sample of its plays, far more than the limit of "
                    f"{_core.MOST_TREE_NODES:,} nodes; choose smaller parameters"
                )


def from_openspiel(game: Any) -> _core.GameTree:
    """The whole tree of an OpenSpiel game, or of the game with that name.

    Player 0 is the row player. Information sets are named by their information state strings, and
    a game of simultaneous moves is first converted to turns.
    """
    game = _turn_based(game)
    _refuse_if_huge(game)
    builder = _core.TreeBuilder()
    known: tuple[dict[str, tuple[list[int], list[str]]], ...] = ({}, {})
    waiting: list[Iterator[Any]] = [iter([game.new_initial_state()])]
    while waiting:
        state = next(waiting[-1], None)
        if state is None:
            waiting.pop()
            continue
        if state.is_terminal():
            builder.leaf(*state.returns())
            continue
        if state.is_chance_node():
            actions, probabilities = zip(*state.chance_outcomes(), strict=True)
            builder.chance(probabilities)
        else:
            player, actions = state.current_player(), state.legal_actions()
            name = _name(state, player)
            # A label may tell what the player cannot see, so each set keeps its first node's.
            if name not in known[player]:
                known[player][name] = actions, [state.action_to_string(a) for a in actions]
            if actions != known[player][name][0]:
                raise ValueError(f"{game} has different legal actions within {name!r}; split it")
            builder.move(_PLAYERS[player], name, known[player][name][1])
        waiting.append(map(state.child, actions))
    return builder.build()


def to_openspiel(result: TreeResult, game: Any) -> Any:
    """The strategies that were found for an OpenSpiel game, as a `Policy` for both its players.

    For a game of simultaneous moves the policy is one of `policy.game`, which takes turns.
    """
    if not isinstance(result, TreeResult):
        raise ValueError("to_openspiel takes the result of solving a game tree, and then the game")
    game = _turn_based(game)
    from open_spiel.python.policy import Policy

    class Solved(Policy):  # type: ignore[misc]
        def action_probabilities(
            self, state: Any, player_id: int | None = None
        ) -> dict[int, float]:
            player = state.current_player() if player_id is None else player_id
            name = _name(state, player)
            mix = (result.row, result.column)[player].get(name)
            actions = state.legal_actions(player)
            if mix is None or len(mix) != len(actions):
                raise ValueError(f"the result has no information set {name!r}; solve {game} itself")
            return dict(zip(actions, mix.values(), strict=True))

    return Solved(game, [0, 1])
