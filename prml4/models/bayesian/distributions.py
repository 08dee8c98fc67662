"""Shifts and linear maps of a distribution over weights, which is a `Gaussian` or `Draws`."""

import copy
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import rq

from ..._solvers.families import Softmax
from ...core._arrays import Array, Matrix
from ...core._seeds import Seed, generator
from ...core.gaussian import Gaussian
from ...core.sampling import Draws

Distribution: TypeAlias = Gaussian | Draws


def moved(q: Distribution, mean: ArrayLike) -> Distribution:
    """A copy of q with another mean."""
    q = copy.copy(q)
    q.mean = np.array(mean, dtype=float).ravel()
    return q


def mapped(q: Distribution, linear: Callable[[Array], Array]) -> Distribution:
    """The distribution of linear(w).ravel(), for a map that takes one flat w in each row."""

    def rows(W: Matrix) -> Matrix:
        return linear(W).reshape(len(W), -1)

    if isinstance(q, Draws):
        return Draws(rows(q.draws))
    return Gaussian.from_root(rows(q.mean[None])[0], triangular(rows(q.root.T).T))


def triangular(root: Matrix) -> Matrix:
    """The upper triangular root of root @ root.T, with no negative number on its diagonal."""
    if root.shape[0] != root.shape[1] or np.tril(root, -1).any():
        root = rq(root, mode="economic")[0]
    return root * np.copysign(1, root.diagonal())  # or rounding could change a seed's draws


def with_shared_vector(
    contrasts: Distribution, shared: Gaussian, family: Softmax, random_state: Seed
) -> Distribution:
    """The distribution of softmax's K vectors, from that of the K - 1 contrasts between them.

    `shared` is that of their mean. Adding it changes no probability, so it is independent.
    """
    K = family.n_vectors + 1
    mean = (family.by_class(contrasts.mean) + shared.mean).ravel()
    if isinstance(contrasts, Draws):
        W = family.by_class(contrasts.draws)
        noise = shared.root @ generator(random_state).standard_normal((W.shape[2], len(W)))
        W += noise.T[:, None]
        return moved(Draws(W.reshape(len(W), -1)), mean)  # the mean is known without this noise
    own = family.by_class(contrasts.root.T).reshape(-1, len(mean)).T
    return Gaussian.from_root(mean, triangular(np.hstack([np.tile(shared.root, (K, 1)), own])))
