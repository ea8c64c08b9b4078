"""What the library's run answers to every question, kept as plain data."""

from __future__ import annotations

import itertools
from functools import partial
from typing import Any

_FIELDS = ("status", "rounds", "seconds", "path_variation", "budget")
_QUESTIONS: tuple[tuple[Any, ...], ...] = (
    *zip(("trace", "best", "last", "average", "curves")),
    *itertools.product(
        ("dynamic_regret", "static_regret", "linearized_regret", "report"), (False, True)
    ),
)


class RunAnswers:
    """Stands in for a `_core.Run`, which holds the caller's functions and cannot be pickled."""

    def __init__(self, run: Any) -> None:
        vars(self).update({name: getattr(run, name) for name in _FIELDS})
        answers = {question: _asked(run, *question) for question in _QUESTIONS}
        vars(self).update({name: partial(_answer, answers, name) for name, *_ in _QUESTIONS})


def _asked(run: Any, name: str, *arguments: bool) -> object:
    try:
        return getattr(run, name)(*arguments)
    except ValueError as refusal:
        return refusal


def _answer(answers: dict[Any, object], *question: object) -> object:
    if isinstance(answer := answers[question], ValueError):
        raise answer
    return answer
