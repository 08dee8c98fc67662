"""Laplace's Gaussian, with which every method of inference starts."""

import numpy as np

from ..._exceptions import ConvergenceWarning
from ..._solvers.error import ErrorFunction
from ..._solvers.families import Softmax
from ..._solvers.solve import Fit
from ...core._arrays import EPSILON, Vector
from ...core.gaussian import Gaussian
from ...core.laplace import log_evidence
from .diagnostics import Diagnostics
from .distributions import triangular
from .priors import PriorWithDensity


def laplace_posterior(
    E: ErrorFunction, fit: Fit, prior: PriorWithDensity
) -> tuple[Gaussian, Diagnostics]:
    """Laplace's Gaussian at the mode that `fit` found, and the evidence (4.137).

    For softmax, the Gaussian is over the K - 1 contrasts between the classes' vectors.
    """
    if fit.root is None:
        raise ValueError(
            "The posterior is too flat to be held in float64, in some direction against the "
            "others. Leave alpha unset, or drop columns that nearly follow from others."
        )
    mode, root = E.family.vector_from_weights(fit.weights).copy(), fit.root
    if isinstance(E.family, Softmax):
        by_class = root.reshape(len(fit.weights), -1)
        root = np.triu(E.family.vector_from_weights(by_class).reshape(len(mode), -1))
    q = Gaussian.from_root(mode, triangular(root))  # (4.144)
    warning = fit.warning or _lost_in_rounding(mode, E.coordinates.center, prior)
    evidence = log_evidence(fit.log_likelihood, prior.log_density(mode), q)
    return q, Diagnostics("laplace", evidence, warning)


def _lost_in_rounding(mode: Vector, center: Vector, prior: PriorWithDensity) -> Warning | None:
    """A warning if the prior is so narrow that rounding the mode changes its density there."""
    rounding = EPSILON * np.abs(mode).reshape(-1, len(center) + 1)
    # The bias is computed from the slopes and the columns' centres, so it has their rounding too.
    rounding[:, 0] += rounding[:, 1:] @ np.abs(center)
    steepness = (
        prior.precision_root
        if prior.precision_root.ndim == 1
        else np.abs(prior.precision_root).max(axis=0)
    )
    if (rounding.reshape(-1, len(steepness)) * steepness).max() < 0.01:
        return None
    return ConvergenceWarning(
        "The prior is as narrow as the rounding of the weights, so the evidence is unreliable. "
        "Widen the prior, or leave alpha unset."
    )
