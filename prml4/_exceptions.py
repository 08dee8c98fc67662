"""The warnings of the package, and how messages name things."""

import sys
import warnings
from collections.abc import Iterable
from functools import cache
from types import FrameType

_MOST_LISTED = 8


class SeparationWarning(UserWarning):
    """The classes are separable, so maximum likelihood has no finite weights."""


class RankWarning(UserWarning):
    """Some columns are constant or follow from others, and were left out of the fit."""


class ConvergenceWarning(UserWarning):
    """A fit stopped before it reached its optimum."""


class NotFittedError(ValueError, AttributeError):
    """A model was used before `fit`."""


class NoIntervals(ValueError):
    """Intervals or tests were asked of a fit that has none."""


class OutdatedModel(NoIntervals, AttributeError):
    """What was asked of a stored model is something that its release did not compute."""


def warn(message: str, category: type[Warning]) -> None:
    """Warn at the first line outside the package, which is the user's own."""
    theirs = scikit_learn_class("ConvergenceWarning", type(None))
    if category is ConvergenceWarning and any(rule[2] is theirs for rule in warnings.filters):
        category = _convergence_warning_of_both(theirs)
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__name__", "").startswith("prml4."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def scikit_learn_class(name: str, otherwise: type) -> type:
    """scikit-learn's own exception if it is in use, since its tools catch that very class."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, otherwise)


@cache
def _convergence_warning_of_both(theirs: type) -> type[Warning]:
    """A class that a filter on scikit-learn's warning catches too. It is pickled as ours."""
    pickled_as_ours = {"__reduce__": lambda warning: (ConvergenceWarning, warning.args)}
    return type("ConvergenceWarning", (ConvergenceWarning, theirs), pickled_as_ours)


def listing(items: Iterable[object]) -> str:
    """The first few items in quotes, and a count of the rest."""
    shown = [repr(item.item() if hasattr(item, "item") else item) for item in items]
    rest = f" and {len(shown) - _MOST_LISTED} more" if len(shown) > _MOST_LISTED else ""
    return ", ".join(shown[:_MOST_LISTED]) + rest
