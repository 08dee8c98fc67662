"""The Bayesian models under a stated prior: priors, batches, edits, intervals and the summary."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from samples import overlapping
from scipy import optimize, special, stats

import prml4
from prml4.core.gaussian import Gaussian
from prml4.core.objectives import Prior, SoftmaxObjective
from prml4.core.sampling import Draws

Logistic = partial(prml4.BayesianLogisticRegression, alpha=1.0)
Probit = partial(prml4.BayesianProbitRegression, alpha=1.0)
Softmax = partial(prml4.BayesianSoftmaxRegression, alpha=1.0)

X, t = overlapping(120, 2)
t3 = overlapping(120, 2, K=3)[1]
MODELS = [(Logistic, t), (Probit, t), (Softmax, t), (Softmax, t3)]
every_model = pytest.mark.parametrize(("Model", "y"), MODELS)


def test_softmax_has_the_laplace_posterior_of_all_its_weights():
    m0, S0 = np.arange(9.0).reshape(3, 3) ** 2 / 50, np.eye(3) + 0.5
    model = Softmax(alpha=2.0, prior_mean=m0, prior_covariance=S0).fit(X, t3)
    prior = stats.multivariate_normal(m0.ravel(), np.kron(np.eye(3), S0 / 2))
    w, likelihood = model.weights_.ravel(), SoftmaxObjective(np.insert(X, 0, 1, 1), np.eye(3)[t3])
    error, gradient, H = likelihood(w)
    penalty = Prior(np.linalg.inv(prior.cov), prior.mean)
    assert_allclose(gradient + penalty.penalty(w)[1], 0, atol=1e-8)
    assert_allclose(model.posterior_.precision, H + penalty.precision, atol=1e-8)
    assert_allclose(model.prior_.log_density(w), prior.logpdf(w))
    volume = -np.linalg.slogdet((H + penalty.precision) / (2 * np.pi))[1] / 2
    assert_allclose(model.log_evidence_, -error + prior.logpdf(w) + volume)
    a = model.posterior_.sample(100_000, 1).reshape(-1, 3, 3) @ [1, 4, -4]
    assert_allclose(model.predict_proba([[4, -4]])[0], special.softmax(a, 1).mean(0), atol=0.02)
    a -= a.mean(axis=1, keepdims=True)
    mean, variance = model.activation_moments([[4, -4]])
    assert_allclose([mean[0], variance[0]], [a.mean(axis=0), a.var(axis=0)], rtol=0.03, atol=0.01)


def test_softmax_of_two_classes_is_logistic_regression_with_half_the_precision():
    two, one = Softmax(alpha="evidence").fit(X, t), Logistic(alpha="evidence").fit(X, t)
    assert_allclose(two.alpha_, 2 * one.alpha_, rtol=0.01)
    assert_allclose(two.log_evidence_, one.log_evidence_)
    assert_allclose(two.summary().columns["97.5%"], one.weight_intervals()[:, 1], rtol=0.01)


def test_the_probit_predictive_is_the_exact_average():
    model = Probit().fit(X[:10], t[:10])
    (mean,), (variance,) = model.activation_moments([[5, -3]])
    average = stats.norm(mean, variance**0.5).expect(special.ndtr)
    assert_allclose(model.predict_proba([[5, -3]])[0, 1], average)


@pytest.mark.parametrize(
    ("Model", "y", "D"), [(Probit, t, 2), (Softmax, t3, 2), (Logistic, t, 110)]
)
def test_the_chosen_alpha_is_a_peak_of_the_evidence(Model, y, D):
    Phi = X if D == 2 else np.exp(-((X[:, None] - X[:D]) ** 2).sum(axis=-1) / 8)
    best = Model(alpha="evidence", penalize_bias=False).fit(Phi, y)
    for factor in 0.97, 1.03:
        near = Model(alpha=factor * best.alpha_, penalize_bias=False).fit(Phi, y)
        assert near.log_evidence_ < best.log_evidence_


@pytest.mark.parametrize("scale", [1e-10, 1e10])
def test_the_search_for_alpha_follows_the_scale_of_the_prior(scale):
    scaled = Logistic(alpha="evidence", prior_covariance=[scale] * 3).fit(X, t)
    assert_allclose(scaled.alpha_ / scale, Logistic(alpha="evidence").fit(X, t).alpha_, rtol=0.01)


def test_with_a_flat_bias_separable_classes_have_no_best_alpha():
    with pytest.warns(prml4.ConvergenceWarning, match="separable. Leave alpha unset"):
        Logistic(alpha="evidence", penalize_bias=False).fit([[-1], [1]], [0, 1])


@pytest.mark.parametrize("unit", [1e5, 1e9])
def test_a_prior_that_pins_the_bias_leaves_the_fit_through_the_origin(unit):
    pinned = Logistic(alpha="evidence").fit(X * unit, t)
    alpha = pinned.alpha_ / unit**2
    root = optimize.root(lambda w: (special.expit(X @ w) - t) @ X + alpha * w, 0 * X[0])
    assert_allclose(pinned.coef_[0] * unit, root.x, rtol=1e-5)


def test_rows_that_weigh_nearly_nothing_favour_no_alpha():
    with pytest.warns(prml4.ConvergenceWarning, match="still rising"):
        Logistic(alpha="evidence").fit(X, t, np.full(len(t), 1e-13))


@pytest.mark.parametrize("seed", [None, np.random.default_rng(0)])
def test_a_fitted_model_predicts_steadily_whatever_its_seed(seed):
    model = Softmax(random_state=seed).fit(X, t3)
    assert_array_equal(model.predict_proba(X[:3]), model.predict_proba(X[:3]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 1e40, "prior_mean": [1, 1, 1]}, "too narrow to sample"),
        ({"n_samples": 10**10}, "n_samples asks for 10,000,000,000 rows"),
        ({"prior_mean": [[1, 2], [3]]}, "prior_mean"),
        ({"prior_covariance": [[1, 2], [3]]}, "prior_covariance"),
    ],
)
def test_options_that_cannot_serve_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        Logistic(inference="sampling", **options).fit(X, t)


@every_model
def test_under_a_flat_bias_the_origin_does_not_matter(Model, y):
    ticks = (X * 1e14).round(-4)  # nanoseconds
    here, there = (Model(penalize_bias=False).fit(ticks + shift, y) for shift in (0, 1.7e18))
    assert_allclose(here.log_evidence_, there.log_evidence_)
    assert_allclose(here.predict_proba(ticks[:5]), there.predict_proba(ticks[:5] + 1.7e18), 1e-6)


@every_model
def test_batches_come_close_to_one_fit(Model, y):
    whole, parts = Model().fit(X, y), Model()
    for rows in [0], slice(1, 100), *np.arange(100, 120)[:, None]:
        parts.partial_fit(X[rows], y[rows], classes=np.unique(y))
    assert_allclose(parts.predict_proba(X[:9]), whole.predict_proba(X[:9]), atol=0.01)
    assert_allclose(parts.standard_errors_, whole.standard_errors_, rtol=0.05)
    assert abs(parts.log_evidence_ - whole.log_evidence_) < 0.2
    assert_array_equal(parts.prior_.root, whole.prior_.root)


@pytest.mark.parametrize("inference", ["laplace", "variational", "sampling"])
def test_a_batch_takes_the_posterior_so_far_as_its_prior(inference):
    options = {"inference": inference, "n_samples": 2000}
    model = Logistic(**options).fit(X[:30], t[:30])
    q, evidence = model.posterior_, model.log_evidence_
    by_hand = Logistic(prior_mean=q.mean, prior_covariance=q.covariance, **options)
    by_hand.fit(np.repeat(X[30:40], 2, axis=0), np.repeat(t[30:40], 2))
    model.partial_fit(X[30:41], t[30:41], sample_weight=[2] * 10 + [0])
    assert_allclose(
        model.weights_, by_hand.weights_, atol=0.04 if inference == "sampling" else 1e-6
    )
    assert abs(model.log_evidence_ - evidence - by_hand.log_evidence_) < 0.02


def test_the_noise_of_sampled_batches_adds_up_like_independent_errors_and_is_reported():
    """These batches say nothing, so the posterior should stay where it is."""
    model = Logistic(inference="sampling", n_samples=2000).fit(X, t)
    mean, sd = model.weights_, model.standard_errors_
    with pytest.warns(prml4.ConvergenceWarning, match="errors of the batches add up"):
        for _ in range(40):
            model.partial_fit(X[:1], t[:1], sample_weight=[1e-9])
    noise = model.effective_sample_size_**-0.5
    assert noise < 0.25 and not model.converged_ and "41 batches" in repr(model.summary())
    assert_allclose((model.weights_ - mean) / sd, 0, atol=3 * noise)
    assert_allclose(np.log(model.standard_errors_ / sd), 0, atol=3 * noise)


def test_a_prior_as_narrow_as_rounding_gives_a_warning():
    with pytest.warns(prml4.ConvergenceWarning, match="evidence is unreliable"):
        model = Logistic(alpha=1e30, prior_mean=[1, 1, 1], inference="variational")
        assert not model.fit(X, t).converged_


def test_a_batch_warns_of_category_codes():
    with pytest.warns(UserWarning, match="fitted as quantities"):
        Logistic().partial_fit(pd.DataFrame({"group": pd.Categorical(t3)}), t)


@pytest.mark.filterwarnings("error::prml4.ConvergenceWarning")
def test_a_failed_batch_leaves_the_model_as_it_was():
    model = Logistic(max_iter=8).fit(X, t)
    before = pickle.dumps(model)
    for batch, message in [
        ((X[:1], [7]), "not among the classes"),
        ((X[:1], [0], [0, 2]), "earlier batches had 0, 1"),
        ((X[:1, :1], [0]), "expecting 2 features"),
        ((X[:2] * 1e12, [0, 1], None, [1e12, 1e12]), "too flat"),
        ((X[:4], 1 - t[:4], None, [300] * 4), "drifted"),
        ((X[:2], [0, 1], None, [1e9, 1e9]), "stopped after 8"),
    ]:
        with pytest.raises((ValueError, prml4.ConvergenceWarning), match=message):
            model.partial_fit(*batch)
        assert pickle.dumps(model) == before


def test_a_first_batch_that_cannot_serve_names_the_cause():
    with pytest.raises(ValueError, match="only one class, 'a'. Give partial_fit all"):
        Logistic().partial_fit(X[:1], ["a"])
    with pytest.raises(ValueError, match="no row of class 'b'.*penalize_bias=True"):
        Logistic(penalize_bias=False).partial_fit(X[:1], ["a"], ["b", "a"])
    with pytest.raises(ValueError, match="Only binary"):
        Probit().partial_fit(X[:1], [0], [0, 1, 2])
    with pytest.raises(
        ValueError, match="inference must be one of None, 'auto', 'laplace', 'sampling'"
    ):
        Probit(inference="variational").partial_fit(X, t)


def test_partial_fit_takes_routed_metadata():
    with sklearn.config_context(enable_metadata_routing=True):
        routing = Logistic().set_partial_fit_request(sample_weight=True).get_metadata_routing()
    assert routing.partial_fit.requests == {"classes": None, "sample_weight": True}


@every_model
@pytest.mark.parametrize("inference", ["laplace", "sampling"])
def test_predictions_follow_the_weights_and_the_posterior(Model, y, inference):
    model = Model(inference=inference, n_samples=2000).fit(X[:40], y[:40])
    q, p = model.posterior_, model.predict_proba(X[:3])
    mode = Model().fit(X[:40], y[:40]).predict_proba(X[:3], "map")
    assert_allclose(model.predict_proba(X[:3], "map"), mode)
    model.intercept_ = model.intercept_ + 30 * np.eye(len(model.intercept_))[-1]
    assert (model.predict_proba(X[:3])[:, -1] > 0.999).all()
    assert "changed after the fit" in repr(model.summary())
    model.weights_ = q.mean.reshape(model.weights_.shape)
    assert_allclose(model.predict_proba(X[:3]), p)
    model.posterior_ = model.prior_
    assert_allclose(model.predict_proba(X[:3]), 1 / len(model.classes_), atol=0.04)
    model.posterior_ = q
    assert_allclose(model.predict_proba(X[:3]), p)
    with pytest.raises(ValueError, match="must be a Gaussian or Draws over"):
        model.posterior_ = Gaussian([0], [[1]])
    with pytest.raises(AttributeError):
        model.standard_errors_ = 0


def test_the_draws_average_is_accurate_far_into_a_tail():
    W = np.random.default_rng(0).normal([0, -1, 0], 0.01, (50, 3))
    a = W @ [1, 2000, 0]
    expected = special.logsumexp(special.log_expit(a)) - np.log(50)
    one, two = Logistic().fit(X, t), Softmax().fit(X, t)
    one.posterior_, two.posterior_ = Draws(W), Draws(np.c_[W[::-1], W[::-1] + W])
    for model in one, two:
        assert_allclose(model.predict_log_proba([[2000, 0]])[0], [0, expected])


@every_model
def test_intervals_hold_their_share_of_the_posterior(Model, y):
    model = Model().fit(X[:30], y[:30])
    W = model.posterior_.sample(20_000, 1).reshape(-1, *model.weights_.shape)
    lower, upper = np.moveaxis(model.weight_intervals(0.8), -1, 0)
    assert_allclose([(lower > W).mean(axis=0), (upper < W).mean(axis=0)], 0.1, atol=0.01)
    a = W @ [1, 2, -1]
    link = special.ndtr if Model is Probit else special.expit
    p = special.softmax(a, axis=1) if Model is Softmax else link(np.c_[-a, a])
    lower, upper = model.predict_interval([[2, -1]], 0.8)[0].T
    assert_allclose([(p < lower).mean(axis=0), (p > upper).mean(axis=0)], 0.1, atol=0.015)
    with pytest.raises(ValueError, match="level must be"):
        model.predict_interval(X, 95)


@pytest.mark.parametrize("Model", [Logistic, Softmax])
def test_the_summary_says_when_the_prior_decides(Model):
    flights = prml4.datasets.load_challenger()
    raw = Model().fit(flights.X, flights.y).summary(["F"], target_name="damage").notes[-1]
    assert "The prior, more than the data, decides" in raw and "intercept" in raw
    assert "leave alpha unset" in raw
    assert "decides" not in repr(Model(penalize_bias=False).fit(flights.X, flights.y).summary())
    assert "decides" not in repr(Model().fit(X, t).summary())
    pulled = Model(prior_mean=[[0, 0, 0], [0, 30, 0]] if Model is Softmax else [0, 15, 0])
    assert "x0'" in pulled.fit(X, t).summary().notes[-1]
