"""A student's own likelihood gets all that the logistic one has."""

import pickle
import warnings

import numpy as np
import pytest
import statsmodels.api as sm
from links import cauchit, cloglog, from_curve
from numpy.testing import assert_allclose, assert_array_equal
from samples import overlapping, separable, with_ones
from scipy import optimize, stats

import prml4
from prml4 import BinaryRegression, LogisticRegression, ProbitRegression, likelihood_ratio_test
from prml4.core.likelihoods import logistic, probit, with_label_noise

X, t = overlapping(150, 2)
links = sm.families.links


def glm(link, X, t):
    return sm.GLM(t, with_ones(X), sm.families.Binomial(link)).fit(method="newton", tol=1e-12)


@pytest.mark.parametrize(
    ("likelihood", "link"), [(cloglog, links.CLogLog()), (cauchit, links.Cauchy())]
)
def test_the_fit_and_the_report_are_statsmodels(likelihood, link):
    ours, peer = BinaryRegression(likelihood=likelihood).fit(X, t), glm(link, X, t)
    assert_allclose(ours.weights_, peer.params, rtol=1e-7)
    assert_allclose(ours.weight_covariance_, peer.cov_params(), rtol=1e-5)
    assert_allclose(ours.predict_proba(X), np.c_[1 - peer.mu, peer.mu], atol=1e-8)
    figures = ours.deviance_, ours.null_deviance_, ours.aic_
    assert_allclose(figures, [peer.deviance, peer.null_deviance, peer.aic], rtol=1e-7)
    band = peer.get_prediction(with_ones(X)).conf_int()
    assert_allclose(ours.predict_interval(X), np.stack([1 - band[:, ::-1], band], 1), atol=1e-6)
    smaller = BinaryRegression(likelihood=likelihood).fit(X[:, :1], t)
    fall = glm(link, X[:, :1], t).deviance - peer.deviance
    assert_allclose(likelihood_ratio_test(smaller, ours).statistic, fall, rtol=1e-6)
    assert "odds ratio" not in ours.summary(method="profile").to_dict()
    assert ("not log-concave" in str(ours.summary())) == (likelihood is cauchit)


def test_every_prediction_turns_where_the_classes_are_equally_probable():
    model = BinaryRegression(likelihood=cloglog).fit(X, t)
    a, p = with_ones(X) @ model.weights_, model.predict_proba(X)[:, 1]
    assert ((a < 0) & (p > 0.5)).any()
    assert_array_equal(model.predict(X), p > 0.5)
    assert_allclose(model.decision_function(X), a - np.log(np.log(2)))
    distance = model.decision_function(X) / np.linalg.norm(model.coef_)
    assert_allclose(model.signed_distance(X), distance)
    assert_allclose(model.signed_distance(X, between=(1, 0)), -distance)


@pytest.mark.parametrize(
    ("likelihood", "ours"),
    [
        (lambda a, t: logistic(a, t), LogisticRegression()),
        (lambda a, t: probit(a, t), ProbitRegression()),
        (with_label_noise(logistic, 0.05), LogisticRegression(label_noise=0.05)),
    ],
)
def test_our_likelihoods_in_disguise_give_our_models(likelihood, ours):
    own, ours = BinaryRegression(likelihood=likelihood).fit(X, t), ours.fit(X, t)
    assert_allclose(own.weight_intervals(method="profile"), ours.weight_intervals(method="profile"))
    assert_allclose(own.predict_log_proba(30 * X), ours.predict_log_proba(30 * X), atol=1e-9)


@pytest.mark.parametrize(("solver", "atol"), [("lbfgs", 1e-6), ("gd", 1e-6), ("sgd", 0.03)])
def test_the_gradient_solvers_take_it(solver, atol):
    model = BinaryRegression(likelihood=cloglog, solver=solver).fit(X, t)
    assert_allclose(model.predict_proba(X)[:, 1], glm(links.CLogLog(), X, t).mu, atol=atol)


