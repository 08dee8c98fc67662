"""The prior precision that makes the evidence greatest."""

from functools import cache

import numpy as np

from .._exceptions import ConvergenceWarning, warn
from .._validation import Training
from ..core._arrays import Array
from .descent import Solver
from .design import Design
from .error import ErrorFunction
from .families import Family
from .posterior import laplace_posterior
from .priors import NormalizedPrior
from .solve import solve

_DECADES = 8  # one choice of coordinates serves this range of alpha


def best_alpha(
    data: Training,
    family: Family,
    unit: NormalizedPrior,
    max_iter: int,
) -> tuple[float, Array]:
    """Alpha, and the weights near it. Scan the decades, as there may be several peaks; refine."""
    from scipy.optimize import minimize_scalar  # slow to import

    modes: dict[float, Array] = {}

    @cache
    def design(band: int) -> Design:
        return ErrorFunction(data, family, unit.scaled(10.0 ** (_DECADES * band))).design

    def loss(x: float) -> float:
        prior = unit.scaled(10**x)
        E = ErrorFunction(data, family, prior, design(round(x / _DECADES)))
        start = modes[min(modes, key=lambda done: abs(done - x))] if modes else None
        fit = solve(E, Solver(tol=1e-12, max_iter=max_iter), start)
        modes[x] = fit.weights
        return np.inf if fit.root is None else -laplace_posterior(fit, family, prior).log_evidence

    squares = np.r_[1, np.einsum("nd,nd->d", data.X, data.X) / len(data.X)]
    high, low = np.log10([1e3 * data.total * squares.max(), 1e-6 * squares[squares > 0].min()])
    grid = np.linspace(high, low, min(60, int(high - low) + 1))
    best = int(np.argmin([loss(x) for x in grid]))
    x = grid[best]
    if 0 < best < len(grid) - 1:
        bounds = grid[best + 1], grid[best - 1]
        x = minimize_scalar(loss, bounds=bounds, options={"xatol": 1e-4}).x
    else:
        cause = "the data favour the prior's mean" if best == 0 else "the weights are very large"
        warn(
            f"The evidence is still rising at alpha = {10**x:.3g}, the end of the search: {cause}. "
            "Standardise the columns, or give alpha a value.",
            ConvergenceWarning,
        )
    return float(10**x), modes[x]
