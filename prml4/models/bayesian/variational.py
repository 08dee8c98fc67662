"""The variational posterior: the updates of `core.variational`, hastened by Newton's method."""

import numpy as np

from ..._exceptions import ConvergenceWarning
from ..._solvers.progress import Progress
from ...core._arrays import Vector
from ...core.gaussian import Gaussian
from ...core.likelihoods import Likelihood, Terms, sigmoid_both_ways
from ...core.objectives import Objective
from ...core.optimize import newton
from ...core.variational import best_xi, bound_lambda, evidence_bound, variational_posterior
from .diagnostics import Diagnostics
from .distributions import Distribution, mapped
from .target import PosteriorTarget

_STILL = 1e-7  # the rounds stop when no xi changes by more than this share of itself


def maximize_bound(
    target: PosteriorTarget, max_iter: int, verbose: bool
) -> tuple[Distribution, Diagnostics]:
    """The Gaussian that maximises the variational bound on the evidence, and that bound.

    The plain updates move the mean in tiny steps where the classes are nearly separable. So each
    round first finds the best mean for the present covariance. That too raises the bound.
    """
    Phi, t, prior, q = target.Phi, target.t, target.prior, target.laplace
    counts = 1.0 if target.counts is None else target.counts
    xi, bounds = best_xi(Phi, q), []
    warning: Warning | None = None
    with Progress("Raising the bound", max_iter) as progress:
        for n_rounds in range(1, max_iter + 1):
            likelihood = _tightest(q.project(Phi)[1])
            objective = Objective(Phi, t, likelihood, prior=prior, sample_weight=target.counts)
            mean = newton(objective, q.mean, max_iter=2).weights
            previous, xi = xi, best_xi(Phi, Gaussian.from_root(mean, q.root))
            q = variational_posterior(Phi, t, xi, prior, counts)
            log_prior = target.log_constant - prior.penalty(q.mean)[0]
            bounds.append(evidence_bound(Phi, t, xi, q, log_prior, counts))
            progress.update(n_rounds)
            if verbose:
                print(f"round {n_rounds:>5}  bound {bounds[-1]:.6f}", flush=True)
            if (np.abs(xi - previous) <= _STILL * xi).all():
                break
        else:
            warning = ConvergenceWarning(
                f"The variational bound was still rising after {max_iter} rounds. Raise max_iter, "
                "and look for values far beyond the rest of their column."
            )
    diagnostics = Diagnostics(
        "variational", bounds[-1], warning, target.closeness(q), np.array(bounds)
    )
    return mapped(q, target.to_table), diagnostics


def _tightest(variance: Vector) -> Likelihood:
    """A likelihood whose minimum, with the prior, is at the best mean for these variances.

    A row's error is minus its bound, averaged over an activation N(a, variance), at the best xi.
    """

    def terms(a: Vector, t: Vector) -> Terms:
        xi, sign = np.sqrt(a**2 + variance), 2 * t - 1
        y, not_y, log_y, _ = sigmoid_both_ways(xi)
        gap = np.where(sign * a > 0, variance / (xi + np.abs(a)), xi + np.abs(a))  # xi - sign a
        slope = -sign * gap / (2 * xi) - not_y * a / xi
        curvature = (2 * bound_lambda(xi) * variance + y * not_y * a**2) / xi**2
        return Terms(gap / 2 - log_y, slope, curvature)

    return terms
