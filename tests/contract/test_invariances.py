"""Changes to the data that must not change the answer."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from samples import EVERY_MODEL, UNIT_FREE_MODELS, fitted, outputs, overlapping

import prml4

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=12)
seeds = st.integers(0, 10**6)
EXACT = [
    *UNIT_FREE_MODELS,
    prml4.LogisticRegression(alpha=2.0),
    prml4.BayesianLogisticRegression(alpha=1.0),
    prml4.BayesianLogisticRegression(inference="laplace"),
]
each_exact_model = pytest.mark.parametrize("model", EXACT, ids=repr)


def data_for(model, seed):
    return overlapping(120, K=2 if model._two_classes_only else 2 + seed % 2, seed=seed)


@pytest.mark.parametrize("model", UNIT_FREE_MODELS, ids=repr)
@seeded
@given(seeds, st.integers(0, 2), st.integers(-40, 40), st.sampled_from([0, -3, 1e3, 1e7]))
def test_an_affine_change_of_a_column(model, seed, j, exponent, offset):
    X, t = data_for(model, seed)
    moved = X.copy()
    moved[:, j] = -(X[:, j] + offset) * 10.0**exponent
    assert_allclose(
        outputs(fitted(model, moved, t), moved), outputs(fitted(model, X, t), X), atol=1e-7
    )


@each_exact_model
@seeded
@given(seeds, st.permutations(["a", "b", "ç"]))
def test_renamed_classes(model, seed, names):
    X, t = data_for(model, seed)
    names = np.array(names[: t.max() + 1])
    plain, renamed = fitted(model, X, t), fitted(model, X, names[t])
    assert (renamed.predict(X) == names[plain.predict(X)]).all()
    if hasattr(model, "predict_proba"):
        assert_allclose(
            renamed.predict_proba(X), plain.predict_proba(X)[:, names.argsort()], atol=1e-8
        )


@each_exact_model
@seeded
@given(seeds)
def test_shuffled_rows(model, seed):
    X, t = data_for(model, seed)
    order = np.random.default_rng(seed).permutation(len(t))
    assert_allclose(
        outputs(fitted(model, X[order], t[order]), X), outputs(fitted(model, X, t), X), atol=1e-8
    )


@pytest.mark.parametrize(
    "model",
    [*EXACT, prml4.GaussianClassifier(unbiased=True), prml4.LogisticRegression(solver="gd")],
    ids=repr,
)
@seeded
@given(seeds)
def test_integer_weights_are_repeated_rows(model, seed):
    X, t = data_for(model, seed)
    counts = np.random.default_rng(seed).integers(4, size=len(t))
    weighted = fitted(model, X, t, sample_weight=counts)
    repeated = fitted(model, X.repeat(counts, axis=0), t.repeat(counts))
    assert_allclose(outputs(weighted, X), outputs(repeated, X), atol=1e-7)
    for name in {"standard_errors_", "bic_", "log_evidence_"} & set(dir(weighted)):
        assert_allclose(getattr(weighted, name), getattr(repeated, name), rtol=1e-7)


@pytest.mark.parametrize("model", [m for m in EVERY_MODEL if hasattr(m, "predict_proba")], ids=repr)
@settings(seeded, max_examples=4)
@given(seeds)
def test_probabilities_sum_to_one_and_their_logs_stay_finite_in_every_tail(model, seed):
    X, t = data_for(model, seed)
    model, far = fitted(model, X, t), X * np.logspace(0, 12, len(X))[:, None]
    p, log_p = model.predict_proba(far), model.predict_log_proba(far)
    assert_allclose(p.sum(axis=1), 1, rtol=1e-14)
    assert np.isfinite(log_p).all()
    assert_allclose(np.exp(log_p), p, rtol=1e-10, atol=1e-300)
    assert (model.predict(far) == p.argmax(axis=1)).all()
