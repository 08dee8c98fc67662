"""Sections 4.3.2, 4.3.3 and 4.3.5: two classes, and any likelihood."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ..._input import Accepts, TableLike, Training
from ..._sklearn.fitted import from_result
from ..._sklearn.parameters import require_number
from ..._solvers.descent import Solver
from ..._solvers.error import AnyPrior
from ..._solvers.families import Binary
from ..._solvers.solve import Fit
from ...core._arrays import Array, Matrix, Vector
from ...core.likelihoods import Likelihood, logistic, probit
from .base import Regression
from .noise import fit_with_rate

_BOTH_LABELS = np.array([[0], [1]])


@dataclass(kw_only=True, eq=False, repr=False)
class BinaryRegression(Regression):
    """p(classes_[1] | x) = f(w0 + w^T x), for the curve f of a likelihood of your own.

    Its other parameters and its attributes are those of `LogisticRegression`, but for Firth's
    fit. `decision_function` is the activation less the one at which f is 1/2.

    Parameters
    ----------
    likelihood : a function of activations a and labels t, 0 or 1, that returns
        `prml4.core.likelihoods.Terms`: -ln p(t | a), and its first two derivatives by a. `fit`
        checks these, and that f rises through 1/2. Write it plainly: where it would overflow,
        it is not called. If it is not log-concave, ``converged_`` verifies the highest peak
        that a search could find

    Examples
    --------
    The complementary log-log link, f(a) = 1 - exp(-exp(a)):

    >>> import numpy as np
    >>> from prml4 import BinaryRegression, datasets
    >>> from prml4.core.likelihoods import Terms
    >>> def cloglog(a, t):
    ...     e = np.exp(a)
    ...     y = 1 - np.exp(-e)
    ...     r = e * (1 - y) / y
    ...     error = (1 - t) * e - t * np.log(y)
    ...     return Terms(error, (1 - t) * e - t * r, (1 - t) * e + t * r * (r + e - 1))
    >>> flights = datasets.load_challenger()
    >>> BinaryRegression(likelihood=cloglog).fit(flights.X, flights.y).weights_.round(3).tolist()
    [12.303, -0.196]
    """

    likelihood: Likelihood = logistic
    label_noise: float | str = 0.0

    label_noise_ = from_result[float]("family.noise")

    _two_classes_only = True
    _bayesian_model = "BayesianBinaryRegression"

    def scores(self, X: Matrix) -> Array:
        """The activations (N,), less the one at which both classes are equally probable."""
        return super().scores(X) - _fitted_family(self).midpoint

    def predict_proba(self, X: TableLike) -> Matrix:
        """The probabilities (N, 2) of the labels in ``classes_``, with any label noise."""
        scores, family = self.decision_function(X), _fitted_family(self)
        return family.probability(scores + family.midpoint, _BOTH_LABELS).T

    def predict_log_proba(self, X: TableLike) -> Matrix:
        """The log of `predict_proba`, accurate where that rounds to 0 or 1."""
        scores, family = self.decision_function(X), _fitted_family(self)
        return family.log_probability(scores + family.midpoint, _BOTH_LABELS).T

    @property
    def _accepts(self) -> Accepts:
        needs_newton = self.label_noise == "fit" or self.alpha == "jeffreys"
        return Accepts() if needs_newton else super()._accepts

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_number("label_noise", self.label_noise, "fit")
        if self.label_noise == "fit" and self.solver != "newton":
            raise ValueError("label_noise='fit' needs solver='newton'. Or give the rate.")
        if self.alpha == "jeffreys" and (self.solver != "newton" or self.label_noise):
            raise ValueError("alpha='jeffreys' needs solver='newton' and label_noise=0.")

    def _boundary(self, j: int, k: int) -> Vector:
        plane = super()._boundary(0, 1)
        plane[0] -= _fitted_family(self).midpoint
        return plane if k == 1 else -plane

    def _family(self, K: int) -> Binary:
        rate = self.label_noise_ if isinstance(self.label_noise, str) else self.label_noise
        return Binary.of(self.likelihood).with_noise(float(rate))

    def _choose_family_and_fit(
        self, data: Training, prior: AnyPrior, solver: Solver, start: Array | None
    ) -> Fit:
        if self.label_noise == "fit":
            return fit_with_rate(data, Binary.of(self.likelihood), prior, solver, start)
        return super()._choose_family_and_fit(data, prior, solver, start)


@dataclass(kw_only=True, eq=False, repr=False)
class LogisticRegression(BinaryRegression):
    """p(classes_[1] | x) = sigmoid(w0 + w^T x), by maximum likelihood or under a Gaussian prior.

    Parameters
    ----------
    alpha : the prior's precision, against the summed error; scikit-learn's alpha, or 1 / C.
        Or "jeffreys" for Firth's fit, which is finite under separation and free of units
    solver : "newton" (IRLS with a line search), "lbfgs" (for many weights, or sparse X),
        "gd" (batch gradient descent) or "sgd"
    label_noise : the rate of flipped labels in (4.117), from 0 to below 0.5, or "fit"
    penalize_bias : whether the prior covers the bias too
    learning_rate : the step on the mean error, with columns standardised; None finds a safe one
    batch_size, random_state : the rows in a step of "sgd", and the seed of their order
    max_iter : None for 100 Newton steps, 1000 of "lbfgs", 10,000 of "gd", or 5 to 2000 epochs
    tol : None for the solver's own default, as in `prml4.core.optimize`
    verbose : print the error as the fit goes

    Attributes
    ----------
    weights_ : (D + 1,), bias first
    coef_, intercept_ : the same numbers as (1, D) and (1,)
    standard_errors_ : (D + 1,) from the Hessian at the optimum; NaN without convergence
    weight_covariance_ : (D + 1, D + 1), the inverse of that Hessian
    log_likelihood_ : without the prior
    deviance_, null_deviance_, aic_ : -2 times that; the same with the bias alone; Akaike's
    bic_ : the usual BIC. Lower is better, as for ``aic_``. Bishop's (4.139) is ``-bic_ / 2``
    label_noise_ : the rate, given or fitted
    converged_, n_iter_ : whether a finite optimum was verified, and the steps or epochs taken.
        Firth's fit and label noise can have several peaks, and give the highest that a search finds
    path_ : the ``iterations``, ``weights`` and ``errors`` along the way

    Examples
    --------
    >>> from prml4 import LogisticRegression, datasets
    >>> flights = datasets.load_challenger()
    >>> LogisticRegression().fit(flights.X, flights.y).weights_.round(4).tolist()
    [15.0429, -0.2322]
    """

    likelihood: Likelihood = field(default=staticmethod(logistic), init=False)

    _has_firths_fit = True
    _bayesian_model = "BayesianLogisticRegression"


@dataclass(kw_only=True, eq=False, repr=False)
class ProbitRegression(BinaryRegression):
    """p(classes_[1] | x) = normal_cdf(w0 + w^T x).

    Its parameters and attributes are those of `LogisticRegression`, but for Firth's fit.
    Standard errors come from the observed information: the Hessian itself, and not its expectation.

    Examples
    --------
    >>> from prml4 import ProbitRegression, datasets
    >>> flights = datasets.load_challenger()
    >>> ProbitRegression().fit(flights.X, flights.y).weights_.round(3).tolist()
    [8.775, -0.135]
    """

    likelihood: Likelihood = field(default=staticmethod(probit), init=False)

    _bayesian_model = "BayesianProbitRegression"


def _fitted_family(model: BinaryRegression) -> Binary:
    """The family of the fit or, if the weights were only assigned, that of the parameters."""
    family = model._result.family if hasattr(model, "_result") else model._family(2)
    assert isinstance(family, Binary)
    return family
