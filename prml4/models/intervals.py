"""Intervals from a Gaussian over the weights, be it a sampling distribution or a posterior."""

from numbers import Real

import numpy as np
from scipy import special

from .._solvers.blocks import by_blocks
from .._solvers.coordinates import dense
from .._solvers.design import with_bias
from .._solvers.families import Binary, Family
from ..core._arrays import Array, Matrix
from ..core.activations import sigmoid, softmax


def normal_quantile(level: float) -> float:
    """The z for which a standard normal lies within +-z with this probability."""
    if not (isinstance(level, Real) and 0 < level < 1):
        raise ValueError(f"level must be a number between 0 and 1, such as 0.95, not {level!r}.")
    return float(-special.ndtri((1 - level) / 2))


def standard_errors(root: Matrix, shape: tuple[int, ...]) -> Array:
    """The roots of the diagonal of root @ root.T, and NaN for a weight that is fixed."""
    errors = np.hypot.reduce(root, axis=1, initial=0).reshape(shape)
    return np.where(errors > 0, errors, np.nan)


def around(centre: Array, error: Array, level: float) -> Array:
    """The intervals centre +- z error for this level, with their two ends along a new last axis."""
    return centre[..., None] + normal_quantile(level) * error[..., None] * [-1, 1]


def class_intervals(ends: Matrix, family: Binary) -> Array:
    """(N, 2, 2): the interval of each class's probability, from the activation's (N, 2)."""
    return np.stack([family.probability(ends[:, ::-1], 0), family.probability(ends, 1)], axis=1)


def probability_intervals(
    X: Matrix, weights: Array, root: Matrix, family: Family, level: float
) -> Array:
    """(N, K, 2): the interval of each class's activation against the rest, through the link.

    For two classes that activation is linear in the weights. For more it is the class's log
    odds, and its variance is that of its tangent.
    """
    K, M = family.n_vectors + 1, weights.shape[-1]

    def of_block(rows: Matrix) -> Array:
        Phi = with_bias(dense(rows))
        a = Phi @ weights.T
        if isinstance(family, Binary):
            errors = np.linalg.norm(Phi @ root, axis=-1)
            return class_intervals(around(a, errors, level), family)
        spreads = (Phi @ root.reshape(K, M, -1)).swapaxes(0, 1)  # (N, K, columns of root)
        rivals = np.where(np.eye(K, dtype=bool), -np.inf, a[:, None])
        errors = np.linalg.norm(spreads - softmax(rivals) @ spreads, axis=-1)
        log_odds = a - special.logsumexp(rivals, axis=-1)
        return sigmoid(around(log_odds, errors, level))

    return by_blocks(of_block, X, K * (K + root.shape[1]))
