"""Logistic, probit and softmax regression."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from samples import fitted, overlapping, with_ones
from scipy import optimize, special, stats
from sklearn import linear_model

from prml4 import (
    ConvergenceWarning,
    LogisticRegression,
    ProbitRegression,
    SoftmaxRegression,
    datasets,
)
from prml4.core.derivatives import numerical_hessian
from prml4.core.discriminants import irls_step

X, t = overlapping()
X3, t3 = overlapping(300, K=3)
EACH = [(LogisticRegression, X, t), (ProbitRegression, X, t), (SoftmaxRegression, X3, t3)]
each_model = pytest.mark.parametrize(
    ("Model", "X", "t"), EACH, ids=["logistic", "probit", "softmax"]
)


@pytest.mark.parametrize(
    ("Model", "Peer"), [(LogisticRegression, sm.Logit), (ProbitRegression, sm.Probit)]
)
def test_binary_fit_agrees_with_statsmodels_on_iris(Model, Peer):
    iris = datasets.load_iris()
    X, y = iris.X[50:], iris.y[50:]
    ours, peer = Model().fit(X, y), Peer(y == "virginica", with_ones(X)).fit(disp=False, tol=1e-12)
    assert_allclose(ours.weights_, peer.params, rtol=1e-8)
    assert_allclose(ours.standard_errors_, peer.bse, rtol=1e-8)
    assert_allclose([ours.log_likelihood_, ours.bic_], [peer.llf, peer.bic], rtol=1e-8)
    assert_allclose(ours.predict_proba(X)[:, 1], peer.predict(), atol=1e-8)


def test_softmax_agrees_with_statsmodels():
    ours = SoftmaxRegression().fit(X3, t3)
    peer = sm.MNLogit(t3, with_ones(X3)).fit(disp=False, tol=1e-12)
    assert_allclose(ours.weights_, np.vstack([np.zeros(4), peer.params.T]), rtol=1e-8)
    assert_allclose(ours.standard_errors_[1:], peer.bse.T, rtol=1e-8)
    assert_allclose(ours.bic_, peer.bic, rtol=1e-8)
    assert_allclose(ours.predict_log_proba(X3), np.log(peer.predict()), rtol=1e-8)


@pytest.mark.parametrize(("Model", "X", "t"), EACH[::2], ids=["logistic", "softmax"])
def test_alpha_is_scikit_learns_one_over_c(Model, X, t):
    counts = np.random.default_rng(0).uniform(0.1, 3, len(t))
    ours = Model(alpha=4.0).fit(X, t, counts)
    peer = linear_model.LogisticRegression(solver="newton-cg", tol=1e-12)
    prior = {"alpha": 4.0} if "alpha" in peer.get_params() else {"C": 0.25}  # renamed in 1.10
    peer.set_params(**prior).fit(X, t, counts)
    assert_allclose(ours.coef_, peer.coef_, atol=1e-8)
    assert_allclose(ours.intercept_, peer.intercept_, atol=1e-8)


def test_the_path_of_a_small_fit_is_irls_from_zero():
    path = LogisticRegression().fit(X, t).path_.weights
    assert not path[0].any()
    assert_allclose([irls_step(with_ones(X), t, w) for w in path[:-1]], path[1:], rtol=1e-9)


@each_model
@pytest.mark.parametrize("penalize_bias", [False, True])
def test_the_fit_is_the_minimum_of_the_public_objective(Model, X, t, penalize_bias):
    model = Model(alpha=3.0, penalize_bias=penalize_bias).fit(X, t)
    E, w = model.objective(X, t), model.weights_
    assert np.abs(E.gradient(w)).max() < 1e-7
    assert_allclose(model.path_.errors, [E.error(w) for w in model.path_.weights])
    covered = w[..., 0 if penalize_bias else 1 :]
    assert_allclose(E.error(w), 1.5 * (covered**2).sum() - model.log_likelihood_)


@each_model
@pytest.mark.parametrize("alpha", [0.0, 5.0])
@pytest.mark.parametrize(("solver", "atol"), [("gd", 1e-6), ("sgd", 0.02)])
def test_gradient_solvers_converge_by_default_on_unscaled_columns(Model, X, t, alpha, solver, atol):
    X = X * [1e4, 1, 1e-4] + [1e9, 0, 0]
    model, best = (Model(alpha=alpha, solver=s).fit(X, t) for s in (solver, "newton"))
    assert model.converged_
    assert_allclose(model.predict_proba(X), best.predict_proba(X), atol=atol)
    assert_allclose(model.standard_errors_, best.standard_errors_, rtol=1e-6)


@each_model
@pytest.mark.parametrize("solver", ["newton", "gd", "sgd"])
def test_a_fit_cut_short_warns_and_gives_no_standard_errors(Model, X, t, solver):
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        model = Model(solver=solver, max_iter=1).fit(X, t)
    assert not model.converged_ and model.n_iter_ == 1
    assert np.isnan(model.standard_errors_).all()


def test_a_small_gradient_in_a_narrow_valley_is_not_taken_for_convergence():
    nearly_twins = np.column_stack([X[:, 0], X[:, 0] + 1e-5 * (t + X[:, 1])])
    with pytest.warns(ConvergenceWarning):
        LogisticRegression(solver="gd", tol=1e-4).fit(nearly_twins, t)


def test_too_large_a_learning_rate_is_named():
    with pytest.warns(ConvergenceWarning, match="lower learning_rate"):
        LogisticRegression(solver="gd", learning_rate=100.0, max_iter=50).fit(X, t)


@each_model
def test_a_warm_start_is_an_argument_and_no_state_survives(Model, X, t):
    model = Model().fit(X, t)
    weights, steps = model.weights_, model.n_iter_
    assert model.fit(X, t, initial_weights=weights).n_iter_ <= 1
    assert model.fit(X, t).n_iter_ == steps
    assert_allclose(
        model.fit(X, t, initial_weights=weights + 30 * np.sign(weights)).weights_,
        weights,
        rtol=1e-7,
    )


def test_sgd_follows_its_seed():
    first, same, other = (
        fitted(LogisticRegression(solver="sgd", random_state=seed), X, t) for seed in (1, 1, 2)
    )
    assert_array_equal(first.weights_, same.weights_)
    assert (first.weights_ != other.weights_).all()


@pytest.mark.parametrize(
    ("Model", "cdf"), [(LogisticRegression, special.expit), (ProbitRegression, stats.norm.cdf)]
)
def test_fitted_label_noise_maximises_the_likelihood_over_weights_and_rate(Model, cdf):
    rng = np.random.default_rng(0)
    x = rng.normal(size=1500)
    t = (rng.random(1500) < cdf(0.5 + 4 * x)) ^ (rng.random(1500) < 0.1)

    def probability(v):
        return (1 - v[2]) * cdf(v[0] + v[1] * x) + v[2] * cdf(-v[0] - v[1] * x)

    def error(v):
        return -np.log(np.where(t, probability(v), 1 - probability(v))).sum()

    best = optimize.minimize(error, [0.5, 4, 0.1], method="Nelder-Mead", tol=1e-10).x
    model = Model(label_noise="fit").fit(x[:, None], t)
    assert_allclose([*model.weights_, model.label_noise_], best, rtol=1e-5)
    errors = np.sqrt(np.linalg.inv(numerical_hessian(error, best)).diagonal())
    assert_allclose(model.standard_errors_, errors[:2], rtol=1e-4)
    assert_allclose(model.predict_proba(x[:, None])[:, 1], probability(best), rtol=1e-5)
    assert_allclose(model.predict_log_proba(x[:, None])[:, 1], np.log(probability(best)), rtol=1e-5)
    assert_allclose(-model.bic_ / 2, -error(best) - 1.5 * np.log(1500))


def test_summary_holds_statsmodels_tests_and_escapes_names():
    summary = LogisticRegression().fit(X, t).summary(["<b>", "$x$", "größe"])
    peer = sm.Logit(t, with_ones(X)).fit(disp=False)
    assert [row[3] for row in summary.rows[1:]] == [f"{z:.2f}" for z in peer.tvalues]
    p_values = [f"{p:.4f}" if p >= 1e-4 else "<0.0001" for p in peer.pvalues]
    assert [row[4] for row in summary.rows[1:]] == p_values and len(set(p_values)) > 1
    assert "<b>" in str(summary) and "größe" in str(summary)
    assert '<th scope="row">&lt;b&gt;</th>' in summary._repr_html_()


def test_summary_under_a_prior_gives_no_p_values():
    summary = SoftmaxRegression(alpha=1.0).fit(X3, t3).summary()
    assert summary.rows[0] == ["", "weight", "std. error", "2.5%", "97.5%"]
    assert len(summary.rows) == 1 + 3 * 4


@pytest.mark.parametrize("solver", ["newton", "gd", "sgd"])
def test_verbose_prints_progress(solver, capsys):
    LogisticRegression(solver=solver).fit(X, t)
    assert capsys.readouterr().out == ""
    LogisticRegression(solver=solver, verbose=True).fit(X, t)
    assert capsys.readouterr().out.startswith(f"iteration     0  error {200 * np.log(2):.6f}\n")


def test_true_is_one_class_whatever_byte_holds_it():
    stored = (t * np.resize([1, 255, 254], len(t))).astype(np.uint8).view(bool)
    model = LogisticRegression().fit(X, stored)
    assert model.classes_.tolist() == [False, True]
    assert_allclose(model.weights_, LogisticRegression().fit(X, t).weights_)


@pytest.mark.parametrize("label_noise", [0.02, "fit"])
def test_label_noise_writes_off_a_far_wrong_label_that_traps_newtons_method(label_noise):
    x, labels = datasets.make_logistic([0, 3], 300, random_state=1)
    model = LogisticRegression(label_noise=label_noise)
    slope = LogisticRegression(label_noise=0.02).fit(x, labels).coef_[0, 0]
    model.fit(np.vstack([x, [[1000], [2000]]]), [*labels, 0, 0])
    assert_allclose(model.coef_[0, 0], slope, rtol=0.2)
