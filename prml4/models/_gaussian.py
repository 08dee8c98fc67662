"""Sections 4.2.1 and 4.2.2."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import linalg

from .._validation import Table, Training
from ..core._arrays import Array, Matrix, Vector
from ..core.discriminants import gaussian_weights
from ..core.gaussian import Gaussian
from ..core.moments import class_moments
from ._base import by_blocks, linear_scores
from ._covariance import require_room_for_covariances, require_spare_rows, usable_columns
from ._generative import Generative

_FAR = 1e5  # a squared Mahalanobis length; scores this large still leave eleven digits


class GaussianClassifier(Generative):
    """A Gaussian density for each class: linear or quadratic discriminant analysis.

    Parameters
    ----------
    shared : one covariance for all classes (LDA), or one each (QDA)
    covariance : "full", "diagonal" or "spherical"
    priors : K probabilities in the order of ``classes_``, a dict by label, or None for (4.73)
    ridge : added to each variance
    unbiased : divide by N - K, or by N_k - 1, where maximum likelihood divides by N or N_k
    missing : "raise", or "marginalize" to predict from the inputs that are not NaN

    Attributes
    ----------
    priors_, means_, covariances_ : (K,), (K, D) and (K, D, D)
    coef_, intercept_ : if shared, (4.66) and (4.67) for two classes, (4.69) and (4.70) for more

    Examples
    --------
    >>> model = GaussianClassifier().fit([[0], [2], [4], [6]], ["a", "a", "b", "b"])
    >>> model.coef_.tolist(), model.intercept_.tolist()
    ([[4.0]], [-12.0])
    """

    def __init__(
        self,
        *,
        shared: bool = True,
        covariance: str = "full",
        priors: Any = None,
        ridge: float = 0.0,
        unbiased: bool = False,
        missing: str = "raise",
    ) -> None:
        self.shared = shared
        self.covariance = covariance
        self.priors = priors
        self.ridge = ridge
        self.unbiased = unbiased
        self.missing = missing

    def _fit(self, data: Training) -> None:
        self._require_flags("shared")
        self._require_option("covariance", "full", "diagonal", "spherical")
        require_room_for_covariances(data)
        if self._allows_missing:
            data.table.refuse(
                np.isnan(data.X),
                "GaussianClassifier predicts from incomplete rows, but fits only to complete "
                "ones. Drop the row, or use NaiveBayes.",
            )
        diagonal = self.covariance != "full"
        moments = class_moments(data.X, data.t, data.counts, diagonal=diagonal)
        K, D = moments.means.shape
        if self.unbiased:
            require_spare_rows(data, moments, self.shared)
        Sigma = moments.covariances(shared=self.shared, unbiased=self.unbiased)
        if self.covariance == "spherical":
            Sigma = Sigma.mean(axis=-1, keepdims=True)
        Sigma = Sigma[..., None] * np.eye(D) if diagonal else Sigma
        Sigma = Sigma.reshape(-1, D, D) + self.ridge * np.eye(D)
        self._kept = usable_columns(data, moments.means, Sigma, ridge=self.ridge, diagonal=diagonal)
        self.means_, self.covariances_ = moments.means, np.broadcast_to(Sigma, (K, D, D)).copy()
        self._complete = None if self.shared else self._densities(self._kept)
        if self.shared:
            W, w0 = self._weights(self._kept, exact=K > 2)
            self._set_linear(np.column_stack([w0, W]))  # (4.66), (4.67)
            self._stable = self._weights(self._kept)

    def _weights(self, columns: Array, exact: bool = False) -> tuple[Matrix, Vector]:
        """Weights (K, D) and biases (K,) from the given columns alone.

        Those of (4.69) and (4.70) share a part that grows as the square of the data's offset.
        Unless `exact`, that part is left out once it is large.
        """
        means, Sigma = self.means_[:, columns], self.covariances_[0][np.ix_(columns, columns)]
        W = np.zeros_like(self.means_)
        W[:, columns], w0 = gaussian_weights(means, Sigma, self.priors_)
        if not exact and abs(w0[0]) > _FAR:
            W[:, columns], w0 = gaussian_weights(means - means[0], Sigma, self.priors_)
            w0 -= W @ self.means_[0]
        return W, w0

    def _class_weights(self) -> Matrix:
        return np.column_stack(self._stable[::-1])

    def _densities(self, columns: Array) -> list[Gaussian]:
        """A Gaussian's marginal keeps the chosen entries of its mean and covariance."""
        pairs = zip(self.means_, self.covariances_, strict=True)
        return [Gaussian(mean[columns], Sigma[np.ix_(columns, columns)]) for mean, Sigma in pairs]

    def _log_joint(self, table: Table) -> Matrix:
        if not hasattr(self, "coef_"):
            return super()._log_joint(table)

        def scores(X: Matrix, seen: Array) -> Matrix:
            weights = self._stable if len(seen) == len(self._kept) else self._weights(seen)
            return linear_scores(X, *weights)

        return self._by_pattern(scores, table.X, np.log(self.priors_))

    def _log_densities(self, table: Table) -> Matrix:
        def logs(X: Matrix, seen: Array) -> Matrix:
            densities = (len(seen) == len(self._kept) and self._complete) or self._densities(seen)
            X = X if len(seen) == X.shape[1] else X[:, seen]
            return by_blocks(
                lambda rows: np.array([p.log_density(rows) for p in densities]).T, X, 2 * len(seen)
            )

        return self._by_pattern(logs, table.X, 0.0)

    def _by_pattern(
        self, function: Callable[[Matrix, Array], Matrix], X: Matrix, nothing_seen: Any
    ) -> Matrix:
        """function(rows, columns seen), once for each pattern of missing inputs."""
        if not (self._allows_missing and np.isnan(X).any()):
            return function(X, self._kept)
        patterns, which = np.unique(np.isnan(X)[:, self._kept], axis=0, return_inverse=True)
        groups = np.split(np.argsort(which.ravel()), np.bincount(which.ravel()).cumsum()[:-1])
        result = np.empty((len(X), len(self.classes_)))
        for missing, rows in zip(patterns, groups, strict=True):
            seen = self._kept[~missing]
            result[rows] = function(np.nan_to_num(X[rows]), seen) if len(seen) else nothing_seen
        return result

    def _sample(self, t: Array, rng: np.random.Generator) -> Matrix:
        X, kept = self.means_[t], self._kept
        for k, density in enumerate(self._densities(kept)):
            offsets = density.sample(int(np.count_nonzero(t == k)), rng) - density.mean
            # Regression on the kept columns returns them, and rebuilds any that were left out.
            factor = linalg.cho_factor(density.covariance)
            X[t == k] += offsets @ linalg.cho_solve(factor, self.covariances_[k][kept])
        return X
