"""The classes that hold a prior on the weights, and the prior that a user states."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular

from ..._input import Training, read_named
from ..._solvers.error import GaussianPrior
from ..._solvers.families import Family
from ...core._arrays import Array, Matrix, Vector
from ...core.gaussian import Gaussian


@dataclass(frozen=True)
class NormalizedPrior(GaussianPrior):
    """Its root is diagonal or upper triangular. A row of zeros is a flat prior of density 1."""

    mean: Matrix

    def scaled(self, alpha: float) -> "NormalizedPrior":
        return NormalizedPrior(np.sqrt(alpha) * self.root, self.mean)

    def whiten(self, offsets: Array) -> Array:
        """Flat offsets from the mean, along the last axis, in the prior's standard deviations."""
        vectors = offsets.reshape(-1, len(self.root))
        z = vectors * self.root if self.root.ndim == 1 else vectors @ self.root.T
        return z.reshape(offsets.shape)

    def log_density(self, w: Vector) -> float:
        z = self.whiten(w - self.mean.ravel())
        diagonal = np.abs(self.root if self.root.ndim == 1 else self.root.diagonal())
        log_height = np.log(diagonal[diagonal > 0] / np.sqrt(2 * np.pi)).sum()
        return float(len(z) // len(self.root) * log_height - z @ z / 2)


@dataclass(frozen=True)
class Units:
    """The columns (X - center) * gain, which the fit sees. A gain of 0 leaves a column out.

    Weights lie along the last axis, bias first, as one vector or several in a row.
    """

    center: Vector
    gain: Vector

    def convert(self, data: Training) -> Training:
        if not self.center.any() and (self.gain == 1).all():
            return data
        Z = data.X - self.center
        Z *= self.gain
        return replace(data, table=replace(data.table, X=Z))

    def to_user(self, weights: Array) -> Array:
        W = weights.reshape(-1, len(self.gain) + 1)
        slopes = W[:, 1:] * self.gain
        return np.column_stack([W[:, 0] - slopes @ self.center, slopes]).reshape(weights.shape)

    def from_user(self, weights: Array) -> Array:
        W = weights.reshape(-1, len(self.gain) + 1)
        slopes = W[:, 1:] / np.where(self.gain > 0, self.gain, np.inf)
        return np.column_stack([W[:, 0] + W[:, 1:] @ self.center, slopes]).reshape(weights.shape)


@dataclass(frozen=True)
class ModelPrior:
    """One Gaussian for each of a model's vectors.

    `mean` is like ``weights_``, in the user's units. `root` is a root of one vector's covariance
    in `units`: upper triangular, or a diagonal. `alpha` is as in ``alpha_``.
    """

    mean: Array
    root: Array
    units: Units
    flat_bias: bool
    is_stated: bool
    alpha: float | None = None

    @property
    def root_matrix(self) -> Matrix:
        return np.diag(self.root) if self.root.ndim == 1 else self.root

    def normalized(self, family: Family) -> NormalizedPrior:
        """On the weights that the family fits, in `units`."""
        root = self.root
        whitener = 1 / root if root.ndim == 1 else solve_triangular(root, np.eye(len(root)))
        if self.flat_bias:
            whitener[0] = 0  # what remains is the marginal of the other weights
        mean = family.contract(self.units.from_user(self.mean))
        return NormalizedPrior(whitener, mean.reshape(family.n_vectors, -1))

    def with_alpha(self, alpha: float) -> "ModelPrior":
        return replace(self, root=self.root / np.sqrt(alpha), alpha=alpha)

    def gaussian(self) -> Gaussian:
        """In the user's units, over the weights that have a proper prior."""
        mean, root = self._in_user_units()
        covered = slice(int(self.flat_bias), None)
        root = np.kron(np.eye(mean.size // len(root)), root[covered, covered])
        return Gaussian.from_root(mean[..., covered].ravel(), root)

    def shared_vector(self) -> Gaussian:
        """The mean of softmax's K vectors. No data bear on it, so it keeps this distribution."""
        means, root = self._in_user_units()
        mean = means.mean(axis=0)
        if self.flat_bias:
            mean[0], root[0] = 0, np.eye(1, len(root))
        return Gaussian.from_root(mean, root / np.sqrt(len(means)))

    def _in_user_units(self) -> tuple[Array, Matrix]:
        mean = self.units.to_user(self.units.from_user(self.mean))
        return mean, self.units.to_user(self.root_matrix.T).T


def stated_prior(mean: Array, root: Array, flat_bias: bool) -> ModelPrior:
    """N(mean, root @ root.T), in the user's units."""
    D = len(root) - 1
    return ModelPrior(mean, root, Units(np.zeros(D), np.ones(D)), flat_bias, is_stated=True)


def read_root(prior_covariance: ArrayLike | None, names: list[str]) -> Array:
    """A root of the covariance of the weights with these names: upper triangular, or a diagonal."""
    M = len(names)
    if prior_covariance is None:
        return np.ones(M)
    axes = [names] if np.array(prior_covariance, object).ndim < 2 else [names, names]
    S0 = read_named(prior_covariance, "prior_covariance (bias first)", *axes)
    if S0.ndim == 1 and (S0 > 0).all():
        return np.sqrt(S0)
    return Gaussian(np.zeros(M), np.diag(S0) if S0.ndim == 1 else S0).root
