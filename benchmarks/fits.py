"""Our default fit against the fastest peer that gives the same probabilities."""

from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

import prml4

from .measuring import best_times, duration, header, make_data, row, seconds

# A peer fits X and y, and returns its function from inputs to probabilities.
Peer = Callable[[np.ndarray, np.ndarray], Callable[[np.ndarray], np.ndarray]]

AGREEMENT = 1e-5


def estimator(model: Any) -> Peer:
    return lambda X, y: model.fit(X, y).predict_proba


def scikit_logistic(*solvers: str) -> dict[str, Peer]:
    def model(solver: str) -> Any:
        peer = LogisticRegression(solver=solver, tol=1e-8, max_iter=1000)
        C = 1e12 if solver == "liblinear" else np.inf  # liblinear always has a penalty
        prior = {"alpha": 1 / C} if "alpha" in peer.get_params() else {"C": C}  # renamed in 1.10
        return peer.set_params(**prior)

    return {f"scikit-learn {solver}": estimator(model(solver)) for solver in solvers}


def statsmodels(family: Any) -> Peer:
    def fit(X: np.ndarray, y: np.ndarray) -> Any:
        result = family(y, sm.add_constant(X), check_rank=False).fit(disp=False)
        return lambda X: result.predict(sm.add_constant(X))

    return fit


def glum(X: np.ndarray, y: np.ndarray) -> Any:
    model = GeneralizedLinearRegressor(family="binomial", alpha=0, gradient_tol=1e-8)
    return model.fit(X, y).predict


SOLVERS = ("lbfgs", "newton-cholesky", "newton-cg")
LOGISTIC = {
    **scikit_logistic(*SOLVERS, "liblinear"),
    "statsmodels": statsmodels(sm.Logit),
    "glum": glum,
}
SOFTMAX = {**scikit_logistic(*SOLVERS), "statsmodels": statsmodels(sm.MNLogit)}
LDA = {
    f"scikit-learn {solver}": estimator(LinearDiscriminantAnalysis(solver=solver))
    for solver in ("svd", "lsqr", "eigen")
}
QDA = {
    f"scikit-learn {solver}": estimator(QuadraticDiscriminantAnalysis(solver=solver))
    for solver in ("svd", "eigen")
}
NAIVE_BAYES = {"scikit-learn": estimator(GaussianNB())}

CASES: list[tuple[str, Any, dict[str, Peer], tuple[int, int, int]]] = [
    ("logistic", prml4.LogisticRegression(), LOGISTIC, (200, 2, 2)),
    ("logistic", prml4.LogisticRegression(), LOGISTIC, (10_000, 3, 2)),
    ("logistic", prml4.LogisticRegression(), LOGISTIC, (100_000, 20, 2)),
    ("logistic", prml4.LogisticRegression(), LOGISTIC, (1_000_000, 50, 2)),
    ("logistic", prml4.LogisticRegression(), LOGISTIC, (50_000, 500, 2)),
    ("softmax", prml4.SoftmaxRegression(), SOFTMAX, (100_000, 30, 5)),
    ("LDA", prml4.GaussianClassifier(), LDA, (200_000, 50, 5)),
    ("QDA", prml4.GaussianClassifier(shared=False), QDA, (200_000, 50, 5)),
    ("naive Bayes", prml4.NaiveBayes(), NAIVE_BAYES, (200_000, 50, 5)),
]


def contenders(ours: Any, peers: dict[str, Peer], X: np.ndarray, y: np.ndarray) -> list[str]:
    """The peers that agree with us, without those that a first run shows to be far behind."""
    some, times = X[:10_000], {}
    expected = ours.fit(X, y).predict_proba(some)
    for name, peer in peers.items():
        start = perf_counter()
        p = peer(X, y)(some)
        first = perf_counter() - start  # a quick first run may be mostly imports
        if np.abs(p - (expected if p.ndim == 2 else expected[:, 1])).max() <= AGREEMENT:
            times[name] = first if first > 2 else seconds(partial(peer, X, y))
        else:
            print(f"({name} disagrees, and is left out of the next row)")
    return [name for name, time in times.items() if time < 2 * min(times.values()) + 0.1]


def run() -> None:
    header("Fit", "N x D", "prml4", "Fastest peer", "Its time", "Ratio", "prml4 / `X.T @ X`")
    for name, ours, peers, (N, D, K) in CASES:
        X, y = make_data(N, D, K)
        jobs = {peer: partial(peers[peer], X, y) for peer in contenders(ours, peers, X, y)}
        times = best_times(
            {"ours": partial(ours.fit, X, y), "gram": partial(np.matmul, X.T, X), **jobs}
        )
        time, gram = times.pop("ours"), times.pop("gram")
        peer = min(times, key=times.__getitem__)
        row(
            name + f", K = {K}" * (K > 2),
            f"{N:,} x {D}",
            duration(time),
            peer,
            duration(times[peer]),
            f"{times[peer] / time:.1f}",
            f"{time / gram:.1f}" if N >= 50_000 else "",
        )
