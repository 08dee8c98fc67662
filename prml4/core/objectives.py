"""Error functions of the weights: a likelihood, a design matrix and perhaps a prior."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, Matrix, Vector, row_blocks
from ._frame import Frame
from ._lazy import LazyDesign, gram
from .activations import log_softmax
from .likelihoods import Likelihood, Terms, logistic

__all__ = ["Evaluation", "Objective", "Prior", "SoftmaxObjective"]

_KEPT_ENTRIES = 2**22  # a design matrix up to 32 MB is built once, a larger one block by block
_LAZY_ENTRIES = 2**19  # above 4 MB, a model with one activation does not build it at all


class Evaluation(NamedTuple):
    """An error with its gradient (M,) and Hessian (M, M). A Hessian not asked for is 0."""

    error: float
    gradient: Vector
    hessian: Matrix


_NO_HESSIAN = np.zeros(())


@dataclass(frozen=True)
class Prior:
    """A Gaussian prior on weights. Its precision is a number, a diagonal (M,) or a matrix."""

    precision: float | Array
    mean: float | Vector = 0.0

    def penalty(self, w: Array) -> tuple[float, Array]:
        """-ln p(w) without its constant, and the gradient, for weights along the last axis."""
        offset = w - self.mean
        pull = offset @ self.precision if np.ndim(self.precision) == 2 else offset * self.precision
        return float(np.vdot(offset, pull)) / 2, pull  # (4.140)

    def _root(self, M: int) -> Matrix:
        if np.ndim(self.precision) == 2:
            return np.linalg.cholesky(self.precision).T
        return np.diag(np.sqrt(self.precision) * np.ones(M))


class _RowSum:
    """An error summed over rows, plus a prior. Subclasses give the sum over one block."""

    _n_vectors = 1  # how many weight vectors make up w

    def __init__(
        self, Phi: ArrayLike, t: Array, prior: Prior | None, sample_weight: ArrayLike | None
    ) -> None:
        self._rows, self._t, self._prior = np.asarray(Phi, dtype=float), t, prior
        self._counts = None if sample_weight is None else np.asarray(sample_weight, dtype=float)
        if self._rows.ndim != 2 or len(self._rows) != len(t):
            raise ValueError(f"Phi has shape {self._rows.shape}, not ({len(t)}, M) to match t.")
        if self._counts is not None and self._counts.shape != (len(t),):
            raise ValueError(f"sample_weight has shape {self._counts.shape}, not ({len(t)},).")
        self._M, self._prior_share = self._rows.shape[1], 1.0
        self._frame: Frame | None = None
        self._kept_blocks: list[tuple[slice, Matrix]] | None = None
        self._precision: Matrix | None = None

    @property
    def n_weights(self) -> int:
        """The length of w."""
        return self._n_vectors * self._M

    @property
    def total_weight(self) -> float:
        """N, or the sum of the sample weights: the error divided by this is the mean error."""
        return len(self._t) if self._counts is None else float(self._counts.sum())

    def error(self, w: ArrayLike) -> float:
        """The error at w, summed over the rows, with the prior's penalty."""
        return self(w, hessian=False).error

    def gradient(self, w: ArrayLike) -> Vector:
        """The gradient of `error` at w."""
        return self(w, hessian=False).gradient

    def hessian(self, w: ArrayLike) -> Matrix:
        """The Hessian of `error` at w."""
        return self(w).hessian

    def __call__(self, w: ArrayLike, hessian: bool = True) -> Evaluation:
        """Error, gradient and Hessian at w, in one sweep over the rows."""
        w = np.asarray(w, dtype=float).ravel()
        if len(w) != self.n_weights:
            raise ValueError(f"w has {len(w)} entries, but the error takes {self.n_weights}.")
        parts = (self._sum_rows(Phi, rows, w, hessian) for rows, Phi in self._blocks())
        E, g, H = next(parts)
        for part in parts:
            E, g, H = E + part.error, g + part.gradient, H + part.hessian
        if self._prior is not None:
            penalty, pull = self._penalty(w)
            E, g = E + penalty, g + pull  # (4.142)
            if hessian:
                H = H + self._prior_share * self._prior_precision()  # (4.143)
        return Evaluation(float(E), g, H)

    def _sum_rows(self, Phi: Matrix, rows: slice, w: Vector, hessian: bool) -> Evaluation:
        raise NotImplementedError

    def _blocks(self) -> Iterator[tuple[slice, Matrix]]:
        if self._kept_blocks is not None:
            return iter(self._kept_blocks)
        slices = row_blocks(len(self._t), self._M, at_least=min(2048, 4 * self._M))
        blocks = ((rows, self._design(rows)) for rows in slices)
        if self._rows.size > _KEPT_ENTRIES:
            return blocks
        self._kept_blocks = list(blocks)
        return iter(self._kept_blocks)

    def _design(self, rows: slice | Array) -> Matrix:
        return self._rows[rows] if self._frame is None else self._frame.design(self._rows[rows])

    def _penalty(self, w: Vector) -> tuple[float, Vector]:
        if self._prior is None:
            return 0.0, np.zeros_like(w)
        W, frame = w.reshape(-1, self._M), self._frame
        penalty, pull = self._prior.penalty(W if frame is None else frame.to_user(W))
        pull = pull if frame is None else frame.pull_back(pull)
        return self._prior_share * penalty, self._prior_share * pull.ravel()

    def _prior_precision(self) -> Matrix:
        if self._precision is None:
            assert self._prior is not None
            frame = self._frame
            root = self._prior._root(self._M if frame is None else frame.D + 1)
            root = root if frame is None else frame.pull_back(root)
            self._precision = np.kron(np.eye(self._n_vectors), root.T @ root)
        return self._precision

    def _use_frame(self, frame: Frame) -> None:
        """Read the rows as raw inputs, and w as weights in that frame."""
        self._frame, self._M = frame, len(frame.kept) + 1

    def _subset(self, rows: slice | Array, total_weight: float) -> "_RowSum":
        """The error on some rows, with their share of the prior."""
        part = copy.copy(self)
        part._rows, part._t, part._kept_blocks = self._rows[rows], self._t[rows], None
        part._counts = None if self._counts is None else self._counts[rows]
        part._prior_share = self._prior_share * part.total_weight / total_weight
        return part


