"""Work on many rows, a block at a time, so that it stays in the cache and X is never copied."""

from collections.abc import Callable, Iterable

import numpy as np

from ..core._arrays import Array, Matrix

BLOCK_ENTRIES = 2**17  # 1 MB, which stays in the processor's cache


def row_blocks(N: int, width: int, at_least: int = 1) -> list[slice]:
    """Slices that cut N rows into blocks, where the work on one row needs `width` numbers."""
    size = max(at_least, BLOCK_ENTRIES // max(width, 8))
    return [slice(start, start + size) for start in range(0, N, size)]


def spaced_rows(N: int, about: int) -> slice:
    """A slice of at least `about` evenly spaced rows out of N, or of all of them."""
    return slice(None, None, max(1, N // about))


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
