"""The record of an iterative fit."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ._arrays import Array, Vector

__all__ = ["Path"]

_MOST_ITERATES = 2000
_MOST_NUMBERS = 2**21


@dataclass(frozen=True)
class Path:
    """The iterates of a fit, from its start to its end.

    A long path keeps every second iterate, then every fourth and so on, and always the last.

    Attributes
    ----------
    iterations : (n,) which iterations were kept; 0 is the start
    weights : (n, ...) the weights after each of them
    errors : (n,) the error there, summed over the rows, with any prior's penalty
    """

    iterations: Array
    weights: Array
    errors: Vector

    def __len__(self) -> int:
        return len(self.iterations)


class Recorder:
    """Collects a path of bounded size, and prints progress on request."""

    def __init__(self, verbose: bool = False) -> None:
        self.n_iter, self._verbose, self._stride = -1, verbose, 1
        self._kept: list[tuple[int, Vector, float]] = []

    def add(self, w: Vector, error: float) -> None:
        """Record the next iterate. When too many are kept, every second one is dropped."""
        self.n_iter += 1
        if self._kept and self._kept[-1][0] % self._stride:
            self._kept.pop()  # the last iterate is always kept, but this one is last no longer
        if len(self._kept) >= max(16, min(_MOST_ITERATES, _MOST_NUMBERS // w.size)):
            self._kept, self._stride = self._kept[::2], 2 * self._stride
        self._kept.append((self.n_iter, w.copy(), error))
        if self._verbose and self.n_iter % 10 ** (len(str(self.n_iter // 2)) - 1) == 0:
            print(f"iteration {self.n_iter:>5}  error {error:.6f}", flush=True)

    def path(self) -> Path:
        return Path(*map(np.array, zip(*self._kept, strict=True)))
