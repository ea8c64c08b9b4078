"""A membrane, fixed at the edge of a square, is pushed up by a dome.

Its clearance above the dome and the dome's force on it are both at least 0, and at each point one
of them is 0: a sparse linear complementarity problem.
"""

import numpy as np
import scipy.sparse as sp

import poise

side = 60
place = np.linspace(-1, 1, side + 2)[1:-1]
dome = (0.5 - 2 * np.add.outer(place**2, place**2)).ravel()

string = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side))
stiffness = sp.kronsum(string, string)
least_eigenvalue = 8 * np.sin(np.pi / (2 * side + 2)) ** 2

result = poise.solve_lcp(stiffness, stiffness @ dome, mu=least_eigenvalue)
height = dome + result.x
print(result.summary)
print(f"It touches the dome at {np.mean(result.x == 0):.1%} of the points.")
