"""Marks the functions that students write for the programming tasks."""

from . import _section_1, _section_2, _section_3, _section_4, _section_5
from ._marker import Marker

__all__ = ["Marker", "task_marker"]

_TASKS = {
    "fisher_direction": _section_1.fisher_direction,
    "one_epoch": _section_1.one_epoch,
    "log_posteriors": _section_2.log_posteriors,
    "fit_lda": _section_2.fit_lda,
    "error_and_gradient": _section_3.error_and_gradient,
    "next_weights": _section_3.next_weights,
    "gamma_laplace": _section_4.gamma_laplace,
    "posterior_covariance": _section_5.posterior_covariance,
    "predict": _section_5.predict,
}


def task_marker(name: str) -> Marker:
    """The marker of one of the book's tasks, by the name of the function that the task asks for.

    It makes its own data, so nothing in a notebook can change its verdict.

    >>> from prml4.marking import task_marker
    >>> print(task_marker("log_posteriors").verdict(lambda a: a[0]))
    ✗ Wrong for moderate scores: the result has shape (3,), but should have shape
      (3, 3).
    """
    if name not in _TASKS:
        raise ValueError(f"There is no task {name!r}. The tasks are {', '.join(_TASKS)}.")
    return _TASKS[name]()
