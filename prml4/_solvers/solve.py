"""From data to weights, for every family and prior.

Each function calls the next, and adds one thing to it. `fit_by_chosen_solver` picks the optimiser.
`fit_by_newton` adds the covariance, and converts to the table's columns. `find_lowest_minimum`
looks for rival minima. `find_verified_minimum` takes Newton's steps.
"""

from dataclasses import dataclass, replace

import numpy as np

from .._input import Training
from ..core._arrays import Array, Matrix, Vector, inverse_condition, inverse_root
from ..core.objectives import ALL_ROWS
from ..core.optimize import Iterate, Result, newton_iterates
from ..core.path import Path, Recorder
from . import descent, diagnosis, warm_start
from .coordinates import cancelling
from .descent import Solver
from .error import MAX_FIRTH_WEIGHTS, MAX_WEIGHTS, AnyPrior, ErrorFunction, error_function
from .families import Family
from .minima import Minimum, all_minima
from .progress import Progress
from .separation import separation

AUDITED_WEIGHTS = 500  # up to here, Newton's method checks where a gradient solver stopped
_FINE_TOL = 1e-11
_STILL = 1e-5  # the most that the next step may move an activation
_TRUSTED = 1e-12  # any closer to singular, and a Newton step may be mostly rounding


@dataclass(frozen=True)
class Fit:
    """The weights that a solver found, for the columns of the table that it was given.

    For a regression those are the user's columns. A Bayesian model passes scaled columns, and
    converts the weights itself. `root @ root.T` is the covariance of weights.ravel(), if there is a
    Hessian to invert. `warning` is for the estimator to give, and None means a verified optimum.
    """

    weights: Array
    root: Matrix | None
    log_likelihood: float
    n_parameters: int
    path: Path
    dropped: Array
    warning: Warning | None
    family: Family
    fits_noise: bool = False


def fit_by_chosen_solver(
    data: Training, family: Family, prior: AnyPrior, solver: Solver, start: Array | None = None
) -> Fit:
    """The fit by whichever optimiser `solver` names, from zero or from the weights `start`."""
    n_weights = family.n_vectors * (data.X.shape[1] + 1)
    if prior == "jeffreys" and n_weights > MAX_FIRTH_WEIGHTS:
        raise ValueError(
            f"Firth's fit has a limit of {MAX_FIRTH_WEIGHTS} weights, and this one needs "
            f"{n_weights:,}. Give alpha a number above 0."
        )
    if solver.method == "newton":
        require_room(n_weights, "Use solver='lbfgs', which needs no Hessian, with alpha above 0.")
        return fit_by_newton(error_function(data, family, prior), solver, start)
    fit, has_settled = _fit_by_gradients(data, family, prior, solver, start)
    # Under a weak prior the error is so flat that the usual small gradient is not small enough.
    stopped_early = fit.warning is not None and has_settled and prior is not None
    if stopped_early and solver.method == "lbfgs" and solver.tol is None and family.is_log_concave:
        fit, _ = _fit_by_gradients(data, family, prior, replace(solver, tol=_FINE_TOL), start)
    return fit


def _fit_by_gradients(
    data: Training, family: Family, prior: AnyPrior, solver: Solver, start: Array | None
) -> tuple[Fit, bool]:
    """A gradient solver's fit, with its optimum checked, and whether the solver claimed success."""
    n_weights = family.n_vectors * (data.X.shape[1] + 1)
    exact = ErrorFunction(data, family, prior) if n_weights <= AUDITED_WEIGHTS else None
    E = descent.standardized_error(data, family, prior, exact)
    v = np.zeros(E.n_weights) if start is None else E.from_table(start)
    result = descent.descend(E, solver, v)
    if exact is None:
        root, warning = None, descent.unaudited(E, result, solver)
    else:
        found, zero = exact.from_table(E.to_table(result.weights)), np.zeros(exact.n_weights)
        best, warning = find_lowest_minimum(exact, Solver(), min(found, zero, key=exact.error))
        warning = warning or descent.shortfall(E, result, result.error - best.error, solver)
        root = covariance_root(exact, best.hessian)
    return _outcome(E, result, root, warning), result.converged


def fit_by_newton(E: ErrorFunction, solver: Solver, start: Array | None = None) -> Fit:
    """The fit by Newton's method: the lowest minimum and its covariance, in the table's terms."""
    v = np.zeros(E.n_weights) if start is None else E.from_table(start)
    result, warning = find_lowest_minimum(E, solver, v)
    if E.prior == "jeffreys":  # Firth's fit is reported by its likelihood alone
        error, _, hessian = E.data_error(result.weights, ALL_ROWS, True)
        result = replace(result, error=error, hessian=hessian)
    return _outcome(E, result, covariance_root(E, result.hessian), warning)


