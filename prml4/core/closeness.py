"""Whether a Gaussian is close to a posterior, from the posterior's gradient alone.

If the posterior is the Gaussian q, its error is a quadratic, and one Newton step with q's own
covariance lands on q's mean from anywhere. So take that step from some draws of q, and see by
how much it misses. To first order, the mean miss is how far the true mean lies from q's.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ._arrays import Array, Matrix
from ._seeds import Seed
from .gaussian import Gaussian

__all__ = ["Closeness", "closeness", "newton_misses"]

MOST_IN_WEIGHTS = 0.25
# The true error can be twice this, as q's draws seldom reach a posterior's long tail.
MOST_IN_PROBABILITIES = 0.01


class Closeness(NamedTuple):
    """The largest typical miss of a weight, in standard deviations, and of a probability."""

    weights: float
    probabilities: float

    @property
    def is_close(self) -> bool:
        """Whether the miss is at most 0.25 in the weights, and 0.01 in the probabilities."""
        return self.weights <= MOST_IN_WEIGHTS and self.probabilities <= MOST_IN_PROBABILITIES


def newton_misses(gradient: Callable[[Matrix], Matrix], q: Gaussian, W: Matrix) -> Matrix:
    """Where Newton's step from each row of W (S, M) lands, less the mean of q."""
    steps = -gradient(W) @ q.root @ q.root.T
    return W + steps - q.mean


def closeness(
    gradient: Callable[[Matrix], Matrix],
    q: Gaussian,
    predict: Callable[[Matrix, Matrix], Array],
    inputs: Iterable[Matrix],
    n_draws: int = 256,
    random_state: Seed = 0,
) -> Closeness:
    """How close q is to a posterior: what changes when each draw of q is moved by its miss.

    `gradient(W)` is the error's, for each row of W. `predict(W, Phi)` gives probabilities
    (S, ...) for each block Phi of `inputs`.
    """
    W = q.sample(n_draws, random_state)
    misses = newton_misses(gradient, q, W)
    in_weights = typical_size(misses / np.linalg.norm(q.root, axis=1))
    in_blocks = [typical_size(predict(W + misses, Phi) - predict(W, Phi)) for Phi in inputs]
    return Closeness(in_weights, max(in_blocks))


def typical_size(changes: Array) -> float:
    """The largest root mean square of any entry, over the draws' changes (S, ...)."""
    return float(np.sqrt(np.einsum("s...,s...->...", changes, changes).max() / len(changes)))
