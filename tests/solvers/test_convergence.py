"""`converged_` is a verified claim: a fit agrees with one in 60 digits, or warns, or refuses."""

import warnings

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from samples import fitted, overlapping, separable, with_ones

import prml4
from prml4 import ConvergenceWarning, LogisticRegression, ProbitRegression, SoftmaxRegression

HARDSHIPS = [
    "offset",
    "units",
    "near copy",
    "huge cell",
    "huge row",
    "rare class",
    "rare dummy",
    "nearly separable",
    "tiny weights",
    "uneven weights",
]
exactly = np.vectorize(mpmath.mpf, otypes=[object])


def hard_data(seed, hardships, K):
    rng = np.random.default_rng(seed)
    N, counts = 36, np.ones(36)
    X = rng.normal(size=(N, 2))
    a = X @ rng.normal(size=(2, K)) * (6 if "nearly separable" in hardships else 0.7)
    a[:, 0] -= 3 * ("rare class" in hardships)
    t = (a + rng.gumbel(size=(N, K))).argmax(axis=1)
    t[: 2 * K] = [*range(K)] * 2
    if "rare dummy" in hardships:
        X[:, 1] = rng.permutation(N) < 5
    if "near copy" in hardships:
        X[:, 1] = X[:, 0] + X[:, 1] * 10.0 ** -rng.integers(3, 12)
    if "huge cell" in hardships:
        X[rng.integers(N), 0] = rng.choice([-1, 1]) * 10.0 ** rng.integers(4, 16)
    if "huge row" in hardships:
        X[rng.integers(N)] = 10.0 ** rng.integers(4, 13) - 1
    if "offset" in hardships:
        X += 10.0 ** rng.integers(0, 10, 2)
    if "units" in hardships:
        X *= 10.0 ** rng.integers(-12, 12, 2)
    if "tiny weights" in hardships:
        counts *= 1e-13
    if "uneven weights" in hardships:
        counts *= 10.0 ** rng.uniform(-8, 3, N)
    return X, t, counts


def exact_terms(model, a, t):
    """The first and second derivatives of one row's error, by its K activations."""
    if isinstance(model, ProbitRegression):
        z = (2 * t - 1) * (a[1] - a[0])
        ratio = mpmath.npdf(z) / mpmath.ncdf(z) if z < 1e3 else 0
        return np.array([1, -1]) * (2 * t - 1) * ratio, (2 * np.eye(2) - 1) * ratio * (z + ratio)
    y = np.array([mpmath.exp(max(x - a.max(), -10_000)) for x in a])
    y /= y.sum()
    return y - np.eye(len(a))[t], np.diag(y) - np.outer(y, y)


def exact_optimum(model, Phi, t, counts, W):
    """Full Newton steps from W (K, M), with class 0 as the reference, until they vanish."""
    K, M = W.shape
    spread = np.eye(K - 1) - (1 / K if isinstance(model, SoftmaxRegression) else 0)
    prior = exactly(np.kron(spread, model.alpha * np.diag([0] + [1] * (M - 1))))
    for _ in range(12):
        g, H = prior @ W[1:].ravel(), prior
        for phi, label, count in zip(Phi, t.tolist(), counts, strict=True):
            slope, curvature = exact_terms(model, W @ phi, label)
            g = g + np.outer(count * slope[1:], phi).ravel()
            H = H + np.kron(count * curvature[1:, 1:], np.outer(phi, phi))
        scale = np.array([mpmath.sqrt(h) for h in H.diagonal()])
        step = mpmath.lu_solve((H / np.outer(scale, scale)).tolist(), (g / scale).tolist())
        step = (np.array(step.tolist())[:, 0] / scale).reshape(K - 1, M)
        W = np.vstack([W[0], W[1:] - step])
        if np.abs(Phi @ step.T).max() < 1e-9:
            return W
    raise AssertionError("the fit was called converged, but exact steps lead away from it")


def outcome(Model, alpha, seed, hardships):
    X, t, counts = hard_data(seed, hardships, 3 if Model is SoftmaxRegression else 2)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            model = Model(alpha=alpha).fit(X, t, counts)
        except ValueError as error:
            assert "rounding moves a score" in str(error)
            return "refused"
    said = {warning.category for warning in caught}
    assert said <= {ConvergenceWarning, prml4.SeparationWarning, prml4.RankWarning}
    assert model.converged_ == (said <= {prml4.RankWarning})
    if said:
        return "warned"
    with mpmath.workdps(60):
        W = np.atleast_2d(model.weights_)
        W = exactly(W if len(W) > 1 else np.vstack([0 * W, W]))
        Phi, W = exactly(with_ones(X)), W - W[0]
        best = exact_optimum(model, Phi, t, exactly(counts), W)
        assert_allclose((Phi @ W.T).astype(float), (Phi @ best.T).astype(float), 3e-4, 3e-4)
    return "agreed"


@pytest.mark.parametrize("Model", [LogisticRegression, ProbitRegression, SoftmaxRegression])
@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(
    st.sampled_from([0.0, 1e-9, 1.0]),
    st.integers(0, 10**6),
    st.sets(st.sampled_from(HARDSHIPS), min_size=1, max_size=3),
)
def test_on_hard_data_a_fit_agrees_or_warns_or_refuses(Model, alpha, seed, hardships):
    outcome(Model, alpha, seed, hardships)


@pytest.mark.parametrize("hardship", HARDSHIPS)
def test_no_hardship_alone_is_a_reason_to_give_up(hardship):
    assert outcome(LogisticRegression, 0.0, 2, {hardship}) == "agreed"


