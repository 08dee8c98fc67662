"""Firth's objective has several peaks. The fit is the highest, and its profile sees them all."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from samples import fitted, overlapping, separable, with_ones
from scipy import special, stats

from prml4 import LogisticRegression, ProbitRegression, SoftmaxRegression
from prml4.core.derivatives import numerical_gradient
from prml4.core.optimize import newton

BIASES = np.sinh(np.linspace(-4, 4, 121))
SLOPES = np.r_[-np.logspace(2, -4, 120), np.logspace(-4, 2, 120)]


def penalised_error(W, Phi, t):
    """For weights along the last axis."""
    a = W @ Phi.T
    information = (Phi.T * stats.logistic.pdf(a)[..., None, :]) @ Phi
    with np.errstate(divide="ignore"):
        penalty = -np.linalg.slogdet(information)[1] / 2
    return (np.logaddexp(0, a) - t * a).sum(axis=-1) + penalty


def grid(*axes):
    return np.stack(np.meshgrid(*axes), axis=-1)


def skewed(seed, D=1):
    rng = np.random.default_rng(seed)
    X = rng.lognormal(0, 2.2, (rng.integers(12, 30), D))
    X -= np.median(X, axis=0)
    t = rng.random(len(X)) < special.expit(X @ rng.normal(0, 3, D))
    t[np.argsort(np.abs(X[:, 0]))[:2]] = False, True
    return X, t


def test_the_fit_is_the_highest_peak_where_newtons_method_alone_often_is_not():
    n_misled = 0
    for seed in range(40):
        X, t = skewed(seed)
        model, Phi = LogisticRegression(alpha="jeffreys").fit(X, t), with_ones(X)
        error = penalised_error(model.weights_, Phi, t)
        assert error <= penalised_error(grid(BIASES[::2], SLOPES[::2]), Phi, t).min()
        n_misled += newton(model.objective(X, t), [0, 0]).error > error + 0.01
    assert n_misled >= 4


@pytest.mark.parametrize("seed", range(8))
def test_with_two_skewed_columns_too(seed):
    X, t = skewed(seed, D=2)
    weights = LogisticRegression(alpha="jeffreys").fit(X, t).weights_
    on_grid = penalised_error(grid(BIASES[30:91:6], SLOPES[::6], SLOPES[::6]), with_ones(X), t)
    assert penalised_error(weights, with_ones(X), t) <= on_grid.min()


def test_one_large_dose_on_its_own_side_leaves_the_slope_alone():
    t = np.array([0] * 8 + [1, 0, 1, 0] + [1] * 8)
    for last in 100, 200:
        model = LogisticRegression(alpha="jeffreys").fit(np.r_[1:20, last][:, None], t)
        assert_allclose(model.weights_, [-5.236, 0.499], atol=1e-3)


@pytest.mark.parametrize("seed", range(15))
def test_a_profile_interval_spans_the_grid_points_that_the_test_accepts(seed):
    X, t = skewed(seed)
    model, Phi = LogisticRegression(alpha="jeffreys").fit(X, t), with_ones(X)
    ends, points = model.weight_intervals(method="profile"), grid(BIASES, SLOPES)
    limit = penalised_error(model.weights_, Phi, t) + stats.chi2(1).ppf(0.95) / 2
    accepted = points[penalised_error(points, Phi, t) < limit]
    assert (ends[:, 0] <= accepted).all() and (accepted <= ends[:, 1]).all()
    for slope in ends[1]:
        least = penalised_error(grid(np.linspace(-20, 20, 4001), slope), Phi, t).min()
        assert_allclose(least, limit, atol=1e-3)


def test_a_nearly_separable_sample_gets_its_whole_interval():
    u = [0, -3, -5, 1, -5, 5, 1, 0, -13, -19, -18, -13, 2, -25, 0, -15, -10, 11, 0, -6]
    v = [3, -9, -10, 13, -6, 4, -9, 7, -5, -13, -2, 3, -2, -5, 1, -5, -8, -8, 9, -1]
    t = np.array([1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1, 1, 1])
    X = np.transpose([u, v]) / 10
    model = LogisticRegression(alpha="jeffreys").fit(X, t)
    ((_, end),) = model.weight_intervals(method="profile", terms=[2])
    others = np.linspace(0, 30, 151)
    least = penalised_error(grid(others, others, end), with_ones(X), t).min()
    assert_allclose(2 * (least - penalised_error(model.weights_, with_ones(X), t)), 3.84, atol=0.02)


def test_firths_fit_adds_a_half_to_each_cell_of_a_two_by_two_table():
    x, y, cells = [[0], [0], [1]], [0, 1, 1], [7, 3, 5]
    model = LogisticRegression(alpha="jeffreys").fit(x, y, cells)
    assert_allclose(model.weights_, [np.log(3.5 / 7.5), np.log(5.5 / 0.5 * 7.5 / 3.5)])
    assert model.converged_


def test_firths_fit_minimises_the_penalised_error_in_any_units():
    X, t = separable(30, 2)
    Phi, model = with_ones(X), LogisticRegression(alpha="jeffreys")

    def information(w):
        return Phi.T @ (stats.logistic.pdf(Phi @ w)[:, None] * Phi)

    def error(w):
        log_likelihood = special.log_expit(Phi @ w * (2 * t - 1)).sum()
        return -log_likelihood - np.linalg.slogdet(information(w))[1] / 2

    w, E = model.fit(X, t).weights_, model.objective(X, t)
    assert_allclose(numerical_gradient(error, w), 0, atol=1e-7)
    assert_allclose(model.weight_covariance_, np.linalg.inv(information(w)))
    assert_allclose(E.error(w), error(w))
    assert_allclose(E.hessian(w / 2), numerical_gradient(E.gradient, w / 2), rtol=1e-6)
    moved = X * [1e6, 1e-6] + [1e9, 0]
    assert_allclose(fitted(model, moved, t).predict_proba(moved), model.predict_proba(X), 1e-6)


@pytest.mark.parametrize(
    "model",
    [
        ProbitRegression(alpha="jeffreys"),
        SoftmaxRegression(alpha="jeffreys"),
        LogisticRegression(alpha="jeffreys", solver="gd"),
        LogisticRegression(alpha="jeffreys", label_noise=0.1),
    ],
    ids=repr,
)
def test_firths_fit_is_for_plain_logistic_regression(model):
    with pytest.raises(ValueError, match="alpha"):
        model.fit(*overlapping(60, 2))
