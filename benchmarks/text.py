"""Fits to a sparse table of word counts, against scikit-learn's."""

import tracemalloc
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB, MultinomialNB

import prml4

from .fits import AGREEMENT
from .measuring import best_times, duration, header, row


def make_documents(K: int, N: int = 20_000, D: int = 50_000) -> tuple[Any, np.ndarray]:
    """About 100 different words each, drawn from Zipf's law with a tilt for each class."""
    rng, length = np.random.default_rng(0), 115
    y = np.arange(N) % K
    frequencies = np.exp(0.2 * rng.standard_normal((K, D))) / np.arange(5, D + 5)
    words = np.empty((N, length), dtype=np.int32)
    for k, f in enumerate(frequencies):
        words[y == k] = rng.choice(D, words[y == k].shape, p=f / f.sum())
    documents = np.arange(N, dtype=np.int32).repeat(length)
    return sparse.csr_matrix((np.ones(words.size), (documents, words.ravel())), (N, D)), y


def lbfgs_as_accurate_as(ours: Any, X: Any, y: np.ndarray) -> Any:
    """scikit-learn's L-BFGS, at the loosest tolerance that comes as near the optimum as ours."""
    best = prml4.SoftmaxRegression if y.max() > 1 else prml4.LogisticRegression
    exact = best(solver="lbfgs", alpha=1.0, tol=0.0, max_iter=5000).fit(X, y).predict_proba(X)
    allowed = max(AGREEMENT, np.abs(ours.fit(X, y).predict_proba(X) - exact).max())
    for tol in 10.0 ** -np.arange(5, 11):
        peer = LogisticRegression(tol=tol, max_iter=5000)  # its default prior is alpha = 1
        if np.abs(peer.fit(X, y).predict_proba(X) - exact).max() <= allowed:
            break
    return peer


def run() -> None:
    header("Fit to 20,000 x 50,000, 0.2% non-zero", "prml4", "scikit-learn", "Ratio", "Peak memory")
    X, y = make_documents(4)
    cases: list[tuple[Any, Any, Any, np.ndarray]] = [
        (prml4.NaiveBayes(features="multinomial"), MultinomialNB(), X, y),
        (prml4.NaiveBayes(features="bernoulli"), BernoulliNB(), X.sign(), y),
        (prml4.LogisticRegression(solver="lbfgs", alpha=1.0), None, *make_documents(2)),
        (prml4.SoftmaxRegression(solver="lbfgs", alpha=1.0), None, X, y),
    ]
    for ours, peer, inputs, labels in cases:
        peer = peer or lbfgs_as_accurate_as(ours, inputs, labels)
        jobs = {
            "ours": partial(ours.fit, inputs, labels),
            "peer": partial(peer.fit, inputs, labels),
        }
        time, theirs = best_times(jobs, rounds=2).values()
        tracemalloc.start()
        ours.fit(inputs, labels)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        row(
            f"`{ours}`",
            duration(time),
            duration(theirs),
            f"{theirs / time:.1f}",
            f"{peak / 1e6:.0f} MB",
        )
