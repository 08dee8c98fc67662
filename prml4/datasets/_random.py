"""Toy problems and splits. Each is the same on every call, until ``random_state`` is changed."""

from __future__ import annotations

from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .._input import LabelsLike, TableLike, as_array, as_labels, in_order, names_along, take_rows
from ..core._seeds import Seed, generator, require_drawable

Inputs = TypeVar("Inputs", bound=TableLike)
Labels = TypeVar("Labels", bound=LabelsLike)


def make_gaussian_classes(
    means: ArrayLike, covariances: ArrayLike, counts: ArrayLike, *, random_state: Seed = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Draw X (N, D) and labels y (N,), 0 to K - 1 in order, from one Gaussian per class.

    ``means`` is (K, D). ``covariances`` is (K, D, D), a shared (D, D), or one variance for every
    direction. ``counts`` is (K,), or one count for every class.

    >>> from prml4.datasets import make_gaussian_classes
    >>> X, y = make_gaussian_classes([[0, 0], [3, 1]], 0.5, [2, 3])
    >>> X.shape, y.tolist()
    ((5, 2), [0, 0, 1, 1, 1])
    """
    classes, inputs = names_along(means, 0), names_along(means, -1)
    by_class = [classes] if np.ndim(covariances) == 3 else []
    covariances = in_order(covariances, "covariances", *by_class, inputs, inputs)
    counts = in_order(counts, "counts", classes)
    mu, Sigma, counts = np.asarray(means, float), np.asarray(covariances, float), np.asarray(counts)
    if mu.ndim != 2 or not np.isfinite(mu).all():
        raise ValueError(f"means must be finite, with one row per class; got {mu.tolist()}.")
    K, D = mu.shape
    if counts.shape not in [(), (K,)] or counts.dtype.kind not in "iu" or (counts < 0).any():
        raise ValueError(f"counts must be one whole number or {K}, none negative; got {counts}.")
    if Sigma.shape not in [(), (D, D), (K, D, D)]:
        raise ValueError(f"covariances must be a number, {D, D} or {K, D, D}; got {Sigma.shape}.")
    Sigma = np.broadcast_to(Sigma if Sigma.ndim else Sigma * np.eye(D), (K, D, D))
    if not np.allclose(Sigma, Sigma.swapaxes(1, 2)) or (np.linalg.eigvalsh(Sigma) <= 0).any():
        raise ValueError("covariances must be symmetric and positive definite.")
    require_drawable("counts", sum(np.broadcast_to(counts, K).tolist()), D)
    y = np.repeat(np.arange(K), counts)
    X = generator(random_state).standard_normal((len(y), D))
    # A Cholesky factor is unique, whereas the signs of eigenvectors vary with the LAPACK build.
    for k, L in enumerate(np.linalg.cholesky(Sigma)):
        X[y == k] = mu[k] + X[y == k] @ L.T
    return X, y


def make_arcs(
    n_samples: int = 200, noise: float = 0.2, *, random_state: Seed = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Draw X (N, 2) from two interleaved half circles, with alternating labels y (N,), 0 and 1.

    The arcs have radius 1 and lie about the origin. ``noise`` is a standard deviation.
    """
    if not noise >= 0:
        raise ValueError(f"noise must be zero or more; got {noise}.")
    require_drawable("n_samples", n_samples, 2)
    rng = generator(random_state)
    y = np.arange(n_samples) % 2
    angle = rng.uniform(0, np.pi, n_samples)
    upper = np.column_stack([np.cos(angle) - 0.5, np.sin(angle) - 0.25])
    return np.where(y[:, None], -upper, upper) + noise * rng.standard_normal(upper.shape), y


def make_logistic(
    weights: ArrayLike, n_samples: int = 200, *, random_state: Seed = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Draw standard normal X (N, D), and labels y (N,), 0 or 1, from a logistic model.

    ``weights`` is (D + 1,), bias first: the log odds of y = 1 are ``w[0] + X @ w[1:]``.
    """
    names = names_along(weights, 0)
    bias_first = names and sorted(names, key=lambda name: name != "intercept")
    w = np.asarray(in_order(weights, "weights", bias_first), dtype=float)
    if w.ndim != 1 or len(w) < 2 or not np.isfinite(w).all():
        raise ValueError(f"weights must be finite: a bias, then one per column; got {w.tolist()}.")
    require_drawable("n_samples", n_samples, len(w) - 1)
    rng = generator(random_state)
    X = rng.standard_normal((n_samples, len(w) - 1))
    # A logistic threshold lies below a with probability sigma(a).
    return X, (w[0] + X @ w[1:] > rng.logistic(size=n_samples)).astype(int)


def train_test_split(
    X: Inputs, y: Labels, *, test_size: float = 0.25, random_state: Seed = 0
) -> tuple[Inputs, Inputs, Labels, Labels]:
    """Shuffle the rows into ``X_train, X_test, y_train, y_test``, class by class.

    Each class gives the share ``test_size`` of its rows, to the nearest row, to the test set.
    Each part is the kind of container that was given, with its names, types and index. Sparse
    parts are CSR.

    >>> from prml4.datasets import make_arcs, train_test_split
    >>> train_test_split(*make_arcs(1000), test_size=0.2)[0].shape
    (800, 2)
    """
    shape = X.shape if hasattr(X, "shape") else as_array(X, "X").shape
    labels = as_array(y, "y")
    labels = as_labels(labels[:, 0] if labels.shape[1:] == (1,) else labels, "y")
    if labels.shape != shape[:1]:
        raise ValueError(f"y must have one label per row of X; got {labels.shape} and {shape}.")
    if not 0 < test_size < 1:
        raise ValueError(f"test_size must be a share between 0 and 1; got {test_size}.")
    order = generator(random_state).permutation(len(labels))
    labels, is_test = labels[order], np.zeros(len(labels), dtype=bool)
    for label in dict.fromkeys(labels.tolist()):
        rows = np.flatnonzero(labels == label)
        n_test = round(test_size * len(rows))
        if not 0 < n_test < len(rows):
            raise ValueError(f"Class {label!r} has too few rows ({len(rows)}) to be in both sets.")
        is_test[rows[:n_test]] = True
    train, test = order[~is_test], order[is_test]
    return take_rows(X, train), take_rows(X, test), take_rows(y, train), take_rows(y, test)
