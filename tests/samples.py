"""Seeded data and lists of models that several test files use."""

import numpy as np
from links import cloglog
from sklearn.base import clone

import prml4

UNIT_FREE_MODELS = [
    prml4.LogisticRegression(),
    prml4.ProbitRegression(),
    prml4.SoftmaxRegression(),
    prml4.LeastSquaresClassifier(),
    prml4.FisherDiscriminant(),
    prml4.GaussianClassifier(),
    prml4.GaussianClassifier(shared=False),
    prml4.GaussianClassifier(covariance="diagonal"),
    prml4.NaiveBayes(),
    prml4.OneVsRest(),
    prml4.OneVsOne(),
]
"""Models with no prior: their predictions ignore units, and they drop dependent columns."""

EVERY_MODEL = [
    *UNIT_FREE_MODELS,
    prml4.BinaryRegression(likelihood=cloglog),
    prml4.LogisticRegression(solver="gd"),
    prml4.LogisticRegression(solver="sgd"),
    prml4.LogisticRegression(alpha=1.0, label_noise=0.05),
    prml4.LogisticRegression(alpha="jeffreys"),
    prml4.LogisticRegression(solver="lbfgs"),
    prml4.BayesianLogisticRegression(),
    prml4.BayesianLogisticRegression(inference="sampling", n_samples=2000),
    prml4.BayesianLogisticRegression(inference="variational", penalize_bias=False),
    prml4.BayesianProbitRegression(),
    prml4.BayesianSoftmaxRegression(n_samples=100),
]


def overlapping(N=200, D=3, K=2, seed=0):
    """Correlated inputs, and labels drawn from a softmax model."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(N, D)) @ (np.eye(D) + 0.3) + rng.normal(size=D)
    W = rng.normal(size=(D, K)) / D
    return X, ((X - X.mean(axis=0)) @ W + rng.gumbel(size=(N, K))).argmax(axis=1)


def separable(N=60, D=3, margin=0.3, seed=0):
    """Classes on either side of the plane x0 = 0."""
    X = np.random.default_rng(seed).normal(size=(N, D))
    X[:, 0] += margin * np.sign(X[:, 0])
    return X, (X[:, 0] > 0).astype(int)


def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


def fitted(model, X, y, **options):
    return clone(model).fit(X, y, **options)


def outputs(model, X):
    """Probabilities if the model has them, and otherwise its scores."""
    return getattr(model, "predict_proba", model.decision_function)(X)
