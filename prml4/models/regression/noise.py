"""The rate of label noise, estimated beside the weights.

With q the clean model's probability of a row's label, that label has probability
p = rate + (1 - 2 rate) q.
"""

from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..._input import Training
from ..._solvers.error import AnyPrior, ErrorFunction
from ..._solvers.families import Binary
from ..._solvers.minima import is_lower
from ..._solvers.solve import (
    Fit,
    Solver,
    covariance_root,
    find_lowest_minimum,
    find_verified_minimum,
    fit_by_newton,
    require_room,
)
from ...core._arrays import Array, Vector
from ...core.likelihoods import noisy

_RATES = (1e-9, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.49)
_SEARCH_RATE = 0.02
_MOST_SCANS = 4


def fit_with_rate(
    data: Training, family: Binary, prior: AnyPrior, solver: Solver, start: Array | None
) -> Fit:
    """The fit at the best rate. The covariance allows for having fitted it."""
    require_room(data.X.shape[1] + 1, "Use fewer columns.")
    noiseless = ErrorFunction(data, family, prior)
    v = np.zeros(noiseless.n_weights) if start is None else noiseless.from_table(start)
    # A scan stays on the peak that it starts from, so first search for the highest at one rate.
    searched, _ = find_lowest_minimum(_noisy(noiseless, family, _SEARCH_RATE), Solver(), v)
    if searched.converged:
        v = searched.weights
    for _ in range(_MOST_SCANS):
        rate, error = _best_rate(noiseless, family, v)
        E = _noisy(noiseless, family, rate)
        fit = fit_by_newton(E, solver, E.to_table(v))
        v = E.from_table(fit.weights)
        if fit.warning is not None or not is_lower(E.error(v), error):
            break  # otherwise the fit has found a higher peak than the scan was on
    root = fit.root
    if rate and fit.warning is None:
        _, along_rate, across = _derivatives(noiseless, family, v, rate)
        root = covariance_root(
            E, E.hessian(v) - np.outer(across, across) / along_rate
        )  # the Schur complement
    return replace(fit, root=root, n_parameters=fit.n_parameters + 1, fits_noise=True)


class _AtRate(NamedTuple):
    """The outcome of the best weights for one rate. As a tuple, a better outcome sorts first."""

    runs_away: bool
    error: float
    slope: float  # of the error, against the rate


def _best_rate(noiseless: ErrorFunction, family: Binary, v: Vector) -> tuple[float, float]:
    """The best rate and its error, from a scan of the rates that refines each dip."""
    from scipy.optimize import brentq  # slow to import

    @cache
    def at(rate: float) -> _AtRate:
        best, _ = find_verified_minimum(_noisy(noiseless, family, rate), Solver(), v)
        # At the best weights, moving them changes nothing to first order: only the rate counts.
        slope, _, _ = _derivatives(noiseless, family, best.weights, rate)
        return _AtRate(not best.converged, best.error, slope)

    dips = [_RATES[0]] if at(_RATES[0]).slope >= 0 else []
    for low, high in pairwise(_RATES):
        if at(low).slope < 0 <= at(high).slope:
            dips.append(brentq(lambda rate: at(rate).slope, low, high, xtol=1e-12))
    best = min(dips or [_RATES[-1]], key=at)
    return 0.0 if best == _RATES[0] else best, at(best).error


def _noisy(noiseless: ErrorFunction, family: Binary, rate: float) -> ErrorFunction:
    return ErrorFunction(noiseless.data, family.with_noise(rate), noiseless.prior, noiseless.design)


def _derivatives(
    E: ErrorFunction, family: Binary, v: Vector, rate: float
) -> tuple[float, float, Vector]:
    """dE / d rate, and that slope's own derivatives with respect to the rate and to v."""
    slope, along_rate, across = 0.0, 0.0, np.zeros(len(v))
    for rows in E.design.blocks:
        Phi = E.design[rows]
        error, error_slope, _ = family.noiseless(Phi @ v, E.data.t[rows].astype(float))
        q = np.exp(-error)
        p = noisy(q, rate)
        counts = E.data.row_weights[rows]
        u = (1 - 2 * q) / p  # d ln p / d rate
        slope -= counts @ u
        along_rate += counts @ u**2
        across -= (counts * q * error_slope / p**2) @ Phi
    return slope, along_rate, across
