"""How a model notices that an attribute has been assigned, or edited in place."""

import pickle
from collections.abc import Hashable
from typing import TypeGuard

import numpy as np

from ..core._arrays import Array


def snapshot(*values: object) -> list[Hashable]:
    """A copy of some arrays that compares quickly, and in which NaN equals NaN."""
    return [
        (value.shape, value.tobytes()) if _is_plain(value) else pickle.dumps(value)
        for value in values
    ]


def _is_plain(value: object) -> TypeGuard[Array]:
    return isinstance(value, np.ndarray) and not value.dtype.hasobject
