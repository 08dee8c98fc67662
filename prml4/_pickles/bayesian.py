"""Migrations of the Bayesian models."""

from dataclasses import replace

import numpy as np

from .._exceptions import ConvergenceWarning
from .._sklearn.estimator import Migration, State
from .._solvers.families import LOGISTIC, PROBIT, Family, Softmax
from ..core.gaussian import Gaussian
from ..models.bayesian.binary import BayesianLogisticRegression, BayesianProbitRegression
from ..models.bayesian.diagnostics import Diagnostics
from ..models.bayesian.order import Arrivals
from ..models.bayesian.posterior import FittedPosterior
from ..models.bayesian.priors import ModelPrior, stated_prior
from ..models.bayesian.softmax import BayesianSoftmaxRegression
from ..models.bayesian.stream import Stream


def _logistic(state: State, stored_format: int) -> None:
    if stored_format == 1:
        state["_posterior"], state["_inference"] = state.pop("posterior_"), "laplace"
        mode = np.append(state.pop("intercept_"), state.pop("coef_"))
        state["_to_mode"] = mode - state["_posterior"].mean
        state["_fitted_moments"] = np.array([state.pop("weights_"), state.pop("standard_errors_")])
        state["_flat_bias"], state["_trouble"] = False, None
    _gather_result(state, LOGISTIC)


def _probit(state: State, stored_format: int) -> None:
    _gather_result(state, PROBIT)


def _softmax(state: State, stored_format: int) -> None:
    del state["_common"]  # the prior gives it
    _gather_result(state, Softmax(len(state["classes_"])))


def _gather_result(state: State, family: Family) -> None:
    """Format 2 kept each of these on the estimator itself."""
    over_weights, to_mode = state.pop("_posterior"), state.pop("_to_mode")
    warning = state.pop("_trouble")
    if not state.pop("converged_") and warning is None:  # format 1 did not keep its warning
        warning = ConvergenceWarning(
            f"solver='newton' stopped after {state['n_iter_']} iterations, short of an optimum "
            "that it could verify."
        )
    diagnostics = Diagnostics(
        method=state.pop("_inference"),
        log_evidence=state.pop("log_evidence_"),
        warning=warning,
        lower_bounds=state.pop("lower_bounds_", None),
        log_evidence_error=state.pop("log_evidence_error_", None),
        r_hat=state.pop("r_hat_", None),
        effective_sample_size=state.pop("effective_sample_size_", None),
    )
    prior = _prior(state.pop("prior_"), to_mode.shape, state.pop("_flat_bias"))
    state["_result"] = FittedPosterior(
        family=family,
        prior=replace(prior, alpha=state.pop("alpha_")),
        over_weights=over_weights,
        vector_spread=state.pop("_contrasts", over_weights),
        to_mode=to_mode,
        diagnostics=diagnostics,
        log_likelihood=state.pop("log_likelihood_"),
        path=state.pop("path_"),
        stream=Stream(Arrivals.none(len(state["classes_"])), n_batches=state.pop("_n_batches", 1)),
        seed=state.pop("_seed", 0),
        fitted_moments=state.pop("_fitted_moments"),
    )
    del state["n_iter_"]
    state.pop("_n_effective", None)


def _prior(stored: Gaussian, shape: tuple[int, ...], flat_bias: bool) -> ModelPrior:
    """The stored Gaussian was over all the vectors, and without a flat bias."""
    mean, root = np.zeros(shape), np.eye(shape[-1])
    first, size = int(flat_bias), shape[-1] - flat_bias
    mean[..., first:] = stored.mean.reshape(*shape[:-1], size)
    root[first:, first:] = stored.root[:size, :size]
    return stated_prior(mean, root, flat_bias)


MIGRATIONS: dict[type, Migration] = {
    BayesianLogisticRegression: _logistic,
    BayesianProbitRegression: _probit,
    BayesianSoftmaxRegression: _softmax,
}
