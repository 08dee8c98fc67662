"""The rate of label noise in (4.117), estimated beside the weights.

Each function takes the objective of the clean model. With q its probability of a row's label,
that label has probability p = rate + (1 - 2 rate) q.
"""

import copy
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from ._arrays import Matrix, Vector
from ._separation import proves_optimum
from .likelihoods import _log_noisy, with_label_noise
from .objectives import Objective
from .optimize import Result

_RATES = (1e-9, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.49)


def noisy(clean: Objective, rate: float) -> Objective:
    objective = copy.copy(clean)
    objective._likelihood = with_label_noise(clean._likelihood, rate)
    return objective


def fit_rate(clean: Objective, minimize: Callable[[Objective], Result]) -> float:
    """The rate whose best weights give the least error, preferring weights that are finite."""
    from scipy.optimize import brentq  # slow to import

    @cache
    def profile(rate: float) -> tuple[bool, float, float]:
        objective = noisy(clean, rate)
        fit = minimize(objective)
        # At the best weights, moving them changes nothing to first order: only the rate counts.
        slope = -sum(counts @ u for _, counts, u, _ in _terms(clean, fit.weights, rate))
        return not proves_optimum(objective, fit), fit.error, float(slope)

    minima = [_RATES[0]] if profile(_RATES[0])[2] >= 0 else []
    for low, high in zip(_RATES, _RATES[1:], strict=False):
        if profile(low)[2] < 0 <= profile(high)[2]:
            minima.append(brentq(lambda rate: profile(rate)[2], low, high, xtol=1e-12))
    rate = min(minima or _RATES[-1:], key=profile)
    return 0.0 if rate == _RATES[0] else rate


def lost_information(clean: Objective, w: Vector, rate: float) -> Matrix:
    """What fitting the rate takes from the weights' Hessian, by the Schur complement."""
    along_rate, across = 0.0, np.zeros(len(w))
    for Phi, counts, u, du_da in _terms(clean, w, rate):
        along_rate, across = along_rate + counts @ u**2, across - (counts * du_da) @ Phi
    return np.outer(across, across) / along_rate


def _terms(
    clean: Objective, w: Vector, rate: float
) -> Iterator[tuple[Matrix, Vector, Vector, Vector]]:
    """For each block: its design, its sample weights, u = d ln p / d rate, and du / da."""
    for rows, Phi in clean._blocks():
        error, slope, _ = clean._likelihood(Phi @ w, clean._t[rows])
        q, p = np.exp(-error), np.exp(_log_noisy(-error, rate))
        counts = np.ones(len(q)) if clean._counts is None else clean._counts[rows]
        yield Phi, counts, (1 - 2 * q) / p, q * slope / p**2
