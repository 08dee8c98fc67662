"""The solvers that need no Hessian, and the checks of whether they reached the optimum."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._exceptions import ConvergenceWarning
from .._input import Training
from ..core._arrays import Vector
from ..core._seeds import Seed
from ..core.optimize import Result, gradient_descent, sgd
from ..core.path import Recorder
from .blocks import spaced_rows
from .bounds import tightening_bounds
from .coordinates import standardized
from .design import Design
from .error import MAX_WEIGHTS, AnyPrior, ErrorFunction, GaussianPrior
from .families import Family
from .separation import complete_separation

# How far the error per row may be above its minimum, in a fit that counts as converged.
_EXCESS_ERROR = {"gd": 1e-8, "lbfgs": 1e-8, "sgd": 1e-3}
_CLEAR_RISE = 1e-2  # a rise of the error per row, in one iteration, that is no noise
_SGD_STEPS, _FEWEST_EPOCHS, _MOST_EPOCHS = 20_000, 5, 2000
_POWER_ITERATIONS = 30


@dataclass(frozen=True)
class Solver:
    """Which optimiser to run, and its settings. None stands for that optimiser's own default."""

    method: str = "newton"
    tol: float | None = None
    max_iter: int | None = None
    learning_rate: float | None = None
    batch_size: int = 32
    random_state: Seed = 0
    verbose: bool = False

    @property
    def is_rough(self) -> bool:
        """Whether this solver may stop visibly short of the optimum."""
        return self.method != "newton" and _allowed(self) > _EXCESS_ERROR["lbfgs"]


def standardized_error(
    data: Training, family: Family, prior: AnyPrior, exact: ErrorFunction | None
) -> ErrorFunction:
    """The error function on standardised columns, without those that `exact` leaves out."""
    precision = prior.precision_root[1:] ** 2 if isinstance(prior, GaussianPrior) else 0.0
    coordinates = standardized(data, precision, exact.coordinates.kept if exact else None)
    design = Design(data.X, coordinates, family.n_vectors)
    return ErrorFunction(data, family, prior, design, has_hessian=False)


