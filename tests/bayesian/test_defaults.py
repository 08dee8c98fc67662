"""With nothing stated, a Bayesian fit is free of units and gives its posterior's numbers."""

import pickle
from functools import partial

import links
import numpy as np
import pytest
import raw_tables
from numpy.testing import assert_allclose, assert_array_equal
from raw_tables import KINDS, exact_posterior, raw_table
from samples import overlapping, separable
from scipy import integrate, special, stats

import prml4
from prml4 import BayesianLogisticRegression as Logistic
from prml4 import BayesianSoftmaxRegression as Softmax
from prml4 import ConvergenceWarning, datasets
from prml4.core import likelihoods
from prml4.core.gaussian import Gaussian

Cloglog = partial(prml4.BayesianBinaryRegression, likelihood=links.cloglog)
MODELS = {
    "logistic": (Logistic, raw_tables.logistic, 2),
    "probit": (prml4.BayesianProbitRegression, raw_tables.probit, 2),
    "cloglog": (Cloglog, raw_tables.cloglog, 2),
    "softmax": (Softmax, raw_tables.softmax, 3),
}
each_model = pytest.mark.parametrize("name", MODELS)
each_kind = pytest.mark.parametrize("kind", KINDS)


@each_model
@each_kind
def test_the_numbers_are_those_of_the_exact_posterior(name, kind):
    Model, log_probabilities, K = MODELS[name]
    X, y, counts = raw_table(kind, list(MODELS).index(name), K)
    model = Model().fit(X, y, counts)
    exact = exact_posterior(model, log_probabilities, X, y, counts)
    assert model.converged_ and exact.effective_draws > 5000
    assert_allclose(model.predict_proba(exact.rows), exact.probabilities, atol=0.02)
    assert_allclose(model.predict_interval(exact.rows), exact.intervals, atol=0.05)
    assert abs(model.log_evidence_ - exact.log_evidence) < 0.15


@each_model
@each_kind
def test_units_and_origins_change_neither_predictions_nor_evidence(name, kind):
    Model, _, K = MODELS[name]
    X, y, counts = raw_table(kind, 7, K)
    rng = np.random.default_rng(KINDS.index(kind))
    units = 10.0 ** rng.integers(-30, 30, X.shape[1])
    origins = rng.normal(size=X.shape[1]) * 100 * np.median(X, axis=0)
    new = X[-5:] * 1.0001  # a constant column too takes another value here
    here = Model(inference="laplace").fit(X, y, counts)
    there = Model(inference="laplace").fit((X + origins) * units, y, counts)
    assert_allclose(
        there.predict_proba((new + origins) * units), here.predict_proba(new), atol=1e-6
    )
    assert_allclose(there.log_evidence_, here.log_evidence_, atol=1e-6)
    assert there.closeness_.is_close == here.closeness_.is_close


def test_challenger_has_one_sampled_answer_in_fahrenheit_celsius_and_kelvin():
    flights = datasets.load_challenger()
    answers = []
    for convert in lambda F: F, lambda F: (F - 32) / 1.8, lambda F: (F + 459.67) / 1.8:
        model = Logistic().fit(convert(flights.X), flights.y)
        answers.append([model.predict_proba([[convert(31)]])[0, 1], model.log_evidence_])
    assert model.inference_ == "sampling" and answers[0][0] > 0.95
    assert_allclose(answers[1:], [answers[0]] * 2, atol=1e-6)


@pytest.mark.parametrize(
    ("Model", "Plain", "K"),
    [
        (Logistic, prml4.LogisticRegression, 2),
        (prml4.BayesianProbitRegression, prml4.ProbitRegression, 2),
        (Softmax, prml4.SoftmaxRegression, 3),
    ],
)
def test_with_plenty_of_rows_the_intervals_are_those_of_maximum_likelihood(Model, Plain, K):
    Z, y = overlapping(5000, 3, K)
    X = (Z + [0, 2010, 0]) * [1e-4, 1, 1e5]
    model = Model().fit(X, y)
    ours, plain = model.summary().columns, Plain().fit(X, y).summary().columns
    assert model.inference_ == "laplace"
    for end in "2.5%", "97.5%":
        assert_allclose((ours[end] - plain[end]) / plain["std. error"], 0, atol=0.05)


