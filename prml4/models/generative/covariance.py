"""Class covariances that can be inverted, or the reason why they cannot."""

import numpy as np

from ..._exceptions import listing
from ..._input import Training
from ..._solvers.coordinates import conditioned
from ...core._arrays import Array, Matrix, Vector, inverse_condition
from ...core.moments import Moments
from ..base import warn_dropped

_MAX_ENTRIES = 10**8
_SINGULAR = 1e-11  # any closer to singular, and fewer than five digits of an inverse are right
_LEAST_SPREAD = 1e-145  # any smaller, and its square or the inverse of that runs out of exponent
_TINY = 1e15 * _LEAST_SPREAD  # values below this may differ, yet by less than that spread


def require_room_for_covariances(data: Training) -> None:
    K, D = len(data.classes), data.X.shape[1]
    if K * D**2 > _MAX_ENTRIES:
        raise ValueError(
            f"{K} covariance matrices of {D:,} x {D:,} are over the limit of {_MAX_ENTRIES:,} "
            "entries (0.8 GB). Use NaiveBayes, or fewer columns."
        )


def require_spare_rows(data: Training, moments: Moments, shared: bool) -> None:
    """Refuse classes too small for the unbiased divisor, which is one row less for each."""
    spare = moments.counts - 1
    if (spare.sum() if shared else spare.min()) <= 0:
        k = np.unravel_index(spare.argmin(), spare.shape)[0]
        raise ValueError(
            f"unbiased=True needs more than one row in class {listing(data.classes[[k]])}, "
            "counting sample weights. Add rows, or set unbiased=False and a ridge."
        )


def usable_columns(
    data: Training, means: Matrix, covariances: Array, *, ridge: float, diagonal: bool = False
) -> Array:
    """The columns on which every covariance, (1, D, D) if pooled or else (K, D, D), is regular.

    Columns that follow from others in the whole table carry nothing, and go with a warning.
    A column that does so only within a class would decide everything, so that is an error.
    """
    D, pooled = means.shape[1], len(covariances) == 1
    noise = rounding(data.table.resolution, means, covariances)
    kept = np.arange(D)
    if all(map(is_regular, covariances, noise)):
        return kept
    if not ridge:
        _refuse_tiny_units(data, kept)
    if not ridge and diagonal:
        kept = np.flatnonzero(_varying_columns(data.X, data.table.resolution))
    elif not ridge:
        kept = conditioned(data).kept
    kept = kept if len(kept) else np.arange(D)
    for k, covariance in enumerate(covariances):
        part = covariance[np.ix_(kept, kept)]
        if not is_regular(part, noise[k, kept]):
            _refuse_singular(data, None if pooled else k, kept[_culprits(part, noise[k, kept])])
    warn_dropped(data.table, np.setdiff1d(np.arange(D), kept))
    return kept


def usable_variances(data: Training, columns: Array, means: Matrix, variances: Matrix) -> Array:
    """Those of the `columns` that vary, given their means and variances (K, n) in each class.

    As in `usable_columns`, a column that is constant only within a class is an error.
    """
    resolution = data.table.resolution
    flat = variances <= rounding(resolution[columns], means, variances) ** 2
    if not flat.any():
        return columns
    _refuse_tiny_units(data, columns)
    constant = flat.all(axis=0) & ~_varying_columns(data.X, resolution)[columns]
    for k, flat_in_class in enumerate(flat & ~constant):
        if flat_in_class.any():
            _refuse_singular(data, k, columns[flat_in_class])
    warn_dropped(data.table, columns[constant])
    return columns[~constant]


def rounding(resolution: Vector, means: Matrix, covariances: Array) -> Matrix:
    """For each covariance, the spread of each column that rounding alone could explain."""
    sizes = np.abs(means).max(axis=0, keepdims=True) if len(covariances) == 1 else np.abs(means)
    return np.maximum(resolution * sizes, _LEAST_SPREAD)


def _refuse_tiny_units(data: Training, columns: Array) -> None:
    low, high = np.nanmin(data.X, axis=0)[columns], np.nanmax(data.X, axis=0)[columns]
    tiny = (low < high) & (np.maximum(-low, high) < _TINY)
    if tiny.any():
        raise ValueError(
            f"X has only tiny values in {data.table.columns(columns[tiny])}, and their squares "
            "are too small for float64. Rescale them by a power of ten."
        )


def _varying_columns(X: Matrix, resolution: Array) -> Array:
    """A mask of the columns whose values differ by more than their rounding."""
    low, high = np.nanmin(X, axis=0), np.nanmax(X, axis=0)
    return high - low > resolution * np.abs(high)


def _refuse_singular(data: Training, k: int | None, columns: Array) -> None:
    if k is None:
        whose = f"pooled over the classes {listing(data.classes)} ({len(data.t)} rows)"
    else:
        whose = f"of class {listing(data.classes[[k]])} ({np.count_nonzero(data.t == k)} rows)"
    combination = ", or in a combination of them" if len(columns) > 1 else ""
    raise ValueError(
        f"The covariance {whose} is singular, or nearly: there is no variance in "
        f"{data.table.columns(columns)}{combination}. "
        "Set or raise ridge, which is added to every variance, or drop columns, or add rows."
    )


def is_regular(covariance: Matrix, noise: Vector | float = _LEAST_SPREAD) -> bool:
    """Whether a covariance can be inverted safely, given each column's rounding `noise`."""
    variances = covariance.diagonal()
    if not (variances > noise**2).all():
        return False
    return inverse_condition(covariance) > max(_SINGULAR, (noise**2 / variances).max())


def _culprits(covariance: Matrix, noise: Vector) -> Array:
    """A mask of the columns that take part in the direction of least variance."""
    spread = np.sqrt(np.maximum(covariance.diagonal(), 0))
    if (spread <= noise).any():
        return spread <= noise
    flattest = np.abs(np.linalg.eigh(covariance / spread / spread[:, None])[1][:, 0])
    return flattest > 1e-3 * flattest.max()
