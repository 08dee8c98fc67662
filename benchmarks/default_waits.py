"""The three default Bayesian fits that take longest, with the diagnostics that they pass."""

from collections.abc import Iterator
from time import perf_counter, process_time

import numpy as np

import prml4
from prml4.core.sampling import Draws

from .measuring import duration, header, make_data, row


def tables() -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    X, y = make_data(30_000, 10)
    X[:, -1] = np.arange(len(X)) < 8
    yield "30,000 x 10, with a dummy that is 1 in eight rows", X, y

    X, y = prml4.datasets.make_arcs(800, noise=0.3)
    yield "800 rows on 800 bases", prml4.GaussianBasis(width=0.3).fit_transform(X), y

    yield "Softmax, 4,900 x 59, K = 16", *make_data(4900, 59, 16)


def run() -> None:
    header("Default fit", "Time", "CPU time", "Draws", "R-hat", "Effective size", "Log evidence")
    for name, X, y in tables():
        is_binary = y.max() == 1
        model = (
            prml4.BayesianLogisticRegression() if is_binary else prml4.BayesianSoftmaxRegression()
        )
        start, cpu_start = perf_counter(), process_time()
        model.fit(X, y)
        assert isinstance(model.posterior_, Draws)
        row(
            name,
            duration(perf_counter() - start),
            duration(process_time() - cpu_start),
            f"{len(model.posterior_.draws):,}",
            f"{model.r_hat_:.3f}",
            f"{model.effective_sample_size_:,.0f}",
            f"{model.log_evidence_:.2f} ± {model.log_evidence_error_:.2f}",
        )


if __name__ == "__main__":
    run()
