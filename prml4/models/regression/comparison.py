"""The likelihood-ratio test, and the checks that it applies."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ..._input import LabelsLike, Table, TableLike, Training
from ..._solvers.coordinates import conditioned
from ..._solvers.families import LOGISTIC, Binary
from ...core._arrays import Vector
from .base import Regression, read_again, verified_report
from .report import Report

_SOME_ACTIVATIONS = np.linspace(-3, 3, 7)


class LikelihoodRatioTest(NamedTuple):
    """The fall in deviance, the number of parameters added, and the chi-squared tail beyond it."""

    statistic: float
    df: int
    p_value: float


def likelihood_ratio_test(
    smaller: Regression,
    larger: Regression,
    *,
    X_smaller: TableLike | None = None,
    X_larger: TableLike | None = None,
    y: LabelsLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> LikelihoodRatioTest:
    """Test whether the larger model's extra columns matter. Gives `statistic`, `df`, `p_value`.

    Both must be converged maximum-likelihood fits of one kind to the same rows, and the smaller's
    columns must be linear combinations of the larger's. That is checked on the rows, so pass the
    data of a model that was pickled, or whose X was over 8 MB. The p-value is a large-sample one.

    >>> from prml4 import LogisticRegression, datasets, likelihood_ratio_test
    >>> flights = datasets.load_challenger()
    >>> line = LogisticRegression().fit(flights.X, flights.y)
    >>> curve = LogisticRegression().fit(flights.X ** [1, 2], flights.y)
    >>> round(likelihood_ratio_test(line, curve).p_value, 2)
    0.34
    """
    if not (isinstance(smaller, Regression) and isinstance(larger, Regression)):
        raise ValueError("The test compares two binary, logistic, probit or softmax regressions.")
    inner, outer = _exact_maximum(smaller), _exact_maximum(larger)
    _require_one_kind(inner, outer)

    def rows_of(report: Report, X: TableLike | None) -> Training:
        given = None if X is None else read_again(X, y, sample_weight)
        return report.training_rows(given, "X_smaller=, X_larger=, y=")

    few, many = rows_of(inner, X_smaller), rows_of(outer, X_larger)
    if not (np.array_equal(few.t, many.t) and np.array_equal(few.row_weights, many.row_weights)):
        raise ValueError(
            "The models were fitted to different rows, labels or sample weights. Fit both to the "
            "same rows in the same order, for example those with no missing value."
        )
    df = outer.n_parameters - inner.n_parameters
    if df < 0 and _spans(few, many):
        raise ValueError(
            f"The smaller model has {inner.n_parameters} parameters and the larger "
            f"{outer.n_parameters}. Give first the model that is nested in the other."
        )
    if not _spans(many, few):
        raise ValueError(
            "The models are not nested: some column of the smaller is no linear combination of "
            "the larger's, or their rows differ. Compare their aic_ instead."
        )
    if df <= 0:
        raise ValueError("The two models are one: each one's columns follow from the other's.")
    statistic = inner.deviance - outer.deviance
    if statistic < -1e-6 * outer.deviance:
        raise ValueError(
            "The larger model fits worse, so it is not at its highest peak. Fit it again with "
            "initial_weights that give the smaller's predictions."
        )
    statistic = max(statistic, 0.0)
    return LikelihoodRatioTest(statistic, df, float(special.chdtrc(df, statistic)))


def _exact_maximum(model: Regression) -> Report:
    """The model's report, if its fit is an exact maximum of the likelihood."""
    report = verified_report(model)
    if report.prior:
        raise ValueError(
            "The likelihood-ratio test needs maximum likelihood. Set alpha=0 or, to keep a prior, "
            "compare the log_evidence_ of Bayesian models."
        )
    if report.is_rough:
        raise ValueError(
            "The likelihood-ratio test needs exact deviances, which solver='sgd' or a loose "
            "tol does not give. Leave tol unset, with solver='newton' or 'lbfgs'."
        )
    return report


def _require_one_kind(inner: Report, outer: Report) -> None:
    """Refuse two fits whose links or label noise differ."""

    def link(report: Report) -> Vector:
        """The link's errors at a few activations. Its name or identity would not tell."""
        family = report.family if isinstance(report.family, Binary) else LOGISTIC
        return family.noiseless(_SOME_ACTIVATIONS, np.ones_like(_SOME_ACTIVATIONS)).error

    def noise(report: Report) -> float | str:
        return "fitted" if report.fits_noise else report.family.noise

    def kind(report: Report) -> str:
        return report.family.name + (f" with {noise(report)} label noise" if noise(report) else "")

    if noise(inner) != noise(outer) or not np.allclose(link(inner), link(outer)):
        raise ValueError(
            f"The models are not nested, as their likelihoods differ: one is {kind(inner)} and "
            f"the other {kind(outer)}. Compare their aic_ instead."
        )


def _spans(data: Training, other: Training) -> bool:
    """Whether every column of `other` is a linear combination of those of `data`."""
    if data.table.sparse or other.table.sparse:
        from scipy import sparse  # slow to import

        X = sparse.csr_array(sparse.hstack([sparse.csr_array(data.X), sparse.csr_array(other.X)]))
    else:
        X = np.hstack([data.X, other.X])
    both = Table(X, np.concatenate([data.table.resolution, other.table.resolution]))
    kept = conditioned(Training(both, data.t, data.classes, None)).kept
    return bool((kept < data.X.shape[1]).all())
