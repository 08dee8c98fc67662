"""Random numbers from any seed that NumPy or scikit-learn takes."""

from numbers import Integral
from typing import TypeAlias

import numpy as np

Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None

MOST_DRAWN = 250_000_000  # numbers, which take 2 GB


def generator(random_state: Seed) -> np.random.Generator:
    """A NumPy generator for a seed. One that is given is drawn from, and a number starts afresh."""
    if isinstance(random_state, np.random.RandomState):  # default_rng takes one from NumPy 2.2 on
        return np.random.Generator(random_state._bit_generator)
    return np.random.default_rng(random_state)


def require_drawable(name: str, n: int, width: int) -> None:
    """Refuse a number n of draws, each of `width` numbers, that is not whole or would not fit."""
    if not isinstance(n, Integral) or n < 0:
        raise ValueError(f"{name} must be a whole number from 0 up, not {n!r}.")
    if int(n) * width > MOST_DRAWN:
        raise ValueError(
            f"{name} asks for {n:,} rows of {width:,} numbers, over the limit of {MOST_DRAWN:,} "
            f"numbers (2 GB). Draw at most {MOST_DRAWN // width:,} rows at a time."
        )
