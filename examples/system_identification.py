"""System identification for control, after Ross and Bagnell (2012).

A linear model of a pendulum on a stiffening spring is fitted to the data of the controller that was
designed on that model. A model fitted to the uncontrolled plant is right in the wrong place.
"""

import numpy as np

import poise

shocks = np.random.default_rng(0).normal(size=(40, 200, 3))


def plant(x, u):
    angle, speed = x.T
    pull = 9 * np.sin(angle) - 0.5 * angle - 0.2 * speed + u
    return np.column_stack([angle + 0.05 * speed, speed + 0.05 * pull])


def collect(model):
    """Many episodes under the model's optimal controller, with a dither to excite the input."""
    gain = poise.LinearQuadratic(model[:, :2], model[:, 2], R=0.1).optimal_gain()[0]
    return episodes(gain)


def episodes(gain):
    x, inputs, outputs = 0.3 * shocks[0, :, :2], [], []
    for shock in shocks[1:]:
        u = shock[:, 2] - x @ gain
        inputs.append(np.column_stack([x, u]))
        x = plant(x, u) + 0.02 * shock[:, :2]
        outputs.append(x)
    return np.vstack(inputs), np.vstack(outputs)


def fit(data):
    return np.linalg.lstsq(*data, rcond=None)[0].T


def cost(model):
    return np.mean(collect(model)[0] ** 2 @ [1, 1, 0.1])


batch = fit(episodes(np.zeros(2)))
result = poise.retrain(fit, collect, batch)
print(result)
print(
    f"Cost of control: on the batch model {cost(batch):.2f}, on the stable one {cost(result.x):.2f}"
)
