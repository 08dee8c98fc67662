"""Class counts, means and scatter matrices."""

from typing import NamedTuple

import numpy as np

from ._arrays import Array, Matrix, Vector

__all__ = ["Moments", "between_class_scatter", "class_moments", "class_priors", "mean_and_scatter"]


class Moments(NamedTuple):
    """counts (K,), means (K, D), and each class's scatter: (K, D, D), or its diagonal (K, D)."""

    counts: Vector
    means: Matrix
    scatters: Array

    @property
    def within_class_scatter(self) -> Array:
        """S_W. It sums scatters, so a large class counts for more than a small one."""
        return self.scatters.sum(axis=0)  # (4.28), (4.40)

    def covariances(self, *, shared: bool, unbiased: bool = False) -> Array:
        """The pooled covariance, or one for each class. `unbiased` pays a row for each mean."""
        divisors = self.counts - unbiased
        if shared:
            return self.within_class_scatter / divisors.sum()  # (4.78)
        return (self.scatters.T / divisors.T).T  # (4.79), (4.80)


def class_priors(t: Array, sample_weight: Vector | None = None) -> Vector:
    """Each class's share (K,) of the rows, for class numbers t (N,) from 0 to K - 1."""
    counts = np.bincount(t, sample_weight)
    return counts / counts.sum()  # (4.73), (4.159)


def mean_and_scatter(
    X: Matrix, sample_weight: Vector | None = None, *, diagonal: bool = False
) -> tuple[Vector, Array]:
    """The mean (D,) of one class's rows, and their scatter: (D, D), or its diagonal."""
    r = np.ones(len(X)) if sample_weight is None else sample_weight
    origin = X[r.argmax()].astype(float)  # measured from a row, an offset costs no digits
    Z = X - origin
    shift = r @ Z / r.sum()
    m = origin + shift  # (4.21), (4.42), (4.75), (4.76)
    Z -= shift  # its rows are now x_n - m
    if sample_weight is not None:
        Z *= np.sqrt(r)[:, None]
    S = np.einsum("nd,nd->d", Z, Z) if diagonal else Z.T @ Z  # (4.41)
    return m, S


def class_moments(
    X: Matrix, t: Array, sample_weight: Vector | None = None, *, diagonal: bool = False
) -> Moments:
    """The moments of X (N, D) in each class, for class numbers t (N,) from 0 to K - 1."""
    counts, means, scatters = np.bincount(t, sample_weight).astype(float), [], []
    if not counts.all():
        raise ValueError("A class has no rows: number the classes from 0 to K - 1.")
    for k in range(len(counts)):
        rows = np.flatnonzero(t == k)
        r = None if sample_weight is None else sample_weight[rows]
        m, S = mean_and_scatter(X[rows], r, diagonal=diagonal)
        means.append(m)
        scatters.append(S)
    return Moments(counts, np.array(means), np.array(scatters))


def between_class_scatter(counts: Vector, means: Matrix) -> Matrix:
    """S_B for K classes, from counts (K,) and means (K, D)."""
    m = counts @ means / counts.sum()  # (4.44)
    offsets = means - m
    return offsets.T @ (counts[:, None] * offsets)  # (4.46)
