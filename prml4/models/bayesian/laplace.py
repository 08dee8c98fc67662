"""Laplace's Gaussian, with which every method of inference starts, and what a method reports."""

from dataclasses import dataclass

import numpy as np

from ..._exceptions import ConvergenceWarning
from ..._solvers.error import ErrorFunction
from ..._solvers.families import Softmax
from ..._solvers.solve import Fit
from ...core._arrays import EPSILON, Vector
from ...core.closeness import Closeness
from ...core.gaussian import Gaussian
from ...core.laplace import log_evidence
from .distributions import triangular
from .priors import NormalizedPrior

TOO_FLAT = (
    "The posterior is too flat to be held in float64, in some direction against the others. "
    "Leave alpha unset, or drop columns that nearly follow from others."
)
NO_EVIDENCE = (
    "The draws are too few to estimate the evidence within 0.3. Set inference='sampling' and "
    "raise n_samples, or accept the approximation of inference='laplace'."
)


@dataclass(frozen=True)
class Findings:
    """All that a method of inference finds but the distribution. None is what it does not."""

    method: str
    log_evidence: float | None
    warning: Warning | None
    closeness: Closeness | None = None
    lower_bounds: Vector | None = None
    log_evidence_error: float | None = None
    r_hat: float | None = None
    effective_sample_size: float | None = None

    @property
    def converged(self) -> bool:
        return self.warning is None


def laplace_posterior(
    E: ErrorFunction, fit: Fit, prior: NormalizedPrior
) -> tuple[Gaussian, Findings]:
    """Over the weights that the family fits: for softmax, the contrasts."""
    if fit.root is None:
        raise ValueError(TOO_FLAT)
    mode, root = E.family.contract(fit.weights).copy(), fit.root
    if isinstance(E.family, Softmax):
        by_class = root.reshape(len(fit.weights), -1)
        root = np.triu(E.family.contract(by_class).reshape(len(mode), -1))
    q = Gaussian.from_root(mode, triangular(root))  # (4.144)
    warning = fit.warning or _lost_in_rounding(mode, E.coordinates.center, prior)
    evidence = log_evidence(fit.log_likelihood, prior.log_density(mode), q)
    return q, Findings("laplace", evidence, warning)


def _lost_in_rounding(mode: Vector, center: Vector, prior: NormalizedPrior) -> Warning | None:
    """The bias comes from the slopes and the columns' centres, so it has their rounding too."""
    rounding = EPSILON * np.abs(mode).reshape(-1, len(center) + 1)
    rounding[:, 0] += rounding[:, 1:] @ np.abs(center)
    steepness = prior.root if prior.root.ndim == 1 else np.abs(prior.root).max(axis=0)
    if (rounding.reshape(-1, len(steepness)) * steepness).max() < 0.01:
        return None
    return ConvergenceWarning(
        "The prior is as narrow as the rounding of the weights, so the evidence is unreliable. "
        "Widen the prior, or leave alpha unset."
    )