@pytest.mark.parametrize("far", [-1e12, -1e3, 1e3, 1e12])
def test_a_far_row_on_its_own_side_changes_nothing(far):
    rest = BinaryRegression(likelihood=cloglog).fit(X, t)
    label = far * rest.coef_[0, 0] > 0
    model = BinaryRegression(likelihood=cloglog).fit(np.vstack([X, [far, 0]]), [*t, label])
    assert_allclose(model.weights_, rest.weights_, rtol=1e-6)


@pytest.mark.parametrize(("x", "label", "warns"), [(-30, 1, False), (2, 0, False), (9, 0, True)])
def test_a_row_that_the_formula_cannot_reach_is_fitted_rightly_or_named(x, label, warns):
    inputs, labels = np.array([-1, -1, 1, 1, x]), np.array([0, 1, 0, 1, label])
    counts = np.array([9000, 1000, 4000, 6000, 1])

    def error(w):
        a = w[0] + w[1] * inputs
        return -counts @ np.where(labels, np.log(-np.expm1(-np.exp(a))), -np.exp(a))

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = BinaryRegression(likelihood=cloglog).fit(inputs[:, None], labels, counts)
    assert ["loses its digits" in str(w.message) for w in caught] == [True] * warns
    assert model.converged_ != warns
    if not warns:
        best = optimize.minimize(error, [-1, 1], method="Nelder-Mead", tol=1e-10)
        assert_allclose(model.weights_, best.x, rtol=1e-6)


@pytest.mark.parametrize("likelihood", [cloglog, cauchit])
@pytest.mark.parametrize("seed", range(4))
def test_separation_is_found_and_the_predictions_stay_usable(likelihood, seed):
    Z, labels = separable(seed=seed)
    with pytest.warns(prml4.SeparationWarning, match="completely.*BayesianBinaryRegression"):
        model = BinaryRegression(likelihood=likelihood).fit(Z, labels)
    assert model.score(Z, labels) == 1 and np.isfinite(model.predict_log_proba(1e9 * Z)).all()
    dummy = np.isin(range(len(t)), np.flatnonzero(t == seed % 2)[: 1 + seed])
    with pytest.warns(prml4.SeparationWarning, match="by column 2"):
        BinaryRegression(likelihood=likelihood).fit(np.c_[X, dummy], t)
    assert BinaryRegression(likelihood=likelihood, alpha=1e-3).fit(Z, labels).converged_


@pytest.mark.parametrize("seed", range(12))
def test_a_likelihood_that_is_not_log_concave_ends_on_its_highest_peak(seed):
    rng = np.random.default_rng(seed)
    n_far = 1 + seed // 2
    x = np.r_[rng.normal(size=60), rng.uniform(20, 200, n_far)]
    labels = np.r_[3 * x[:60] + rng.logistic(size=60) > 0, np.zeros(n_far, bool)]
    model = BinaryRegression(likelihood=cauchit).fit(x[:, None], labels)
    slopes = np.logspace(-3, 2, 60)
    a = np.linspace(-4, 4, 41)[:, None, None] + np.r_[-slopes, slopes][:, None] * x
    on_grid = stats.cauchy.logcdf(np.where(labels, a, -a)).sum(axis=-1)
    assert model.log_likelihood_ >= on_grid.max()


def test_a_false_likelihood_is_refused_and_the_last_fit_stays():
    model = BinaryRegression(likelihood=cloglog).fit(X, t)
    before = model.predict_proba(X)
    with pytest.raises(ValueError, match="sum to"):
        model.set_params(likelihood=prml4.core.likelihoods.poisson).fit(X, t)
    assert_array_equal(model.predict_proba(X), before)


def sigmoid_curve(a):
    s = 1 / (1 + np.exp(-a))
    return s, s * (1 - s), s * (1 - s) * (1 - 2 * s)


def overflowing_curve(a):
    s = np.exp(a) / (1 + np.exp(a))
    return s, s * (1 - s), s * (1 - s) * (1 - 2 * s)


def normal_curve(a):
    return stats.norm.cdf(a), stats.norm.pdf(a), -a * stats.norm.pdf(a)


