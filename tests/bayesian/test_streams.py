"""partial_fit under the default prior, and on rows in a file's own order."""

import pickle
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from samples import overlapping

from prml4 import BayesianLogisticRegression as Logistic
from prml4 import BayesianSoftmaxRegression as Softmax
from prml4 import datasets

iris = datasets.load_iris()


def in_batches(model, X, y, size):
    for n in range(0, len(y), size):
        model.partial_fit(X[n : n + size], y[n : n + size], classes=np.unique(y))
    return model


def test_shuffled_batches_end_near_one_fit():
    order = np.random.default_rng(0).permutation(150)
    parts = in_batches(Softmax(), iris.X[order], iris.y[order], 30)
    same_prior = parts.prior_.covariance[:5, :5]
    whole = Softmax(prior_covariance=same_prior, inference="sampling").fit(iris.X, iris.y)
    assert parts.converged_ and abs(parts.log_evidence_ - whole.log_evidence_) < 1
    assert_allclose(parts.predict_proba(iris.X), whole.predict_proba(iris.X), atol=0.05)


@pytest.mark.parametrize("size", [1, 10, 50])
def test_rows_sorted_by_class_are_refused_and_the_model_stays(size):
    model = Softmax(alpha=1.0)
    with pytest.raises(ValueError, match="sorted: class 'versicolor' has .* Shuffle the rows"):
        for n in range(0, 60, size):
            before = pickle.dumps(model)
            model.partial_fit(iris.X[n : n + size], iris.y[n : n + size], np.unique(iris.y))
    assert pickle.dumps(model) == before


@pytest.mark.parametrize(("size", "share"), [(1, 0.5), (25, 0.5), (25, 0.01)])
def test_shuffled_rows_are_taken_however_rare_a_class_is(size, share):
    rng = np.random.default_rng(size)
    X, y = rng.normal(size=(300, 1)), rng.permutation(300) < 300 * share
    assert in_batches(Logistic(alpha=1.0), X, y, size).converged_


def test_single_rows_of_a_rare_class_are_refused_since_they_would_end_far_out(monkeypatch):
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(300, 1)), rng.permutation(300) < 3
    with pytest.raises(ValueError, match="drifted"):
        in_batches(Logistic(alpha=1.0), X, y, 1)
    monkeypatch.setattr("prml4.models.bayesian.order._MOST_ERROR", np.inf)
    parts, whole = in_batches(Logistic(alpha=1.0), X, y, 1), Logistic(alpha=1.0).fit(X, y)
    assert parts.weights_[0] - whole.weights_[0] > 1.5 * whole.standard_errors_[0]


def drawn(log_odds, seed=0):
    return log_odds + np.random.default_rng(seed).logistic(size=len(log_odds)) > 0


@pytest.mark.parametrize("size", [100, 2000])
@pytest.mark.parametrize("distance", [0.7, 1.5])
def test_two_sites_with_other_mixes_of_the_classes_end_as_one_fit(size, distance):
    X = np.random.default_rng(1).normal(size=(4000, 2)) + np.repeat(
        [[-distance], [distance]], 2000, 0
    )
    y = drawn(X @ [1, 1])
    parts, whole = in_batches(Logistic(), X, y, size), Logistic().fit(X, y)
    assert_allclose((parts.weights_ - whole.weights_) / whole.standard_errors_, 0, atol=0.5)


@pytest.mark.parametrize("stored_each_time", [False, True])
@pytest.mark.parametrize("Model", [Logistic, Softmax])
def test_a_steep_slope_is_refused_before_the_batches_end_far_from_one_fit(Model, stored_each_time):
    X = np.random.default_rng(3).normal(size=(3000, 1))
    y, model = drawn(25 * X[:, 0]), Model(n_samples=2000)
    with pytest.raises(ValueError, match="drifted.*standard errors out. Call fit on all the rows"):
        for n in range(0, 3000, 100):
            model.partial_fit(X[n : n + 100], y[n : n + 100])
            model = pickle.loads(pickle.dumps(model)) if stored_each_time else model
    whole = Model(prior_covariance=model.prior_.covariance[:2, :2]).fit(X[:n], y[:n])
    parts, whole = model.summary().columns, whole.summary().columns
    assert_allclose((parts["weight"] - whole["weight"]) / whole["std. error"], 0, atol=1.5)


