"""Sections 4.1.4 to 4.1.6."""

from typing import Any

import numpy as np

from .._validation import Training
from ..core._arrays import Array, Matrix
from ..core.discriminants import fisher_directions, gaussian_weights
from ..core.moments import between_class_scatter, class_moments
from ._base import Linear, Probabilistic
from ._covariance import require_room_for_covariances, usable_columns


class FisherDiscriminant(Linear, Probabilistic):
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
    coef_, intercept_ : the classifier's weights on X

    Examples
    --------
    >>> from prml4.datasets import load_iris
    >>> iris = load_iris()
    >>> FisherDiscriminant().fit(iris.X, iris.y).criterion_.round(2).tolist()
    [32.19, 0.29]
    """

    def __init__(self, *, n_components: int | None = None, ridge: float = 0.0) -> None:
        self.n_components = n_components
        self.ridge = ridge

    def transform(self, X: Any) -> Matrix:
        """The projections (N, n) of the rows on the directions."""
        return self._read(X).X @ self.directions_  # (4.20), (4.39)

    def fit_transform(self, X: Any, y: Any, sample_weight: Any = None) -> Matrix:
        """`fit`, then `transform` the same rows."""
        return self.fit(X, y, sample_weight).transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """A name for each projection."""
        self._feature_names(input_features)
        return np.array([f"fisher{j}" for j in range(len(self.criterion_))], dtype=object)

    def _fit(self, data: Training) -> None:
        self._require_number("n_components", None, positive=True, whole=True)
        self._require_number("ridge")
        require_room_for_covariances(data)
        moments = class_moments(data.X, data.t, data.counts)
        N, (K, D) = data.total, moments.means.shape
        S_B = between_class_scatter(moments.counts, moments.means)
        S_W = moments.within_class_scatter + N * self.ridge * np.eye(D)
        kept = usable_columns(data, moments.means, S_W[None] / N, ridge=self.ridge)
        most = min(K - 1, len(kept))
        if (n := self.n_components or most) > most:
            raise ValueError(
                f"n_components is {n}, but {K} classes and {len(kept)} independent columns give "
                f"at most {most}. Lower it."
            )
        W, block = np.zeros((D, n)), np.ix_(kept, kept)
        W[kept], self.criterion_ = fisher_directions(S_B[block], S_W[block], n)
        W *= np.where((moments.means[-1] - moments.means[0]) @ W < 0, -1, 1)
        self.directions_, self.means_ = W, moments.means

        origin = moments.means[0]  # near the data, so that an offset is never squared
        projected_means = (moments.means - origin) @ W  # (4.23), (4.49)
        s_W = W.T @ S_W @ W  # (4.47)
        V, w0 = gaussian_weights(projected_means, s_W / N, moments.counts / N)
        self._set_linear(np.column_stack([w0 - V @ (origin @ W), V @ W.T]))
