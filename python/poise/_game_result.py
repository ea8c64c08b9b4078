"""What the results of matrix games and of game trees share."""

from __future__ import annotations

import math
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_UP, Context, Decimal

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
        holds_zero = self.lower <= 0 <= self.upper
        digits = 2 if holds_zero else self._shown_digits()
        value = "0" if holds_zero and self.converged else f"{self.value:.{digits}g}"
        if self.converged:
            error = max(
                Context(1, ROUND_UP).subtract(Decimal(bound), Decimal(value)).copy_abs()
                for bound in (self.lower, self.upper)
            )
            return f"Value {value} to the row player, proved to within {float(error):g}."
        # Rounded outwards, the bounds stay bounds, and hold the value as it is shown.
        lower, upper = (
            f"{float(Context(digits, way).create_decimal(bound)):.{digits}g}"
            for bound, way in ((self.lower, ROUND_FLOOR), (self.upper, ROUND_CEILING))
        )
        about = "about " * holds_zero
        return f"Value {about}{value} to the row player, proved to lie in [{lower}, {upper}]."

    def _shown_digits(self) -> int:
        """Six or, with a large offset, three after the point; at most one is not proved."""
        width = self.upper - self.lower
        size = math.floor(math.log10(abs(self.value)))
        proved = size - math.floor(math.log10(width)) if width > 0 else 17
        return max(1, min(size + 4 if 3 <= size < 15 else 6, proved + 1, 15))
