"""Generated tables as users have them, and their exact posteriors by importance sampling."""

from types import SimpleNamespace

import numpy as np
from scipy import special, stats

KINDS = [
    "plain",
    "rare class",
    "separable",
    "dummies",
    "constant column",
    "huge cell",
    "sample weights",
    "wide",
]


def raw_table(kind, seed, K=2):
    """Inputs in assorted units and origins, labels, and sample weights or None."""
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    N, D = (9, 11) if kind == "wide" else (rng.choice([15, 40, 100, 300]), rng.integers(1, 4))
    N = min(N, 20) if kind == "huge cell" else N  # its wall makes the sampler slow
    Z = rng.normal(size=(N, D))
    if kind == "dummies":
        Z = 1.0 * (rng.random((N, D)) < [0.04, 0.5, 0.2][:D])
        Z[:2] = np.arange(2)[:, None]
    a = Z @ rng.normal(size=(D, K))
    if kind == "rare class":
        a[:, -1] -= 5
    y = (a if kind == "separable" else a + rng.gumbel(size=(N, K))).argmax(axis=1)
    for k in set(range(K)) - set(y):
        common = np.flatnonzero(y == np.bincount(y).argmax())
        y[common[a[common, k].argmax()]] = k
    if kind == "constant column":
        Z = np.column_stack([np.ones(N), Z])
    if kind == "huge cell":
        Z[0, 0] = 1e12
    units, origins = 10.0 ** rng.integers(-6, 7, Z.shape[1]), rng.choice([0, 2000], Z.shape[1])
    counts = rng.integers(1, 6, N) if kind == "sample weights" else None
    return (Z + origins) * units, y, counts


def exact_posterior(model, log_probabilities, X, y, counts, n_draws=40_000):
    """Each row's mean probabilities and 95% intervals, and the log evidence.

    It takes the prior from the model. The model's posterior only aims a heavy-tailed proposal.
    """
    free = model.prior_.root.diagonal() > 0
    root = model.prior_.root[np.ix_(free, free)]
    m0 = model.prior_.mean[free]  # w = m0 + root @ z, and z is standard under the prior
    centre = np.linalg.solve(root, model.posterior_.mean[free] - m0)
    spread = np.linalg.solve(root, model.posterior_.root[free])
    noise = stats.multivariate_t(np.zeros(len(root)), df=12, seed=0)
    u, spread = noise.rvs(n_draws), 1.1 * np.linalg.qr(spread.T, mode="r")
    z = centre + u @ spread
    W = np.zeros((n_draws, len(free)))
    W[:, free] = m0 + z @ root.T
    W = W.reshape(n_draws, *model.weights_.shape)

    log_Y = log_probabilities(np.tensordot(np.insert(X, 0, 1, axis=1), W, (1, -1)))  # (N, S, K)
    log_ratio = (np.ones(len(y)) if counts is None else counts) @ log_Y[np.arange(len(y)), :, y]
    log_ratio += stats.norm.logpdf(z).sum(axis=1) - noise.logpdf(u)
    log_ratio += np.linalg.slogdet(spread)[1]
    mass = special.softmax(log_ratio)
    Y = np.exp(log_Y[:20]).swapaxes(1, 2)
    order = Y.argsort(axis=-1)
    below = mass[order].cumsum(axis=-1)
    places = np.stack([(below < level).sum(axis=-1) for level in (0.025, 0.975)], axis=-1)
    return SimpleNamespace(
        rows=X[:20],
        probabilities=Y @ mass,
        intervals=np.take_along_axis(np.take_along_axis(Y, order, -1), places, -1),
        log_evidence=special.logsumexp(log_ratio) - np.log(n_draws),
        effective_draws=1 / (mass @ mass),
    )


def logistic(a):
    return special.log_expit(np.stack([-a, a], axis=-1))


def probit(a):
    return special.log_ndtr(np.stack([-a, a], axis=-1))


def cloglog(a):
    e = np.exp(a.clip(-300, 300))
    return np.stack([-e, np.log(-np.expm1(-e))], axis=-1)


def softmax(a):
    return special.log_softmax(a, axis=-1)
