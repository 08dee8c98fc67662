"""Sections 4.3.2, 4.3.3 and 4.3.5."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from .._validation import Training
from ..core import likelihoods
from ..core._arrays import Matrix, Seed, Vector
from ..core._frame import Frame
from ..core._noise import fit_rate, lost_information, noisy
from ..core.activations import log_normal_cdf, log_sigmoid, normal_cdf, sigmoid
from ..core.objectives import Objective
from ..core.optimize import Result
from ._base import both_ways
from ._discriminative import Discriminative
from ._problem import Problem


class _Binary(Discriminative):
    _two_classes_only = True
    _likelihood: likelihoods.Likelihood
    _activation: Callable[[Vector], Vector]
    _log_activation: Callable[[Vector], Vector]

    def __init__(
        self,
        *,
        alpha: float = 0.0,
        solver: str = "newton",
        label_noise: float | str = 0.0,
        penalize_bias: bool = False,
        learning_rate: float | None = None,
        batch_size: int = 32,
        max_iter: int | None = None,
        tol: float | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
    ) -> None:
        super().__init__(
            alpha=alpha,
            solver=solver,
            penalize_bias=penalize_bias,
            learning_rate=learning_rate,
            batch_size=batch_size,
            max_iter=max_iter,
            tol=tol,
            random_state=random_state,
            verbose=verbose,
        )
        self.label_noise = label_noise

    def predict_proba(self, X: Any) -> Matrix:
        """The probabilities (N, 2) of the labels in ``classes_``, with any label noise."""
        p, rate = both_ways(self._activation, self.decision_function(X)), self.label_noise_
        return rate + (1 - 2 * rate) * p if rate else p  # (4.117)

    def predict_log_proba(self, X: Any) -> Matrix:
        """The log of `predict_proba`, accurate where that rounds to 0 or 1."""
        log_p = both_ways(self._log_activation, self.decision_function(X))
        return likelihoods._log_noisy(log_p, self.label_noise_) if self.label_noise_ else log_p

    def _check_parameters(self) -> None:
        super()._check_parameters()
        self._require_number("label_noise", "fit")
        if self.label_noise == "fit" and self.solver != "newton":
            raise ValueError("label_noise='fit' needs solver='newton'. Or give the rate.")

    def _weights_shape(self) -> tuple[int, ...]:
        return (self.n_features_in_ + 1,)

    def _clean_objective(self, rows: Matrix, data: Training) -> Objective:
        prior = self._prior(data.X.shape[1])
        return Objective(rows, data.t, self._likelihood, prior=prior, sample_weight=data.counts)

    def _plain_objective(self, Phi: Matrix, data: Training) -> Objective:
        if self.label_noise == "fit":
            self._require_fitted()
        rate = self.label_noise_ if isinstance(self.label_noise, str) else self.label_noise
        return noisy(self._clean_objective(Phi, data), rate)

    def _problem(self, data: Training, frame: Frame) -> Problem:
        clean = self._clean_objective(data.X, data)
        problem, zero = Problem(clean, frame, data), np.zeros(self._weights_shape())
        if isinstance(self.label_noise, str):
            rate = fit_rate(clean, lambda E: replace(problem, objective=E).newton(zero))
        else:
            rate = float(self.label_noise)
        self.label_noise_ = rate
        return Problem(noisy(clean, rate), frame, data, noisy=True) if rate else problem

    def _n_parameters(self, fit: Result) -> int:
        return len(fit.weights) + (self.label_noise == "fit")

    def _information(self, problem: Problem, fit: Result) -> Matrix:
        if self.label_noise != "fit" or not self.label_noise_:
            return fit.hessian
        clean = self._clean_objective(problem.data.X, problem.data)
        clean._use_frame(problem.frame)
        return fit.hessian - lost_information(clean, fit.weights, self.label_noise_)


class LogisticRegression(_Binary):
    """p(classes_[1] | x) = sigmoid(w0 + w^T x), by maximum likelihood or under a Gaussian prior.

    Parameters
    ----------
    alpha : the prior's precision, against the summed error; scikit-learn's alpha, or 1 / C
    solver : "newton" (IRLS with a line search), "gd" (batch gradient descent) or "sgd"
    label_noise : the rate of flipped labels in (4.117), from 0 to below 0.5, or "fit"
    penalize_bias : whether the prior covers the bias too
    learning_rate : the step on the mean error, with columns standardised; None finds a safe one
    batch_size, random_state : the rows in a step of "sgd", and the seed of their order
    max_iter : None for 100 Newton steps, 10,000 gradient steps, or 5 to 2000 epochs by N
    tol : None for the solver's own default, as in `prml4.core.optimize`
    verbose : print the error as the fit goes

    Attributes
    ----------
    weights_ : (D + 1,), bias first
    coef_, intercept_ : the same numbers as (1, D) and (1,)
    standard_errors_ : (D + 1,) from the Hessian at the optimum; NaN without convergence
    log_likelihood_ : without the prior
    bic_ : (4.139), which is -1/2 of the statisticians' BIC
    label_noise_ : the rate, given or fitted
    converged_, n_iter_ : whether a finite optimum was reached, and the steps or epochs taken
    path_ : the ``iterations``, ``weights`` and ``errors`` along the way

    Examples
    --------
    >>> from prml4.datasets import load_challenger
    >>> flights = load_challenger()
    >>> LogisticRegression().fit(flights.X, flights.y).weights_.round(4).tolist()
    [15.0429, -0.2322]
    """

    _likelihood = staticmethod(likelihoods.logistic)
    _activation, _log_activation = staticmethod(sigmoid), staticmethod(log_sigmoid)
    _most_curvature = 1 / 4


class ProbitRegression(_Binary):
    """p(classes_[1] | x) = normal_cdf(w0 + w^T x).

    Its parameters and attributes are those of `LogisticRegression`. Standard errors come from
    the observed information: the Hessian itself, and not its expectation.

    Examples
    --------
    >>> from prml4.datasets import load_challenger
    >>> flights = load_challenger()
    >>> ProbitRegression().fit(flights.X, flights.y).weights_.round(3).tolist()
    [8.775, -0.135]
    """

    _likelihood = staticmethod(likelihoods.probit)
    _activation, _log_activation = staticmethod(normal_cdf), staticmethod(log_normal_cdf)
    _most_curvature = 1.0
