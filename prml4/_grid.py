"""A costly classifier's labels on a fine grid, asked for only where they may change."""

from collections.abc import Callable

import numpy as np

from .core._arrays import Array

COARSE = 50  # about how many points the coarse grid has on a side


def fill_grid(classify: Callable[[Array, Array], Array], sure: Array) -> Array:
    """The class number at each point of an (n, n) grid, given by `classify(rows, columns)`.

    It classifies a coarse grid, halves the spacing in turn, and follows each boundary that shows to
    its ends. The edges and the mask `sure` are always classified, so only an island between the
    coarse points can be missed.
    """
    n = len(sure)
    k, known = np.zeros((n, n), dtype=int), np.zeros((n, n), dtype=bool)

    def ask(wanted: Array, stride: int) -> None:
        rows, columns = (stride * index for index in np.nonzero(wanted))
        k[rows, columns], known[rows, columns] = classify(rows, columns), True

    stride = 1 << max(0, (n // COARSE).bit_length() - 1)
    first = sure.copy()
    first[::stride, ::stride] = first[[0, -1]] = first[:, [0, -1]] = True
    ask(first, 1)
    while stride := stride // 2:
        level, settled = k[::stride, ::stride], known[::stride, ::stride]
        nearest = np.arange(len(level)) // 2 * 2
        np.copyto(level, level[nearest][:, nearest], where=~settled)
        while (doubtful := _beside_another(level) & ~settled).any():
            ask(doubtful, stride)
    return k


def _beside_another(k: Array) -> Array:
    """A mask of the points that differ from one of their eight neighbours."""
    corner = k[:-1, :-1]
    mixed = np.pad((corner != k[1:, :-1]) | (corner != k[:-1, 1:]) | (corner != k[1:, 1:]), 1)
    return mixed[:-1, :-1] | mixed[1:, :-1] | mixed[:-1, 1:] | mixed[1:, 1:]