@pytest.mark.parametrize(("D", "per_spread"), [(2, 2.5), (25, 1.0)])
def test_the_prior_is_on_centred_and_scaled_columns(D, per_spread):
    Z, y = overlapping(200, D)
    X = 50 * Z + 1000
    model = Logistic(inference="laplace").fit(X, y)
    assert_allclose(model.prior_.project(np.r_[1, X.mean(axis=0)]), [0, 2.5**2], atol=1e-9)
    assert_allclose(model.prior_.root.diagonal()[1:] * X.std(axis=0), per_spread)
    stated = Logistic(prior_covariance=model.prior_.covariance).fit(X, y)
    assert_allclose(
        [*stated.weights_, stated.log_evidence_], [*model.weights_, model.log_evidence_]
    )
    assert model.alpha_ is None


def test_a_spread_is_from_half_to_three_times_the_usual_distance_from_the_median():
    x, y = overlapping(500, 1)
    X = np.column_stack([x, np.arange(500) < 2, x])
    X[:3, 2] = 1e12, -9999, 1e12
    spreads = 2.5 / Logistic(inference="laplace").fit(X, y).prior_.root.diagonal()[1:]
    distances = np.abs(X[:, 2] - np.quantile(X[:, 2], 0.5, method="lower"))
    assert_allclose(spreads, [x.std(), 0.5, 3 * np.median(distances[distances > 0])])


@each_kind
def test_the_prior_does_not_look_at_the_labels(kind):
    X, y, counts = raw_table(kind, 1)
    X = np.column_stack([X, np.exp(3 * np.random.default_rng(0).normal(size=len(y)) + 3 * y)])
    one, other = (Logistic(inference="laplace").fit(X, t, counts) for t in (y, np.roll(y, 1)))
    assert_array_equal(one.prior_.root, other.prior_.root)


def years_and_labels(degree):
    rng = np.random.default_rng(degree)
    year = rng.integers(1990, 2021, 3000).astype(float)
    u = (year - 2005) / 10
    log_odds = 1.5 - 2 * u**2 if degree == 2 else 2 * u**3 - 3 * u
    return year[:, None] ** np.arange(1, degree + 1), log_odds + rng.logistic(size=3000) > 0


@each_model
@pytest.mark.parametrize("degree", [2, 3])
def test_an_effect_between_nearly_parallel_columns_is_found(name, degree):
    X, y = years_and_labels(degree)
    link = links.cloglog if name == "cloglog" else getattr(likelihoods, name, likelihoods.logistic)
    plain = prml4.BinaryRegression(likelihood=link).fit(X, y)
    model = MODELS[name][0]().fit(X, y)
    assert model.converged_
    assert np.abs(model.predict_proba(X) - plain.predict_proba(X)).mean() < 0.01


def test_the_room_between_columns_is_free_of_units_and_counts_weights_as_rows():
    X, y = (part[:300] for part in years_and_labels(2))
    counts, moved = 1 + np.arange(300) % 3, (X - 7) * [1e-20, -1e12]
    weighted = Logistic(inference="laplace").fit(X, y, counts)
    repeated = Logistic(inference="laplace").fit(moved.repeat(counts, axis=0), y.repeat(counts))
    assert_allclose(repeated.predict_proba(moved), weighted.predict_proba(X), atol=1e-6)
    assert_allclose(repeated.log_evidence_, weighted.log_evidence_, atol=1e-5)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_columns_that_differ_only_by_rounding_get_no_room(dtype):
    x, y = overlapping(300, 1)
    X = np.column_stack([x + 20, 1.8 * (x + 20) + 32]).astype(dtype)
    per_spread = np.sqrt(Logistic().fit(X, y).prior_.covariance.diagonal()[1:]) * X.std(axis=0)
    assert_allclose(per_spread, 2.5, rtol=1e-4)


