"""A changed attribute of Fisher or a generative model changes its predictions, or raises."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from samples import fitted, overlapping
from scipy import special, stats

from prml4 import FisherDiscriminant, GaussianClassifier, NaiveBayes, RankWarning

X, t = overlapping(300, K=3)
KINDS = ["gaussian", "bernoulli", "poisson", "categorical", "multinomial", "multinomial"]
MIXED = np.column_stack([X[:, 0], X[:, 1] > 0, np.floor(np.abs(X)), np.floor(X[:, 0] ** 2)])
LDA, QDA = GaussianClassifier(), GaussianClassifier(shared=False)
MIXTURE = NaiveBayes(features=KINDS)


def change(model, name, value, in_place):
    if in_place:
        getattr(model, name)[:] = value
    else:
        setattr(model, name, np.asarray(value).tolist())


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("K", [2, 3])
@pytest.mark.parametrize("model", [LDA, QDA, NaiveBayes()], ids=repr)
def test_predictions_follow_each_parameter(model, K, in_place):
    model = fitted(model, X, t % K)
    spread = "variances_" if isinstance(model, NaiveBayes) else "covariances_"
    priors = np.arange(1, K + 1) / sum(range(K + 1))
    edits = {
        "priors_": priors,
        "means_": model.means_[::-1] + 1,
        spread: 9 * getattr(model, spread),
    }
    for name, value in edits.items():
        change(model, name, value, in_place)
        pairs = zip(model.means_, getattr(model, spread), strict=True)
        logs = np.column_stack([stats.multivariate_normal.logpdf(X, m, S) for m, S in pairs])
        expected = special.softmax(logs + np.log(model.priors_), axis=1)
        assert_allclose(model.predict_proba(X), expected)
        assert_allclose(model.log_densities(X), logs)
    assert_allclose(pickle.loads(pickle.dumps(model)).predict_proba(X), expected)
    rows, labels = model.sample(20_000, random_state=0)
    assert_allclose(rows[labels == 1].mean(axis=0), model.means_[1], atol=0.2)


def test_lda_takes_one_covariance_for_all_and_its_weights_follow():
    model = fitted(LDA, X, t)
    model.covariances_ = 2 * np.eye(3)
    assert_allclose(model.coef_, model.means_ / 2)


def test_mixed_naive_bayes_follows_the_parameters_of_another_fit():
    model, other = fitted(MIXTURE, MIXED, t), fitted(MIXTURE, MIXED, t[::-1])
    for name in "priors_", "means_", "variances_":
        getattr(model, name)[:] = getattr(other, name)
    model.categories_[3] = other.categories_[3][::-1]
    model.category_probabilities_[3] = other.category_probabilities_[3][:, ::-1]
    assert_allclose(model.predict_proba(MIXED), other.predict_proba(MIXED))


@pytest.mark.parametrize("model", [QDA, NaiveBayes()], ids=repr)
def test_a_column_left_out_counts_once_it_is_given_a_variance(model):
    rows = np.c_[X, 0 * t]
    with pytest.warns(RankWarning):
        model = fitted(model, rows, t)
    before = model.log_densities(rows)
    model.priors_ = [0.2, 0.3, 0.5]
    assert_allclose(model.log_densities(rows), before)
    (model.variances_ if isinstance(model, NaiveBayes) else model.covariances_[:, 3])[:, 3] = 1
    assert_allclose(model.log_densities(rows), before + stats.norm.logpdf(0))


@pytest.mark.parametrize(
    ("model", "name", "place", "value", "message"),
    [
        (LDA, "priors_", 0, 0.9, "sum to 1"),
        (LDA, "means_", 0, np.nan, "NaN"),
        (LDA, "covariances_", 0, np.eye(6), "shared=False"),
        (QDA, "covariances_", 1, 1.0, "class 1 must be symmetric and positive"),
        (QDA, "covariances_", (2, 0, 1), 0.01, "class 2 must be symmetric"),
        (MIXTURE, "variances_", (0, 0), -1, "above 0"),
        (MIXTURE, "variances_", (0, 1), 1, "NaN elsewhere"),
        (MIXTURE, "means_", (0, 1), 1.5, "between 0 and 1"),
        (MIXTURE, "means_", (0, 2), -1, "negative"),
        (MIXTURE, "means_", (0, 3), 1, "NaN elsewhere"),
        (MIXTURE, "means_", (0, 4), 0.999, "sum to 1"),
        (MIXTURE, "category_probabilities_", 3, np.ones((3, 1)), "shape"),
        (FisherDiscriminant(), "directions_", slice(None), 1, "independent"),
    ],
)
def test_an_impossible_parameter_is_refused_by_name(model, name, place, value, message):
    model = fitted(model, MIXED, t)
    getattr(model, name)[place] = value
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        model.predict(MIXED)


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (LDA, "coef_"),
        (NaiveBayes(features="multinomial"), "intercept_"),
        (FisherDiscriminant(), "criterion_"),
    ],
)
def test_what_follows_from_the_parameters_cannot_be_changed(model, name):
    model = fitted(model, MIXED[:, 1:], t)
    with pytest.raises(AttributeError):
        setattr(model, name, 0 * getattr(model, name))
    with pytest.raises(ValueError, match="read-only"):
        getattr(model, name)[:] = 0


@pytest.mark.parametrize("in_place", [False, True])
def test_fisher_classifies_along_the_directions_that_it_is_given(in_place):
    model = FisherDiscriminant(n_components=1).fit(X, t)
    change(model, "directions_", [[0], [2], [0]], in_place)
    assert_allclose(model.predict_proba(X), fitted(LDA, X[:, [1]], t).predict_proba(X[:, [1]]))
    assert_allclose(model.criterion_, FisherDiscriminant().fit(X[:, [1]], t).criterion_)
    assert_allclose(model.transform(X), 2 * X[:, [1]])
    before = model.predict_proba(X)
    change(model, "means_", model.means_ + 1, in_place)
    assert_allclose(model.predict_proba(X + 1), before)
    change(model, "coef_", 0 * model.coef_, in_place)
    assert_allclose(model.predict_proba(X[:1])[0], special.softmax(model.intercept_))