@pytest.mark.parametrize("columns", [[0], [0, 1]])
@pytest.mark.parametrize(
    "model",
    [
        LogisticRegression(),
        LogisticRegression(alpha=1.0),
        ProbitRegression(),
        SoftmaxRegression(),
        prml4.BayesianLogisticRegression(),
    ],
    ids=repr,
)
def test_a_code_for_unknown_on_its_rows_own_side_changes_nothing(model, columns):
    X, t = overlapping(1000)
    rest = fitted(model, X[1:], t[1:])
    X[0, columns], t[0] = 999_999_999_999, rest.coef_[0, columns].sum() > 0
    model = fitted(model, X, t)
    if hasattr(model, "prior_"):  # the code widens its columns' spreads, and so moves the prior
        assert_allclose((model.weights_ - rest.weights_) / rest.standard_errors_, 0, atol=0.05)
        rest = type(model)(prior_covariance=model.prior_.covariance).fit(X[1:], t[1:])
    assert_allclose(model.coef_, rest.coef_, rtol=1e-5)
    assert_allclose(model.log_likelihood_, rest.log_likelihood_)


@pytest.mark.parametrize("solver", ["gd", "lbfgs"])
@pytest.mark.parametrize("D", [3, 600])
def test_a_gradient_solver_is_not_fooled_by_that_code(solver, D):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, D))
    t = 3 * X[:, 0] + rng.logistic(size=300) > 0
    X[0, 0], t[0] = 999_999_999_999, True
    with pytest.warns(ConvergenceWarning):
        LogisticRegression(alpha=30.0, solver=solver, tol=1e-4).fit(X, t)


@pytest.mark.parametrize("factor", [1e-13, 1e-200, 1e13])
def test_the_scale_of_the_sample_weights_changes_no_weight(factor):
    for seed in range(8):
        X, t = overlapping(60, seed=seed)
        X = X**3
        scaled = LogisticRegression().fit(X, t, np.full(60, factor))
        assert_allclose(scaled.weights_, LogisticRegression().fit(X, t).weights_, rtol=1e-7)


def test_a_prior_that_is_weak_in_the_columns_units_gives_the_same_optimum_in_any():
    X, t = separable()
    large = LogisticRegression(alpha=1.0).fit(1e9 * X, t)
    assert_allclose(1e9 * large.coef_, LogisticRegression(alpha=1e-18).fit(X, t).coef_, rtol=1e-6)
    E = LogisticRegression(alpha=1e-18).objective(X, t)
    w = large.weights_ * [1, 1e9, 1e9, 1e9]
    assert np.abs(np.linalg.solve(E.hessian(w), E.gradient(w))).max() < 1e-6


@pytest.mark.parametrize("Model", [LogisticRegression, ProbitRegression])
def test_noise_above_the_rare_classs_share_leaves_no_finite_bias(Model):
    rng = np.random.default_rng(0)
    X, t = rng.normal(size=(500, 2)), rng.random(500) < 0.02
    with pytest.warns(ConvergenceWarning, match="explains every row of class True"):
        assert not Model(alpha=1.0, label_noise=0.06).fit(X, t).converged_
    assert Model(alpha=1.0, label_noise=0.06, penalize_bias=True).fit(X, t).converged_


@pytest.mark.parametrize("seed", range(280, 300))
def test_a_dummy_that_misses_one_class_separates_however_the_columns_are_mixed(seed):
    rng = np.random.default_rng(seed)
    K = rng.choice([2, 3, 4])
    Z, t = rng.integers(-2000, 2000, (60, 3)), np.arange(60) % K
    Z[:, 0] = 1000 * (np.arange(60) < 9) * (t != rng.integers(K))
    with pytest.warns(prml4.SeparationWarning):
        SoftmaxRegression().fit(Z @ (np.eye(3) + np.triu(rng.integers(-30, 30, (3, 3)), 1)), t)


@pytest.mark.parametrize("model", [LogisticRegression(), prml4.LeastSquaresClassifier()], ids=repr)
@pytest.mark.filterwarnings("ignore::prml4.RankWarning", "ignore::prml4.SeparationWarning")
def test_on_overlapping_bumps_a_score_does_not_depend_on_its_batch(model):
    X, t = prml4.datasets.make_arcs(600, noise=0.45, random_state=0)
    Phi = prml4.GaussianBasis(centers=X[:150], width=2.0).fit_transform(X)
    model = fitted(model, Phi, t)
    alone = [model.decision_function(row[None])[0] for row in Phi[:100]]
    assert_allclose(alone, model.decision_function(Phi)[:100], rtol=1e-4, atol=1e-4)


def test_weights_that_rounding_would_rule_are_not_passed_off_as_a_fit():
    X, t = overlapping()
    with pytest.warns(ConvergenceWarning, match="column 0 are so large.*offset"):
        assert not LogisticRegression().fit(X + [3e13, 0, 0], t).converged_


@pytest.mark.parametrize("unit", [1e-160, 1e90])
@pytest.mark.parametrize("model", [SoftmaxRegression(), prml4.LeastSquaresClassifier()], ids=repr)
def test_extreme_units_fit_like_any_other(model, unit):
    X, t = overlapping(K=3)
    assert_allclose(
        fitted(model, X * [1, unit, 1], t).coef_ * [1, unit, 1], fitted(model, X, t).coef_, 1e-8
    )


def test_a_profile_runs_along_the_wall_that_a_row_of_codes_makes():
    X, t, _ = hard_data(1, {"rare class", "huge row"}, 2)
    rest = X[:, 0] < 1e6
    near, far, without = (
        LogisticRegression().fit(*data).weight_intervals(method="profile")
        for data in [(np.minimum(X, 999_999), t), (X, t), (X[rest], t[rest])]
    )
    assert_allclose(far, near, atol=1e-3)
    assert np.abs(far - without).max() > 0.05
