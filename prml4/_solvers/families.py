"""The families: the likelihoods that can be fitted, each with the shape of its weights.

As in R's glm, a family says how weights turn into an error and into probabilities. `Binary` is the
family of one activation and two classes, and `Softmax` that of K classes.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..core import likelihoods
from ..core._arrays import Array, Matrix, Vector
from ..core.activations import log_normal_cdf, normal_cdf
from ..core.likelihoods import Likelihood, Terms
from ..core.objectives import (
    Evaluation,
    Objective,
    Prior,
    RowSum,
    SoftmaxObjective,
    glm_error,
    one_of_k,
    softmax_error,
)
from .links import CheckedLikelihood, find_midpoint, walk_tail

_SECOND_CLASS = np.array([[0.0], [1.0]])
_FURTHEST = 1e100  # the square of this activation is still finite


@dataclass(frozen=True)
class Binary:
    """Two classes and one vector of weights. Each label is flipped with probability `noise`.

    `probability`, `log_probability` and `slope` take activations of any shape, and labels 0 or 1
    that broadcast against them.
    """

    name: str
    noiseless: Likelihood
    most_curvature: float  # the largest second derivative of one point's error
    midpoint: float = 0.0  # the activation at which both classes are equally probable
    is_log_concave: bool = True
    noise: float = 0.0
    n_vectors = 1

    @staticmethod
    def of(likelihood: Likelihood) -> "Binary":
        """The family of a likelihood. It raises unless that is one, with the right derivatives."""
        for ours in LOGISTIC, PROBIT:
            if likelihood is ours.noiseless:
                return ours
        if not callable(likelihood):
            raise ValueError(
                "likelihood must be a function of activations and targets, such as "
                f"prml4.core.likelihoods.probit, not {likelihood!r}."
            )
        midpoint = find_midpoint(likelihood)
        left, right = walk_tail(likelihood, midpoint, 1), walk_tail(likelihood, midpoint, 0)
        return Binary(
            name=getattr(likelihood, "__name__", type(likelihood).__name__),
            noiseless=CheckedLikelihood(likelihood, midpoint, left.end, right.end),
            most_curvature=max(left.most_curvature, right.most_curvature),
            midpoint=midpoint,
            is_log_concave=left.is_convex and right.is_convex,
        )

    def with_noise(self, rate: float) -> "Binary":
        """This family, with each label flipped with probability `rate`."""
        if not rate:
            return self
        return Binary(self.name, self.noiseless, self.most_curvature, self.midpoint, False, rate)

    @property
    def likelihood(self) -> Likelihood:
        return (
            likelihoods.with_label_noise(self.noiseless, self.noise)
            if self.noise
            else self.noiseless
        )

    @property
    def gives_odds(self) -> bool:
        """Whether exp(weight) is an odds ratio."""
        return self == LOGISTIC

    def probability(self, a: Array, t: ArrayLike) -> Array:
        return np.exp(self.log_probability(a, t))

    def log_probability(self, a: Array, t: ArrayLike) -> Array:
        if isinstance(self.likelihood, CheckedLikelihood):
            return -self.likelihood.error(a, t)
        return -self._terms(a, t).error

    def slope(self, a: Array, t: ArrayLike) -> Array:
        """The derivative of the error, -ln p(t | a), with respect to a."""
        if isinstance(self.likelihood, CheckedLikelihood):
            return self.likelihood.slope(a, t)
        return self._terms(a, t).slope

    def error(
        self, v: Vector, Phi: Matrix, t: Vector, counts: Vector | None, hessian: bool
    ) -> Evaluation:
        """The summed error of these rows at the weights v, with its gradient and Hessian."""
        likelihood = self.likelihood
        if counts is not None:
            likelihood = likelihoods.with_counts(likelihood, counts)
        return glm_error(v, Phi, t, likelihood, hessian)

    def objective(
        self, Phi: Matrix, t: Array, prior: Prior | None, counts: Vector | None
    ) -> RowSum:
        """The same error with a prior, as the object that an estimator's `objective` returns."""
        return Objective(Phi, t, self.likelihood, prior=prior, sample_weight=counts)

    def by_class(self, v: Array) -> Array:
        """Weights (..., 2, M) for each class, from vectors v along the last axis."""
        return v[..., None, :] * _SECOND_CLASS

    def weights_from_vector(self, v: Array) -> Array:
        """The model's weights from the flat vector. With two classes they are the same."""
        return v

    def vector_from_weights(self, w: Array) -> Vector:
        """The flat vector from the model's weights. With two classes they are the same."""
        return w

    def _terms(self, a: Array, t: ArrayLike) -> Terms:
        a, t = np.broadcast_arrays(np.asarray(a, dtype=float), np.asarray(t, dtype=float))
        terms = self.likelihood(a.ravel().clip(-_FURTHEST, _FURTHEST), t.ravel())
        return Terms(*(term.reshape(a.shape) for term in terms))


