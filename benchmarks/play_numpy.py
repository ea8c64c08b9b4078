"""What `poise.play` does on a drifting quadratic, as a careful NumPy loop."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def to_ball(y: Array) -> Array:
    length = np.sqrt(y @ y)
    return y / length if length > 1 else y


def minimize(hessian: Array, slope: Array, y: Array, g: Array, step: float) -> Array:
    """Projected Barzilai-Borwein steps, to the accuracy of poise's inner solve."""
    wanted = 1e-13 * np.sqrt(g @ g)
    while True:
        moved = y - step * g
        new_y = to_ball(moved)
        new_g = hessian @ new_y + slope
        subgradient = new_g + (moved - new_y) / step
        if np.sqrt(subgradient @ subgradient) <= max(wanted, 1e-15 / step):
            return new_y
        change = new_y - y
        y, g, step = new_y, new_g, change @ change / (change @ (new_g - g))


def numpy_loop(hessian: Array | None, coupling: Array, drift: Array, step: float) -> float:
    """Gradient descent on a drifting quadratic. A `hessian` of None is the identity."""
    rounds, n = drift.shape
    x, best_x, decisions, gradients, slopes = np.zeros((5, n))
    gaps, dynamic, linearized = np.empty((3, rounds))
    total = paid = linear_paid = 0.0
    best = np.inf
    for k in range(rounds):
        slope = coupling @ x + drift[k]
        g = (x if hessian is None else hessian @ x) + slope
        y = to_ball(-slope) if hessian is None else minimize(hessian, slope, x, g, step)
        loss = x @ (g + slope) / 2
        gaps[k] = gap = loss - y @ ((y if hessian is None else hessian @ y) / 2 + slope)
        dynamic[k] = total = total + gap
        paid += loss
        linear_paid += g @ x
        decisions += x
        gradients += g
        slopes += slope
        linearized[k] = linear_paid + np.sqrt(gradients @ gradients)
        if gap < best:
            best, best_x = gap, x
        x = to_ball(x - step * g)
    assert best_x.shape == x.shape
    return total
