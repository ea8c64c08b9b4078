"""The same loops in careful NumPy: the yardstick for speed, and an independent check in the tests.

Each takes warm starts, sparse products and matrix products where they help, and is accelerated by
Anderson's method. Set-up that poise's models do once is done once here too.
"""

from __future__ import annotations

import numpy as np
import scipy.linalg
import scipy.sparse


def anderson(refit, x, tol=1e-8, memory=20, most=500):
    """The fixed point, and the refits that it took."""
    images, residuals = [], []
    for calls in range(1, most + 1):
        image = refit(x)
        residual = image - x
        if np.linalg.norm(residual) <= tol:
            return x, calls
        images, residuals = [*images[-memory:], image], [*residuals[-memory:], residual]
        x = image
        if len(images) > 1:
            changes = np.diff(residuals, axis=0)
            lengths = np.linalg.norm(changes, axis=1)
            changes /= lengths[:, None]
            gram = changes @ changes.T + 1e-10 * np.eye(len(changes))
            x = image - np.linalg.solve(gram, changes @ residual) / lengths @ np.diff(
                images, axis=0
            )
    raise RuntimeError("no fixed point was found")


class Table:
    """A toy-text environment's transitions."""

    def __init__(self, env, horizon):
        table = env.unwrapped.P
        self.states, self.actions, self.horizon = len(table), len(table[0]), horizon
        self.start = env.unwrapped.initial_state_distrib
        rows = np.array(
            [(s, a, *way) for s in table for a in table[s] for way in table[s][a]], dtype=float
        )
        s, a, after = rows[:, [0, 1, 3]].astype(int).T
        pair, chance = s * self.actions + a, rows[:, 2]
        self.rewards = np.bincount(pair, chance * rows[:, 4]).reshape(self.states, -1)
        self.pair, self.chance = pair, chance * (1 - rows[:, 5])
        shape = (self.rewards.size, self.states)
        self.transitions = scipy.sparse.csr_array((self.chance, (pair, after)), shape)
        links, self.link = np.unique(after * self.states + s, return_inverse=True)
        self.flow = scipy.sparse.csr_array(
            (np.ones(len(links)), divmod(links, self.states)), (self.states, self.states)
        )
        if self.states <= 100:
            self.transitions = self.transitions.toarray()

    def follow(self, policy):
        """The distribution of states, and the return."""
        self.flow.data = np.bincount(self.link, self.chance * policy.ravel()[self.pair])
        flow = self.flow.toarray() if self.states <= 100 else self.flow
        now, total = self.start, self.start.copy()
        for _ in range(self.horizon - 1):
            now = flow @ now
            total += now
        return total / total.sum(), total @ (policy * self.rewards).sum(1)


def softmax(scores):
    weights = np.exp(scores - scores.max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True)


def fit_softmax(features, labels, mass, ridge, w):
    """Newton's method with backtracking, on the states that have mass."""
    seen = mass > 0
    features, labels, mass = features[seen], labels[seen], mass[seen]
    (states, d), k = features.shape, labels.shape[1]
    weighted, actions = features * mass[:, None], np.arange(k)

    def evaluate(w):
        p = softmax(features @ w.reshape(d, k))
        return p, ridge * (w @ w) / 2 - mass @ np.log((p * labels).sum(1) + 1e-300)

    p, loss = evaluate(w)
    while True:
        gradient = (weighted.T @ (p - labels)).ravel() + ridge * w
        spread = (features[:, :, None] * p[:, None, :]).reshape(states, -1)
        rooted = spread * np.sqrt(mass)[:, None]
        hessian = -(rooted.T @ rooted)
        diagonal = (spread.T @ weighted).reshape(d, k, d)
        hessian.reshape(d, k, d, k)[:, actions, :, actions] += diagonal.swapaxes(0, 1)
        hessian.flat[:: d * k + 1] += ridge
        step = scipy.linalg.lapack.dposv(hessian, gradient)[1]
        if np.linalg.norm(step) < 1e-6:
            return w - step
        share, before = 1.0, loss
        p, loss = evaluate(w - step)
        while loss > before - 0.05 * share * (gradient @ step) + 1e-13:
            share /= 3
            p, loss = evaluate(w - share * step)
        w = w - share * step


def imitate_table(table, expert, features, ridge):
    labels = np.eye(table.actions)[expert]

    def refit(w):
        mass, _ = table.follow(softmax(features @ w.reshape(-1, table.actions)))
        return fit_softmax(features, labels, mass, ridge, w)

    blank = np.zeros(features.shape[1] * table.actions)
    return anderson(refit, fit_softmax(features, labels, table.follow(labels)[0], ridge, blank))


def mean_covariance(a, b, gain, horizon):
    """With unit noise and a unit start."""
    loop, eye = a - b @ gain, np.eye(len(a))
    now, total = eye, eye.copy()
    for _ in range(horizon - 1):
        now = loop @ now @ loop.T + eye
        total += now
    return total / horizon


def imitate_system(a, b, expert, seen, horizon=50, memory=20):
    def fit(gain):
        moments = seen @ mean_covariance(a, b, gain, horizon)
        return np.linalg.solve(moments @ seen.T, -moments @ expert.T).ravel()

    return anderson(lambda w: fit(-w.reshape(len(seen), -1).T @ seen), fit(expert), memory=memory)


def averaged_q(table, features, discount, tol=1e-8):
    shares = features / features.sum(1, keepdims=True)
    means = (shares / np.maximum(shares.sum(0), 1e-300)).T

    def refit(w):
        values = (shares @ w.reshape(-1, table.actions)).max(1)
        future = (table.transitions @ values).reshape(table.rewards.shape)
        return (means @ (table.rewards + discount * future)).ravel()

    w, calls = anderson(refit, np.zeros(features.shape[1] * table.actions), tol)
    greedy = np.eye(table.actions)[(shares @ w.reshape(-1, table.actions)).argmax(1)]
    return w, calls, table.follow(greedy)[1]
