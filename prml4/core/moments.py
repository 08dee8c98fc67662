"""Class counts, means and scatter matrices."""

from typing import NamedTuple

import numpy as np

from ._arrays import Array, Matrix, Vector, row_blocks

__all__ = ["Moments", "between_class_scatter", "class_moments"]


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


def class_moments(
    X: Matrix, t: Array, sample_weight: Vector | None = None, *, diagonal: bool = False
) -> Moments:
    """The moments of X (N, D) in each class, for class numbers t (N,) from 0 to K - 1."""
    counts, means, scatters = np.bincount(t, sample_weight).astype(float), [], []
    for k, N_k in enumerate(counts):
        # Summing about one of the class's own rows takes one pass and loses nothing to an offset.
        origin, first, second = _sums(X, np.flatnonzero(t == k), sample_weight, diagonal)
        shift = first / N_k
        means.append(origin + shift)  # (4.21), (4.42), (4.75), (4.76)
        scatters.append(second - N_k * (shift**2 if diagonal else np.outer(shift, shift)))  # (4.41)
    return Moments(counts, np.array(means), np.array(scatters))


def between_class_scatter(counts: Vector, means: Matrix) -> Matrix:
    """S_B for K classes, from counts (K,) and means (K, D)."""
    m = counts @ means / counts.sum()  # (4.44)
    offsets = means - m
    return offsets.T @ (counts[:, None] * offsets)  # (4.46)


def _sums(
    X: Matrix, rows: Array, sample_weight: Vector | None, diagonal: bool
) -> tuple[Vector, Vector, Array]:
    """The heaviest of the rows, and the weighted sums of offsets from it and of their squares."""
    if not len(rows):
        raise ValueError("A class has no rows: number the classes from 0 to K - 1.")
    D = X.shape[1]
    origin = X[rows[0 if sample_weight is None else sample_weight[rows].argmax()]].astype(float)
    first, second = np.zeros(D), np.zeros(D if diagonal else (D, D))
    for block in row_blocks(len(rows), 2 * D):
        Z = np.asarray(X[rows[block]], dtype=float)
        Z -= origin
        root = np.ones(len(Z))
        if sample_weight is not None:
            root = np.sqrt(sample_weight[rows[block]])
            Z *= root[:, None]
        first += root @ Z
        second += np.einsum("nd,nd->d", Z, Z) if diagonal else Z.T @ Z
    return origin, first, second
