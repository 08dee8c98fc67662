"""Section 4.5, for the logistic link, the probit and any other."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..._solvers.families import LOGISTIC, PROBIT, Binary
from ...core._arrays import Vector
from ...core.activations import moderated_activation
from ...core.likelihoods import Likelihood, logistic
from .base import Bayesian
from .posterior import FittedPosterior
from .predictive import any_quadrature, log_odds, logistic_quadrature


@dataclass(kw_only=True, eq=False, repr=False)
class BayesianLogisticRegression(Bayesian):
    """Logistic regression with a Gaussian prior, which predicts by averaging over the posterior.

    What you leave unsaid is chosen from the data. What you state is Bishop's, in your units.

    Parameters
    ----------
    alpha : the prior's precision on every weight, or "evidence" for the best by (4.137). None
        puts the prior on centred and scaled columns, so that their units and origins do not matter
    inference : "laplace" (4.144), "variational" (Bishop's 10.6), "sampling", or "auto", which
        samples unless a check finds Laplace's Gaussian close to the posterior. None is "laplace"
        if you give alpha or prior_covariance, and otherwise "auto"
    predictive : "probit" (4.155), "map", "quadrature" (4.151) or "monte_carlo" (4.145). None is
        "probit" if you give alpha or prior_covariance, and otherwise "quadrature", which is exact.
        For a sampled posterior, all but "map" are the average over its draws
    penalize_bias : False gives the bias a flat prior. The evidence then takes that prior's
        density as 1, and compares only such models
    prior_mean : m0 as (D + 1,), bias first, or None for zero
    prior_covariance : (D + 1, D + 1) or its diagonal, in place of I in S0 = I / alpha
    n_samples, random_state : the number of draws, and their seed. None is 10,000, but a costly
        fit samples only until it passes the diagnostics. Sampling rounds a number up to whole
        hundreds, and to at least 2,000 and ten for each weight. With up to 100 weights,
        "auto" takes up to four times as many if the intervals are still noisy
    max_iter : the most Newton steps, and the most variational rounds
    verbose : print each step

    Attributes
    ----------
    posterior_ : a Gaussian, or the ``draws``. Both have ``mean``, ``covariance`` and ``sample``
    weights_, coef_, intercept_ : the posterior's mean as (D + 1,), (1, D) and (1,). For "laplace"
        it is w_MAP. Assign one of these or ``posterior_``, and the predictions follow
    standard_errors_ : the posterior's standard deviations (D + 1,). The default prior holds the
        weight of a constant column at 0, and that has NaN here
    prior_ : a Gaussian in your units, without the bias if its prior is flat
    alpha_ : the one precision of all the weights, or None if there is none. Where "evidence"
        scales a prior_covariance, the factor that it chose
    inference_ : the method that ran
    closeness_ : the check of the variational Gaussian, or else of Laplace's
    log_evidence_ : (4.137) for "laplace", and the lower bound for "variational". For "auto" and
        "sampling" it is estimated from draws, and is absent if they cannot fix it within 0.3
    log_evidence_error_ : the standard error of that estimate
    log_likelihood_ : at w_MAP, for the rows of the last call
    lower_bounds_ : for "variational", the bound after each round
    r_hat_, effective_sample_size_ : for "sampling", the worst diagnostics of any weight.
        After `partial_fit`, the effective size allows for the noise of every batch
    converged_ : whether the fit ended with no `ConvergenceWarning`
    n_iter_, path_ : Newton's steps to w_MAP. After a later batch, the path holds only their end

    Examples
    --------
    >>> from prml4 import BayesianLogisticRegression
    >>> model = BayesianLogisticRegression(alpha=1.0).fit([[-1], [1]], ["no", "yes"])
    >>> [round(float(model.predict_proba([[3]], how)[0, 1]), 2) for how in ("map", "probit")]
    [0.88, 0.74]
    """

    _two_classes_only = True
    _inferences = ("auto", "laplace", "variational", "sampling")
    _predictives = ("probit", "map", "quadrature", "monte_carlo")

    def _family(self) -> Binary:
        return LOGISTIC

    def _default_predictive(self) -> str:
        """Bishop's approximation (4.155) goes with a stated prior, as in his section 4.5."""
        is_stated = isinstance(self._result, FittedPosterior) and self._result.prior.is_stated
        return "probit" if is_stated else "quadrature"

    def _integrated_scores(self, mean: Vector, variance: Vector, how: str) -> Vector:
        if how == "probit":
            return moderated_activation(mean, variance)
        return logistic_quadrature(mean, variance)


@dataclass(kw_only=True, eq=False, repr=False)
class BayesianProbitRegression(Bayesian):
    """Probit regression with a Gaussian prior. Its average over a Gaussian posterior is exact.

    The parameters and attributes are those of `BayesianLogisticRegression`, without
    "variational". The predictives "probit" and "quadrature" both give the closed form (4.152).
    `decision_function` gives the log odds of the prediction.

    Examples
    --------
    >>> from prml4 import BayesianProbitRegression
    >>> model = BayesianProbitRegression(alpha=1.0).fit([[-1], [1]], ["no", "yes"])
    >>> [round(float(model.predict_proba([[3]], how)[0, 1]), 2) for how in ("map", "probit")]
    [0.99, 0.82]
    """

    _two_classes_only = True
    _predictives = ("probit", "map", "quadrature", "monte_carlo")

    def _family(self) -> Binary:
        return PROBIT

    def _integrated_scores(self, mean: Vector, variance: Vector, how: str) -> Vector:
        return log_odds(mean / np.sqrt(1 + variance), PROBIT)  # Bishop's 4.152, with lambda = 1


@dataclass(kw_only=True, eq=False, repr=False)
class BayesianBinaryRegression(Bayesian):
    """Two classes, a likelihood of your own, and a Gaussian prior.

    The parameters and attributes are those of `BayesianLogisticRegression`, without "variational"
    and the predictive "probit". `decision_function` gives the log odds of the prediction.

    Parameters
    ----------
    likelihood : a function of activations and targets, as for `BinaryRegression`

    Examples
    --------
    >>> from prml4 import BayesianBinaryRegression
    >>> from prml4.core.likelihoods import probit
    >>> model = BayesianBinaryRegression(likelihood=probit, alpha=1.0)
    >>> model.fit([[-1], [1]], ["no", "yes"]).predict_proba([[3]]).round(2).tolist()
    [[0.18, 0.82]]
    """

    likelihood: Likelihood = logistic

    _two_classes_only = True
    _predictives = ("quadrature", "map", "monte_carlo")

    def _family(self) -> Binary:
        return Binary.of(self.likelihood)

    def _integrated_scores(self, mean: Vector, variance: Vector, how: str) -> Vector:
        return any_quadrature(mean, variance, self._fitted_family)

    def _boundary(self, j: int, k: int) -> Vector:
        """Where the mean weights make the two classes equally probable."""
        w = self.weights_.copy()
        w[0] -= self._fitted_family.midpoint
        return (k - j) * w

    @property
    def _fitted_family(self) -> Binary:
        assert isinstance(self._result.family, Binary)
        return self._result.family
