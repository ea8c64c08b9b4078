"""Game trees."""

from poise._core import (
    CounterfactualRegret,
    GameTree,
    PerFactor,
    RegretMatching,
    TreeBuilder,
    Treeplex,
    kuhn_poker,
    leduc_poker,
    liars_dice,
)
from poise._trees.efg import read_efg
from poise._trees.nested import Chance, Move, build_tree
from poise._trees.openspiel import from_openspiel, to_openspiel
from poise._trees.result import Strategy, TreeResult

__all__ = [
    "Chance",
    "CounterfactualRegret",
    "GameTree",
    "Move",
    "PerFactor",
    "RegretMatching",
    "Strategy",
    "TreeBuilder",
    "TreeResult",
    "Treeplex",
    "build_tree",
    "from_openspiel",
    "kuhn_poker",
    "leduc_poker",
    "liars_dice",
    "read_efg",
    "to_openspiel",
]
