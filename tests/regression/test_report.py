"""A regression's report: intervals, tests and deviances."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from samples import fitted, overlapping, separable, with_ones
from scipy import optimize, sparse, special, stats

import prml4
from prml4 import LogisticRegression, ProbitRegression, SoftmaxRegression, likelihood_ratio_test
from prml4._solvers import progress
from prml4.core.derivatives import numerical_gradient

X, t = overlapping(60, 2)
X3, t3 = overlapping(90, 2, K=3)
EACH = [(LogisticRegression, t), (ProbitRegression, t), (SoftmaxRegression, t3[:60])]
each_model = pytest.mark.parametrize(("Model", "t"), EACH, ids=["logistic", "probit", "softmax"])


@pytest.mark.parametrize(
    ("Model", "Peer"), [(LogisticRegression, sm.Logit), (ProbitRegression, sm.Probit)]
)
def test_a_binary_report_is_statsmodels(Model, Peer):
    ours, peer = Model().fit(X, t), Peer(t, with_ones(X)).fit(disp=False, tol=1e-12)
    assert_allclose(ours.weight_covariance_, peer.cov_params(), rtol=1e-7)
    assert_allclose(ours.weight_intervals(0.9), peer.conf_int(0.1), rtol=1e-7)
    figures = ours.deviance_, ours.null_deviance_, ours.aic_
    assert_allclose(figures, [-2 * peer.llf, -2 * peer.llnull, peer.aic], rtol=1e-7)
    linear = peer.get_prediction(with_ones(X), which="linear").conf_int(alpha=0.1)
    ends = ours.predict_interval(X, 0.9)
    assert_allclose(ends[:, 1], peer.model.cdf(linear), rtol=1e-7)
    assert_allclose(ends[:, 0], 1 - ends[:, 1, ::-1], atol=1e-14)


def test_a_softmax_report_is_statsmodels():
    ours, peer = SoftmaxRegression().fit(X3, t3), sm.MNLogit(t3, with_ones(X3)).fit(disp=False)
    assert_allclose(ours.weight_covariance_[3:, 3:], peer.cov_params(), rtol=1e-6)
    assert_allclose(ours.weight_intervals()[1:], peer.conf_int(), rtol=1e-6)
    assert np.isnan(ours.weight_intervals()[0]).all()
    figures = ours.deviance_, ours.null_deviance_, ours.aic_
    assert_allclose(figures, [-2 * peer.llf, -2 * peer.llnull, peer.aic], rtol=1e-7)


def test_a_softmax_band_is_the_delta_method_on_each_classs_log_odds():
    model, phi = SoftmaxRegression(alpha=0.5).fit(X3, t3), with_ones(X3)[0]

    def log_odds(w):
        return special.logit(special.softmax(w.reshape(3, 3) @ phi))

    w = model.weights_.ravel()
    J = numerical_gradient(log_odds, w)
    errors = np.sqrt(np.diag(J @ model.weight_covariance_ @ J.T))
    right = special.expit(np.transpose(stats.norm(log_odds(w), errors).interval(0.95)))
    assert_allclose(model.predict_interval(X3[:1])[0], right, rtol=1e-7)


@pytest.mark.parametrize(
    ("model", "t"),
    [
        *((Model(), t) for Model, t in EACH),
        (LogisticRegression(alpha=2.0), t),
        (LogisticRegression(alpha="jeffreys"), t),
    ],
    ids=lambda value: repr(value)[:40] if hasattr(value, "fit") else "",
)
def test_at_the_end_of_a_profile_interval_the_test_is_at_its_level(model, t):
    model = fitted(model, X, t)
    E, w, ends = (
        model.objective(X, t),
        model.weights_.ravel(),
        model.weight_intervals(0.9, "profile"),
    )
    free = np.isfinite(model.standard_errors_).ravel()
    for i in np.flatnonzero(free)[-3:]:
        others = free & (np.arange(len(w)) != i)
        for end in ends.reshape(-1, 2)[i]:

            def held(u, i=i, end=end, others=others):
                v = w.copy()
                v[i], v[others] = end, u
                return E.error(v), E.gradient(v)[others]

            least = optimize.minimize(held, w[others], jac=True, tol=1e-10).fun
            assert_allclose(2 * (least - E.error(w)), stats.chi2(1).ppf(0.9), rtol=1e-6)
        assert ends.reshape(-1, 2)[i, 0] < w[i] < ends.reshape(-1, 2)[i, 1]


def test_a_profile_survives_changes_to_the_callers_array_and_asks_for_what_a_pickle_lacks():
    mine = X.copy()
    model = LogisticRegression().fit(mine, t)
    mine *= 2
    ends, stored = model.weight_intervals(method="profile"), pickle.loads(pickle.dumps(model))
    for data in {}, {"X": mine, "y": t}:
        with pytest.raises(ValueError, match="needs the data of the fit"):
            stored.weight_intervals(method="profile", **data)
    assert_allclose(stored.weight_intervals(method="profile", X=X, y=t), ends)


@each_model
def test_sample_weights_count_as_repeated_rows_throughout(Model, t):
    counts = np.random.default_rng(0).integers(4, size=len(t))

    def report(X, t, counts=None):
        model, smaller = Model().fit(X, t, counts), Model().fit(X[:, :1], t, counts)
        yield from (model.weight_covariance_, model.deviance_, model.null_deviance_, model.aic_)
        yield from (model.weight_intervals(method=method) for method in ("wald", "profile"))
        yield from (model.predict_interval([[0, 1]]), likelihood_ratio_test(smaller, model))

    repeated = report(X.repeat(counts, axis=0), t.repeat(counts))
    for ours, right in zip(report(X, t, counts), repeated, strict=True):
        assert_allclose(ours, right, rtol=1e-6)


def test_the_likelihood_ratio_test_is_statsmodels_and_sees_through_a_change_of_columns():
    larger, merged = SoftmaxRegression().fit(X3 + 1e6, t3), 3 * X3.sum(axis=1, keepdims=True)
    full, part = (sm.MNLogit(t3, with_ones(Z)).fit(disp=False).llf for Z in (X3, merged))
    test = likelihood_ratio_test(SoftmaxRegression().fit(merged, t3), larger)
    assert_allclose(test, [2 * (full - part), 2, stats.chi2(2).sf(2 * (full - part))], rtol=1e-6)


@pytest.mark.parametrize(
    ("smaller", "message"),
    [
        (lambda: LogisticRegression().fit(X[1:, :1], t[1:]), "different rows"),
        (lambda: LogisticRegression().fit(X[:, :1], t[::-1]), "different rows"),
        (lambda: LogisticRegression().fit(X[:, :1], t, 1 + t), "sample weights"),
        (lambda: LogisticRegression().fit(X[:, :1] ** 2, t), "not nested"),
        (lambda: ProbitRegression().fit(X[:, :1], t), "one is probit"),
        (lambda: LogisticRegression().fit(np.hstack([X, X**2]), t), "Give first"),
        (lambda: LogisticRegression(alpha=1.0).fit(X[:, :1], t), "alpha=0"),
        (lambda: LogisticRegression(solver="sgd").fit(X[:, :1], t), "exact deviances"),
        (lambda: LogisticRegression(solver="lbfgs", tol=0.01).fit(X[:, :1], t), "exact deviances"),
        (lambda: prml4.GaussianClassifier().fit(X[:, :1], t), "logistic, probit or softmax"),
        (LogisticRegression, "not fitted"),
    ],
)
def test_a_meaningless_comparison_is_refused(smaller, message):
    with pytest.raises(ValueError, match=message):
        likelihood_ratio_test(smaller(), LogisticRegression().fit(X, t))


@pytest.mark.parametrize("N", [60, 1024, 16_384])
def test_the_order_of_the_rows_hides_no_column_from_the_test_of_nesting(N):
    (X, t), n = overlapping(N, 2), np.arange(N)[:, None]
    larger = LogisticRegression().fit(X, t)
    for column in n < N / 2, n % 2:
        smaller = LogisticRegression().fit(column, t)
        assert likelihood_ratio_test(smaller, LogisticRegression().fit(np.c_[X, column], t)).df == 2
        with pytest.raises(ValueError, match="not nested"):
            likelihood_ratio_test(smaller, larger)


def test_a_rough_fit_says_so_and_has_the_profile_of_the_optimum():
    rough, exact = (LogisticRegression(solver=s).fit(X, t) for s in ("sgd", "newton"))
    assert_allclose(*(m.weight_intervals(method="profile") for m in (rough, exact)))
    assert "stops near" in repr(rough.summary()) and "stops near" not in repr(exact.summary())
    with pytest.raises(ValueError, match="Pass the same X=, y="):
        exact.weight_intervals(method="profile", X=2 * X)


def test_separated_classes_get_no_intervals_but_the_offer_of_firths_fit():
    with pytest.warns(prml4.SeparationWarning, match="'jeffreys'"):
        model = LogisticRegression().fit(*separable(D=2))
    assert np.isnan(model.weight_covariance_).all()
    for ask in model.weight_intervals, lambda: model.predict_interval(X):
        with pytest.raises(ValueError, match="converged.*separable"):
            ask()


def test_a_dropped_column_has_no_interval_and_no_degree_of_freedom():
    with pytest.warns(prml4.RankWarning):
        model = LogisticRegression().fit(np.column_stack([X, X[:, 0]]), t)
    plain = LogisticRegression().fit(X, t)
    for method in "wald", "profile":
        right = np.vstack([plain.weight_intervals(method=method), [np.nan] * 2])
        assert_allclose(model.weight_intervals(method=method), right, rtol=1e-7)
    assert_allclose(model.aic_, plain.aic_)


@pytest.mark.parametrize("level", [0, 1, 95, "95%", None])
def test_a_level_is_a_probability(level):
    with pytest.raises(ValueError, match="level must be"):
        LogisticRegression().fit(X, t).weight_intervals(level)


def test_a_summary_becomes_a_data_frame():
    model = LogisticRegression().fit(pd.DataFrame(X, columns=["a", "b"]), t)
    summary = model.summary(target_name="damage")
    frame = pd.DataFrame(summary.to_dict()).set_index("term")
    assert list(frame.index) == ["intercept", "a", "b"] and "damage = 1" in summary.title
    assert_allclose(frame[["2.5%", "97.5%"]], model.weight_intervals())
    assert_allclose(frame["odds ratio"], [np.nan, *np.exp(model.coef_[0])])
    assert "odds ratio" not in ProbitRegression().fit(X, t).summary().to_dict()


@each_model
def test_assigned_weights_change_the_predictions_and_have_no_intervals(Model, t):
    model = Model().fit(X, t)
    scores = model.decision_function(X)
    model.weights_ = 2 * model.weights_
    assert_allclose(model.decision_function(X), 2 * scores, atol=1e-12)
    model.coef_[:] = 0
    model.intercept_ = 0 * model.intercept_
    assert not model.weights_.any() and not model.decision_function(X).any()
    with pytest.raises(ValueError, match="changed after the fit"):
        model.weight_intervals()
    with pytest.raises(ValueError, match="weights_.*shape"):
        model.weights_ = [1.0]


@each_model
@pytest.mark.parametrize("method", ["wald", "profile"])
def test_chosen_terms_get_the_intervals_that_they_have_among_all(Model, t, method):
    model = Model().fit(pd.DataFrame(X, columns=["a", "b"]), t)
    every = model.weight_intervals(0.9, method)
    for terms, places in (["b", "intercept"], [2, 0]), ([1], [1]), ("intercept", [0]):
        assert_allclose(model.weight_intervals(0.9, method, terms=terms), every[..., places, :])
    for wrong in "c", 3, True:
        with pytest.raises(ValueError, match="names no single weight.*'intercept', 'a', 'b'"):
            model.weight_intervals(0.9, method, terms=[wrong])


@each_model
def test_a_summary_shows_profile_intervals_on_request(Model, t):
    model = Model().fit(X, t)
    ends = model.weight_intervals(0.9, "profile").reshape(-1, 2)
    table = pickle.loads(pickle.dumps(model)).summary(level=0.9, method="profile", X=X, y=t)
    assert_allclose(pd.DataFrame(table.to_dict())[["5%", "95%"]], ends[~np.isnan(ends[:, 0])])
    assert "from the profile" in str(table) and "profile" not in str(model.summary())


def test_a_long_profile_shows_its_progress(monkeypatch, capsys):
    model = LogisticRegression().fit(X, t)
    monkeypatch.delenv("PRML4_PROGRESS")
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    model.weight_intervals(method="profile")
    assert capsys.readouterr().err.startswith("\rProfile intervals:  33%")


@pytest.mark.parametrize("Model", [LogisticRegression, SoftmaxRegression])
def test_a_pickle_is_no_larger_for_more_rows(Model):
    def size(N):
        X, t = overlapping(N)
        return len(pickle.dumps(Model().fit(X, t, initial_weights=Model().fit(X, t).weights_)))

    assert abs(size(2000) - size(40)) < 100


def test_copies_keep_the_rows_and_a_pickle_asks_for_them():
    models = LogisticRegression().fit(X[:, :1], t), LogisticRegression().fit(X, t)
    test, stored = likelihood_ratio_test(*models), pickle.loads(pickle.dumps(models))
    for duplicate in copy.copy, copy.deepcopy:
        assert likelihood_ratio_test(*map(duplicate, models)) == test
    with pytest.raises(ValueError, match="not kept in a pickle.*X_smaller=, X_larger=, y="):
        likelihood_ratio_test(*stored)
    with pytest.raises(ValueError, match="was given other data"):
        likelihood_ratio_test(*stored, X_smaller=X[:, 1:], X_larger=X, y=t)
    assert likelihood_ratio_test(*stored, X_smaller=X[:, :1], X_larger=X, y=t) == test
    assert likelihood_ratio_test(models[0], stored[1], X_larger=sparse.csr_array(X), y=t) == test


def test_an_old_pickle_loses_its_means_of_rows():
    cases = pickle.loads((Path(__file__).parents[1] / "data" / "format_2.pickle").read_bytes())
    old = [case["pickle"] for case in cases["fitted"] if b"_traces" in case["pickle"]]
    assert old and not any(b"_traces" in pickle.dumps(pickle.loads(stored)) for stored in old)


def not_nested(case):
    rng = np.random.default_rng(0)
    Z, labels = overlapping(30_000 if case == "rare flag" else 1200)
    if case == "many dummies":
        labels = np.arange(1200) % 2
        return Z[:, :1], np.c_[Z[:, 1], np.eye(270)[np.arange(1200) // 2 % 270, 1:]], labels
    if case == "rare flag":
        return np.isin(range(len(Z)), rng.choice(len(Z), 15))[:, None], Z, labels
    Z[3, :2] = case
    return Z[:, :1], Z[:, 1:], labels


@pytest.mark.parametrize("case", ["many dummies", "rare flag", 9_999_999, 999_999_999_999])
def test_nesting_is_decided_on_every_row(case):
    few, many, labels = not_nested(case)
    smaller = LogisticRegression().fit(few, labels)
    with pytest.raises(ValueError, match="not nested"):
        likelihood_ratio_test(smaller, LogisticRegression().fit(many, labels))
    assert likelihood_ratio_test(smaller, LogisticRegression().fit(np.c_[many, 3 * few], labels))


@pytest.mark.parametrize("Model", [LogisticRegression, ProbitRegression, SoftmaxRegression])
def test_alpha_by_the_evidence_names_a_model_that_has_it(Model):
    with pytest.raises(ValueError, match=f"Use Bayesian{Model.__name__}"):
        Model(alpha="evidence").fit(X, t)


@pytest.mark.parametrize("count", [1e6, 1e9])
def test_with_many_rows_the_profile_is_walds(count):
    model = LogisticRegression().fit(X, t, np.full(len(t), count))
    gap = model.weight_intervals(method="profile") - model.weight_intervals()
    assert np.abs(gap / model.standard_errors_[:, None]).max() < 2e-3


def test_a_huge_cell_ends_a_profile_interval_where_it_would_be_misclassified():
    Z = np.vstack([X, [1e15, 0]])
    label = LogisticRegression().fit(X, t).coef_[0, 0] < 0  # against the other rows' slope
    ends = LogisticRegression().fit(Z, [*t, label]).weight_intervals(method="profile")[1]
    assert 0 < np.abs(ends).min() < 1e-14 < np.abs(ends).max()


def test_the_lowest_bic_and_the_lowest_aic_both_choose_the_true_model():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 8))
    y = X[:, 0] + X[:, 1] + rng.logistic(size=400) > 0
    too_few, true, too_many = (LogisticRegression().fit(X[:, :D], y) for D in (1, 2, 8))
    assert min(too_few, true, too_many, key=lambda model: model.bic_) is true
    assert min(too_few, true, too_many, key=lambda model: model.aic_) is true
    assert_allclose(true.bic_, true.deviance_ + 3 * np.log(400))
    assert f"BIC {true.bic_:.3f}: lower is better" in str(true.summary())


@pytest.mark.parametrize(
    ("model", "K", "options"),
    [
        (LogisticRegression(), 2, {}),
        (LogisticRegression(), 2, {"method": "profile"}),
        (SoftmaxRegression(), 3, {}),
        (prml4.BayesianLogisticRegression(alpha=1.0), 2, {}),
        (prml4.BayesianSoftmaxRegression(alpha=1.0), 3, {}),
    ],
)
def test_each_slope_has_an_odds_ratio_with_its_interval_and_no_intercept_has(model, K, options):
    table = model.fit(*overlapping(K=K)).summary(level=0.9, **options).to_dict()
    is_slope = [not term.endswith("intercept") for term in table["term"]]
    for ratio, log in ("odds ratio", "weight"), ("OR 5%", "5%"), ("OR 95%", "95%"):
        assert_allclose(table[ratio], np.where(is_slope, np.exp(table[log]), np.nan))
