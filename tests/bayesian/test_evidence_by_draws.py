"""The evidence with hundreds of weights, and how many draws a fit takes to get it."""

import copy
import warnings
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose
from samples import overlapping
from scipy import special, stats

from prml4 import BayesianLogisticRegression as Logistic
from prml4 import ConvergenceWarning


def groups(D, ones, zeros):
    """A dummy for each of D groups, whose labels have these counts."""
    return np.tile(np.eye(D), (2, 1)), np.repeat([1, 0], D), np.repeat([ones, zeros], D)


def with_no_bias(D, **options):
    """On `groups`, this model's posterior is a product of D posteriors of one weight each."""
    return Logistic(prior_covariance=np.r_[1e-12, np.ones(D)], **{"inference": "auto"} | options)


def one_group(ones, zeros):
    """The log evidence, mean and standard deviation, by a sum over a grid."""
    w, spacing = np.linspace(-8, 8, 4001, retstep=True)
    log_joint = ones * special.log_expit(w) + zeros * special.log_expit(-w) + stats.norm.logpdf(w)
    mass = special.softmax(log_joint)
    sd = np.sqrt(mass @ w**2 - (mass @ w) ** 2)
    return special.logsumexp(log_joint) + np.log(spacing), mass @ w, sd


def test_where_laplaces_gaussian_is_kept_the_evidence_is_still_the_integral():
    table, exact = groups(500, 100, 50), 500 * one_group(100, 50)[0]
    model = with_no_bias(500).fit(*table)
    assert model.inference_ == "laplace" and model.log_evidence_error_ < 0.1
    assert abs(model.log_evidence_ - exact) < min(0.3, 4 * model.log_evidence_error_)
    assert f"standard error {model.log_evidence_error_:.3f}" in str(model.summary())
    bishops = with_no_bias(500, inference="laplace").fit(*table)
    assert exact - bishops.log_evidence_ > 0.5 and not hasattr(bishops, "log_evidence_error_")


@cache
def sampled_groups():
    return with_no_bias(300).fit(*groups(300, 8, 1))


def test_a_costly_fit_stops_early_with_its_diagnostics_passed_and_the_right_evidence():
    sampled = sampled_groups()
    assert sampled.inference_ == "sampling" and len(sampled.posterior_.draws) < 5000
    assert sampled.converged_ and sampled.r_hat_ <= 1.1 and sampled.effective_sample_size_ >= 400
    miss = abs(sampled.log_evidence_ - 300 * one_group(8, 1)[0])
    assert miss < min(0.3, 4 * sampled.log_evidence_error_)


def test_the_few_draws_of_a_costly_fit_still_make_a_good_prior_for_the_next_batch():
    X, y, counts = groups(300, 8, 1)
    model = copy.deepcopy(sampled_groups()).set_params(inference="laplace")
    _, mean, sd = one_group(8, 1)
    by_hand = Logistic(prior_mean=[0, mean], prior_covariance=[1e-12, sd**2]).fit(*groups(1, 8, 1))
    model.partial_fit(X, y, sample_weight=counts)
    ratios = (
        np.linalg.eigvalsh(model.posterior_.covariance[1:, 1:]) / by_hand.standard_errors_[1] ** 2
    )
    assert ratios.min() > 0.75 and ratios.max() < 1.25  # the draws' own covariance gives 0.4 to 1.6


def test_a_cheap_fit_takes_ten_thousand_draws():
    assert len(Logistic(inference="sampling").fit(*overlapping(30, 1)).posterior_.draws) == 10_000


def test_a_costly_fit_draws_on_until_it_passes(monkeypatch):
    monkeypatch.setattr("prml4.models.bayesian.sampling._COSTLY_WORK", 0)
    model, table = Logistic(inference="sampling"), overlapping(30, 1)
    assert len(model.fit(*table).posterior_.draws) == 2000
    monkeypatch.setattr("prml4.models.bayesian.sampling._FEWEST_EFFECTIVE", 2000)
    assert len(model.fit(*table).posterior_.draws) > 2000
    assert model.converged_ and model.effective_sample_size_ >= 2000


def assert_has_no_evidence(model):
    with pytest.raises(AttributeError, match="could not be estimated.*inference='laplace'"):
        _ = model.log_evidence_
    assert not hasattr(model, "log_evidence_error_")
    assert "could not be estimated" in " ".join(model.summary().notes)


def test_a_bridge_that_is_too_noisy_gives_no_number_and_nor_do_later_batches():
    X, y = np.eye(100), np.arange(100) % 2  # each weight's posterior is half of a wide Gaussian
    model = with_no_bias(100, inference="sampling", n_samples=2000, alpha=0.003)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the chains may mix, or not
        assert_has_no_evidence(model.fit(X, y))
    model.set_params(inference="laplace")
    assert_has_no_evidence(model.partial_fit(X, y))


def test_the_standard_errors_of_the_batches_evidences_add_up():
    X, y = overlapping(4000, 2)
    model = Logistic().fit(X[:2000], y[:2000])
    q, first = model.posterior_, model.log_evidence_error_
    second = Logistic(prior_mean=q.mean, prior_covariance=q.covariance, inference="auto")
    second = second.fit(X[2000:], y[2000:]).log_evidence_error_
    both = model.partial_fit(X[2000:], y[2000:]).log_evidence_error_
    assert_allclose(both, np.hypot(first, second), rtol=1e-3)
