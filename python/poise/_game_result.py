"""What the results of matrix games and of game trees share."""

from __future__ import annotations

import math
from dataclasses import dataclass

from poise._result import Result


@dataclass(frozen=True, eq=False, repr=False)
class ZeroSumResult(Result):
    """A strategy for each player, `row` and `column`, and what they prove of the game's value."""

    value: float
    """The midpoint of `lower` and `upper`."""
    lower: float
    """What `row` is proved to earn against any reply."""
    upper: float
    """The most that `column` is proved to concede to any reply."""
    gap: float
    """What the two players together could gain by changing their strategies."""

    def _value_line(self) -> str:
        return (
            f"Value {self._value_text()} to the row player, proved to lie in "
            f"[{self.lower!r}, {self.upper!r}]."
        )

    def _value_text(self) -> str:
        """Six digits or, with a large offset, all before the point and three more; if proved."""
        width = self.upper - self.lower
        if self.lower <= 0 <= self.upper:
            return "0" if self.converged else f"about {self.value:.1g}"
        size = math.floor(math.log10(abs(self.value)))
        proved = size - math.floor(math.log10(width)) if width > 0 else 17
        wanted = size + 4 if 3 <= size < 15 else 6
        return f"{self.value:.{max(1, min(wanted, proved))}g}"
