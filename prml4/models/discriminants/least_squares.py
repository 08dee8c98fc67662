"""Section 4.1.3."""

from __future__ import annotations

import numpy as np

from ..._exceptions import warn
from ..._input import TableLike
from ..._solvers.blocks import row_blocks, triangular_factor
from ..._solvers.coordinates import cancelling, conditioned
from ..._solvers.solve import require_room
from ...core._arrays import Array, Matrix, Vector
from ...core.discriminants import least_squares, linear_scores
from ...core.objectives import one_of_k
from ..base import Linear, warn_dropped


class LeastSquaresClassifier(Linear):
    """Linear regression on 1-of-K targets, with the largest output as the class.

    Attributes
    ----------
    weights_ : (K, D + 1), a row for each class, bias first
    coef_, intercept_ : (K, D) and (K,); for two classes, one row holding the difference. You may
        change these three

    Examples
    --------
    >>> from prml4 import LeastSquaresClassifier
    >>> model = LeastSquaresClassifier().fit([[0], [1], [2], [3]], ["a", "a", "b", "b"])
    >>> model.outputs([[4]]).round(2).tolist()
    [[-0.5, 1.5]]
    """

    def outputs(self, X: TableLike) -> Matrix:
        """The outputs (N, K) of (4.17). They sum to one, but may be negative."""
        X = self._read(X).X
        return linear_scores(X, self.weights_[:, 1:], self.weights_[:, 0])  # (4.14), (4.17)

    def learn(self, X: Matrix, t: Array, counts: Vector | None) -> None:
        """Solve (4.16) for the weights."""
        data = self._training(X, t, counts)
        (N, D), K = X.shape, len(data.classes)
        require_room(D + 1, "Use SoftmaxRegression(alpha=1.0, solver='lbfgs'), or fewer columns.")
        coordinates = conditioned(data)
        warn_dropped(data.table, coordinates.dropped)

        def rows(block: slice) -> Matrix:
            both = np.hstack([coordinates.design(X[block]), one_of_k(t[block], K)])
            return both if counts is None else both * np.sqrt(counts[block, None])

        # A rotation changes no squared error, and leaves only a few rows that are not zero.
        R = triangular_factor(map(rows, row_blocks(N, D + K, at_least=8 * (D + K))))
        W = coordinates.to_table(least_squares(R[:, :-K], R[:, -K:]).T)
        self.weights_ = W
        warning = cancelling(data, coordinates, W)
        if warning is not None:
            warn(str(warning), type(warning))
