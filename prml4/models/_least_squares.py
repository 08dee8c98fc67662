"""Section 4.1.3."""

from typing import Any

import numpy as np

from .._validation import Training
from ..core._arrays import Matrix, row_blocks, triangular_factor
from ..core._frame import conditioned_frame
from ..core.discriminants import least_squares
from ._base import Linear, linear_scores, require_room, warn_dropped


class LeastSquaresClassifier(Linear):
    """Linear regression on 1-of-K targets, with the largest output as the class.

    Attributes
    ----------
    weights_ : (K, D + 1), a row for each class, bias first
    coef_, intercept_ : (K, D) and (K,); for two classes, one row holding the difference

    Examples
    --------
    >>> model = LeastSquaresClassifier().fit([[0], [1], [2], [3]], ["a", "a", "b", "b"])
    >>> model.outputs([[4]]).round(2).tolist()
    [[-0.5, 1.5]]
    """

    def outputs(self, X: Any) -> Matrix:
        """The outputs (N, K) of (4.17). They sum to one, but may be negative."""
        X = self._read(X).X
        return linear_scores(X, self.weights_[:, 1:], self.weights_[:, 0])  # (4.14), (4.17)

    def _fit(self, data: Training) -> None:
        (N, D), K = data.X.shape, len(data.classes)
        require_room(D + 1, "Use SoftmaxRegression(solver='sgd'), or fewer columns.")
        frame = conditioned_frame(data.X, data.counts, data.table.resolution)
        warn_dropped(data.table, frame.dropped)

        def rows(block: slice) -> Matrix:
            both = np.hstack([frame.design(data.X[block]), np.eye(K)[data.t[block]]])
            return both if data.counts is None else both * np.sqrt(data.counts[block, None])

        # A rotation changes no squared error, and leaves only a few rows that are not zero.
        R = triangular_factor(map(rows, row_blocks(N, D + K, at_least=8 * (D + K))))
        self.weights_ = frame.to_user(least_squares(R[:, :-K], R[:, -K:]).T)
        self._set_linear(self.weights_)