@pytest.mark.parametrize(("scale", "midpoint"), [(np.log(10) / 400, 0), (50, 0), (0.1, 100)])
def test_the_prior_is_in_log_odds_whatever_the_links_scale(scale, midpoint):
    def rescaled(a, t):
        error, slope, curvature = likelihoods.logistic(scale * (a - midpoint), t)
        return likelihoods.Terms(error, scale * slope, scale**2 * curvature)

    X, y = overlapping(60, 2)
    model = prml4.BayesianBinaryRegression(likelihood=rescaled, inference="laplace").fit(X, y)
    plain = Logistic(inference="laplace").fit(X, y)
    assert_allclose(model.predict_proba(X), plain.predict_proba(X), atol=1e-6)
    assert_allclose(model.log_evidence_, plain.log_evidence_)


def test_a_link_that_is_flat_at_even_odds_needs_a_stated_prior():
    def cubed(a, t):
        error, slope, curvature = likelihoods.logistic(a**3, t)
        return likelihoods.Terms(error, 3 * a**2 * slope, 9 * a**4 * curvature + 6 * a * slope)

    with pytest.raises(ValueError, match="flat at even odds.*Give alpha"):
        prml4.BayesianBinaryRegression(likelihood=cubed).fit(*overlapping())


def test_small_probabilities_are_the_true_average_unless_a_prior_is_stated():
    X, y = overlapping(200, 1)
    far = [[-12.0], [12.0]]
    model = Logistic(inference="laplace").fit(X, y)
    for row, p in zip(far, model.predict_proba(far), strict=True):
        (mean,), (variance,) = model.activation_moments([row])
        a = stats.norm(-abs(mean), np.sqrt(variance))
        assert_allclose(p.min(), a.expect(special.expit, epsabs=0), rtol=1e-5)
    stated = Logistic(alpha=1.0).fit(X, y)
    assert_array_equal(stated.predict_proba(far), stated.predict_proba(far, "probit"))


def test_a_constant_column_is_left_out():
    X, y = overlapping(600, 2)
    plain, model = Logistic().fit(X, y), Logistic().fit(np.c_[X, np.full(600, 0.3)], y)
    assert_allclose(model.weights_, [*plain.weights_, 0])
    assert np.isnan(model.standard_errors_[-1]) and "constant column" in str(model.summary())
    noise = np.hypot(model.log_evidence_error_, plain.log_evidence_error_)
    assert abs(model.log_evidence_ - plain.log_evidence_) < 3 * noise < 0.01
    plain, model = (Logistic(inference="laplace").fit(Z, y) for Z in (X, np.c_[X, [0.3] * 600]))
    assert_allclose(model.log_evidence_, plain.log_evidence_)


def test_sample_weights_are_repeated_rows_also_where_the_fit_samples():
    X, y, counts = raw_table("sample weights", 3)
    X, y, counts = X[:15], y[:15], counts[:15]
    weighted = Logistic().fit(X, y, counts)
    repeated = Logistic().fit(X.repeat(counts, axis=0)[::-1], y.repeat(counts)[::-1])
    assert weighted.inference_ == "sampling"
    assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X), atol=1e-7)


def test_softmax_of_two_classes_is_logistic_regression():
    X, y = overlapping(600, 2)
    one, two = Logistic().fit(X, y), Softmax().fit(X, y)
    assert_allclose([*two.coef_[0], two.log_evidence_], [*one.coef_[0], one.log_evidence_])


def test_a_stated_mean_keeps_the_scale_from_the_columns():
    X, y = overlapping(100, 2)
    model = Logistic(prior_mean=[1, 2, 3], inference="laplace").fit(X, y)
    assert_allclose(model.prior_.mean, [1, 2, 3])
    assert_allclose(model.prior_.root, Logistic(inference="laplace").fit(X, y).prior_.root)


