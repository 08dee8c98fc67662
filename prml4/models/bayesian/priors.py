"""The classes that hold a Bayesian model's prior, and the prior that a user states.

A model stores a `ModelPrior`. For a fit, that gives the `Units` that scale the columns, and a
`PriorWithDensity` on the weights of those scaled columns.
"""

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
class PriorWithDensity(GaussianPrior):
    """A solver's `GaussianPrior` that also has a density, as the evidence needs.

    Its root is diagonal or upper triangular. A row of zeros there is a flat prior of density 1.
    """

    mean: Matrix

    def scaled(self, alpha: float) -> "PriorWithDensity":
        """This prior with its precision multiplied by alpha."""
        return PriorWithDensity(np.sqrt(alpha) * self.precision_root, self.mean)

    def whiten(self, offsets: Array) -> Array:
        """Offsets from the mean, flat along the last axis, in the prior's standard deviations."""
        vectors = offsets.reshape(-1, len(self.precision_root))
        z = (
            vectors * self.precision_root
            if self.precision_root.ndim == 1
            else vectors @ self.precision_root.T
        )
        return z.reshape(offsets.shape)

    def log_density(self, w: Vector) -> float:
        z = self.whiten(w - self.mean.ravel())
        diagonal = np.abs(
            self.precision_root if self.precision_root.ndim == 1 else self.precision_root.diagonal()
        )
        log_height = np.log(diagonal[diagonal > 0] / np.sqrt(2 * np.pi)).sum()
        return float(len(z) // len(self.precision_root) * log_height - z @ z / 2)


@dataclass(frozen=True)
class Units:
    """The scaled columns (X - center) * gain, on which the default prior is simple.

    They are the table that the solvers are given. `gain` divides by a column's spread and also
    multiplies by the prior's width, so each slope's prior starts from N(0, 1). For a stated prior
    the columns are X itself. A gain of 0 leaves a column out. Weights lie along the last axis, bias
    first, as one vector or several in a row.
    """

    center: Vector
    gain: Vector

    def convert(self, data: Training) -> Training:
        """The data with its columns scaled."""
        if not self.center.any() and (self.gain == 1).all():
            return data
        Z = data.X - self.center
        Z *= self.gain
        return replace(data, table=replace(data.table, X=Z))

    def to_user(self, weights: Array) -> Array:
        """The weights of the user's columns, from those of the scaled columns."""
        W = weights.reshape(-1, len(self.gain) + 1)
        slopes = W[:, 1:] * self.gain
        return np.column_stack([W[:, 0] - slopes @ self.center, slopes]).reshape(weights.shape)

    def from_user(self, weights: Array) -> Array:
        """The weights of the scaled columns, from those of the user's columns."""
        W = weights.reshape(-1, len(self.gain) + 1)
        slopes = W[:, 1:] / np.where(self.gain > 0, self.gain, np.inf)
        return np.column_stack([W[:, 0] + W[:, 1:] @ self.center, slopes]).reshape(weights.shape)


@dataclass(frozen=True)
class ModelPrior:
    """The prior that a Bayesian model stores: the same Gaussian spread for each of its vectors.

    `mean` is shaped like ``weights_``, in the user's units. One vector's covariance, in `units`, is
    C C^T for C = `covariance_root`, which is upper triangular or a diagonal. `alpha` is as in
    ``alpha_``.
    """

    mean: Array
    covariance_root: Array
    units: Units
    flat_bias: bool
    is_stated: bool
    alpha: float | None = None

    @property
    def root_matrix(self) -> Matrix:
        return (
            np.diag(self.covariance_root)
            if self.covariance_root.ndim == 1
            else self.covariance_root
        )

    def for_solver(self, family: Family) -> PriorWithDensity:
        """This prior on the weights of the scaled columns or, for softmax, on their contrasts."""
        root = self.covariance_root
        whitener = 1 / root if root.ndim == 1 else solve_triangular(root, np.eye(len(root)))
        if self.flat_bias:
            whitener[0] = 0  # what remains is the marginal of the other weights
        mean = family.vector_from_weights(self.units.from_user(self.mean))
        return PriorWithDensity(whitener, mean.reshape(family.n_vectors, -1))

    def with_alpha(self, alpha: float) -> "ModelPrior":
        """This prior with its precision multiplied by alpha."""
        return replace(self, covariance_root=self.covariance_root / np.sqrt(alpha), alpha=alpha)

    def gaussian(self) -> Gaussian:
        """This prior as ``prior_`` shows it: in the user's units, and without a flat bias."""
        mean, root = self._in_user_units()
        covered = slice(int(self.flat_bias), None)
        root = np.kron(np.eye(mean.size // len(root)), root[covered, covered])
        return Gaussian.from_root(mean[..., covered].ravel(), root)

    def shared_vector(self) -> Gaussian:
        """The prior of the mean of softmax's K vectors. No data bear on it, so it never changes."""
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
