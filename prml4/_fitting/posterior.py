"""A posterior over the weights that a family fits, in the user's units. Laplace's comes first."""

from dataclasses import dataclass

import numpy as np

from ..core._arrays import Vector, inverse_root
from ..core.gaussian import Gaussian
from ..core.laplace import log_evidence
from .error import ErrorFunction
from .families import Family, Softmax
from .priors import Distribution, NormalizedPrior, mix_rows
from .solve import Fit

TOO_FLAT = (
    "The posterior is too flat to be held in float64, in some direction against the others. "
    "Standardise the columns, or bring alpha nearer to 1."
)


@dataclass(frozen=True)
class Posterior:
    """For softmax, the distribution is over the contrasts. `trouble` is the warning to give."""

    distribution: Distribution
    log_evidence: float
    trouble: Warning | None


def laplace_posterior(fit: Fit, family: Family, prior: NormalizedPrior) -> Posterior:
    if fit.root is None:
        raise ValueError(TOO_FLAT)
    mode, root = family.contract(fit.weights).copy(), fit.root
    if isinstance(family, Softmax):
        root = np.triu(mix_rows(family.contrasts.T, root))
    root = root * np.sign(root.diagonal())  # rounding may choose these signs, but not the draws
    q = Gaussian.from_root(mode, root)  # (4.144)
    return Posterior(q, log_evidence(fit.log_likelihood, prior.log_density(mode), q), fit.trouble)


class Inside:
    """The posterior in the coordinates of a fit, where the methods that refine Laplace's work."""

    def __init__(self, E: ErrorFunction, prior: NormalizedPrior, laplace: Posterior) -> None:
        self.coordinates, self.n_vectors = E.coordinates, E.family.n_vectors
        self.Phi, self.prior = E.coordinates.design(E.data.X), prior.within(E.coordinates, True)
        mode = E.from_user(E.family.expand(laplace.distribution.mean))
        error, _, hessian = E(mode)
        if (root := inverse_root(hessian)) is None:
            raise ValueError(TOO_FLAT)
        self.laplace = Gaussian.from_root(mode, root)
        # What E leaves out: the prior's normaliser, and the volume that the coordinates change.
        self.log_constant = laplace.log_evidence + error - self.laplace.log_volume

    def to_user(self, V: Vector) -> Vector:
        """Flat weights along the last axis, in the user's units."""
        vectors = V.reshape(*V.shape[:-1], self.n_vectors, -1)
        return self.coordinates.to_user(vectors).reshape(V.shape)
