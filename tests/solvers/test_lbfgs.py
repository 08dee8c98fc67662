"""L-BFGS on dense and sparse tables."""

import tracemalloc
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from samples import overlapping
from scipy import sparse

import prml4
from prml4 import LogisticRegression, ProbitRegression, SoftmaxRegression

X, t = overlapping(60, 2)
X3, t3 = overlapping(90, 2, K=3)
EACH = [(LogisticRegression, t), (ProbitRegression, t), (SoftmaxRegression, t3[:60])]
each_model = pytest.mark.parametrize(("Model", "t"), EACH, ids=["logistic", "probit", "softmax"])


@each_model
@pytest.mark.parametrize("options", [{}, {"alpha": 2.0}, {"alpha": 2.0, "penalize_bias": True}])
@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, sparse.coo_array])
def test_lbfgs_reaches_newtons_optimum(Model, t, options, form):
    Z, counts = X * (X > 0) * [1, 1000], 1.0 + np.arange(60) % 3
    model, best = Model(solver="lbfgs", **options).fit(form(Z), t, counts), Model(**options)
    assert_allclose(model.predict_proba(form(Z)), best.fit(Z, t, counts).predict_proba(Z), 1e-5)
    assert_allclose(model.predict_interval(form(Z)), best.predict_interval(Z), 1e-5)
    assert_allclose(model.standard_errors_, best.standard_errors_, rtol=1e-6)


@pytest.mark.parametrize("solver", ["newton", "gd", "sgd"])
def test_other_solvers_name_lbfgs_for_sparse_input(solver):
    with pytest.raises(TypeError, match="solver='lbfgs'"):
        LogisticRegression(solver=solver).fit(sparse.csr_matrix(X), t)


@each_model
def test_sparse_input_is_never_made_dense(Model, t):
    rng, t = np.random.default_rng(0), np.resize(t, 3000)
    words = sparse.csr_array(
        (np.ones(30_000), (np.arange(30_000) // 10, rng.integers(10_000, size=30_000)))
    )
    tracemalloc.start()
    try:
        model = Model(solver="lbfgs", alpha=1.0).fit(words, t)
        assert model.converged_ and model.score(words, t) > 0.9
        assert np.isnan(model.weight_covariance_[-1]).all()
        assert not any("Sample weights" in note for note in model.summary().notes)
        assert tracemalloc.get_traced_memory()[1] < 3000 * 10_000 * 8 / 5
    finally:
        tracemalloc.stop()


def word_counts(N=400, D=600):
    rng = np.random.default_rng(0)
    words = rng.poisson(3 / np.arange(1, D + 1) ** 0.8, (N, D)).astype(float)
    return words, (words[:, 2:5] + rng.gumbel(size=(N, 3))).argmax(axis=1)


@pytest.mark.parametrize("alpha", [100, 1, 1e-4])
@pytest.mark.parametrize(("Model", "K"), [(LogisticRegression, 2), (SoftmaxRegression, 3)])
def test_lbfgs_verifies_its_optimum_on_many_words(Model, K, alpha):
    words, labels = word_counts(D=600 // (K - 1))
    model = Model(solver="lbfgs", alpha=alpha).fit(sparse.csr_array(words), labels % K)
    best = Model(alpha=alpha).fit(words, labels % K, initial_weights=model.weights_)
    assert model.converged_ and model.path_.errors[-1] - best.path_.errors[-1] < 1e-8 * len(words)


@pytest.mark.parametrize("start", [1e3, 1e6, 1.4e9])
def test_lbfgs_claims_no_optimum_that_it_stopped_short_of(start):
    (words, _), rng = word_counts(), np.random.default_rng(1)
    length = rng.exponential(60, 400)
    labels = length + 20 * rng.logistic(size=400) > 60
    words[:, 0] = start * rng.uniform(1, 1.2, 400)
    words[:, 1] = words[:, 0] + length
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = LogisticRegression(solver="lbfgs", alpha=1.0).fit(sparse.csr_array(words), labels)
    excess = (
        model.path_.errors[-1] - LogisticRegression(alpha=1.0).fit(words, labels).path_.errors[-1]
    )
    assert model.converged_ == (not caught)
    assert caught or excess < 1e-8 * 400
    assert model.converged_ or start > 1e3


def test_label_noise_on_many_weights_is_not_called_verified():
    words, labels = word_counts()
    with pytest.warns(prml4.ConvergenceWarning, match="cannot verify.*label noise"):
        LogisticRegression(solver="lbfgs", alpha=1.0, label_noise=0.05).fit(words, labels % 2)


def test_the_test_for_separation_expands_no_sparse_row():
    words = sparse.hstack([sparse.eye(600)] * 50, format="csr")
    tracemalloc.start()
    try:
        with pytest.warns(prml4.SeparationWarning, match=r"completely.*Set alpha above 0\.$"):
            LogisticRegression(solver="lbfgs").fit(words, np.arange(600) % 2)
        assert tracemalloc.get_traced_memory()[1] < 600 * 30_000 * 8 / 5
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("options", [{"alpha": "jeffreys"}, {"label_noise": "fit"}])
def test_sparse_input_is_not_sent_to_a_solver_that_the_model_cannot_use(options):
    with pytest.raises(TypeError, match=r"supported\. Pass X.toarray"):
        LogisticRegression(**options).fit(sparse.csr_matrix(X), t)


def test_under_a_weak_prior_a_fit_is_verified_where_the_gradient_alone_proves_too_little():
    (words, labels), alpha = word_counts(), 1e-4
    model = LogisticRegression(solver="lbfgs", alpha=alpha).fit(sparse.csr_array(words), labels % 2)
    gradient = model.objective(words, labels % 2).gradient(model.weights_)[1:]
    most_fall_by_gradient = gradient @ gradient / (2 * alpha)
    assert model.converged_ and most_fall_by_gradient > 1e-8 * len(words)