class Objective(_RowSum):
    """The error of a model with one activation a point, a = Phi @ w.

    Phi is (N, M), with its own column of ones if a bias is wanted, and t is (N,).

    >>> E = Objective([[1.0, 0.0], [1.0, 2.0]], [0, 1])
    >>> E.gradient([0.0, 0.0]).tolist()
    [0.0, -1.0]
    """

    def __init__(
        self,
        Phi: ArrayLike,
        t: ArrayLike,
        likelihood: Likelihood = logistic,
        *,
        prior: Prior | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> None:
        t = np.asarray(t, dtype=float)
        if t.ndim != 1:
            raise ValueError(f"t has shape {t.shape}, but it must be a vector of N targets.")
        super().__init__(Phi, t, prior, sample_weight)
        self._likelihood = likelihood

    def _sum_rows(self, Phi: Matrix, rows: slice, w: Vector, hessian: bool) -> Evaluation:
        """The part of the sums that comes from Phi, which holds the given rows."""
        error, slope, curvature = self._terms(Phi @ w, rows)
        gradient = slope @ Phi  # (4.96)
        H = gram(Phi, curvature) if hessian else _NO_HESSIAN  # (4.97)
        return Evaluation(error.sum(), gradient, H)

    def _blocks(self) -> Iterator[tuple[slice, Any]]:
        frame, X = self._frame, self._rows
        if frame is None or X.size <= _LAZY_ENTRIES or frame.rotation is not None or frame.dropped:
            return super()._blocks()
        slices = row_blocks(len(X), self._M // 8, at_least=4096)
        return ((rows, LazyDesign(frame, X[rows])) for rows in slices)

    def _terms(self, a: Vector, rows: slice) -> Terms:
        terms = self._likelihood(a, self._t[rows])
        return terms if self._counts is None else Terms(*(self._counts[rows] * x for x in terms))


class SoftmaxObjective(_RowSum):
    """The multiclass cross-entropy, for Phi (N, M) and 1-of-K targets T (N, K).

    w holds the K weight vectors one after another, so ``w.reshape(K, M)`` has one in each row.
    """

    def __init__(
        self,
        Phi: ArrayLike,
        T: ArrayLike,
        *,
        prior: Prior | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> None:
        T = np.asfortranarray(T)
        if T.ndim != 2:
            raise ValueError(f"T has shape {T.shape}, but it must be N rows of 1-of-K targets.")
        super().__init__(Phi, T, prior, sample_weight)
        self._n_vectors = T.shape[1]

    def _sum_rows(self, Phi: Matrix, rows: slice, w: Vector, hessian: bool) -> Evaluation:
        """The part of the sums that comes from Phi, which holds the given rows."""
        T, W = self._t[rows], w.reshape(-1, self._M)
        counts = np.ones(len(T)) if self._counts is None else self._counts[rows]
        log_Y = log_softmax((W @ Phi.T).T)  # (4.105)
        Y = np.exp(log_Y)
        error = -(counts @ (T * log_Y)).sum()  # (4.108)
        gradient = (counts * _residuals(Y, T).T) @ Phi  # (4.109)
        H = _softmax_hessian(Phi, Y, counts) if hessian else _NO_HESSIAN
        return Evaluation(error, gradient.ravel(), H)


def _residuals(Y: Matrix, T: Matrix) -> Matrix:
    """Y - T. Each row must sum to zero, which restores the digits that y - 1 loses."""
    residuals = Y - T
    return residuals - T * residuals.sum(axis=1, keepdims=True)


def _softmax_hessian(Phi: Matrix, Y: Matrix, counts: Vector) -> Matrix:
    """Block (k, j) is sum_n y_nk (I_kj - y_nj) phi_n phi_n^T."""
    (N, M), K = Phi.shape, Y.shape[1]
    Z = ((np.sqrt(counts) * Y.T)[:, None] * np.ascontiguousarray(Phi.T)).reshape(K * M, N)
    H = -(Z @ Z.T).reshape(K, M, K, M)  # (4.110), off the diagonal
    for k in range(K):  # 1 - y_k is the sum of the other y_j, and that sum cannot cancel
        H[k, :, k] = 0
        H[k, :, k] = -H[k].sum(axis=1)  # (4.110), on it
    return H.reshape(K * M, K * M)


class _SumToZero(SoftmaxObjective):
    """The same error on weights W = contrasts @ V that sum to zero over the classes.

    Adding one vector to every w_k changes no probability, so the full Hessian is singular. The
    contrasts are orthonormal: they remove that freedom and leave the prior as it is.
    """

    def _use_contrasts(self, contrasts: Matrix) -> None:
        self._contrasts, self._n_vectors = contrasts, contrasts.shape[1]

    def _sum_rows(self, Phi: Matrix, rows: slice, w: Vector, hessian: bool) -> Evaluation:
        C, M = self._contrasts, self._M
        E, g, H = super()._sum_rows(Phi, rows, C @ w.reshape(-1, M), hessian)
        if hessian:
            H = (C.T @ H.reshape(len(C), -1)).reshape(len(w), len(C), M)
            H = (C.T @ H).reshape(len(w), len(w))
        return Evaluation(E, (C.T @ g.reshape(-1, M)).ravel(), H)
