"""Overriding `learn` or `scores` takes effect in a subclass of any model."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import EVERY_MODEL, fitted, outputs, overlapping, separable

import prml4
from prml4.models import Classifier, Linear, Probabilistic

each_model = pytest.mark.parametrize("model", [*EVERY_MODEL, prml4.Perceptron()], ids=repr)
DEFINED_BY_WEIGHTS = [
    m for m in EVERY_MODEL if isinstance(m, Linear) and not isinstance(m, prml4.FisherDiscriminant)
]


def data_for(model):
    return separable() if isinstance(model, prml4.Perceptron) else overlapping()


@each_model
def test_fit_goes_through_learn(model):
    class Contrary(type(model)):
        def learn(self, X, t, counts):
            super().learn(X, 1 - t, counts)

    X, t = data_for(model)
    contrary = Contrary(**model.get_params(deep=False)).fit(X, t)
    assert_allclose(outputs(contrary, X), outputs(fitted(model, X, 1 - t), X), atol=1e-9)


@each_model
def test_every_prediction_goes_through_scores(model):
    class Contrary(type(model)):
        def scores(self, X):
            return -super().scores(X)

    X, t = data_for(model)
    contrary, plain = Contrary(**model.get_params(deep=False)).fit(X, t), fitted(model, X, t)
    assert_allclose(contrary.decision_function(X), -plain.decision_function(X))
    assert_array_equal(contrary.predict(X), 1 - plain.predict(X))
    if hasattr(model, "predict_proba"):
        assert_array_equal(contrary.predict_proba(X).argmax(axis=1), contrary.predict(X))
        assert_allclose(np.exp(contrary.predict_log_proba(X)), contrary.predict_proba(X))


@pytest.mark.parametrize("model", [m for m in EVERY_MODEL if hasattr(m, "predictive")], ids=repr)
def test_a_named_predictive_and_later_batches_go_through_the_hooks(model):
    class Contrary(type(model)):
        def learn(self, X, t, counts):
            super().learn(X, 1 - t, counts)

        def scores(self, X):
            return -super().scores(X)

    X, t = overlapping(200)
    contrary, plain = (Model(**model.get_params()) for Model in (Contrary, type(model)))
    for rows in slice(100), slice(100, None):
        contrary.partial_fit(X[rows], t[rows])
        plain.partial_fit(X[rows], 1 - t[rows])
    assert_allclose(contrary.predict_proba(X, "map"), plain.predict_proba(X, "map")[:, ::-1])


@pytest.mark.parametrize("model", DEFINED_BY_WEIGHTS, ids=repr)
def test_a_learn_that_only_sets_the_weights_is_enough(model):
    X, t = overlapping()
    plain = fitted(model, X, t)

    class Copied(type(model)):
        def learn(self, X, t, counts):
            self.weights_ = plain.weights_

    copied = Copied(**model.get_params(deep=False)).fit(X, t)
    how = ["map"] if hasattr(model, "predictive") else []
    assert_allclose(copied.coef_, plain.coef_)
    assert_array_equal(copied.predict(X), plain.signed_distance(X) > 0)
    if hasattr(model, "predict_proba"):
        assert_allclose(copied.predict_proba(X), copied.predict_proba(X, *how), atol=1e-9)
        asks = [copied.summary, lambda: copied.converged_]
        if hasattr(model, "partial_fit"):  # each batch would replace the last
            asks.append(lambda: copied.partial_fit(X, t))
        for ask in asks:
            with pytest.raises(AttributeError, match="no record of a fit.*super"):
                ask()


@pytest.mark.parametrize("model", [m for m in EVERY_MODEL if hasattr(m, "predictive")], ids=repr)
def test_a_learn_may_find_a_posterior_in_its_own_way(model):
    X, t = overlapping()
    plain = fitted(model, X, t)

    class Copied(type(model)):
        def learn(self, X, t, counts):
            self.posterior_ = plain.posterior_

    copied = Copied(**model.get_params()).fit(X, t)
    assert_allclose(copied.weight_intervals(), plain.weight_intervals())
    assert_allclose(*(m.predict_proba(X, "monte_carlo") for m in (copied, plain)), atol=1e-9)


def test_the_two_hooks_make_a_whole_classifier():
    class NearestMean(Probabilistic):
        def learn(self, X, t, counts):
            self.means_ = np.array([X[t == k].mean(axis=0) for k in range(t.max() + 1)])

        def scores(self, X):
            return -((X[:, None] - self.means_) ** 2).sum(axis=2) / 2

    model = NearestMean().fit([[0], [2], [5]], ["a", "a", "b"])
    assert_allclose(model.predict_proba([[3]]), [[0.5, 0.5]])
    assert model.predict([[2], [4]]).tolist() == ["a", "b"]


def test_a_missing_hook_is_named():
    with pytest.raises(NotImplementedError, match=r"needs a method learn\(X, t, counts\)"):
        Classifier().fit(*overlapping())
