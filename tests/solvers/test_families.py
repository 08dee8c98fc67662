"""What a family says of a label is its likelihood's, and a false likelihood is refused."""

import numpy as np
import pytest
from links import cauchit, cloglog, from_curve
from numpy.testing import assert_allclose
from scipy import stats

from prml4._solvers import progress
from prml4._solvers.families import LOGISTIC, PROBIT, Binary
from prml4.core.likelihoods import Terms, logistic, poisson, probit, with_label_noise

LABELS = np.array([[0], [1]])


def rescaled(likelihood, scale, shift=0.0):
    def terms(a, t):
        error, slope, curvature = likelihood(scale * a + shift, t)
        return Terms(error, scale * slope, scale**2 * curvature)

    return terms


def naive_probit(a, t):
    return from_curve(stats.norm.cdf(a), stats.norm.pdf(a), -a * stats.norm.pdf(a), t)


def naive_logistic(a, t):
    y = 1 / (1 + np.exp(-a))
    return Terms(-t * np.log(y) - (1 - t) * np.log(1 - y), y - t, y * (1 - y))


CURVES = {
    "logistic": (logistic, stats.logistic(), True),
    "probit": (probit, stats.norm(), True),
    "naive logistic": (naive_logistic, stats.logistic(), True),
    "naive probit": (naive_probit, stats.norm(), True),
    "cloglog": (cloglog, stats.gumbel_l(), True),
    "steep": (rescaled(cloglog, 30), stats.gumbel_l(0, 1 / 30), True),
    "wide and shifted": (rescaled(probit, 0.01, -2), stats.norm(200, 100), True),
    "cauchit": (cauchit, stats.cauchy(), False),
}


@pytest.mark.parametrize("name", CURVES)
def test_a_family_gives_the_probabilities_of_its_curve(name):
    likelihood, curve, is_log_concave = CURVES[name]
    family, a = Binary.of(likelihood), curve.ppf(np.linspace(1e-4, 1 - 1e-4, 41))
    p = np.array([curve.sf(a), curve.cdf(a)])
    assert_allclose(family.probability(a, LABELS), p, rtol=1e-9)
    assert_allclose(family.log_probability(a, LABELS), np.log(p), rtol=1e-9)
    assert_allclose(family.slope(a, LABELS), (1 - 2 * LABELS) * curve.pdf(a) / p, rtol=1e-9)
    assert_allclose(family.likelihood(a, 1.0 * (a > 0)), likelihood(a, 1.0 * (a > 0)), atol=1e-7)
    assert_allclose(family.midpoint, curve.median(), atol=1e-12)
    assert family.is_log_concave == is_log_concave


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("name", CURVES)
def test_a_family_stays_finite_and_monotone_however_far_out(name, noise):
    family, far = Binary.of(CURVES[name][0]).with_noise(noise), np.logspace(0, 300, 900)
    a = np.r_[-far[::-1], far]
    log_p = family.log_probability(a, LABELS)
    assert np.isfinite(log_p).all() and np.isfinite(family.slope(a, LABELS)).all()
    assert (np.diff(log_p[1]) >= 0).all() and (np.diff(log_p[0]) <= 0).all()
    assert_allclose(family.probability(a, LABELS).sum(axis=0), 1)


@pytest.mark.parametrize("rate", [0.2, 1e-9])
def test_label_noise_is_not_log_concave(rate):
    assert not Binary.of(with_label_noise(logistic, rate)).is_log_concave


@pytest.mark.parametrize("family", [LOGISTIC, PROBIT])
def test_closed_forms_keep_single_precision(family):
    a = np.linspace(-200, 200, 12, dtype=np.float32).reshape(3, 4)
    for method in family.probability, family.log_probability, family.slope:
        assert method(a, 1).dtype == method(a, np.arange(4) % 2).dtype == np.float32


def altered(**factors):
    def terms(a, t):
        right = cloglog(a, t)
        return right._replace(**{k: getattr(right, k) * f(t) for k, f in factors.items()})

    return terms


@pytest.mark.parametrize(
    ("likelihood", "message"),
    [
        ("probit", "must be a function"),
        (lambda a, t: logistic(a, t).error, "must return Terms"),
        (lambda a, t: Terms(*(term.sum() for term in logistic(a, t))), "must return Terms"),
        (poisson, "sum to"),
        (lambda a, t: cloglog((2 * t - 1) * a, 1 + 0 * t), "sum to"),
        (rescaled(logistic, -1), "must rise with a"),
        (lambda a, t: Terms(a * np.nan, a, a), "must rise with a"),
        (altered(slope=lambda t: -1), "slope is not the derivative of its error"),
        (altered(slope=lambda t: 1 + 0.01 * t), "slope is not .* t = 1"),
        (altered(curvature=lambda t: 1.01 - 0.01 * t), "curvature is not .* t = 0"),
    ],
)
def test_a_false_likelihood_is_refused(likelihood, message):
    with pytest.raises(ValueError, match=message):
        Binary.of(likelihood)


@pytest.mark.parametrize(
    ("setting", "quiet", "shown"),
    [("", 0, "\rCounting:  25%\rCounting: done\n"), ("", 3600, ""), ("0", 0, "")],
)
def test_progress_shows_only_on_long_work(setting, quiet, shown, monkeypatch, capsys):
    monkeypatch.setenv("PRML4_PROGRESS", setting)
    monkeypatch.setattr(progress, "QUIET_SECONDS", quiet)
    with progress.Progress("Counting", 4) as counting:
        counting.update(1)
    assert capsys.readouterr() == ("", shown)


@pytest.mark.parametrize("name", CURVES)
def test_the_error_and_the_slope_alone_are_those_of_the_whole_likelihood(name):
    likelihood, curve, _ = CURVES[name]
    family = Binary.of(likelihood)
    a = curve.median() + np.sinh(np.linspace(-12, 12, 50))  # far beyond where the formula holds
    for label in 0, 1:
        error, slope, _ = family.likelihood(a, np.full(50, float(label)))
        assert_allclose(-family.log_probability(a, LABELS)[label], error, rtol=1e-9, atol=1e-300)
        assert_allclose(family.slope(a, LABELS)[label], slope, rtol=1e-9, atol=1e-300)