def test_a_stated_prior_means_laplace_and_the_summary_gives_the_verdict():
    assert (
        "Laplace's Gaussian is close"
        in Logistic(alpha=1.0).fit(*overlapping(2000)).summary().notes[1]
    )
    for options in {}, {"inference": "variational"}:
        model = Logistic(alpha=0.01, **options).fit(*separable())
        prior, verdict, *_ = model.summary().notes
        assert model.inference_ == options.get("inference", "laplace") and model.converged_
        assert "alpha = 0.01" in prior and "is not close" in verdict and "'auto'" in verdict
    assert Logistic(alpha=0.01, inference="auto").fit(*separable()).inference_ == "sampling"


def test_a_failed_check_on_a_problem_too_large_to_sample_warns():
    X, y = separable(20, 1001)
    with pytest.warns(ConvergenceWarning, match="far from the posterior.*too large to sample"):
        model = Logistic().fit(X, y)
    assert not model.converged_ and model.inference_ == "laplace"
    assert not hasattr(model, "log_evidence_")


def test_single_precision_leaves_the_posterior_as_it_is():
    """Few distinct rows are sampled in double precision, and the same rows repeated in single."""
    X, y = overlapping(30, 2, K=3)
    options = {"inference": "sampling", "n_samples": 2000}
    few = Softmax(**options).fit(X, y, np.full(30, 10))
    many = Softmax(**options).fit(X.repeat(10, axis=0), y.repeat(10))
    assert_allclose(many.predict_proba(X), few.predict_proba(X), atol=1e-3)
    assert_allclose(many.log_evidence_, few.log_evidence_, atol=2e-3)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda X: X * [1, 1000], "spreads of columns 0, 1 are far apart"),
        (lambda X: X + [0, 2000], "0 is far from the values of column 1"),
    ],
)
def test_the_search_for_alpha_warns_on_raw_columns(change, cause):
    X, y = overlapping(200, 2)
    with pytest.warns(UserWarning, match=f"{cause}. Leave alpha unset"):
        Logistic(alpha="evidence").fit(change(X), y)


def test_evidence_that_is_still_rising_is_not_converged():
    with pytest.warns(ConvergenceWarning, match="still rising"):
        assert not Logistic(alpha="evidence").fit([[0], [0], [1], [1]], [0, 1, 0, 1]).converged_


def test_more_draws_than_memory_holds_are_refused_by_fit():
    with pytest.raises(ValueError, match="n_samples asks for"):
        Softmax(n_samples=10**9).fit(*overlapping())


@pytest.mark.parametrize("variance", [1e-30, 0.3, 9.0, 1e6])
@pytest.mark.parametrize("mean", [-4.0, -0.2, 1.5])
def test_the_quadrature_for_any_link_agrees_with_scipys(mean, variance):
    model = Cloglog(alpha=1.0).fit([[-1], [1]], [0, 1])
    model.posterior_ = Gaussian([mean, 0], [[variance, 0], [0, 1]])
    # p(t = 1 | a) is the chance that a Gumbel variable lies below a.
    exact, _ = integrate.quad(
        lambda u: stats.gumbel_l.pdf(u) * special.ndtr((mean - u) / variance**0.5),
        -40,
        5,
        points=[mean],
    )
    assert_allclose(model.predict_proba([[0]])[0], [1 - exact, exact], atol=1e-7)
    assert model.predict([[0]]) == (exact > 0.5)


def test_a_given_likelihood_gives_what_the_built_in_one_does():
    X, y = overlapping(60, 2)
    own = prml4.BayesianBinaryRegression(likelihood=lambda a, t: likelihoods.probit(a, t)).fit(X, y)
    built_in = prml4.BayesianProbitRegression().fit(X, y)
    assert_allclose(own.predict_proba(X), built_in.predict_proba(X), atol=1e-8)
    assert_allclose(own.log_evidence_, built_in.log_evidence_)


def test_the_boundary_of_a_link_that_is_not_symmetric_is_at_even_odds():
    X, y = overlapping(300, 1)
    model = pickle.loads(pickle.dumps(Cloglog(inference="laplace").fit(X, y)))
    on_it = -model.signed_distance([[0]]) * np.sign(model.coef_)
    assert_allclose(model.predict_proba(on_it, "map"), 0.5)


