"""Sections 4.2.1 and 4.2.2."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..._exceptions import listing
from ..._input import Accepts, LabelsLike, TableLike, Training, read_named
from ..._sklearn.estimator import column_labels
from ..._sklearn.parameters import require_flag, require_number, require_option
from ..._solvers.moments import moments_by_blocks
from ...core._arrays import Array, Matrix, Vector
from .base import Generative, Priors, learn_priors, read_priors
from .covariance import (
    is_regular,
    require_room_for_covariances,
    require_spare_rows,
    rounding,
    usable_columns,
)
from .gaussians import ClassGaussians


@dataclass(kw_only=True, eq=False, repr=False)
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
    priors_, means_, covariances_ : (K,), (K, D) and (K, D, D); change them, and the model follows
    coef_, intercept_ : if shared, (4.66) and (4.67) for two classes, (4.69) and (4.70) for more

    Examples
    --------
    >>> from prml4 import GaussianClassifier
    >>> model = GaussianClassifier().fit([[0], [2], [4], [6]], ["a", "a", "b", "b"])
    >>> model.coef_.tolist(), model.intercept_.tolist()
    ([[4.0]], [-12.0])
    """

    shared: bool = True
    covariance: str = "full"
    priors: Priors = None
    ridge: float = 0.0
    unbiased: bool = False
    missing: str = "raise"

    def learn(self, X: Matrix, t: Array, counts: Vector | None) -> None:
        """Estimate the priors, the means and the covariances."""
        data = self._training(X, t, counts)
        require_room_for_covariances(data)
        self.priors_ = learn_priors(self.priors, data)
        diagonal = self.covariance != "full"
        moments = moments_by_blocks(X, t, counts, diagonal=diagonal)
        K, D = moments.means.shape
        if self.unbiased:
            require_spare_rows(data, moments, self.shared)
        Sigma = moments.covariances(shared=self.shared, unbiased=self.unbiased)
        if self.covariance == "spherical":
            Sigma = Sigma.mean(axis=-1, keepdims=True)
        Sigma = Sigma[..., None] * np.eye(D) if diagonal else Sigma
        Sigma = Sigma.reshape(-1, D, D) + self.ridge * np.eye(D)
        self._kept = usable_columns(data, moments.means, Sigma, ridge=self.ridge, diagonal=diagonal)
        self.means_ = moments.means
        self.covariances_ = np.broadcast_to(Sigma, (K, D, D)).copy()
        self._shared = bool(self.shared)

    @property
    def _accepts(self) -> Accepts:
        return Accepts(missing=self.missing == "marginalize")

    def _check_parameters(self) -> None:
        require_flag("shared", self.shared)
        require_option("covariance", self.covariance, "full", "diagonal", "spherical")
        require_number("ridge", self.ridge)
        require_flag("unbiased", self.unbiased)
        require_option("missing", self.missing, "raise", "marginalize")

    def _read_training(
        self, X: TableLike, y: LabelsLike, sample_weight: ArrayLike | None
    ) -> Training:
        data = super()._read_training(X, y, sample_weight)
        if self._accepts.missing:
            data.table.refuse_where(
                np.isnan,
                "GaussianClassifier predicts from incomplete rows, but fits only to complete "
                "ones. Drop the row, or use NaiveBayes(missing='marginalize').",
            )
        return data

    def _joint(self) -> ClassGaussians:
        priors = read_priors(self.priors_, "priors_", self.classes_)
        columns, D = column_labels(self), self.n_features_in_
        means = read_named(self.means_, "means_", self.classes_, columns)
        by_class = [] if np.ndim(self.covariances_) == 2 else [self.classes_]
        Sigma = read_named(self.covariances_, "covariances_", *by_class, columns, columns)
        Sigma = Sigma.reshape(-1, D, D)
        if self._shared and (Sigma != Sigma[0]).any():
            raise ValueError(
                "covariances_ differ between the classes, but this model has one for all. Change "
                "them all alike, or fit with shared=False."
            )
        Sigma = Sigma[:1] if self._shared else Sigma
        kept = self._kept
        if len(kept) < D and all(map(is_regular, Sigma, rounding(self._resolution, means, Sigma))):
            kept = np.arange(D)  # the columns that the fit left out have been given a variance
        for k, part in enumerate(Sigma[:, kept][:, :, kept]):
            scale = np.sqrt(np.abs(part.diagonal()))
            if (abs(part - part.T) > 1e-8 * np.outer(scale, scale)).any() or not is_regular(part):
                raise ValueError(
                    f"covariances_ of class {listing(self.classes_[[k]])} must be symmetric and "
                    "positive definite, and not nearly singular."
                )
        return ClassGaussians(priors, means, Sigma, kept)

    def _boundary(self, j: int, k: int) -> Vector:
        return self._joint().planes.boundary(j, k)
