"""Random numbers from any seed that NumPy or scikit-learn takes."""

from typing import TypeAlias

import numpy as np

Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None


def generator(random_state: Seed) -> np.random.Generator:
    """A Generator or a RandomState is drawn from, and so moves on. A number starts afresh."""
    if isinstance(random_state, np.random.RandomState):  # default_rng takes one from NumPy 2.2 on
        return np.random.Generator(random_state._bit_generator)
    return np.random.default_rng(random_state)
