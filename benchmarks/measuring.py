"""The benchmark's data, its clock and its tables."""

from collections.abc import Callable, Mapping
from time import perf_counter, sleep

import numpy as np


def make_data(N: int, D: int, K: int = 2) -> tuple[np.ndarray, np.ndarray]:
    """Gaussian columns with correlation 0.7^|i - j|, and labels drawn from a softmax model."""
    rng = np.random.default_rng(0)
    root = np.linalg.cholesky(0.7 ** np.abs(np.subtract.outer(range(D), range(D))))
    X = rng.standard_normal((N, D)) @ root.T
    W = rng.standard_normal((D, K)) / np.sqrt(D)
    return X, (X @ W + rng.gumbel(size=(N, K))).argmax(axis=1)


def seconds(job: Callable[[], object]) -> float:
    start = perf_counter()
    job()
    return perf_counter() - start


def best_times(jobs: Mapping[str, Callable[[], object]], rounds: int = 5) -> dict[str, float]:
    """The least time of each job. They take turns, so a busy moment cannot favour one."""
    best = dict.fromkeys(jobs, np.inf)
    for _ in range(rounds):
        for name, job in jobs.items():
            sleep(0.2)  # lets the last job's BLAS threads stop spinning
            start = perf_counter()
            while perf_counter() - start < 0.2:
                best[name] = min(best[name], seconds(job))
    return best


def header(*names: str) -> None:
    row(*names)
    print("|---" * len(names) + "|")


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def duration(time: float) -> str:
    return f"{time * 1000:.3g} ms" if time < 0.9995 else f"{time:.3g} s"
