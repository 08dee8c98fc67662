"""Section 4.5: the Laplace posterior, its evidence and its predictions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from samples import overlapping, separable, with_ones
from scipy import special, stats

from prml4 import BayesianLogisticRegression, ConvergenceWarning, laplace_approximation

X, t = overlapping(40, 2)
M0, S0 = np.array([0.5, -1.0, 0.0]), np.eye(3) + 0.4


def log_likelihood(w, X, t):
    return special.log_expit(w @ with_ones(X).T * (2 * t - 1)).sum(axis=-1)


@pytest.mark.parametrize(
    ("options", "mean", "covariance"),
    [
        ({"alpha": 4.0}, np.zeros(3), np.eye(3) / 4),
        ({"prior_mean": M0, "prior_covariance": S0}, M0, S0),
        ({"prior_covariance": [9, 1, 2]}, np.zeros(3), np.diag([9, 1, 2])),
    ],
)
def test_posterior_and_evidence_are_laplaces_for_likelihood_times_prior(options, mean, covariance):
    prior = stats.multivariate_normal(mean, covariance)
    q = laplace_approximation(lambda w: log_likelihood(w, X, t) + prior.logpdf(w), mean)
    model = BayesianLogisticRegression(**options).fit(X, t)
    assert_allclose(model.posterior_.mean, q.mean, rtol=1e-6)
    assert_allclose(model.posterior_.covariance, q.covariance, atol=1e-7)
    assert_allclose(model.standard_errors_**2, q.covariance.diagonal(), atol=1e-7)
    assert_allclose(model.log_evidence_, q.log_normalizer, rtol=1e-7)
    assert_allclose(model.log_likelihood_, log_likelihood(q.mean, X, t))


@pytest.mark.parametrize("N", [50, 500])
def test_evidence_is_within_order_one_over_n_of_quadrature_on_two_weights(N):
    X, t = overlapping(N, 1)
    axis, step = np.linspace(-3, 3, 151, retstep=True)
    w = np.stack(np.meshgrid(axis, axis), axis=-1)
    exact = special.logsumexp(log_likelihood(w, X, t) + stats.norm.logpdf(w).sum(-1), b=step**2)
    assert abs(BayesianLogisticRegression(alpha=1.0).fit(X, t).log_evidence_ - exact) < 2 / N


def test_with_800_weights_and_50_rows_the_evidence_is_that_of_the_kernel_form():
    X, t = separable(50, 799)
    model = BayesianLogisticRegression(alpha=100.0).fit(X, t)
    Phi, w = with_ones(X), model.weights_
    r = stats.logistic.pdf(Phi @ w)
    log_det = np.linalg.slogdet(np.eye(50) + r[:, None] * (Phi @ Phi.T) / 100)[1]
    assert_allclose(model.log_evidence_, log_likelihood(w, X, t) - 50 * w @ w - log_det / 2)


def test_the_four_predictions_come_from_one_fit():
    model = BayesianLogisticRegression(alpha=1.0, n_samples=200_000).fit(X, t)
    new = 3 * X[:5]
    Phi, q = with_ones(new), model.posterior_
    mean, variance = Phi @ q.mean, np.diag(Phi @ q.covariance @ Phi.T)
    exact = [
        stats.norm(m, v**0.5).expect(special.expit) for m, v in zip(mean, variance, strict=True)
    ]
    assert_allclose(model.activation_moments(new), [mean, variance])
    assert_allclose(model.predict_proba(new, "map")[:, 1], special.expit(mean))
    for how, atol in ("quadrature", 1e-8), ("monte_carlo", 0.003), ("probit", 0.02):
        assert_allclose(model.predict_proba(new, how)[:, 1], exact, atol=atol)
    moderated = special.expit(mean / np.sqrt(1 + np.pi * variance / 8))
    assert_allclose(model.predict_proba(new)[:, 1], moderated)


@pytest.mark.parametrize("how", ["map", "probit", "quadrature", "monte_carlo"])
def test_log_probabilities_stay_finite_far_from_separable_data(how):
    model = BayesianLogisticRegression(alpha=1e-6, predictive=how).fit(*separable())
    assert model.converged_
    assert np.isfinite(model.predict_log_proba(1e6 * np.eye(3))).all()


def test_alpha_by_evidence_beats_every_alpha_of_a_scan():
    X, t = overlapping()
    chosen = BayesianLogisticRegression(alpha="evidence").fit(X, t)
    scan = [BayesianLogisticRegression(alpha=a).fit(X, t) for a in np.logspace(-2, 3, 60)]
    best = max(scan, key=lambda model: model.log_evidence_)
    assert chosen.log_evidence_ >= best.log_evidence_
    assert_allclose(chosen.alpha_, best.alpha_, rtol=0.2)


def test_evidence_with_no_peak_says_so():
    with pytest.warns(ConvergenceWarning, match="favour the prior's mean"):
        BayesianLogisticRegression(alpha="evidence").fit([[0], [0], [1], [1]], [0, 1, 0, 1])


def test_a_warm_start_saves_steps_and_changes_nothing_else():
    start = BayesianLogisticRegression(alpha=1.01).fit(X, t).weights_
    cold, warm = (
        BayesianLogisticRegression(alpha=1.0).fit(X, t, initial_weights=w) for w in (None, start)
    )
    assert warm.n_iter_ < cold.n_iter_
    assert_allclose(warm.log_evidence_, cold.log_evidence_, rtol=1e-9)
