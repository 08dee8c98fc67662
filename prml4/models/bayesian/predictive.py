"""Scores that average over the weights: the log odds of two classes, or the logs of more."""

import numpy as np
from scipy.special import logsumexp

from ..._solvers.blocks import by_blocks
from ..._solvers.design import with_bias
from ..._solvers.families import Binary, Family
from ...core._arrays import Array, Matrix, Vector
from ...core.activations import log_sigmoid_gaussian_integral, log_softmax, softmax

_TINY = 1e-280  # an average below this has lost terms to underflow, and is redone in logs
_NODES = np.linspace(0, 1, 400)
_REACH = 9  # standard deviations


def scores_at(X: Matrix, weights: Array, family: Family) -> Array:
    """The scores of one set of weights, with no average over the posterior."""
    a = X @ weights[..., 1:].T + weights[..., 0]
    return log_odds(a, family) if isinstance(family, Binary) else a


def log_odds(a: Vector, family: Binary) -> Vector:
    """The log odds of class 1 at the activations a."""
    return family.log_probability(a, 1) - family.log_probability(a, 0)


def averaged_scores(X: Matrix, W: Array, family: Family) -> Array:
    """The scores of the probabilities averaged over draws W: (S, M), or (S, K, M) for softmax."""
    if isinstance(family, Binary):
        return _averaged_log_odds(X, W, family)
    return _averaged_log_probabilities(X, W)


def logistic_quadrature(mean: Vector, variance: Vector) -> Vector:
    """The log odds of (4.151), for activations with these moments."""

    def of_block(moments: Matrix) -> Vector:
        mean, variance = moments.T
        return _from_smaller(log_sigmoid_gaussian_integral(-np.abs(mean), variance), mean < 0)

    return by_blocks(of_block, np.column_stack([mean, variance]), 256)


def any_quadrature(mean: Vector, variance: Vector, family: Binary) -> Vector:
    """The log odds of the average probability under any link, for activations with these moments.

    The nodes are evenly spaced in arcsinh(a) about the midpoint. So they are dense where the link
    bends, however wide the Gaussian is.
    """

    def of_block(moments: Matrix) -> Vector:
        mean, variance = moments[:, :1] - family.midpoint, moments[:, 1:]
        sd = np.maximum(np.sqrt(variance), 1e-9 * (1 + np.abs(mean)))  # or the nodes would merge
        low, high = np.arcsinh(mean - _REACH * sd), np.arcsinh(mean + _REACH * sd)
        u = low + (high - low) * _NODES
        a = np.sinh(u)
        log_mass = log_softmax(np.log(np.cosh(u)) - ((a - mean) / sd) ** 2 / 2)
        terms = log_mass + family.log_probability(a + family.midpoint, mean < 0)
        return _from_smaller(logsumexp(terms, axis=1), mean[:, 0] < 0)

    return by_blocks(of_block, np.column_stack([mean, variance]), 4 * len(_NODES))


def _from_smaller(log_p: Vector, t: Array) -> Vector:
    """The log odds of class 1, from ln p(t) for the less probable label t, where 1 - p is exact."""
    return np.where(t, 1, -1) * (log_p - np.log1p(-np.exp(log_p)))


def _averaged_log_odds(X: Matrix, W: Matrix, family: Binary) -> Vector:
    center, columns = W.mean(axis=0), np.ascontiguousarray(W.T)

    def of_block(rows: Matrix) -> Vector:
        Phi = with_bias(rows)
        a, t = Phi @ columns, Phi @ center < family.midpoint  # the less likely label
        p = family.probability(a, t[:, None]).mean(axis=1)  # (4.145)
        log_p, tail = np.log(np.maximum(p, _TINY)), p < _TINY
        if tail.any():
            log_terms = family.log_probability(a[tail], t[tail, None])
            log_p[tail] = logsumexp(log_terms, axis=1) - np.log(len(W))
        return _from_smaller(log_p, t)

    return by_blocks(of_block, X, 2 * len(W))


def _averaged_log_probabilities(X: Matrix, W: Array) -> Matrix:
    columns = np.ascontiguousarray(W.T.swapaxes(0, 1))

    def of_block(rows: Matrix) -> Matrix:
        a = np.moveaxis(with_bias(rows) @ columns, 0, -1)  # (N, S, K), with the draws adjacent
        p = softmax(a).mean(axis=1)
        log_p, tail = np.log(np.maximum(p, _TINY)), p.min(axis=1) < _TINY
        if tail.any():
            log_p[tail] = logsumexp(log_softmax(a[tail]), axis=1) - np.log(len(W))
        return log_p

    return by_blocks(of_block, X, W[..., 0].size)
