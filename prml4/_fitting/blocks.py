"""Work on many rows, a block at a time, so that it stays in the cache and X is never copied."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

import numpy as np

from ..core._arrays import Array, Matrix

Part = TypeVar("Part")

BLOCK_ENTRIES = 2**17  # 1 MB
_MOST_THREADS = 4  # more would only queue for Python's lock


def row_blocks(N: int, width: int, at_least: int = 1) -> list[slice]:
    """Slices of N rows, where the work on a row needs about `width` numbers."""
    size = max(at_least, BLOCK_ENTRIES // max(width, 8))
    return [slice(start, start + size) for start in range(0, N, size)]


def spaced_rows(N: int, about: int) -> slice:
    """At least `about` evenly spaced rows out of N, or all of them."""
    return slice(None, None, max(1, N // about))


def map_blocks(function: Callable[[slice], Part], blocks: list[slice]) -> Iterator[Part]:
    """function(rows) for each block, in order, so that no sum depends on the number of threads."""
    threads = _thread_limit() if len(blocks) > 3 else 1
    if threads == 1:
        yield from map(function, blocks)
        return
    with ThreadPoolExecutor(threads) as pool:
        for start in range(0, len(blocks), 8 * threads):  # few results wait in memory
            batch = blocks[start : start + 8 * threads]
            tasks = [pool.submit(copy_context().run, function, rows) for rows in batch]
            yield from (task.result() for task in tasks)


def by_blocks(function: Callable[[Matrix], Array], X: Matrix, width: int) -> Array:
    """function(X), for a function that treats each row alone and needs `width` numbers for it."""
    return np.concatenate([function(X[rows]) for rows in row_blocks(X.shape[0], width)])


def triangular_factor(blocks: Iterable[Matrix]) -> Matrix:
    """R of the QR factorisation of the blocks, stacked one under another."""
    blocks = iter(blocks)
    R = np.linalg.qr(next(blocks), mode="r")
    for block in blocks:
        R = np.linalg.qr(np.vstack([R, block]), mode="r")
    return np.asarray(R)


def _thread_limit() -> int:
    """As many threads as the user allows BLAS, by the environment or through threadpoolctl."""
    names = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"
    limits = [int(value) for name in names if (value := os.environ.get(name, "")).isdigit()]
    if threadpoolctl := sys.modules.get("threadpoolctl"):
        limits += [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
    return max(1, min(_MOST_THREADS, os.cpu_count() or 1, *limits))
