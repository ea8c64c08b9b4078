"""Five firms choose their outputs, and the price falls with the total (Murphy et al., 1982).

Each firm's marginal loss is its marginal cost less its marginal revenue. At the Nash equilibrium
that is 0 for a firm that produces, and positive for one that stays out.
"""

import numpy as np

import poise

unit_cost = np.array([10.0, 8.0, 6.0, 4.0, 2.0])
supply_elasticity = np.array([1.2, 1.1, 1.0, 0.9, 0.8])
demand_elasticity = 1.1


def price(total):
    return (5000 / total) ** (1 / demand_elasticity)


def marginal_loss(output):
    marginal_cost = unit_cost + (output / 5) ** (1 / supply_elasticity)
    market_share = output / output.sum()
    return marginal_cost - price(output.sum()) * (1 - market_share / demand_elasticity)


result = poise.solve_vi(marginal_loss, x0=np.full(5, 10.0), over=poise.Box(0, np.inf))
print(result)
print(f"The price is {price(result.x.sum()):.4f}.")
