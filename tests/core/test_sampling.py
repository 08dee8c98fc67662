"""The sampler's parts, on inputs for which a wrong formula gives another number."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

from prml4.core import sampling
from prml4.core.gaussian import Gaussian

BELL = sampling.Target(lambda W: W[:, 0] ** 2 / 2, gradient=lambda W: W)


def chains_at(W):
    return sampling.Chains(W, BELL.error(W), BELL.gradient(W))


def test_leapfrog_turns_a_gaussians_orbit_by_the_time_taken():
    start, momentum = chains_at(np.array([[0.7]])), np.array([[-1.2]])
    there, P = sampling.leapfrog(BELL, start, momentum, np.eye(1), 0.01, 100)
    turn = np.array([[np.cos(1), np.sin(1)], [-np.sin(1), np.cos(1)]])
    assert_allclose([there.W.item(), P.item()], turn @ [0.7, -1.2], atol=1e-4)


def test_the_acceptance_test_corrects_steps_that_are_too_long():
    rng, here = np.random.default_rng(0), chains_at(np.zeros((40_000, 1)))
    for _ in range(20):
        here, share_moved = sampling.hamiltonian_step(BELL, here, np.eye(1), 1.5, rng)
    assert share_moved < 0.9
    assert here.W.var() == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("shift", [np.resize([-1, 1], (5000, 1)), np.repeat([[[-1]], [[1]]], 5, 0)])
def test_r_hat_sees_a_gap_between_chains_and_a_drift_along_them(shift):
    chains = np.random.default_rng(0).standard_normal((10, 5000, 1)) + shift
    assert_allclose(sampling.r_hat(chains), np.sqrt(2), rtol=0.02)


def test_a_chain_that_never_moves_is_worth_one_draw():
    chains = np.tile(np.random.default_rng(0).standard_normal((100, 1)), (20, 1, 1))
    assert_allclose(sampling.effective_sample_size(chains), 100, rtol=0.02)


def frozen(rng):
    return np.tile(rng.random((80, 1)), (20, 1, 1))


def evenly_spread(rng):
    return (np.arange(20)[:, None, None] + rng.random((20, 80, 1))) / 20


@pytest.mark.parametrize("uniforms", [frozen, evenly_spread])
def test_the_bridges_standard_error_is_its_scatter_about_the_truth(uniforms):
    def error(W):
        """That of the log of an exponential variable, with ln Z = 2."""
        return (np.exp(W) - W)[:, 0] - 2

    rng = np.random.default_rng(0)
    fits = [
        sampling.bridge_sampling(error, np.log(-np.log(uniforms(rng))), rng) for _ in range(500)
    ]
    scatter, claimed = np.sqrt(np.mean((np.array(fits) - [2, 0]) ** 2, axis=0))
    assert claimed == pytest.approx(scatter, rel=0.1)


def test_importance_samplings_standard_error_is_its_scatter_about_the_truth():
    def error(W):
        """A skewed normal density, 2 N(w) ndtr(w), times e^2."""
        return -(np.log(2) + stats.norm.logpdf(W) + special.log_ndtr(W))[:, 0] - 2

    rng, q = np.random.default_rng(0), Gaussian(0.4, 1.0)
    fits = [sampling.importance_sampling(error, q, 50, rng) for _ in range(500)]
    scatter, claimed = np.sqrt(np.mean((np.array(fits) - [2, 0]) ** 2, axis=0))
    assert claimed == pytest.approx(scatter, rel=0.1)


def test_a_guess_lets_few_draws_bridge_many_weights_even_if_some_of_it_is_far_out():
    variances = np.r_[400, 25, 0.1, np.ones(197)]
    p, guess = Gaussian(np.ones(200), np.diag(variances)), Gaussian(np.zeros(200), np.eye(200))
    chains = p.sample(800, 0).reshape(20, 40, 200)
    log_Z, noise = sampling.bridge_sampling(lambda W: -p.log_density(W), chains, 1, guess)
    assert abs(log_Z) < 3 * noise < 0.45
    assert sampling.bridge_sampling(lambda W: -p.log_density(W), chains, 1)[1] > 0.5
