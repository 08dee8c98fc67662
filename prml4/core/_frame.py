"""The coordinates in which a fit works, so that offsets, units and collinearity cost no digits."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_triangular

from ._arrays import (
    Array,
    Matrix,
    Vector,
    inverse_condition,
    row_blocks,
    spaced_rows,
    triangular_factor,
    weighted_gram,
)
from .moments import class_moments

_WELL_CONDITIONED = 1e-7  # a Hessian this far from singular leaves nine good digits
_QR_ROUNDING = 1e-13


@dataclass(frozen=True)
class Frame:
    """Phi = [1, (X[:, kept] - center) / scale] @ rotation, and the weights that go with it.

    Weights lie along the last axis, bias first. The rotation is upper triangular.
    """

    D: int
    kept: Array
    center: Vector
    scale: Vector
    rotation: Matrix | None = None

    @property
    def dropped(self) -> list[int]:
        return sorted(set(range(self.D)) - set(self.kept.tolist()))

    @property
    def _columns(self) -> Array | slice:
        return slice(None) if len(self.kept) == self.D else self.kept

    def design(self, X: Matrix) -> Matrix:
        Phi = np.empty((len(X), len(self.kept) + 1), order="F" if self.D < 32 else "C")
        Phi[:, 0] = 1
        Phi[:, 1:] = X[:, self._columns]
        Phi[:, 1:] -= self.center
        Phi[:, 1:] /= self.scale
        return Phi if self.rotation is None else Phi @ self.rotation

    def to_user(self, v: Array) -> Array:
        v = v if self.rotation is None else v @ self.rotation.T
        slopes = v[..., 1:] / self.scale
        w = np.zeros((*v.shape[:-1], self.D + 1))
        w[..., 0] = v[..., 0] - slopes @ self.center
        w[..., 1:][..., self._columns] = slopes
        return w

    def from_user(self, w: Array) -> Array:
        slopes = w[..., 1:][..., self._columns]
        v = np.concatenate([w[..., :1] + slopes @ self.center[:, None], slopes * self.scale], -1)
        return v if self.rotation is None else solve_triangular(self.rotation, v.T).T

    def pull_back(self, g: Array) -> Array:
        """A gradient with respect to the user's weights, as one with respect to ours."""
        slopes = (g[..., 1:][..., self._columns] - g[..., :1] * self.center) / self.scale
        g = np.concatenate([g[..., :1], slopes], axis=-1)
        return g if self.rotation is None else g @ self.rotation

    def keeping(self, columns: Array) -> "Frame":
        return Frame(self.D, self.kept[columns], self.center[columns], self.scale[columns])


def conditioned_frame(
    X: Matrix, counts: Vector | None, resolution: Vector, prior_root: Matrix | None = None
) -> Frame:
    """A frame with a well-conditioned design. Without a prior, it drops dependent columns.

    `counts` are sample weights, `resolution` is the relative rounding of X's entries, and
    prior_root^T prior_root is the prior's precision.
    """
    N, D = X.shape
    counts = np.broadcast_to(1.0, N) if counts is None else counts
    some = X[spaced_rows(N, 128)]
    # The median shrugs off outliers, and turns a constant column into exact zeros.
    center = np.partition(some, len(some) // 2, axis=0)[len(some) // 2]
    # Independence on some rows proves it for all, which spares ordinary data a pass.
    for rows in spaced_rows(N, 1024 + 4 * D), slice(None):
        frame = Frame(D, np.arange(D), center, np.ones(D))
        part, weights = X[rows], counts[rows]
        G = sum(
            weighted_gram(frame.design(part[b]), weights[b]) for b in row_blocks(len(part), D, 1024)
        )
        G = G * (N / len(part))
        if prior_root is not None:
            root = frame.pull_back(prior_root)
            G += root.T @ root
        spread = np.sqrt(G.diagonal()[1:] / G[0, 0])
        frame = replace(frame, scale=spread)
        if not spread.all():
            if len(part) < N:
                continue
            frame, G = frame.keeping(spread > 0), G[G.diagonal() > 0][:, G.diagonal() > 0]
        noise = resolution[frame.kept] * (1 + np.abs(frame.center) / frame.scale)
        if inverse_condition(G) > max(_WELL_CONDITIONED, (10 * noise.max(initial=0)) ** 2):
            return frame
    return _orthogonal_frame(frame, X, counts, noise, prior_root)


def standardized_frame(X: Matrix, counts: Vector | None, alpha: float, kept: Array | None) -> Frame:
    """Mean 0 and variance 1, for gradient solvers. Without a prior, it drops constant columns."""
    (N,), (mean,), (scatter,) = class_moments(X, np.zeros(len(X), int), counts, diagonal=True)
    # A prior adds curvature of its own, so it keeps a rare column from being magnified.
    frame = Frame(len(mean), np.arange(len(mean)), mean, np.sqrt((scatter + alpha) / N))
    return frame.keeping(frame.scale > 0 if kept is None else kept)


def _orthogonal_frame(
    frame: Frame, X: Matrix, counts: Vector, noise: Vector, prior_root: Matrix | None
) -> Frame:
    """Rotate to orthogonal columns by QR, which resolves twice the digits of a Gram matrix."""
    blocks = row_blocks(len(X), frame.D, at_least=8 * frame.D)
    R = triangular_factor(frame.design(X[b]) * np.sqrt(counts[b, None]) for b in blocks)
    size = np.sqrt(counts.sum())
    if prior_root is None:
        kept = _independent(R / size, np.r_[0, noise] + _QR_ROUNDING)
        frame, R = frame.keeping(kept[1:] - 1), R[:, kept]
    else:
        R = np.vstack([R, frame.pull_back(prior_root)])
    R = np.linalg.qr(R, mode="r") / size
    return replace(frame, rotation=solve_triangular(R, np.eye(len(R))))


def _independent(A: Matrix, noise: Vector) -> Array:
    """The columns that earlier ones do not explain to within the noise of all concerned."""
    rank = min(A.shape)
    Q, R_inverse = np.zeros((rank, len(A))), np.zeros((rank, rank))
    kept: list[int] = []
    for j, column in enumerate(A.T):
        k = len(kept)
        if k == rank:
            break
        along = Q[:k] @ column
        rest = column - along @ Q[:k]
        rest -= (Q[:k] @ rest) @ Q[:k]  # Gram-Schmidt needs a second pass to stay orthogonal
        coefficients, length = R_inverse[:k, :k] @ along, np.linalg.norm(rest)
        if length > noise[j] + np.abs(coefficients) @ noise[kept]:
            Q[k], R_inverse[: k + 1, k] = rest / length, np.r_[-coefficients, 1] / length
            kept.append(j)
    return np.array(kept)
