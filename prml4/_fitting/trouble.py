"""Why Newton's method reached no optimum that can be reported, as the warning to give."""

import numpy as np

from .._exceptions import ConvergenceWarning, SeparationWarning, listing
from .._validation import Training
from ..core._arrays import EPSILON, Array
from ..core.optimize import Iterate
from .blocks import row_blocks
from .coordinates import Coordinates
from .error import ErrorFunction
from .separation import consequence

_DOUBT = 1e-4  # the most that rounding may move an activation


def stuck(E: ErrorFunction, here: Iterate, n_iter: int) -> Warning:
    """For classes that no plane separates, or a fit under a prior."""
    if E.family.noise and here.decrement < 1e-6 * here.error:  # the error is flat, yet no minimum
        shares = np.bincount(E.data.t, E.data.counts) / E.data.total
        if shares.min() <= E.family.noise:
            return ConvergenceWarning(
                f"Label noise of {E.family.noise:.3g} explains every row of class "
                f"{listing(E.data.classes[[shares.argmin()]])}, whose share is {shares.min():.3g}, "
                "so the bias has no finite optimum. Lower label_noise, or set alpha above 0 and "
                "penalize_bias=True."
            )
        if E.prior is None:
            return SeparationWarning(
                "The classes are separable but for some labels, and label noise explains those. "
                + consequence(E)
            )
    return ConvergenceWarning(
        f"solver='newton' stopped after {n_iter} iterations, short of an optimum that it could "
        "verify. Raise max_iter or alpha, and look for values far beyond the rest of their column."
    )


def cancelling(data: Training, coordinates: Coordinates, weights: Array) -> Warning | None:
    """Whether the user's weights are so large that rounding, and not the fit, sets the scores.

    Where nearly dependent columns are the cause, nothing about the weights is usable: it raises.
    """
    sizes = np.abs(weights).reshape(-1, weights.shape[-1])
    terms = sizes[:, coordinates.kept + 1] * (np.abs(coordinates.center) + coordinates.scale)
    if EPSILON * terms.sum() < _DOUBT / 100:
        return None
    doubt, W = 0.0, weights.reshape(sizes.shape)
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
