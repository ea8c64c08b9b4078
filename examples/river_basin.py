"""Three plants share the limits on pollution at two stations (Krawczyk and Uryasev, 2000).

The multiplier of a limit is the tax on each unit of pollution at which the plants, each acting for
itself, keep to it.
"""

import numpy as np

import poise

linear_cost = np.array([0.10, 0.12, 0.15])
quadratic_cost = np.array([0.01, 0.05, 0.01])
pollution = np.array([[3.25, 1.25, 4.125], [2.2915, 1.5625, 2.8125]])  # station by plant
allowed = poise.Polyhedron(pollution, [100, 100], lower=0)


def marginal_loss(output):
    marginal_revenue = 3 - 0.01 * output.sum() - 0.01 * output
    return linear_cost + 2 * quadratic_cost * output - marginal_revenue


# The least eigenvalue of the marginal loss's matrix is 0.03, which is what bounds the distance.
result = poise.solve_vi(marginal_loss, x0=np.zeros(3), over=allowed, mu=0.03)
print(result)
print("The taxes at the stations are", result.multipliers.inequalities.round(6))
