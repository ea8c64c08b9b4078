"""Names an argument of the wrong type, where the library would only list its own signature."""

from __future__ import annotations

import functools
import inspect
import numbers
import os
import types
import typing
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

_KINDS: dict[object, tuple[type, str]] = {
    float: (numbers.Real, "a number"),
    int: (numbers.Integral, "a whole number"),
    bool: (numbers.Integral, "True or False"),
    str: (str, "a string"),
    os.PathLike: (os.PathLike, "a path"),
    Callable: (Callable, "a function"),  # type: ignore[dict-item]
    type(None): (type(None), "None"),
}


def checked(function: Callable[P, R]) -> Callable[P, R]:
    """Turns the failure that a mistyped argument causes into a ValueError that names it.

    The annotations are looked at only after a failure, so a good call costs nothing more.
    """

    @functools.wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> R:
        try:
            return function(*arguments, **keywords)
        except (TypeError, AttributeError, OverflowError):
            if fault := _first_fault(function, arguments, keywords):
                raise ValueError(fault) from None
            raise

    return call


def _first_fault(function: Any, arguments: Any, keywords: Any) -> str | None:
    try:
        given = inspect.signature(function).bind(*arguments, **keywords).arguments
        hints = typing.get_type_hints(function)
    except (TypeError, NameError):
        return None
    for name, value in given.items():
        kinds = _kinds(hints.get(name, Any))
        if kinds and not any(isinstance(value, kind) for kind, _ in kinds):
            wanted = " or ".join(words for _, words in kinds if words != "None")
            return f"{name} is {value!r:.60}; it must be {wanted}"
        if kinds and isinstance(value, int) and _is_out_of_range(name, value, kinds):
            return f"{name} is {value!r:.60}; that is out of range"
    return None


def _is_out_of_range(name: str, value: int, kinds: list[tuple[type, str]]) -> bool:
    """Whole numbers are counts and seeds."""
    return _KINDS[int] in kinds and not 0 <= value < 2 ** (31 if name == "threads" else 63)


def _kinds(hint: Any) -> list[tuple[type, str]]:
    """What the annotation allows, with words for each; nothing if `isinstance` cannot tell."""
    union = typing.get_origin(hint) in (typing.Union, types.UnionType)
    kinds = []
    for member in typing.get_args(hint) if union else [hint]:
        kind = typing.get_origin(member) or member
        if kind in _KINDS:
            kinds.append(_KINDS[kind])
        elif isinstance(kind, type) and kind.__module__.startswith("poise"):
            kinds.append((kind, f"a poise.{kind.__name__}"))
        else:
            return []
    return kinds
