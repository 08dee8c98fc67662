"""The prior for a user who states none. It depends on the inputs, and never on the labels."""

import numpy as np

from ..._input import Training
from ..._solvers.families import Family, Softmax
from ..._solvers.moments import moments_by_blocks
from ..._solvers.spreads import Spreads, column_spreads
from ...core._arrays import Array, Matrix, Vector, cholesky
from .distributions import triangular
from .priors import ModelPrior, Units

# Standard deviations, in the log odds between two classes.
_AT_THE_CENTER = 2.5  # of the activation at the columns' centres
_FOR_ONE_COLUMN = 2.5  # of its change when one column moves by its spread
_FOR_ALL_COLUMNS = 5.0  # the most for that change when all of them do

_FLAT = 0.01  # a link's slope at even odds, against its scale elsewhere. The logit's is 2
_NEARLY_PARALLEL = 0.03  # a variance of standardised columns, along a direction between them
_PARALLEL = 1e-10  # a standard deviation along such a direction that is only rounding


def default_prior(
    data: Training, family: Family, mean: Array | None, flat_bias: bool
) -> ModelPrior:
    """Gaussians on the weights of centred and scaled columns, about even odds or a stated mean."""
    columns = column_spreads(data.table, data.counts)
    units = Units(columns.center, default_gains(columns.spread))
    root = np.append(_AT_THE_CENTER, np.ones(len(columns.center)))
    room = _room_between_columns(data, columns)
    if len(room):
        root = triangular(np.hstack([np.diag(root), units.from_user(room).T]))
    if mean is None:
        mean = family.weights_from_vector(np.zeros(family.n_vectors * len(root)))
        mean[..., 0] = family.midpoint
    return ModelPrior(mean, root / _log_odds_per_unit(family), units, flat_bias, is_stated=False)


def default_gains(spreads: Vector) -> Vector:
    """Each slope's standard deviation in the user's units, or 0 for a constant column."""
    varies = spreads > 0
    return _for_each_column(varies.sum()) / np.where(varies, spreads, np.inf)


def _for_each_column(n_columns: int) -> float:
    return min(_FOR_ONE_COLUMN, _FOR_ALL_COLUMNS / np.sqrt(max(n_columns, 1)))


def _log_odds_per_unit(family: Family) -> float:
    """The standard deviation of the log odds near even odds, if an activation's is 1."""
    if isinstance(family, Softmax):
        return np.sqrt(2)  # the log odds are a difference of two independent activations
    slope_of_0, slope_of_1 = family.slope(np.full(2, family.midpoint), [0, 1])
    slope = float(slope_of_0 - slope_of_1)
    if slope < _FLAT * np.sqrt(family.most_curvature):
        raise ValueError(
            "The likelihood is flat at even odds, so the default prior has no scale to go by. "
            "Give alpha or prior_covariance."
        )
    return slope


def _room_between_columns(data: Training, columns: Spreads) -> Matrix:
    """Weights in the user's units, one vector a row, whose outer products widen the prior.

    Two nearly parallel columns, such as a year and its square, differ by very little. So an effect
    of their difference needs large weights of opposite signs, which independent slopes rule out.
    """
    varying = np.flatnonzero(columns.spread)
    mean, deviation = columns.mean[varying], columns.deviation[varying]
    # With few rows for its columns, any table has narrow directions by chance.
    limit = _NEARLY_PARALLEL * (1 - len(varying) / data.total)
    no_room = np.zeros((0, len(columns.mean) + 1))
    if limit <= 0 or len(varying) < 2:
        return no_room

    _, _, (scatter,) = moments_by_blocks(data.X, np.zeros_like(data.t), data.counts)
    correlations = scatter[np.ix_(varying, varying)] / deviation / deviation[:, None] / data.total
    if cholesky(correlations - limit * np.eye(len(varying))) is not None:
        return no_room  # every eigenvalue is above the limit

    # The correlations, Z.T @ Z, have lost half the digits of their small eigenvalues. Z has not.
    Z = (data.X[:, varying] - mean) / deviation * np.sqrt(data.row_weights / data.total)[:, None]
    _, widths, directions = np.linalg.svd(np.linalg.qr(Z, mode="r"), full_matrices=False)
    rounding = data.table.resolution[varying] * np.hypot(mean / deviation, 1)
    is_narrow = (widths**2 < limit) & (widths > np.abs(directions) @ rounding + _PARALLEL)

    variances = (limit / widths[is_narrow] ** 2 - 1) / is_narrow.sum()
    sizes = _for_each_column(len(varying)) * np.sqrt(variances)
    slopes = np.zeros((len(sizes), len(columns.mean)))
    slopes[:, varying] = sizes[:, None] * directions[is_narrow] / deviation
    return np.column_stack([-slopes @ columns.mean, slopes])
