"""Retraining scikit-learn's logistic regression on people who react to it.

Ten features move against the deployed weights. Plain retraining then swings between two poor
models, and the default settles on one that is accurate on the data that it brings about.
"""

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression

import poise

x, labels = load_breast_cancer(return_X_y=True)
x = np.column_stack([(x - x.mean(0)) / x.std(0), np.ones(len(x))])
model = LogisticRegression(C=100 / len(x), fit_intercept=False, solver="newton-cholesky", tol=1e-12)


def collect(w):
    moved = x.copy()
    moved[:, :10] -= 5 * w[:10]
    return moved


def fit(data):
    return model.fit(data, labels).coef_[0]


def accuracy(w):
    return np.mean((collect(w) @ w > 0) == labels)


static = fit(x)
plain = poise.retrain(fit, collect, static, method="greedy", max_calls=20)
result = poise.retrain(fit, collect, static)
print(result)
print(
    f"Accuracy: never retrained {accuracy(static):.3f}, after 20 plain refits "
    f"{accuracy(plain.last):.3f}, settled {accuracy(result.x):.3f}"
)
