"""What a Bayesian fit stores: a posterior over the weights, and its answers to questions."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ..._solvers.blocks import by_blocks
from ..._solvers.design import with_bias
from ..._solvers.families import Binary, Family
from ...core._arrays import Array, Matrix
from ...core._seeds import Seed
from ...core.activations import softmax
from ...core.gaussian import Gaussian
from ...core.path import Path
from ...core.sampling import Draws
from ..intervals import (
    around,
    class_intervals,
    normal_quantile,
    probability_intervals,
    standard_errors,
)
from .diagnostics import Diagnostics
from .distributions import Distribution, mapped, moved
from .priors import ModelPrior
from .sampling import USUAL_DRAWS
from .stream import Stream

Self = TypeVar("Self", bound="Posterior")


@dataclass(frozen=True)
class Posterior:
    """A distribution over a model's weights, in the user's units, and what it predicts.

    `over_weights` is over ``weights_.ravel()``. `over_vector` is over the family's flat vector, in
    the same units. For two classes they are the same. For softmax the vector holds the contrasts,
    and the weights also include a part that all the classes share. That part may be so wide that
    its rounding swamps the contrasts, so their spread is stored apart, as `vector_spread`, whose
    own mean is ignored.
    """

    family: Family
    over_weights: Distribution
    vector_spread: Distribution
    to_mode: Array  # the mode less the mean, in the shape of weights_
    seed: int  # drawn once for each batch, so that a random_state of None still predicts steadily

    @staticmethod
    def at_zero(family: Family, shape: tuple[int, ...]) -> Posterior:
        """Certain that every weight is 0. Assignments to a model with no fit start from this."""
        zeros = np.zeros(shape)
        q = Gaussian.from_root(zeros.ravel(), np.zeros((zeros.size, zeros.size)))
        return Posterior(family, q, q, zeros, seed=0).with_distribution(q)

    @property
    def weights(self) -> Array:
        return self.over_weights.mean.reshape(self.to_mode.shape)

    @property
    def standard_errors(self) -> Array:
        return standard_errors(self.over_weights.root, self.to_mode.shape)

    @property
    def over_vector(self) -> Distribution:
        """The distribution of the weights or, for softmax, of their contrasts."""
        return moved(self.vector_spread, self.family.vector_from_weights(self.weights))

    def with_weights(self: Self, weights: Array) -> Self:
        """This posterior, moved so that these weights are its mean."""
        return replace(self, over_weights=moved(self.over_weights, weights))

    def with_distribution(self: Self, q: Distribution) -> Self:
        """This posterior, with q as its distribution over ``weights_.ravel()``."""
        shape = self.to_mode.shape
        over_vector = mapped(
            q, lambda W: np.array([self.family.vector_from_weights(w.reshape(shape)) for w in W])
        )
        return replace(
            self, over_weights=moved(q, q.mean), vector_spread=over_vector, to_mode=np.zeros(shape)
        )

    def draws(self, n_samples: int | None, random_state: Seed) -> Array:
        """Draws (S, *weights_.shape) of the weights, less any vector that all the classes share."""
        q = self.over_vector
        if isinstance(q, Draws):
            return self.family.weights_from_vector(q.draws)
        seed = random_state if isinstance(random_state, int | np.integer) else self.seed
        return self.family.weights_from_vector(q.sample(n_samples or USUAL_DRAWS, seed))

    def activation_moments(self, X: Matrix) -> tuple[Array, Array]:
        """The mean and variance (N,) of each row's activation.

        For softmax they are (N, K), and of each activation less the mean of the K.
        """
        q, family = self.over_vector, self.family
        if isinstance(family, Binary):
            both = by_blocks(lambda rows: np.transpose(q.project(with_bias(rows))), X, X.shape[1])
            return both[:, 0], both[:, 1]
        roots = np.moveaxis(family.weights_from_vector(q.root.T), 0, -1)

        def variances(rows: Matrix) -> Matrix:
            return ((with_bias(rows) @ roots) ** 2).sum(axis=-1).T

        means = with_bias(X) @ family.weights_from_vector(q.mean).T
        return means, by_blocks(variances, X, roots[:, 0].size)

    def probability_intervals(
        self, X: Matrix, level: float, n_samples: int | None, random_state: Seed
    ) -> Array:
        """The central interval (N, K, 2) of each class's probability."""
        q, family = self.over_vector, self.family
        if isinstance(q, Gaussian) and isinstance(family, Binary):
            return probability_intervals(X, q.mean, q.root, family, level)
        W = self.draws(n_samples, random_state)

        def of_block(rows: Matrix) -> Array:
            a = np.tensordot(with_bias(rows), W, (1, -1))
            if isinstance(family, Binary):
                return class_intervals(_central_interval(a, level, axis=1), family)
            return _central_interval(softmax(a), level, axis=1)

        return by_blocks(of_block, X, W[..., 0].size)


@dataclass(frozen=True)
class FittedPosterior(Posterior):
    """A posterior, with the record of the fit that found it."""

    prior: ModelPrior
    diagnostics: Diagnostics
    log_likelihood: float
    path: Path
    stream: Stream
    fitted_moments: Matrix  # to tell whether the user has changed the posterior

    @property
    def n_iter(self) -> int:
        return int(self.path.iterations[-1])

    @property
    def was_changed(self) -> bool:
        return not np.allclose(moments(self.over_weights), self.fitted_moments, rtol=1e-12, atol=0)

    @property
    def for_next_batch(self) -> Distribution:
        """The distribution whose mean and covariance make the next batch's prior."""
        root = self.diagnostics.root_for_next_batch
        if root is None:
            return self.over_vector
        return Gaussian.from_root(self.over_vector.mean, self.prior.units.to_user(root.T).T)

    def with_distribution(self, q: Distribution) -> FittedPosterior:
        diagnostics = replace(self.diagnostics, root_for_next_batch=None)
        return replace(super().with_distribution(q), diagnostics=diagnostics)


def moments(q: Distribution) -> Matrix:
    """The means of q (row 0) and its standard deviations (row 1)."""
    return np.array([q.mean, np.hypot.reduce(q.root, axis=1, initial=0)])


def credible_intervals(q: Distribution, level: float) -> Matrix:
    """Each weight's central interval (M, 2), with NaN for a weight that is fixed."""
    errors = standard_errors(q.root, q.mean.shape)
    if isinstance(q, Gaussian):
        return around(q.mean, errors, level)
    return np.where(np.isnan(errors[:, None]), np.nan, _central_interval(q.draws, level, axis=0))


def _central_interval(draws: Array, level: float, axis: int) -> Array:
    """The ends of the central interval of the draws, along a new last axis."""
    normal_quantile(level)  # it checks the level
    return np.moveaxis(np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=axis), 0, -1)
