"""Migrations of the regressions. Formats 1 and 2 kept the fields of the report on the model."""

import numpy as np

from .._sklearn.estimator import Migration, State
from .._solvers.error import AnyPrior, GaussianPrior
from .._solvers.families import LOGISTIC, PROBIT, Binary, Family, Softmax
from ..models.regression.binary import LogisticRegression, ProbitRegression
from ..models.regression.report import Report
from ..models.regression.rows import KeptRows
from ..models.regression.softmax import SoftmaxRegression


def _binary(noiseless: Binary) -> Migration:
    def migrate(state: State, stored_format: int) -> None:
        _gather_report(state, stored_format, noiseless.with_noise(state.pop("label_noise_")))

    return migrate


def _softmax(state: State, stored_format: int) -> None:
    has_prior = state["_has_prior" if stored_format == 1 else "_prior"]
    _gather_report(state, stored_format, Softmax(len(state["classes_"]), anchored=not has_prior))


def _gather_report(state: State, stored_format: int, family: Family) -> None:
    if stored_format == 1:
        _from_format_1(state)
    prior: AnyPrior = state.pop("_prior")
    if "_prior_root" in state:
        prior = GaussianPrior(state.pop("_prior_root"))
    report = Report(
        family=family,
        prior=prior,
        path=state.pop("path_"),
        root=state.pop("_root", None),
        log_likelihood=state.pop("log_likelihood_"),
        n_parameters=state.pop("_n_parameters"),
        total=state.pop("_total"),
        class_sizes=state.pop("_class_counts", None),
        warning=state.pop("_trouble"),
        rows=KeptRows(),
        fits_noise=state.pop("_fits_noise", False),
        is_rough=state.pop("_is_rough", False),
    )
    # Format 1 kept these, and not what they follow from. Its bic_ was (4.139).
    for old, new in ("standard_errors_", "standard_errors"), ("bic_", "rough_log_evidence"):
        if old in state:
            vars(report)[new] = state.pop(old)
    del state["converged_"], state["n_iter_"]
    state.pop("_traces", None)  # means of pairs of rows, from which the rows can be solved
    state["_result"] = report
    state["_learned"] = [*state.get("_learned", ()), "_result"]


def _from_format_1(state: State) -> None:
    state["_prior"] = None
    if state.pop("_has_prior"):  # its size is needed only by a profile, which is refused
        state["_prior_root"] = np.full(state["n_features_in_"] + 1, np.nan)
    penalty, N = state["log_likelihood_"] - state["bic_"], state["_total"]
    state["_n_parameters"] = round(2 * penalty / np.log(N)) if N != 1 else np.nan


MIGRATIONS: dict[type, Migration] = {
    LogisticRegression: _binary(LOGISTIC),
    ProbitRegression: _binary(PROBIT),
    SoftmaxRegression: _softmax,
}
