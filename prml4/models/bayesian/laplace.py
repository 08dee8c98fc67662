"""Laplace's Gaussian, with which every method of inference starts, and what a method reports."""

from dataclasses import dataclass, replace

import numpy as np

from ..._exceptions import ConvergenceWarning
from ..._solvers.error import ErrorFunction
from ..._solvers.families import Softmax
from ..._solvers.solve import Fit
from ...core._arrays import EPSILON, Matrix, Vector
from ...core.closeness import Closeness
from ...core.gaussian import Gaussian
from ...core.laplace import log_evidence
from .distributions import triangular
from .priors import NormalizedPrior

NO_EVIDENCE = (
    "The evidence could not be estimated within 0.3. inference='laplace' gives Bishop's "
    "approximation (4.137). If the problem is small enough to sample, inference='sampling' with "
    "a larger n_samples may give an estimate."
)
_MOST_NOISE_TO_REPORT = 0.15  # the log evidence is then within 0.3, by two standard errors


@dataclass(frozen=True)
class Findings:
    """The evidence and the diagnostics of a posterior. A field is None if the fit did not find it.

    Most fields are the estimator's attributes of the same names.
    """

    method: str
    log_evidence: float | None
    warning: Warning | None
    closeness: Closeness | None = None
    lower_bounds: Vector | None = None
    log_evidence_error: float | None = None
    r_hat: float | None = None
    effective_sample_size: float | None = None
    # Where the draws are too few for their own covariance to serve as the next batch's prior: a
    # root of a less noisy one, in the prior's units.
    root_for_next_batch: Matrix | None = None

    @property
    def converged(self) -> bool:
        return self.warning is None

    def with_estimate(self, log_evidence: float, standard_error: float) -> "Findings":
        """A copy with this estimate of the evidence, or with none if it is too noisy to trust."""
        if standard_error <= _MOST_NOISE_TO_REPORT:
            return replace(self, log_evidence=log_evidence, log_evidence_error=standard_error)
        return replace(self, log_evidence=None, log_evidence_error=None)


def laplace_posterior(
    E: ErrorFunction, fit: Fit, prior: NormalizedPrior
) -> tuple[Gaussian, Findings]:
    """Laplace's Gaussian at the mode that `fit` found, and the evidence (4.137).

    For softmax, the Gaussian is over the K - 1 contrasts between the classes' vectors.
    """
    if fit.root is None:
        raise ValueError(
            "The posterior is too flat to be held in float64, in some direction against the "
            "others. Leave alpha unset, or drop columns that nearly follow from others."
        )
    mode, root = E.family.contract(fit.weights).copy(), fit.root
    if isinstance(E.family, Softmax):
        by_class = root.reshape(len(fit.weights), -1)
        root = np.triu(E.family.contract(by_class).reshape(len(mode), -1))
    q = Gaussian.from_root(mode, triangular(root))  # (4.144)
    warning = fit.warning or _lost_in_rounding(mode, E.coordinates.center, prior)
    evidence = log_evidence(fit.log_likelihood, prior.log_density(mode), q)
    return q, Findings("laplace", evidence, warning)


def _lost_in_rounding(mode: Vector, center: Vector, prior: NormalizedPrior) -> Warning | None:
    """A warning if the prior is so narrow that rounding the mode changes its density there."""
    rounding = EPSILON * np.abs(mode).reshape(-1, len(center) + 1)
    # The bias is computed from the slopes and the columns' centres, so it has their rounding too.
    rounding[:, 0] += rounding[:, 1:] @ np.abs(center)
    steepness = prior.root if prior.root.ndim == 1 else np.abs(prior.root).max(axis=0)
    if (rounding.reshape(-1, len(steepness)) * steepness).max() < 0.01:
        return None
    return ConvergenceWarning(
        "The prior is as narrow as the rounding of the weights, so the evidence is unreliable. "
        "Widen the prior, or leave alpha unset."
    )