def descend(E: ErrorFunction, solver: Solver, v: Vector) -> Result:
    """Run the gradient solver from the weights v."""
    given = {"tol": solver.tol, "max_iter": solver.max_iter, "verbose": solver.verbose}
    settings: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if solver.method == "lbfgs":
        return _lbfgs(E, v, **settings)
    batch_size = solver.batch_size if solver.method == "sgd" else None
    rate = solver.learning_rate or _safe_rate(E, batch_size)
    if batch_size is None:
        return gradient_descent(E, v, learning_rate=rate, **settings)
    epochs = int(np.clip(_SGD_STEPS * batch_size // E.n_rows, _FEWEST_EPOCHS, _MOST_EPOCHS))
    settings = {"max_iter": epochs, "random_state": solver.random_state, **settings}
    return sgd(E, v, learning_rate=rate, batch_size=batch_size, **settings)


def shortfall(E: ErrorFunction, result: Result, excess: float, solver: Solver) -> Warning | None:
    """A warning if the solver stopped short, where its error is `excess` above the least."""
    N = E.total_weight
    if result.converged and excess <= _allowed(solver) * N:
        return None
    if np.diff(result.path.errors).max(initial=0) > _CLEAR_RISE * N:
        remedy = "The error rose on the way: lower learning_rate, or leave it as None."
    elif result.converged:
        remedy = f"Lower tol, or look for nearly equal columns and huge values.{_try_newton(E)}"
    else:
        rate = "" if solver.method == "lbfgs" else ", or change learning_rate"
        remedy = f"Raise max_iter{rate}.{_try_newton(E)}"
    return ConvergenceWarning(
        f"solver={solver.method!r} stopped after {result.n_iter} iterations, short of the "
        f"optimum. {remedy}"
    )


def unaudited(E: ErrorFunction, result: Result, solver: Solver) -> Warning | None:
    """Any warning for a fit that has too many weights for Newton's method to check it."""
    if not isinstance(E.prior, GaussianPrior):
        return complete_separation(E, result.weights) or ConvergenceWarning(
            f"With {E.n_weights:,} weights, a gradient solver cannot rule out separable classes "
            "or dependent columns, so the optimum may not exist or be unique. The weights still "
            "classify. Set alpha above 0."
        )
    if not result.converged:
        return shortfall(E, result, np.inf, solver)
    if not E.is_convex:
        return ConvergenceWarning(
            f"With {E.n_weights:,} weights, a gradient solver cannot verify an optimum under "
            "label noise, or a likelihood that is not log-concave. The weights still classify. "
            f"Use the plain logistic or probit likelihood.{_try_newton(E)}"
        )
    allowed = _allowed(solver) * E.total_weight
    for bounds in tightening_bounds(E, result.weights, allowed):
        excess = result.error - bounds.error
        if excess > allowed or excess + bounds.slack.sum() <= allowed:
            return shortfall(E, result, excess, solver)
    slack = bounds.slack[1:]
    columns = E.data.table.columns(np.flatnonzero(slack >= slack.max() / 100))
    return ConvergenceWarning(
        f"solver={solver.method!r} could not verify its optimum, as the prior is too weak for the "
        f"scale of {columns}. Divide by that scale, or raise alpha.{_try_newton(E)}"
    )


def _try_newton(E: ErrorFunction) -> str:
    """The advice to use Newton's method, or nothing if the problem is too large for it."""
    if E.n_weights > MAX_WEIGHTS:
        return ""
    return " Or use solver='newton'" + (" on X.toarray()." if E.data.table.sparse else ".")


def _allowed(solver: Solver) -> float:
    """How far above its minimum this solver may leave the error per row."""
    return max(solver.tol or 0, _EXCESS_ERROR[solver.method])


def _lbfgs(
    E: ErrorFunction, v: Vector, tol: float = 1e-7, max_iter: int = 1000, verbose: bool = False
) -> Result:
    """SciPy's L-BFGS on the mean error, until no entry of its gradient exceeds `tol`."""
    from scipy.optimize import minimize  # slow to import

    N, record = E.total_weight, Recorder(verbose)

    def mean_error(v: Vector) -> tuple[float, Vector]:
        error, gradient, _ = E(v, hessian=False)
        if record.n_iter < 0:
            record.add(v, error)
        return error / N, gradient / N

    found = minimize(
        mean_error,
        v,
        method="L-BFGS-B",
        jac=True,
        callback=lambda intermediate_result: record.add(
            intermediate_result.x, N * intermediate_result.fun
        ),
        options={"gtol": tol, "ftol": 0, "maxiter": max_iter, "maxfun": 50 * max_iter},
    )
    converged = found.nit < max_iter  # or it fell to the error's rounding, which the audit judges
    return Result(found.x, N * found.fun, N * found.jac, np.zeros(()), converged, record.path())


def _safe_rate(E: ErrorFunction, batch_size: int | None) -> float:
    """A learning rate that cannot overshoot: 1 / L, for the mean error's greatest curvature L.

    Power iteration on a sample of the rows finds L.
    """
    rows = spaced_rows(E.n_rows, 2048)
    most, M = E.family.most_curvature, E.design.M
    Phi = E.coordinates.design(E.data.X[rows])
    counts = E.data.row_weights[rows]
    v = np.random.default_rng(0).standard_normal(M)
    for _ in range(_POWER_ITERATIONS):
        v /= np.linalg.norm(v)
        pull = E.penalty(np.tile(v, E.family.n_vectors))[1][:M] / E.total_weight
        v = most * (counts * (Phi @ v)) @ Phi / counts.sum() + pull
    # A batch curves more than the mean does, by its rows' squared length over their number.
    return float(1 / (np.linalg.norm(v) + (most * M / batch_size if batch_size else 0)))
