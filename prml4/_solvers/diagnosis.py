"""The warnings that say why a fit reached no optimum."""

import numpy as np

from .._exceptions import ConvergenceWarning, SeparationWarning, listing
from ..core._arrays import Vector
from ..core.optimize import Iterate
from .error import ErrorFunction
from .families import Binary
from .links import CheckedLikelihood
from .separation import consequence

_FLAT = 1e-6  # a decrement below this share of the error
_MOST_GUESSED = 1e-3  # the most of a row's error that may be extrapolated


def stuck(E: ErrorFunction, here: Iterate, n_iter: int) -> Warning:
    """The warning for a Newton's method that stopped short, for a cause other than separation."""
    if not E.family.is_log_concave and here.decrement < _FLAT * here.error:
        shares = np.bincount(E.data.t, E.data.counts) / E.data.total
        if shares.min() <= E.family.noise:
            return ConvergenceWarning(
                f"Label noise of {E.family.noise:.3g} explains every row of class "
                f"{listing(E.data.classes[[shares.argmin()]])}, whose share is {shares.min():.3g}, "
                "so the bias has no finite optimum. Lower label_noise, or set alpha above 0 and "
                "penalize_bias=True."
            )
        if E.prior is None:
            cause = "label noise" if E.family.noise else "the likelihood"
            return SeparationWarning(
                f"The classes are separable but for some labels, and {cause} explains those. "
                + consequence(E)
            )
    return ConvergenceWarning(
        f"solver='newton' stopped after {n_iter} iterations, short of an optimum that it could "
        "verify. Raise max_iter or alpha, and look for values far beyond the rest of their column."
    )


def beyond_reach(E: ErrorFunction, v: Vector) -> Warning | None:
    """A warning if some row is so improbable that a user's likelihood cannot give its error."""
    family = E.family
    if not (isinstance(family, Binary) and isinstance(family.noiseless, CheckedLikelihood)):
        return None
    a = np.concatenate([E.design[rows] @ v for rows in E.design.blocks])
    guessed = family.noiseless.guessed_error(a, E.data.t.astype(float))
    if family.noise or guessed.max() <= _MOST_GUESSED:  # noise puts a floor under such rows
        return None
    n = guessed.argmax()
    return ConvergenceWarning(
        f"A row of class {listing(E.data.classes[[E.data.t[n]]])} has the activation {a[n]:.3g}, "
        f"but the likelihood's formula loses its digits outside {family.noiseless.low:.3g} to "
        f"{family.noiseless.high:.3g}, so the fit is approximate. Check that row's label, or write "
        "the formula in logarithms, with no 1 - y."
    )
