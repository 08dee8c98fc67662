"""Sections 4.1.4 to 4.1.6."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from ..._input import LabelsLike, TableLike, in_order, read_array
from ..._sklearn.estimator import column_labels
from ..._sklearn.fitted import derived
from ..._sklearn.parameters import require_number
from ..._sklearn.pipelines import Transformer
from ..._solvers.moments import moments_by_blocks
from ...core._arrays import Array, Matrix, Vector
from ...core.discriminants import fisher_direction, fisher_directions
from ...core.moments import between_class_scatter
from ..base import Linear, Probabilistic
from ..generative.covariance import is_regular, require_room_for_covariances, usable_columns
from ..generative.gaussians import FAR, Planes

_MOST_CRITERION = 1e20  # beyond it, fewer than five digits of the next direction are right


@dataclass(kw_only=True, eq=False, repr=False)
class FisherDiscriminant(Linear, Probabilistic, Transformer):
    """Fisher's projection, and a classifier that fits Gaussians of one covariance to it.

    Parameters
    ----------
    n_components : how many directions to keep, or None for all min(K - 1, D)
    ridge : added to each variance; that is, S_W gains N * ridge on its diagonal

    Attributes
    ----------
    directions_ : (D, n) unit columns, best first, with the last class's mean above the first's
    criterion_ : (n,) J along each, with S_B of (4.46); for two classes N1 N2 / N times (4.26)
    means_ : (K, D)
    coef_, intercept_ : the classifier's weights on X, which you may change. They and
        ``criterion_`` follow any change that you make to ``directions_`` or ``means_``

    Examples
    --------
    >>> from prml4 import FisherDiscriminant
    >>> from prml4.datasets import load_iris
    >>> iris = load_iris()
    >>> FisherDiscriminant().fit(iris.X, iris.y).criterion_.round(2).tolist()
    [32.19, 0.29]
    """

    n_components: int | None = None
    ridge: float = 0.0

    def transform(self, X: TableLike) -> Matrix:
        """The projections (N, n) of the rows on the directions."""
        y = self._read(X).X @ self.directions_  # (4.20), (4.39)
        return self._output(y, X)

    def fit_transform(
        self, X: TableLike, y: LabelsLike, sample_weight: ArrayLike | None = None
    ) -> Matrix:
        """`fit`, then `transform` the same rows."""
        return self.fit(X, y, sample_weight).transform(X)

    def get_feature_names_out(self, input_features: Iterable[str] | None = None) -> Array:
        """A name for each projection."""
        self._input_names(input_features)
        return np.array([f"fisher{j}" for j in range(len(self.criterion_))], dtype=object)

    @derived
    def criterion_(self) -> Vector:
        """J along each of the directions (n,)."""
        return self._criterion

    def learn(self, X: Matrix, t: Array, counts: Vector | None) -> None:
        """Find the directions, and fit Gaussians to the projections on them."""
        data = self._training(X, t, counts)
        require_room_for_covariances(data)
        moments = moments_by_blocks(X, t, counts)
        N, (K, D) = data.total, moments.means.shape
        Sigma = moments.within_class_scatter / N + self.ridge * np.eye(D)
        kept = usable_columns(data, moments.means, Sigma[None], ridge=self.ridge)
        most = min(K - 1, len(kept))
        n = self.n_components or most
        if n > most:
            raise ValueError(
                f"n_components is {n}, but {K} classes and {len(kept)} independent columns give "
                f"at most {most}. Lower it."
            )
        # Dividing the class sizes and S_W by N changes neither the directions nor J.
        self._priors, self._covariance = moments.counts / N, Sigma
        W = np.zeros((D, n))
        W[kept] = best_directions(self._priors, moments.means[:, kept], Sigma[kept][:, kept], n)
        W /= np.linalg.norm(W, axis=0)
        W *= np.where((moments.means[-1] - moments.means[0]) @ W < 0, -1, 1)
        self.directions_, self.means_ = W.copy(), moments.means.copy()
        self._classify_along(W, moments.means)
        if n > 1 and self._criterion[0] > _MOST_CRITERION:
            raise ValueError(
                f"Some classes lie over {_MOST_CRITERION**0.5:g} standard deviations apart, which "
                "hides every direction but the first. Set n_components=1, or use "
                "GaussianClassifier."
            )

    def scores(self, X: Matrix) -> Array:
        """ln p(x, class) as (N, K), up to a term that all the classes share, or the log odds."""
        return self._gaussians.scores(X) if self._has_own_weights() else super().scores(X)

    def _check_parameters(self) -> None:
        require_number("n_components", self.n_components, None, positive=True, whole=True)
        require_number("ridge", self.ridge)

    def _classify_along(self, W: Matrix, means: Matrix) -> None:
        s_W = W.T @ self._covariance @ W  # (4.47)
        projected_means = means @ W  # (4.23), (4.49)
        s_B = between_class_scatter(self._priors, projected_means)  # (4.48)
        self._criterion = s_B.diagonal() / s_W.diagonal()
        self._followed = W, means
        self._gaussians = Planes(means, W, s_W, self._priors, origin=0)
        weights = self._gaussians.weights
        self.weights_ = weights[0] if len(weights) == 1 else weights

    def _require_fitted(self) -> None:
        """Check that there is a fit, and refit the Gaussians if the user has changed an attribute.

        Every use of a fit calls this first, so none sees a stale classifier.
        """
        super()._require_fitted()
        W = in_order(self.directions_, "directions_", column_labels(self), None)
        means = in_order(self.means_, "means_", self.classes_, column_labels(self))
        if all(map(np.array_equal, (W, means), self._followed)):
            return
        if self._covariance is None:
            raise ValueError("This pickle lacks S_W. Fit again to change directions_ or means_.")
        n = np.shape(W)[-1] if np.ndim(W) == 2 else 1
        W = read_array(W, "directions_", (self.n_features_in_, max(n, 1)))
        if not is_regular(W.T @ self._covariance @ W):
            raise ValueError("directions_ must be independent, and the rows must vary along each.")
        self._classify_along(W, read_array(means, "means_", (len(self.classes_), len(W))))

    def _has_own_weights(self) -> bool:
        """Whether the weights are still the Gaussians', which know them to more digits."""
        self._require_fitted()
        return self._gaussians is not None and np.array_equal(self._planes, self._gaussians.weights)

    def _boundary(self, j: int, k: int) -> Vector:
        if self._has_own_weights():
            return self._gaussians.boundary(j, k)
        return super()._boundary(j, k)


def best_directions(priors: Vector, means: Matrix, S_W: Matrix, n: int) -> Matrix:
    """Fisher's n directions (D, n), of any length and sign."""
    if len(means) == 2:
        w = fisher_direction(means[1], means[0], S_W)
        if w.any():  # with equal means, any direction will do
            return w[:, None] / np.abs(w).max()
    offsets = means - means[priors.argmax()]
    W, J = fisher_directions(between_class_scatter(priors, offsets), S_W, n)
    return W if n == 1 or J[0] < FAR else directions_by_roots(priors, offsets, S_W, n)


def directions_by_roots(priors: Vector, means: Matrix, S_W: Matrix, n: int) -> Matrix:
    """Fisher's directions from a square root of S_B, which keeps more digits beside a far class."""
    L = linalg.cholesky(S_W, lower=True)
    root = np.sqrt(priors)[:, None] * (means - priors @ means / priors.sum())
    U = linalg.svd(linalg.solve_triangular(L, root.T, lower=True), full_matrices=False)[0]
    W = linalg.solve_triangular(L.T, U[:, :n])
    return W / np.abs(W).max(axis=0)