def test_a_refusal_says_how_far_out_the_weights_would_be():
    X, y = np.zeros((20_000, 1)), np.r_[np.arange(10_000) < 3000, np.arange(10_000) < 7600]
    first, whole = Logistic(alpha=1.0).fit(X[:10_000], y[:10_000]), Logistic(alpha=1.0).fit(X, y)
    by_hand = Logistic(prior_mean=first.weights_, prior_covariance=first.posterior_.covariance)
    gap = by_hand.fit(X[10_000:], y[10_000:]).weights_[0] - whole.weights_[0]
    with pytest.raises(ValueError, match="drifted") as refusal:
        first.partial_fit(X[10_000:], y[10_000:])
    said = float(re.search(r"about (\S+) standard", str(refusal.value))[1])
    assert_allclose(said, abs(gap) / whole.standard_errors_[0], rtol=0.1)


def test_a_mild_drift_between_large_batches_is_taken():
    X, y = np.zeros((20_000, 1)), np.r_[np.arange(10_000) < 3000, np.arange(10_000) < 4000]
    model = in_batches(Logistic(alpha=1.0), X, y, 10_000)
    assert_allclose(model.predict_proba([[0]])[0, 1], 0.35, atol=0.002)


@pytest.mark.parametrize(("Model", "K"), [(Logistic, 2), (Softmax, 3)])
def test_a_column_that_varies_only_later_gets_its_scale_then(Model, K):
    X, y = overlapping(900, 2, K)
    X[:300, 1] = 0.5
    answers = []
    for rows in X, (X + 100) * [1e-5, 1e7]:
        with pytest.warns(UserWarning, match="first batch shows no spread in column 1"):
            answers.append(in_batches(Model(inference="laplace"), rows, y, 300).predict_proba(rows))
    assert_allclose(*answers, atol=1e-8)
    assert_allclose(answers[0], Model().fit(X, y).predict_proba(X), atol=0.02)


def test_a_stream_of_single_rows_learns_raw_columns():
    Z, y = overlapping(150, 2)
    X = (Z + 50) * [1e-3, 1e4]
    with pytest.warns(UserWarning, match="no spread"):
        model = in_batches(Logistic(n_samples=4000), X, y, 1)
    assert np.abs(model.predict_proba(X) - Logistic().fit(X, y).predict_proba(X)).mean() < 0.03


def test_the_steps_that_a_later_batch_caused_are_not_kept():
    X, y = overlapping(50, 2)
    model = Logistic(alpha=1.0).fit(X[1:], y[1:])
    before = model.weights_.copy()
    model.partial_fit(X[:1], y[:1])
    assert before[1].tobytes() not in pickle.dumps(model) and model.n_iter_ > 1


def test_a_small_sorted_table_and_sorted_counts_are_refused_too():
    flights = datasets.load_challenger()
    order = np.argsort(flights.y)
    with pytest.raises(ValueError, match="seem to be sorted"):
        in_batches(Logistic(alpha=1.0), flights.X[order], flights.y[order], 4)
    model = Logistic().partial_fit([[0], [1]], [0, 0], [0, 1], sample_weight=[900, 100])
    with pytest.raises(ValueError, match="seem to be sorted"):
        model.partial_fit([[0], [1]], [1, 1], sample_weight=[100, 900])


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_batches_with_small_sample_weights_pass(seed):
    rng = np.random.default_rng(seed)
    X, counts = rng.normal(size=(150, 1)), rng.integers(1, 6, 150)
    y = X[:, 0] + rng.logistic(size=150) > 0
    model = Logistic(alpha=1.0)
    for rows in np.split(np.arange(150), 15):
        model.partial_fit(X[rows], y[rows], [False, True], counts[rows])
    whole = Logistic(alpha=1.0).fit(X, y, counts)
    assert_allclose(model.predict_proba(X), whole.predict_proba(X), atol=0.05)
