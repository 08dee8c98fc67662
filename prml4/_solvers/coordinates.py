"""The coordinates in which a fit works, so that offsets, units and collinearity cost no digits."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_triangular

from .._exceptions import ConvergenceWarning
from .._input import Training
from ..core._arrays import EPSILON, Array, Matrix, Vector, inverse_condition
from ..core.objectives import gram
from .blocks import row_blocks, spaced_rows, triangular_factor
from .moments import moments_by_blocks

_WELL_CONDITIONED = 1e-7  # a Hessian this far from singular leaves nine good digits
_LEAST_INDEPENDENCE = 1e-10  # a column any closer to the others needs weights that cancel
_DOUBT = 1e-4  # the most that rounding may move an activation
_FAR = 1e4  # in typical sizes; a row further out would drown the others
_SAMPLE_ROWS = 128  # enough for a median
_TINY = 1e-100


@dataclass(frozen=True)
class Coordinates:
    """A change from a table's columns to well-conditioned ones, and of the weights to match.

    The design matrix is Phi = [1, (X[:, kept] - center) / scale] @ rotation, where the rotation is
    upper triangular. A solver's weights v go with Phi, and the table's weights w with [1, X]. Both
    lie along the last axis, bias first.
    """

    D: int
    kept: Array
    center: Vector
    scale: Vector
    rotation: Matrix | None = None

    @property
    def dropped(self) -> Array:
        """The numbers of the columns that are left out."""
        return self.kept[:0] if self._keeps_all else np.delete(np.arange(self.D), self.kept)

    @property
    def _keeps_all(self) -> bool:
        return len(self.kept) == self.D

    @property
    def _slopes(self) -> slice | Array:
        """The places of the kept columns' weights in w. A slice, where it can, spares a copy."""
        return slice(1, None) if self._keeps_all else self.kept + 1

    def design(self, X: Matrix) -> Matrix:
        """The design matrix Phi for these rows of the table."""
        shape = X.shape[0], len(self.kept) + 1
        Phi = np.empty(shape, order="F" if self.D < 32 else "C")  # NumPy is slow on short rows
        Phi[:, 0] = 1
        Phi[:, 1:] = dense(X if self._keeps_all else X[:, self.kept])
        Phi[:, 1:] -= self.center
        Phi[:, 1:] /= self.scale
        return Phi if self.rotation is None else Phi @ self.rotation

    def to_table(self, v: Array) -> Array:
        """The weights w of the table's columns that give the same activations as v."""
        v = v if self.rotation is None else v @ self.rotation.T
        slopes = v[..., 1:] / self.scale
        w = np.zeros((*v.shape[:-1], self.D + 1))
        w[..., 0] = v[..., 0] - slopes @ self.center
        w[..., self._slopes] = slopes
        return w

    def from_table(self, w: Array) -> Array:
        """The weights v of the design matrix that give the same activations as w."""
        slopes = w[..., self._slopes]
        bias = w[..., :1] + slopes @ self.center[:, None]
        v = np.concatenate([bias, slopes * self.scale], axis=-1)
        return v if self.rotation is None else solve_triangular(self.rotation, v.T).T

    def pull_back(self, g: Array) -> Array:
        """The gradient with respect to v, from the gradient g with respect to w."""
        bias, slopes = g[..., :1], g[..., self._slopes]
        g = np.concatenate([bias, (slopes - bias * self.center) / self.scale], axis=-1)
        return g if self.rotation is None else g @ self.rotation

    def keeping(self, columns: Array) -> "Coordinates":
        """These coordinates, without a rotation, for only some of the kept columns."""
        return Coordinates(self.D, self.kept[columns], self.center[columns], self.scale[columns])


def dense(X: Matrix) -> Matrix:
    """Rows of a table as a NumPy array, whether or not the table is sparse."""
    return X if isinstance(X, np.ndarray) else X.toarray()


