"""Section 4.2: LDA, QDA and naive Bayes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from samples import fitted, overlapping
from scipy import special, stats
from sklearn import discriminant_analysis, naive_bayes

from prml4 import GaussianClassifier, NaiveBayes

X, t = overlapping(300, K=3)
BITS, COUNTS = 1.0 * (X > 0), np.floor(np.abs(X))
KINDS = ["gaussian", "bernoulli", "poisson", "categorical"]
MIXED = np.column_stack([X[:, 0], BITS[:, 1], COUNTS[:, 2], np.minimum(COUNTS[:, 0], 2)])


@pytest.mark.parametrize(
    ("ours", "peer", "X"),
    [
        (GaussianClassifier(), discriminant_analysis.LinearDiscriminantAnalysis(solver="lsqr"), X),
        (NaiveBayes(), naive_bayes.GaussianNB(var_smoothing=0), X),
        (NaiveBayes(features="bernoulli", smoothing=3), naive_bayes.BernoulliNB(alpha=3), BITS),
        (NaiveBayes(features="categorical"), naive_bayes.CategoricalNB(), np.minimum(COUNTS, 2)),
    ],
    ids=["LDA", "gaussian", "bernoulli", "categorical"],
)
def test_probabilities_agree_with_scikit_learn(ours, peer, X):
    assert_allclose(ours.fit(X, t).predict_proba(X), peer.fit(X, t).predict_proba(X), rtol=1e-8)


def test_qda_agrees_with_scikit_learn_given_its_divisor():
    peer = discriminant_analysis.QuadraticDiscriminantAnalysis(store_covariance=True).fit(X, t)
    unbiased = np.allclose(peer.covariance_[0], np.cov(X[t == 0].T))  # it differs by version
    ours = GaussianClassifier(shared=False, unbiased=unbiased).fit(X, t)
    assert_allclose(ours.predict_proba(X), peer.predict_proba(X), rtol=1e-8)


@pytest.mark.parametrize("K", [2, 3])
@pytest.mark.parametrize("unbiased", [False, True])
@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("covariance", ["full", "diagonal", "spherical"])
def test_gaussian_classifier_is_bayes_rule_on_scipys_densities(covariance, shared, unbiased, K):
    y, priors = t % K, np.arange(1, K + 1) / sum(range(K + 1))
    groups = [X[y == k] for k in range(K)]
    S = [np.cov(group.T, bias=not unbiased) for group in groups]
    if shared:
        S = K * [np.average(S, axis=0, weights=[len(group) - unbiased for group in groups])]
    shape = {
        "full": lambda S: S,
        "diagonal": lambda S: S * np.eye(3),
        "spherical": lambda S: np.trace(S) / 3 * np.eye(3),
    }[covariance]
    logs = np.column_stack(
        [
            stats.multivariate_normal.logpdf(X, group.mean(axis=0), shape(S_k) + 0.1 * np.eye(3))
            for group, S_k in zip(groups, S, strict=True)
        ]
    )
    model = GaussianClassifier(
        shared=shared, covariance=covariance, unbiased=unbiased, priors=priors, ridge=0.1
    ).fit(X, y)
    assert_allclose(model.log_densities(X), logs)
    assert_allclose(model.predict_proba(X), special.softmax(logs + np.log(priors), axis=1))


def test_mixed_naive_bayes_multiplies_scipys_densities():
    model = NaiveBayes(features=KINDS, smoothing=2.0).fit(MIXED, t)
    real, bit, count, code = MIXED.T
    for k, logs in enumerate(model.log_densities(MIXED).T):
        own, N = t == k, np.sum(t == k)
        shares = (np.bincount(code[own].astype(int), minlength=3) + 2) / (N + 6)
        expected = stats.norm.logpdf(real, real[own].mean(), real[own].std())
        expected += stats.bernoulli.logpmf(bit, (bit[own].sum() + 2) / (N + 4))
        expected += stats.poisson.logpmf(count, (count[own].sum() + 2) / N)
        assert_allclose(logs, expected + np.log(shares[code.astype(int)]))
        assert_allclose(model.priors_[k], own.mean())


@pytest.mark.parametrize("K", [2, 3])
@pytest.mark.parametrize(
    ("model", "X"),
    [
        (GaussianClassifier(), X),
        (NaiveBayes(features="bernoulli"), BITS),
        (NaiveBayes(features="poisson"), COUNTS),
        (NaiveBayes(features=KINDS[1:3]), MIXED[:, 1:3]),
    ],
    ids=["LDA", "bernoulli", "poisson", "mixed"],
)
def test_linear_weights_give_the_posterior_of_bayes_rule(model, X, K):
    a = X @ model.fit(X, t % K).coef_.T + model.intercept_
    a = np.column_stack([0 * a, a]) if K == 2 else a
    joint = np.exp(model.log_densities(X)) * model.priors_
    assert_allclose(special.softmax(a, axis=1), joint / joint.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("model", [GaussianClassifier(shared=False), NaiveBayes()], ids=repr)
def test_a_curved_boundary_has_no_weights(model):
    assert not hasattr(model.fit(X, t), "coef_")
    with pytest.raises(ValueError, match="not planes"):
        model.signed_distance(X, (0, 1))


@pytest.mark.parametrize("j", range(4))
@pytest.mark.parametrize(
    "make",
    [
        lambda _: GaussianClassifier(missing="marginalize"),
        lambda _: GaussianClassifier(shared=False, missing="marginalize"),
        lambda kinds: NaiveBayes(features=kinds, missing="marginalize"),
    ],
    ids=["LDA", "QDA", "naive Bayes"],
)
def test_marginalising_equals_fitting_without_the_column(make, j):
    model, rest = make(KINDS).fit(MIXED, t), np.delete(MIXED, j, axis=1)
    without = make(KINDS[:j] + KINDS[j + 1 :]).fit(rest, t)
    holes = MIXED[:5].copy()
    holes[[0, 2], j], holes[4] = np.nan, np.nan
    p = model.predict_proba(holes)
    assert_allclose(p[[0, 2]], without.predict_proba(rest[[0, 2]]))
    assert_allclose(p[[1, 3]], model.predict_proba(MIXED[[1, 3]]))
    assert_allclose(p[4], model.priors_)
    assert_allclose(model.log_densities(holes[:1]), without.log_densities(rest[:1]))


def test_naive_bayes_fits_each_column_to_the_rows_that_have_it():
    holes = np.where(np.random.default_rng(0).random(X.shape) < 0.3, np.nan, X)
    model = NaiveBayes(missing="marginalize").fit(holes, t)
    assert_allclose(model.means_, [np.nanmean(holes[t == k], axis=0) for k in range(3)])
    assert_allclose(model.variances_, [np.nanvar(holes[t == k], axis=0) for k in range(3)])


@pytest.mark.parametrize(
    ("model", "spread"),
    [
        (GaussianClassifier(), "covariances_"),
        (GaussianClassifier(shared=False), "covariances_"),
        (NaiveBayes(features=KINDS), "variances_"),
    ],
    ids=["LDA", "QDA", "naive Bayes"],
)
def test_samples_recover_the_parameters(model, spread):
    again = fitted(model, *model.fit(MIXED, t).sample(200_000, random_state=0))
    for name in "priors_", "means_", spread:
        assert_allclose(getattr(again, name), getattr(model, name), rtol=0.02, atol=0.02)
    assert_allclose(again.predict_proba(MIXED), model.predict_proba(MIXED), atol=0.03)


def test_priors_by_label_ignore_the_order_of_the_dict():
    model = GaussianClassifier(priors={2: 0.5, 0: 0.2, 1: 0.3}).fit(X, t)
    assert_allclose(model.priors_, [0.2, 0.3, 0.5])


def test_an_unsmoothed_zero_rules_out_a_class_and_never_gives_nan():
    model = NaiveBayes(features="bernoulli", smoothing=0).fit([[0, 0], [1, 1]], ["a", "b"])
    assert model.predict_proba([[1, 1]]).tolist() == [[0, 1]]
    with pytest.raises(ValueError, match="impossible in every class: row 1.*smoothing"):
        model.predict_proba([[1, 1], [0, 1]])


@pytest.mark.parametrize(("j", "value"), [(1, 2), (2, -1), (2, 0.5), (3, 0.5), (3, 7)])
def test_a_value_outside_its_columns_kind_is_refused(j, value):
    rows = MIXED[:3].copy()
    rows[2, j] = value
    with pytest.raises(ValueError, match=f"{value} in column {j}, row 2"):
        NaiveBayes(features=KINDS).fit(MIXED, t).predict(rows)


@pytest.mark.parametrize("codes", [[0, 1, 2], [-5, -4, 70], [1, 3, 4]])
def test_categories_may_be_any_whole_numbers(codes):
    rng = np.random.default_rng(0)
    plain, labels = rng.integers(3, size=(60, 2)), rng.integers(3, size=60)
    expected = naive_bayes.CategoricalNB().fit(plain, labels).predict_proba(plain)
    coded = np.array(codes)[plain]
    model = NaiveBayes(features="categorical").fit(coded, labels)
    assert_allclose(model.predict_proba(coded), expected)
    for unseen in codes[0] - 1, codes[0] + 0.5, codes[2] + 1:
        with pytest.raises(ValueError, match="saw only the categories"):
            model.predict([[codes[1], unseen]])
