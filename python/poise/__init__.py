"""Certified equilibria of problems in which your decision changes the loss you face.

>>> import poise
>>> result = poise.solve_game([[3, -1], [-2, 1]])
>>> round(result.value, 6), result.converged
(0.142857, True)
"""

import lazy_loader

from poise._core import VERSION

__version__ = VERSION
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