def conditioned(data: Training, prior_root: Matrix | None = None) -> Coordinates:
    """Coordinates with a well-conditioned design. Without a prior, they drop dependent columns.

    prior_root^T prior_root is the prior's precision on one vector of weights.
    """
    N, D = data.X.shape
    some = dense(data.X[spaced_rows(N, _SAMPLE_ROWS)])
    # The median shrugs off outliers, and turns a constant column into exact zeros.
    center = np.partition(some, len(some) // 2, axis=0)[len(some) // 2]
    size = np.abs(some - center).max(axis=0)  # divide before squaring, which could underflow
    size = np.maximum(size, _least_size(data, prior_root))
    rough = Coordinates(D, np.arange(D), center, np.maximum(size, _TINY))
    # Independence on some rows proves it for all, which spares ordinary data a pass.
    first_stride = max(1, N // (1024 + 4 * D))
    for stride in [first_stride, 1] if first_stride > 1 else [1]:
        G = _gram(data, rough, prior_root, stride)
        scale = rough.scale * np.sqrt(G.diagonal()[1:] / G[0, 0])
        if scale.all() and np.isfinite(G).all():
            noise = _rounding(data, center, scale).max()
            if inverse_condition(G) > max(_WELL_CONDITIONED, (10 * noise) ** 2):
                return Coordinates(D, rough.kept, center, scale)
    return _orthogonal(data, center, prior_root)


def standardized(data: Training, precision: Vector | float, kept: Array | None) -> Coordinates:
    """Coordinates of mean 0 and variance 1, for the gradient solvers.

    Only the columns `kept` are used, or all for None. Without a prior, constant columns go too.
    """
    X, N = data.X, data.total
    if data.table.sparse:
        weights = data.row_weights
        mean, squares = weights @ X / N, weights @ X**2
        scatter = np.where(squares > N * mean**2 * (1 + 1e-12), squares - N * mean**2, 0)
    else:
        _, (mean,), (scatter,) = moments_by_blocks(X, 0 * data.t, data.counts, diagonal=True)
    # A prior adds curvature of its own, so it keeps a rare column from being magnified.
    scale = np.sqrt((scatter + precision) / N)
    every = Coordinates(len(mean), np.arange(len(mean)), mean, scale)
    kept = every.kept if kept is None else kept
    return every.keeping(kept[scale[kept] > 0])


def cancelling(data: Training, coordinates: Coordinates, weights: Array) -> Warning | None:
    """A warning if the table's weights are so large that rounding in their sum moves the scores.

    Where nearly dependent columns are the cause, nothing about the weights is usable: it raises.
    """
    sizes = np.abs(weights).reshape(-1, weights.shape[-1])
    terms = sizes[:, coordinates.kept + 1] * (np.abs(coordinates.center) + coordinates.scale)
    if EPSILON * terms.sum() < _DOUBT / 100:
        return None
    W, doubt = weights.reshape(sizes.shape), 0.0
    for rows in row_blocks(*data.X.shape):
        a = data.X[rows] @ W[:, 1:].T + W[:, 0]
        rounding = EPSILON * (abs(data.X[rows]) @ sizes[:, 1:].T + sizes[:, 0])
        doubt = max(doubt, (rounding / np.maximum(np.abs(a), 1)).max())
    if doubt <= _DOUBT:
        return None
    columns = coordinates.kept[terms.max(axis=0) > terms.max() / 100]
    message = (
        f"The weights of {data.table.columns(columns)} are so large that rounding moves a score "
        f"by up to {doubt:.0e}. Subtract any large offset from the columns, drop those that nearly "
        "follow from others, or use a model with a prior and raise its alpha."
    )
    if coordinates.rotation is not None:
        raise ValueError(message)
    return ConvergenceWarning(message)


def typical_sizes(Z: Matrix) -> Vector:
    """For each column, the median size of the entries that are not 0. No outlier can set it."""
    sizes = np.sort(np.abs(Z), axis=0)
    middle = len(Z) - 1 - np.count_nonzero(sizes, axis=0) // 2
    return sizes[middle, np.arange(Z.shape[1])]


def _least_size(data: Training, prior_root: Matrix | None) -> Vector | float:
    """The least scale to give each column: below it, the prior and not the data sets its weight."""
    if prior_root is None:
        return 0.0
    return np.abs(prior_root[:, 1:]).max(axis=0) / np.sqrt(data.total)


def _rounding(data: Training, center: Vector, scale: Vector) -> Vector:
    """The rounding error of each column's values, as a share of its scale."""
    return data.table.resolution * (1 + np.abs(center) / scale)


def _gram(
    data: Training, coordinates: Coordinates, prior_root: Matrix | None, stride: int
) -> Matrix:
    """Phi^T Phi as every stride-th row estimates it, plus the prior's precision."""
    X = data.X[::stride]
    counts = stride * data.row_weights[::stride]
    G = np.zeros((coordinates.D + 1, coordinates.D + 1))
    with np.errstate(all="ignore"):  # a row that the sample missed may overflow
        for rows in row_blocks(len(counts), coordinates.D, at_least=2048):
            G += gram(coordinates.design(X[rows]), counts[rows])
    if prior_root is not None:
        root = coordinates.pull_back(prior_root)
        G += root.T @ root
    return G


def _orthogonal(data: Training, center: Vector, prior_root: Matrix | None) -> Coordinates:
    """Coordinates for nearly dependent columns, rotated by QR until they are orthogonal.

    QR resolves twice as many digits as the Gram matrix Phi^T Phi does.
    """
    coordinates, R = _factored(data, center, prior_root)
    if prior_root is None:
        noise = np.append(0, _rounding(data, center, coordinates.scale))
        kept = _independent(R, noise + _LEAST_INDEPENDENCE)
        coordinates, R = coordinates.keeping(kept[1:] - 1), R[:, kept]
    if inverse_condition(R.T @ R) > _WELL_CONDITIONED:
        return coordinates
    R = triangular_factor([R])
    diagonal = R.diagonal()
    np.fill_diagonal(R, np.where(np.abs(diagonal) > EPSILON, diagonal, EPSILON))
    return replace(coordinates, rotation=solve_triangular(R, np.eye(len(R))))


def _factored(
    data: Training, center: Vector, prior_root: Matrix | None
) -> tuple[Coordinates, Matrix]:
    """Scaled coordinates, and a factor R with unit columns and R^T R = Phi^T Phi."""
    X, (N, D) = data.X, data.X.shape
    blocks = row_blocks(N, D, at_least=8 * D)
    least = _least_size(data, prior_root)
    largest = np.max([np.abs(dense(X[rows]) - center).max(axis=0) for rows in blocks], axis=0)
    size = np.maximum(largest, least)
    bounded = Coordinates(D, np.arange(D), center, np.where(size > 0, size, 1))

    factors = np.sqrt(data.row_weights)
    factors /= _lengths_of_far_rows(X, blocks, center, least)
    R = triangular_factor(bounded.design(X[rows]) * factors[rows, None] for rows in blocks)
    if prior_root is not None:
        R = np.vstack([R, bounded.pull_back(prior_root)])

    R = R / np.hypot.reduce(R[:, 0])  # the bias has no scale, and a prior may lengthen its column
    lengths = np.hypot.reduce(R, axis=0, initial=0)
    lengths[lengths == 0] = 1
    return replace(bounded, scale=bounded.scale * lengths[1:]), R / lengths


def _lengths_of_far_rows(
    X: Matrix, blocks: list[slice], center: Vector, least: Vector | float
) -> Vector | float:
    """The number to divide each row by before the test of rank: 1, unless the row is far out.

    A few far rows, such as codes for "unknown", would make all the columns look alike. Dividing a
    row by its length changes no rank. Lengths are measured in the columns' typical sizes.
    """
    N = X.shape[0]
    typical = np.maximum(typical_sizes(dense(X[spaced_rows(N, _SAMPLE_ROWS)]) - center), least)
    typical[typical == 0] = np.inf
    lengths = np.hstack([np.abs((dense(X[b]) - center) / typical).max(axis=1) for b in blocks])
    is_far = lengths > _FAR
    return np.where(is_far, lengths, 1) if is_far.sum() < N / 4 else 1.0


def _independent(A: Matrix, noise: Vector) -> Array:
    """The numbers of the columns of A that are no combination of earlier ones.

    `noise` is the rounding of each column. A remainder that rounding could explain counts as zero.
    """
    rank = min(A.shape)
    Q = np.zeros((rank, len(A)))  # orthonormal rows that span the columns kept
    R_inverse = np.zeros((rank, rank))
    kept: list[int] = []
    for j, column in enumerate(A.T):
        k = len(kept)
        if k == rank:
            break
        along = Q[:k] @ column
        rest = column - along @ Q[:k]
        rest -= (Q[:k] @ rest) @ Q[:k]  # Gram-Schmidt needs a second pass to stay orthogonal
        length = np.linalg.norm(rest)
        coefficients = R_inverse[:k, :k] @ along  # of the columns kept, in this one
        if length > noise[j] + np.abs(coefficients) @ noise[kept]:
            Q[k] = rest / length
            R_inverse[: k + 1, k] = np.append(-coefficients, 1) / length
            kept.append(j)
    return np.array(kept)
