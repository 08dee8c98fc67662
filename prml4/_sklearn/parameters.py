"""Checks of an estimator's parameters, which `fit` makes before it reads the data."""

from numbers import Integral, Real
from typing import Any

import numpy as np

from .._exceptions import listing


def require_option(name: str, value: object, *options: object) -> None:
    """Refuse a value that is not one of the options."""
    if not ((value is None or np.isscalar(value)) and value in options):
        raise ValueError(f"{name} must be one of {listing(options)}, not {value!r}.")


def require_flag(name: str, value: object) -> None:
    require_option(name, value, True, False)


def require_seed(random_state: object) -> None:
    if not isinstance(random_state, np.random.Generator | np.random.RandomState):
        require_number("random_state", random_state, None, whole=True)


def require_number(
    name: str, value: Any, *others: str | None, positive: bool = False, whole: bool = False
) -> None:
    """Refuse a value that is neither a finite number from 0 up, nor one of the `others`."""
    if isinstance(value, str | None) and value in others:
        return
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if is_number and 0 <= value < np.inf and (value > 0 or not positive):
        return
    wanted = "a whole number" if whole else "a number"
    wanted += " above 0" if positive else " from 0 up"
    if others:
        wanted += f" or {listing(others)}"
    raise ValueError(f"{name} must be {wanted}, not {value!r}.")
