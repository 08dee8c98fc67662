"""What naive Bayes learns of each kind of column. A missing cell is left out of its column."""

from collections.abc import Callable

import numpy as np

from ..._exceptions import listing
from ..._input import Training
from ..._solvers.moments import moments_by_blocks, totals_by_blocks, zeros_by_class
from ...core._arrays import Array, Matrix, Vector
from ...core.moments import Moments
from ...core.naive_bayes import smoothed_shares
from .columns import select


def column_moments(data: Training, columns: Array, incomplete: Array) -> Moments:
    """Moments with a size for each class and column, since columns may lack different rows."""
    class_sizes, means, scatters = moments_by_blocks(data.X, data.t, data.counts, diagonal=True)
    sizes = np.repeat(class_sizes[:, None], means.shape[1], axis=1)
    for j in columns[incomplete[columns]]:
        x, t, counts = _observed(data, j)
        one = moments_by_blocks(x[:, None], t, counts, diagonal=True)
        sizes[:, j], means[:, j], scatters[:, j] = one.counts, one.means[:, 0], one.scatters[:, 0]
    return Moments(sizes[:, columns], means[:, columns], scatters[:, columns])


def ones_and_zeros(data: Training, columns: Array, incomplete: Array) -> tuple[Matrix, Matrix]:
    """How often each class has a 1, and a 0, in each of these columns."""
    totals = totals_by_blocks(data.X, data.t, data.counts)
    zeros = zeros_by_class(data.X, data.t, data.counts, totals, columns)
    ones = select(totals, columns)
    _sum_again(ones, lambda x: x == 1, data, columns, incomplete)
    _sum_again(zeros, lambda x: x == 0, data, columns, incomplete)
    return ones, zeros


def totals_and_sizes(data: Training, columns: Array, incomplete: Array) -> tuple[Matrix, Matrix]:
    """Each class's sum in each of these columns, and the number of rows in that sum."""
    totals = select(totals_by_blocks(data.X, data.t, data.counts), columns)
    sizes = np.bincount(data.t, data.counts)[:, None] * np.ones(len(columns))
    _sum_again(totals, lambda x: x, data, columns, incomplete)
    _sum_again(sizes, np.ones_like, data, columns, incomplete)
    return totals, sizes


def word_totals(data: Training, columns: Array, smoothing: float) -> Matrix:
    words = select(totals_by_blocks(data.X, data.t, data.counts), columns)
    if not (smoothing or words.any(axis=1).all()):
        raise ValueError(
            f"Class {listing(data.classes[~words.any(axis=1)])} has only zeros in the "
            "multinomial columns. Set smoothing above 0."
        )
    return words


def category_shares(data: Training, j: int, smoothing: float) -> tuple[Vector, Matrix]:
    """The codes (L,) that occur in column j, and their probabilities (K, L)."""
    x, t, counts = _observed(data, j)
    codes, places = np.unique(x, return_inverse=True)
    K, L = len(data.classes), len(codes)
    totals = np.bincount(t * L + places, counts, K * L).reshape(K, L)
    return codes, smoothed_shares(totals, smoothing)


def _sum_again(
    sums: Matrix, term: Callable[[Vector], Array], data: Training, columns: Array, incomplete: Array
) -> None:
    """Where one of the columns is incomplete, overwrite its sums with those of the rows seen."""
    for place in np.flatnonzero(incomplete[columns]):
        x, t, counts = _observed(data, columns[place])
        sums[:, place] = np.bincount(t, counts * term(x))


def _observed(data: Training, j: int) -> tuple[Vector, Array, Vector]:
    """The values of one column that are not missing, with their classes and sample weights."""
    x, t = data.X[:, j].copy(), data.t
    counts = data.row_weights
    seen = ~np.isnan(x)
    if seen.all():
        return x, t, counts
    present = np.bincount(t[seen], minlength=len(data.classes))
    if not present.all():
        raise ValueError(
            f"Class {listing(data.classes[[present.argmin()]])} has only missing values in "
            f"{data.table.columns([j])}. Drop that column, or add rows."
        )
    return x[seen], t[seen], counts[seen]
