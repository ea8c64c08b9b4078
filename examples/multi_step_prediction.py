"""Multi-step prediction, after Venkatraman, Hebert and Bagnell (2015).

A model that predicts one step of a noisy series is fed its own predictions when it looks further
ahead. So it is refitted to get from those predictions back to the series.
"""

import numpy as np

import poise

STEPS = 15
rng = np.random.default_rng(0)
phase = 0.3 * np.arange(STEPS + 1)[:, None] + rng.uniform(0, 2 * np.pi, 500)
series = np.stack([np.cos(phase), np.sin(phase)], axis=-1)
series += 0.3 * rng.normal(size=series.shape)


def forecasts(model):
    states = [series[0]]
    for _ in range(STEPS):
        states.append(states[-1] @ model)
    return np.array(states)


def fit(inputs):
    return np.linalg.lstsq(inputs[:-1].reshape(-1, 2), series[1:].reshape(-1, 2), rcond=None)[0]


def error(model):
    return np.mean((forecasts(model) - series)[1:] ** 2)


one_step = fit(series)
result = poise.retrain(fit, forecasts, one_step)
print(result)
print(f"Error over {STEPS} steps: one-step fit {error(one_step):.3f}, stable {error(result.x):.3f}")