def find_lowest_minimum(
    E: ErrorFunction, solver: Solver, v: Vector
) -> tuple[Result, Warning | None]:
    """The lowest minimum that can be found from v, or else a warning that says why there is none.

    If the error is not convex, a search looks for lower minima than the first.
    """
    result, warning = find_verified_minimum(E, solver, v)
    if warning or E.is_convex:
        return result, warning
    axes = inverse_root(result.hessian)
    assert axes is not None  # the minimum was verified
    first = Minimum(result.weights, result.error, axes, converged=True)
    lowest = all_minima(E, first)[0]
    return (result, None) if lowest is first else find_verified_minimum(E, solver, lowest.weights)


def find_verified_minimum(
    E: ErrorFunction, solver: Solver, v: Vector
) -> tuple[Result, Warning | None]:
    """The minimum that Newton's method reaches from v, or else a warning that says why not.

    It stops once `is_optimum` confirms a minimum, the classes prove separable, or the steps run
    out.
    """
    tol = 1e-18 if solver.tol is None else solver.tol
    max_iter, record = solver.max_iter or 100, Recorder(solver.verbose)
    may_be_separable, low_enough = E.prior is None, -np.inf
    if may_be_separable:  # a smaller error leaves no row on the wrong side
        low_enough = 1e-6 * E.data.row_weights.min()
    if E.n_rows > warm_start.MANY_ROWS and not v.any():
        v = warm_start.head_start(E, tol, max_iter, low_enough, record)
    previous, warning, is_verified = np.inf, None, False
    with Progress("Newton's method") as progress:
        for here in newton_iterates(E, v):
            record.add(here.weights, here.error)
            progress.update(record.n_iter)
            is_settled = here.is_last(previous, tol)
            is_verified = is_settled and is_optimum(E, here)
            if is_verified:
                break
            # The decrement is twice the fall that the next step promises. Near a finite optimum it
            # collapses, but on the way to infinity it only creeps down.
            is_creeping = previous / 100 < here.decrement < 1e-10 * here.error
            if may_be_separable and (is_settled or is_creeping or here.error < low_enough):
                warning, may_be_separable = separation(E, here), False
            if warning or record.n_iter >= max_iter:
                break
            previous = here.decrement
    if not is_verified and may_be_separable:
        warning = separation(E, here)
    if not is_verified and warning is None:
        warning = diagnosis.stuck(E, here, record.n_iter)
    path = record.path()
    return Result(here.weights, here.error, here.gradient, here.hessian, is_verified, path), warning


def is_optimum(E: ErrorFunction, here: Iterate) -> bool:
    """Whether the next step can be trusted, and would move no row's activation.

    Unlike the decrement, this cannot be outweighed: it asks the same of every row, whatever its
    weight or size. docs/numerics.md shows why it proves that a finite optimum is at hand.
    """
    if not inverse_condition(here.hessian) > _TRUSTED:
        return False
    W, step = E.family.by_class(np.array([here.weights, here.step]))
    for rows in E.design.blocks:
        Phi = E.design[rows]
        moves = (step[1:] - step[0]) @ Phi.T
        if np.abs(moves).max() > _STILL / 2:
            # Measure from each row's likeliest class. A large gap is known only to its precision.
            a, moves = W @ Phi.T, step @ Phi.T
            moves -= np.take_along_axis(moves, a.argmax(axis=0)[None], axis=0)
            if (np.abs(moves) > _STILL * np.maximum(a.max(axis=0) - a, 1)).any():
                return False
    return bool(np.isfinite(step).all())


def covariance_root(E: ErrorFunction, hessian: Matrix) -> Matrix | None:
    """A root of the inverse Hessian, with a row for each weight of the table's columns."""
    root = inverse_root(hessian)
    return None if root is None else E.to_table(root.T).reshape(len(root), -1).T


def require_room(n_weights: int, remedy: str) -> None:
    """Refuse a fit whose Hessian would be too large."""
    if n_weights > MAX_WEIGHTS:
        raise ValueError(
            f"This fit needs a {n_weights:,} x {n_weights:,} matrix ({8e-9 * n_weights**2:.1f} "
            f"GB), and the limit is {MAX_WEIGHTS:,} weights. {remedy}"
        )


def _outcome(E: ErrorFunction, result: Result, root: Matrix | None, warning: Warning | None) -> Fit:
    """The `Fit` for a solver's result, with the weights carried back to the table's columns."""
    path = Path(result.path.iterations, E.to_table(result.path.weights), result.path.errors)
    weights = path.weights[-1].copy()
    warning = cancelling(E.data, E.coordinates, weights) or warning
    penalty = E.penalty(result.weights)[0] if E.prior else 0
    return Fit(
        weights=weights,
        root=root,
        log_likelihood=float(penalty - result.error),
        n_parameters=E.n_weights,
        path=path,
        dropped=E.coordinates.dropped,
        warning=warning or diagnosis.beyond_reach(E, result.weights),
        family=E.family,
    )
