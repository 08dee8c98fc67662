"""Class moments and totals of a large table, in one pass and with no copy of it."""

import numpy as np

from ..core._arrays import Array, Matrix, Vector, counts_or_ones
from ..core.moments import Moments, class_moments, mean_and_scatter
from ..core.naive_bayes import class_totals
from .blocks import row_blocks, spaced_rows

_NEAR = 4  # summing about a point this many spreads from the mean costs about one digit


def moments_by_blocks(
    X: Matrix, t: Array, counts: Vector | None = None, *, diagonal: bool = False
) -> Moments:
    """Each class's size, mean and scatter, as `class_moments` gives them, a block at a time."""
    D = X.shape[1]
    if len(row_blocks(len(X), D)) == 1:
        return class_moments(X, t, counts, diagonal=diagonal)
    order = np.argsort(t.astype(np.uint16), kind="stable")  # short integers sort in linear time
    N_k, means, scatters = np.bincount(t, counts).astype(float), [], []
    for total, rows in zip(N_k, np.split(order, np.bincount(t).cumsum()[:-1]), strict=True):
        origin = _origin(X, rows, counts)
        first, second = _sums(X, rows, counts, origin, diagonal)
        shift = first / total
        means.append(origin + shift)
        scatters.append(second - total * (shift**2 if diagonal else np.outer(shift, shift)))
    return Moments(N_k, np.array(means), np.array(scatters))


def totals_by_blocks(X: Matrix, t: Array, counts: Vector | None = None) -> Matrix:
    """Each class's column sums, as `class_totals` gives them, without its N x K matrix."""
    totals = np.zeros((t.max() + 1, X.shape[1]))
    if not isinstance(X, np.ndarray):
        from scipy.sparse import coo_array

        # Move each entry to its class's row. Making that dense adds up those that share a place.
        lengths = np.diff(X.indptr)
        values = X.data if counts is None else X.data * counts.repeat(lengths)
        places = t.astype(X.indices.dtype).repeat(lengths), X.indices
        return coo_array((values, places), shape=totals.shape).toarray(out=totals)
    for rows in row_blocks(len(t), len(totals)):
        part = class_totals(X[rows], t[rows], None if counts is None else counts[rows])
        totals[: len(part)] += part
    return totals


def zeros_by_class(
    X: Matrix, t: Array, counts: Vector | None, totals: Matrix, columns: Array
) -> Matrix:
    """How often each class has a 0 in these columns of 0s and 1s, given the totals of X."""
    N_k = np.bincount(t, counts)[:, None]
    zeros = N_k - totals[:, columns]
    # Whole numbers subtract exactly. With weights, a small remainder may be mostly rounding.
    if counts is not None:
        doubtful = zeros < 1e-3 * N_k
        zeros[doubtful] = 0
        for k in np.flatnonzero(doubtful.any(axis=1)):
            rows, again = np.flatnonzero(t == k), columns[doubtful[k]]
            for block in row_blocks(len(rows), len(again)):
                part = X[np.ix_(rows[block], again)]
                zeros[k, doubtful[k]] += counts[rows[block]] @ (np.ones(part.shape) - part)
    return zeros


def _origin(X: Matrix, rows: Array, counts: Vector | None) -> Vector:
    """A point near the mean of the rows: zero if that will do, as it needs no subtraction."""
    some = rows[spaced_rows(len(rows), 32)]
    if counts is not None:
        some = np.append(some, rows[counts[rows].argmax()])
    weights = counts_or_ones(counts, len(X))[some]
    mean, scatter = mean_and_scatter(X[some], weights, diagonal=True)
    return mean * (np.abs(mean) > _NEAR * np.sqrt(scatter / weights.sum()))


def _sums(
    X: Matrix, rows: Array, counts: Vector | None, origin: Vector, diagonal: bool
) -> tuple[Vector, Array]:
    """The weighted sums of the rows' offsets from the origin, and of their squares."""
    D = X.shape[1]
    first, second = np.zeros(D), np.zeros(D if diagonal else (D, D))
    for block in row_blocks(len(rows), 2 * D, at_least=256):
        # take is the quicker, but first copies a table that is not stored row by row.
        Z = X.take(rows[block], axis=0) if X.flags.c_contiguous else X[rows[block]]
        if origin.any():
            Z -= origin
        root = np.ones(len(Z))
        if counts is not None:
            root = np.sqrt(counts[rows[block]])
            Z *= root[:, None]
        first += root @ Z
        second += np.einsum("nd,nd->d", Z, Z) if diagonal else Z.T @ Z
    return first, second