def gumbel_curve(a):
    e = np.exp(a)
    return 1 - np.exp(-e), e * np.exp(-e), e * np.exp(-e) * (1 - e)


def with_lapses(curve, low, high, scale=1.0, slips=(1, 1)):
    """A link from `low` to `high`. `slips` multiply its first and second derivatives."""

    def likelihood(a, t):
        y, dy, d2y = (high - low) * np.array(curve(scale * a))
        return from_curve(low + y, slips[0] * scale * dy, slips[1] * scale**2 * d2y, t)

    return likelihood


CURVES = [sigmoid_curve, overflowing_curve, normal_curve, gumbel_curve]


@pytest.mark.parametrize("curve", CURVES)
@pytest.mark.parametrize(
    ("low", "high", "scale"), [(0.02, 0.98, 1), (0.25, 1, 1), (0, 0.9, 50), (0.002, 0.998, 0.005)]
)
def test_probabilities_that_level_off_are_fitted_and_stay_level(curve, low, high, scale):
    likelihood, rng = with_lapses(curve, low, high, scale), np.random.default_rng(0)
    x = rng.normal(size=300)
    labels = rng.random(300) < low + (high - low) * curve(0.8 * x)[0]
    model = BinaryRegression(likelihood=likelihood).fit(x[:, None], labels)

    def error(w):
        return likelihood((w[0] + w[1] * x) / scale, 1.0 * labels).error.sum()

    best = optimize.minimize(error, [0, 0.8], method="Nelder-Mead", tol=1e-9)
    assert_allclose(scale * model.weights_, best.x, atol=1e-5)
    assert_allclose(model.predict_proba([[-1e9], [1e9]])[:, 1], [low, high], atol=1e-6)


@pytest.mark.parametrize("curve", CURVES)
@pytest.mark.parametrize(("slips", "term"), [((1.01, 1), "slope"), ((1, 1.01), "curvature")])
def test_wrong_derivatives_of_a_curve_that_levels_off_are_refused(curve, slips, term):
    with pytest.raises(ValueError, match=f"{term} is not the derivative"):
        BinaryRegression(likelihood=with_lapses(curve, 0.02, 0.98, slips=slips)).fit(X, t)


@pytest.mark.parametrize(
    "likelihood", [lambda a, t: logistic(a + X[:, 0], t), lambda a, t: logistic(X[t == 1, 0], t)]
)
def test_a_likelihood_that_holds_a_value_for_each_row_is_told_so(likelihood):
    with pytest.raises(ValueError, match="cannot hold a value for each row"):
        BinaryRegression(likelihood=likelihood).fit(X, t)


def test_two_links_are_not_nested_even_under_one_name():
    smaller = BinaryRegression(likelihood=lambda a, t: cloglog(a, t)).fit(X[:, :1], t)
    with pytest.raises(ValueError, match="likelihoods differ"):
        likelihood_ratio_test(
            smaller, BinaryRegression(likelihood=lambda a, t: probit(a, t)).fit(X, t)
        )


def test_it_shows_and_is_stored_by_its_name():
    model = pickle.loads(pickle.dumps(BinaryRegression(likelihood=cloglog).fit(X, t)))
    assert repr(model) == "BinaryRegression(likelihood=cloglog)"
    assert "likelihood" not in LogisticRegression().get_params()


@pytest.mark.parametrize("Model", [LogisticRegression, ProbitRegression, prml4.SoftmaxRegression])
def test_a_subclass_can_replace_either_hook(Model):
    class Doubled(Model):
        def scores(self, X):
            return 2 * super().scores(X)

    class Fixed(Model):
        def learn(self, X, t, counts):
            self.weights_ = [0, 1, 0]

    plain = Model().fit(X, t)
    plain.weights_ = 2 * plain.weights_
    assert_allclose(Doubled().fit(X, t).predict_proba(X), plain.predict_proba(X))
    plain.weights_ = [0, 1, 0]
    assert_allclose(Fixed().fit(X, t).predict_log_proba(X), plain.predict_log_proba(X))
