"""A design matrix that is never built. With many rows, copying X costs more than using it."""

from dataclasses import replace
from typing import Any

import numpy as np

from ._arrays import Array, Matrix, Vector, weighted_gram
from ._frame import Frame

_NEAR = 4  # an offset of this many spreads costs a Hessian about one digit


class LazyDesign:
    """Stands for ``frame.design(X)`` in products, by applying the frame to the other factor."""

    __array_ufunc__ = None  # so that NumPy leaves `r @ Phi` to __rmatmul__

    def __init__(self, frame: Frame, X: Matrix) -> None:
        if (np.abs(frame.center) > _NEAR * frame.scale).any():
            X, frame = X - frame.center, replace(frame, center=0 * frame.center)
        self._frame, self._X = frame, X

    def __matmul__(self, v: Array) -> Array:
        w = self._frame.to_user(v.T).T
        return self._X @ w[1:] + w[0]

    def __rmatmul__(self, r: Vector) -> Vector:
        return self._frame.pull_back(self._column_sums(r))

    def gram(self, r: Vector) -> Matrix:
        G = np.empty((self._frame.D + 1,) * 2)
        G[0] = G[:, 0] = self._column_sums(r)
        G[1:, 1:] = weighted_gram(self._X, r)
        return self._frame.pull_back(self._frame.pull_back(G).T)

    def _column_sums(self, r: Vector) -> Vector:
        return np.append(r.sum(), r @ self._X)


def gram(Phi: Any, r: Vector) -> Matrix:
    """Phi^T diag(r) Phi, for a design that is built or lazy."""
    return Phi.gram(r) if isinstance(Phi, LazyDesign) else weighted_gram(Phi, r)
