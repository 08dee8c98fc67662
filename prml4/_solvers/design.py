"""The design matrix of a fit. With many rows, copying X costs more than using it."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from ..core._arrays import Array, Matrix, Vector
from ..core.objectives import ALL_ROWS, gram
from . import blocks
from .coordinates import Coordinates, dense

BUILT_ENTRIES = 2**20  # up to 8 MB, a design is built once and kept
# A fit's blocks are four times the usual size, since each of them ends in adding up a Hessian.
_LARGER_BLOCKS = 4
_LONGEST_BLOCK = 10_000  # rows; a likelihood's dozen temporary vectors must fit in the cache too
_SHORTEST_BLOCK = 2048  # rows; with fewer, adding up the blocks' Hessians takes much of the time
_NEAR = 4  # an offset of this many spreads costs a Hessian about one digit


def with_bias(X: Matrix) -> Matrix:
    """X with a column of ones before its others."""
    return np.insert(X, 0, 1.0, axis=1)


class Design:
    """The design matrix ``coordinates.design(X)``, handed out a block of rows at a time."""

    def __init__(self, X: Matrix, coordinates: Coordinates, width: int = 1) -> None:
        """`width` is how many numbers the work on one row needs, where that is more than M."""
        self.X, self.coordinates = X, coordinates
        (N, D), self.M = X.shape, len(coordinates.kept) + 1
        is_dense = isinstance(X, np.ndarray)
        self._built = coordinates.design(X) if is_dense and N * D <= BUILT_ENTRIES else None
        self._can_be_lazy = coordinates.rotation is None and (coordinates.scale > 1e-100).all()
        self._is_far = is_dense and (np.abs(coordinates.center) > _NEAR * coordinates.scale).any()
        size = _LARGER_BLOCKS * blocks.BLOCK_ENTRIES // max(self.M, width)
        size = min(_LONGEST_BLOCK, max(_SHORTEST_BLOCK, size))
        stays_sparse = not is_dense and coordinates.rotation is None  # a slice would be a copy
        if size >= N or stays_sparse:
            self.blocks = [ALL_ROWS]
        else:
            self.blocks = [slice(start, start + size) for start in range(0, N, size)]

    def __getitem__(self, rows: slice | Array) -> Matrix:
        """Those rows of Phi, or a `LazyDesign` that multiplies as they do."""
        if self._built is not None:
            return self._built[rows]
        X = self.X if rows is ALL_ROWS else self.X[rows]
        if not self._can_be_lazy:
            return self.coordinates.design(X)
        lazy = LazyDesign(X, self.coordinates)
        return cast(Matrix, lazy.centered() if self._is_far else lazy)


@dataclass(frozen=True)
class LazyDesign:
    """A stand-in for the matrix Phi that is never built.

    In a product, it applies the change of coordinates to the other factor, which is far smaller.
    """

    X: Matrix
    coordinates: Coordinates
    __array_ufunc__ = None  # so that NumPy leaves `r @ Phi` to __rmatmul__

    def centered(self) -> "LazyDesign":
        """The same design, on a copy of X less its centres. Large offsets would cost digits."""
        center, offsets = self.coordinates.center, np.zeros(self.coordinates.D)
        offsets[self.coordinates.kept] = center
        return LazyDesign(self.X - offsets, replace(self.coordinates, center=0 * center))

    @property
    def shape(self) -> tuple[int, int]:
        return self.X.shape[0], len(self.coordinates.kept) + 1

    @property
    def T(self) -> "LazyTranspose":
        return LazyTranspose(self)

    def __matmul__(self, v: Array) -> Array:
        return (v.T @ self.T).T

    def __rmatmul__(self, r: Array) -> Array:
        return self.coordinates.pull_back(self._column_sums(r))

    def __array__(self, dtype: None = None, copy: None = None) -> Matrix:
        return self.coordinates.design(self.X)

    def gram(self, r: Vector) -> Matrix:
        """Phi^T R Phi for R = diag(r)."""
        X, pull_back = self.X, self.coordinates.pull_back
        G = np.empty((X.shape[1] + 1,) * 2)
        G[0] = G[:, 0] = self._column_sums(r)
        G[1:, 1:] = gram(X, r) if isinstance(X, np.ndarray) else dense(X.T @ (X * r[:, None]))
        return pull_back(pull_back(G).T)

    def _column_sums(self, r: Array) -> Array:
        return np.concatenate([r.sum(axis=-1, keepdims=True), r @ self.X], axis=-1)


@dataclass(frozen=True)
class LazyTranspose:
    """The transpose of a `LazyDesign`, for products V @ Phi.T."""

    Phi: LazyDesign
    __array_ufunc__ = None

    def __rmatmul__(self, V: Array) -> Array:
        W = self.Phi.coordinates.to_table(V)
        slopes = np.ascontiguousarray(W[..., 1:].T)  # BLAS is quickest with both stored by rows
        A = np.ascontiguousarray((self.Phi.X @ slopes).T)
        A += W[..., :1]
        return A
