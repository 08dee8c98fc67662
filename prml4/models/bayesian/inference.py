"""From a prior and some rows to a posterior, by the method that was asked for."""

from dataclasses import dataclass, replace

import numpy as np

from ..._exceptions import ConvergenceWarning
from ..._input import Training
from ..._solvers.descent import Solver
from ..._solvers.error import ErrorFunction
from ..._solvers.families import Family
from ..._solvers.minima import Minimum, all_minima
from ..._solvers.solve import Fit, fit_by_newton, require_room
from ...core._arrays import Array
from ...core._seeds import Seed, require_drawable
from ...core.gaussian import Gaussian
from .diagnostics import Diagnostics
from .distributions import Distribution
from .importance import estimate_evidence
from .laplace import laplace_posterior
from .priors import PriorWithDensity
from .sampling import USUAL_DRAWS, sample_posterior, too_large_to_sample
from .target import PosteriorTarget
from .variational import maximize_bound

_NEGLIGIBLE = np.log(1000)  # a second peak this much lower, in log density, is ignored


@dataclass(frozen=True)
class Inference:
    """A method of inference with its settings, as the estimator's parameters give them."""

    method: str
    n_samples: int | None
    random_state: Seed
    max_iter: int
    verbose: bool

    def require_room(self, data: Training, family: Family) -> None:
        """Raise, before any work is done, if the problem is too large for this method."""
        n_weights = family.n_vectors * (data.X.shape[1] + 1)
        with_shared = family.weights_from_vector(np.zeros(n_weights)).size
        require_room(with_shared, "Use a model with solver='sgd' or 'lbfgs'.")
        require_drawable("n_samples", self.n_samples or USUAL_DRAWS, with_shared)
        reason = too_large_to_sample(data, family)
        if reason and self.method == "sampling":
            raise ValueError(reason)

    def run(
        self, data: Training, family: Family, prior: PriorWithDensity, start: Array | None
    ) -> tuple[Fit, Distribution, Diagnostics]:
        """The fit that found the mode, the posterior, and its evidence and diagnostics.

        The posterior is over the weights of the columns as given. For softmax it is over their
        K - 1 contrasts.
        """
        E = ErrorFunction(data, family, prior)
        fit = fit_by_newton(E, Solver(max_iter=self.max_iter, verbose=self.verbose), start)
        laplace, at_mode = laplace_posterior(E, fit, prior)
        target = PosteriorTarget(E, prior, laplace)
        at_mode = replace(at_mode, warning=at_mode.warning or _rival_peak(E, target.laplace))

        if self.method == "variational":
            q, diagnostics = maximize_bound(target, self.max_iter, self.verbose)
            return fit, q, replace(diagnostics, warning=at_mode.warning or diagnostics.warning)

        closeness = target.closeness(target.laplace)
        at_mode = replace(at_mode, closeness=closeness)
        if self.method == "laplace":
            return fit, laplace, at_mode
        if self.method == "auto" and closeness.is_close:
            return fit, laplace, at_mode.with_estimate(*estimate_evidence(target))

        reason = too_large_to_sample(data, family)
        if reason:
            warning = ConvergenceWarning(f"Laplace's Gaussian is far from the posterior. {reason}")
            diagnostics = replace(at_mode, log_evidence=None, warning=at_mode.warning or warning)
            return fit, laplace, diagnostics

        q, diagnostics = sample_posterior(
            target, self.n_samples, self.random_state, self.verbose, is_auto=self.method == "auto"
        )
        warning_to_give = at_mode.warning or diagnostics.warning
        return fit, q, replace(diagnostics, warning=warning_to_give, closeness=closeness)


def _rival_peak(E: ErrorFunction, laplace: Gaussian) -> Warning | None:
    """A warning if the posterior has a second peak, which a method may never reach from here."""
    if E.is_convex:
        return None
    peak = Minimum(laplace.mean, E.error(laplace.mean), laplace.root, converged=True)
    highest, *others = all_minima(E, peak)
    if not others or others[0].error > highest.error + _NEGLIGIBLE:
        return None
    return ConvergenceWarning(
        "The posterior has more than one peak, and this fit may describe only the highest. Use a "
        "log-concave likelihood, or look for rows far beyond the rest on the wrong side."
    )