class Logistic(Binary):
    """The logistic family, with closed forms that are quick and keep float32 as float32."""

    def probability(self, a: Array, t: ArrayLike) -> Array:
        with np.errstate(over="ignore"):
            return 1 / (1 + np.exp(-_signs(t, a) * a))

    def log_probability(self, a: Array, t: ArrayLike) -> Array:
        margin = _signs(t, a) * a
        return np.minimum(margin, 0) - np.log1p(np.exp(-np.abs(margin)))

    def slope(self, a: Array, t: ArrayLike) -> Array:
        signs = _signs(t, a)
        with np.errstate(over="ignore"):
            return -signs / (1 + np.exp(signs * a))


class Probit(Binary):
    """The probit family, with closed forms that are quick and keep float32 as float32."""

    def probability(self, a: Array, t: ArrayLike) -> Array:
        return normal_cdf(_signs(t, a) * a)

    def log_probability(self, a: Array, t: ArrayLike) -> Array:
        log_p = log_normal_cdf(_signs(t, a) * a)
        return np.maximum(log_p, np.finfo(log_p.dtype).min)

    def slope(self, a: Array, t: ArrayLike) -> Array:
        signs = _signs(t, a)
        return -signs * likelihoods.density_over_cdf(signs * a)


def _signs(t: ArrayLike, a: Array) -> Array:
    """-1 and 1 for the labels 0 and 1, as floats no wider than the activations."""
    return np.asarray(2 * np.asarray(t) - 1.0, dtype=np.result_type(a, np.float32))


LOGISTIC = Logistic("logistic", likelihoods.logistic, most_curvature=1 / 4)
PROBIT = Probit("probit", likelihoods.probit, most_curvature=1.0)


class Softmax:
    """The family of K classes, fitted as K - 1 vectors V, with the weights W = contrasts @ V.

    Adding one vector to every w_k changes no probability, so the full Hessian is singular. The
    contrasts are orthonormal: they remove that freedom, and leave a prior as it is. The weights
    then sum to zero over the classes. If `anchored`, they are reported against class 0 instead.
    """

    name = "logistic"
    most_curvature = 1 / 2
    midpoint = 0.0
    is_log_concave = True
    noise = 0.0
    gives_odds = True

    def __init__(self, K: int, anchored: bool = False) -> None:
        self.n_vectors, self.anchored = K - 1, anchored
        # Each class against a share of class 0, centred. This share makes the columns orthonormal.
        self._share_of_first = 1 / (1 + K**0.5)
        against = np.vstack([np.full(K - 1, -self._share_of_first), np.eye(K - 1)])
        self.contrasts = against - against.mean(axis=0)

    def error(
        self, v: Vector, Phi: Matrix, t: Vector, counts: Vector | None, hessian: bool
    ) -> Evaluation:
        """The summed error of these rows, with its gradient and Hessian in the contrasts v."""
        K, M, share = self.n_vectors + 1, Phi.shape[1], self._share_of_first
        W, T = self.by_class(v), one_of_k(t, K).astype(float)
        if hessian:  # its many products are quickest on a built matrix, stored by columns
            Phi = np.asfortranarray(Phi)
        E, g, H = softmax_error(W, Phi, T, 1.0 if counts is None else counts, hessian)
        if hessian:  # it sums to zero over the classes, so the contrasts' centring drops out
            H = H.reshape(K, M, K * M)
            H = (H[1:] - share * H[0]).reshape(len(v), K, M)
            H = (H[:, 1:] - share * H[:, :1]).reshape(len(v), len(v))
        return Evaluation(E, self.vector_from_weights(g.reshape(K, M)), H)

    def objective(
        self, Phi: Matrix, t: Array, prior: Prior | None, counts: Vector | None
    ) -> RowSum:
        T = one_of_k(t, self.n_vectors + 1)
        return SoftmaxObjective(Phi, T, prior=prior, sample_weight=counts)

    def by_class(self, v: Array) -> Array:
        """Weights (..., K, M) for each class, from vectors v along the last axis."""
        return self.contrasts @ v.reshape(*v.shape[:-1], self.n_vectors, -1)

    def weights_from_vector(self, v: Array) -> Array:
        """The model's weights (..., K, M), from flat contrasts v along the last axis."""
        W = self.by_class(v)
        return W - W[..., :1, :] if self.anchored else W

    def vector_from_weights(self, W: Array) -> Vector:
        """The flat vector of contrasts, from the model's weights (K, M)."""
        return (self.contrasts.T @ W).ravel()


Family: TypeAlias = Binary | Softmax
