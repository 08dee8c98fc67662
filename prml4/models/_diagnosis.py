"""What went wrong with a fit, as the warning to give; None if nothing did."""

import numpy as np

from .._exceptions import ConvergenceWarning, SeparationWarning, listing
from ..core._separation import Margins, Separation, proves_optimum
from ..core.optimize import Result, newton_step
from ._problem import Problem

_EXCESS_ERROR = {"gd": 1e-8, "sgd": 1e-3}  # a row's share of the error above the minimum


def separation(problem: Problem, fit: Result) -> Warning | None:
    """Whether Newton's method was chasing an optimum at infinity."""
    if problem.has_prior or proves_optimum(problem.objective, fit):
        return None
    margins = _margins(problem)
    found = (
        margins.test(problem.by_class(fit.weights))
        or margins.test(problem.by_class(newton_step(fit.gradient, fit.hessian)))
        or margins.search()
    )
    if found:
        return _describe(found, problem)
    if problem.noisy and (fit.converged or np.abs(fit.weights).max() > 100):
        return SeparationWarning(
            "The classes are separable but for some labels, and label noise explains those. "
            + _consequence(problem)
        )
    return None


def unaudited(problem: Problem, fit: Result) -> Warning | None:
    """For a gradient solver with too many weights for Newton's method to check."""
    if problem.has_prior:
        return None
    if found := _margins(problem).test(problem.by_class(fit.weights)):
        return _describe(found, problem)
    return ConvergenceWarning(
        f"With {len(fit.weights):,} weights, a gradient solver cannot rule out separable classes "
        "or dependent columns, so the optimum may not exist or be unique. The weights still "
        "classify. Set alpha above 0, or use solver='newton'."
    )


def unfinished(
    fit: Result, best: Result, N: float, solver: str, tol: float | None
) -> Warning | None:
    """Whether `fit` stopped short. A small gradient is not enough if Newton's `best` is lower."""
    allowed = max(tol or 0, _EXCESS_ERROR.get(solver, 0))
    if fit.converged and fit.error - best.error <= allowed * N:
        return None
    if solver == "newton":
        remedy = "Raise max_iter, or raise alpha."
    elif np.diff(fit.path.errors).max(initial=0) > 1e-2 * N:
        remedy = "The error rose on the way: lower learning_rate, or leave it as None."
    else:
        remedy = "Raise max_iter, lower tol, change learning_rate, or use solver='newton'."
    return ConvergenceWarning(
        f"solver={solver!r} stopped after {fit.n_iter} iterations, short of the optimum. {remedy}"
    )


def _margins(problem: Problem) -> Margins:
    return Margins(problem.objective._design, problem.data.t, len(problem.data.classes))


def _describe(found: Separation, problem: Problem) -> Warning:
    classes, apart = problem.data.classes, found.apart
    if found.complete:
        what = "The classes are completely separable"
    elif len(apart):
        what = f"Class{'es' * (len(apart) > 1)} {listing(classes[apart])} can be separated"
        what += " from the rest"
    else:
        what = "Some rows can be separated from another class, with the rest tied or overlapping,"
    slopes = np.abs(problem.frame.to_user(found.direction)[:, 1:]).max(axis=0)
    effects = slopes[problem.frame.kept] * problem.frame.scale
    columns = problem.frame.kept[effects > 1e-6 * effects.max()]
    named = problem.data.table.columns(columns)
    return SeparationWarning(f"{what} by {named}. {_consequence(problem)}")


def _consequence(problem: Problem) -> str:
    bayesian = ", or use BayesianLogisticRegression" if len(problem.data.classes) == 2 else ""
    return (
        "Maximum likelihood has no finite weights: those returned still classify, but their size "
        f"is arbitrary and they have no standard errors. Set alpha above 0{bayesian}."
    )
