"""Buyers with budgets divide goods among themselves at prices that clear the market.

The allocation maximises the sum of budget * log(utility) (Eisenberg and Gale, 1959), and a good's
price is the most that any buyer would pay for more of it.
"""

import numpy as np

import poise

budgets = np.array([1.0, 2.0, 1.5])
worth = np.array([[4.0, 1, 2], [1, 3, 2], [2, 2, 5], [1, 4, 1]])  # good by buyer
goods, buyers = worth.shape


def bids(shares):
    utilities = (worth * shares.reshape(goods, buyers)).sum(axis=0)
    return worth * budgets / utilities


allocations = poise.Product(*[poise.Simplex(buyers)] * goods)
result = poise.solve_vi(lambda shares: -bids(shares).ravel(), allocations.center, allocations)

prices = bids(result.x).max(axis=1)
spending = prices @ result.x.reshape(goods, buyers)
print(result.summary)
print("Prices:", prices.round(4))
print("Spending, which equals the budgets:", spending.round(4))