def test_a_posterior_with_two_peaks_is_not_converged():
    model = prml4.BayesianBinaryRegression(likelihood=links.cauchit, alpha=0.1)
    assert "not log-concave" in str(model.fit(*overlapping(60, 1)).summary()) and model.converged_
    with pytest.warns(ConvergenceWarning, match="more than one peak"):
        model.fit([[-1], [1], [-30], [30]], [0, 1, 1, 0], [10, 10, 1, 1])
    assert not model.converged_


def test_a_subclass_changes_the_fit_and_the_predictions_through_the_hooks():
    class Mirrored(Logistic):
        def learn(self, X, t, counts):
            super().learn(X, 1 - t, counts)

        def scores(self, X):
            return -super().scores(X)

    X, y = overlapping(600, 2)
    plain, mirrored = Logistic().fit(X, y), Mirrored().fit(X, y)
    assert_allclose(mirrored.weights_, -plain.weights_)
    assert_array_equal(mirrored.predict(X), plain.predict(X))
    assert_allclose(mirrored.predict_proba(X), plain.predict_proba(X))


@pytest.mark.parametrize(("Model", "K"), [(Logistic, 2), (Softmax, 3)])
def test_the_check_of_a_table_too_large_to_copy_is_the_same(Model, K, monkeypatch):
    X, y = overlapping(600, 2, K)
    built = Model(inference="laplace").fit(X, y).closeness_
    monkeypatch.setattr("prml4._solvers.design.BUILT_ENTRIES", 0)
    monkeypatch.setattr("prml4.models.bayesian.target._MOST_BUILT", 0)
    assert_allclose(Model(inference="laplace").fit(X, y).closeness_, built, rtol=1e-3)


@pytest.mark.parametrize("skew", [1.5, 2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_a_long_tail_does_not_crush_its_columns_slope(skew, seed):
    rng = np.random.default_rng(seed)
    X = np.column_stack([np.exp(skew * rng.normal(size=300)), rng.normal(size=300)])
    y = X @ [1, 1] - 1.5 + rng.logistic(size=300) > 0
    plain, model = prml4.LogisticRegression().fit(X, y), Logistic(inference="laplace").fit(X, y)
    assert_allclose((model.weights_ - plain.weights_) / plain.standard_errors_, 0, atol=0.6)
    moved = Logistic(inference="laplace").fit(1e3 * X + 1e5, y)
    assert_allclose(moved.log_evidence_, model.log_evidence_)


def test_a_few_codes_in_a_small_table_do_not_crush_their_columns_slope():
    X, y = overlapping(80, 1)
    plain = prml4.LogisticRegression().fit(X, y)
    X[np.flatnonzero(y == (plain.weights_[1] > 0))[:5]] = 999
    low, high = Logistic().fit(X, y).weight_intervals()[1]
    assert low < plain.weights_[1] < high


@pytest.mark.parametrize("width", [0.1, 0.3])
def test_narrow_bumps_are_not_taken_for_long_tails(width):
    X, y = datasets.make_arcs(200, noise=0.3, random_state=0)
    Phi = prml4.GaussianBasis(centers=X[:12], width=width).fit_transform(X)
    per_spread = Logistic(inference="laplace").fit(Phi, y).prior_.root.diagonal()[1:] * Phi.std(0)
    assert per_spread.max() < 10


def test_each_long_stage_of_a_default_fit_shows_its_progress(monkeypatch, capsys):
    monkeypatch.delenv("PRML4_PROGRESS")
    monkeypatch.setattr("prml4._solvers.progress.QUIET_SECONDS", 0)
    Logistic().fit(*separable())
    last_states = [line.split("\r")[-1].strip() for line in capsys.readouterr().err.split("\n")]
    stages = "Newton's method", "Warming up the chains", "Sampling the posterior"
    assert last_states[:3] == [f"{stage}: done" for stage in stages]
