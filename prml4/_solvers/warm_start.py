"""A start for Newton's method on many rows, so close that one exact Hessian is enough."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..core._arrays import Matrix, Vector, inverse_condition
from ..core.optimize import Function, backtrack, newton
from ..core.path import Recorder
from .design import Design
from .error import ErrorFunction

MANY_ROWS = 10_000
_STRIDE = 8


def head_start(
    E: ErrorFunction, tol: float, max_iter: int, low_enough: float, record: Recorder
) -> Vector:
    """Weights near the optimum, found from every eighth row, or zero if that sample fails.

    From the sample's optimum, BFGS steps on all the rows start with the sample's Hessian.
    """
    zero = np.zeros(E.n_weights)
    if E.n_rows <= max(MANY_ROWS, 10 * _STRIDE * E.n_weights) or E.prior == "jeffreys":
        return zero
    sample = _every_eighth_row(E)
    # Chance puts the sample's optimum further than this from the true one, so more is wasted.
    rough = E.n_weights / sample.n_rows / 10
    start = head_start(sample, rough, 15, low_enough, Recorder())
    fit = newton(sample, start, tol=rough, max_iter=15, low_enough=_STRIDE * low_enough)
    if not fit.converged or inverse_condition(fit.hessian) < 1e-10:
        return zero
    B = np.linalg.inv(fit.hessian)
    return quasi_newton(partial(E, hessian=False), fit.weights, B, tol, min(max_iter, 30), record)


def _every_eighth_row(E: ErrorFunction) -> ErrorFunction:
    """The error on every eighth row, weighted up so that the prior keeps its share."""
    data, rows = E.data, slice(None, None, _STRIDE)
    t = data.t[rows]
    counts = data.row_weights[rows]
    table = replace(data.table, X=data.X[rows])
    sample = replace(data, table=table, t=t, counts=counts * (data.total / counts.sum()))
    return ErrorFunction(sample, E.family, E.prior, Design(table.X, E.coordinates, E.n_weights))


def quasi_newton(
    evaluate: Function, w: Vector, B: Matrix, tol: float, max_iter: int, record: Recorder
) -> Vector:
    """The weights after BFGS steps from w, where B is a first guess at the inverse Hessian."""
    here, previous = evaluate(w), 0.0
    caution = max(4, len(w) / 4)  # stopping too soon costs a Hessian, which is dearer as M grows
    for _ in range(max_iter):
        record.add(w, here.error)
        step = -B @ here.gradient
        decrement = -here.gradient @ step
        # If the decrement shrinks by the same factor again, this step reaches the tolerance.
        if decrement**2 <= tol * abs(here.error) * previous / caution:
            return w + step
        moved = backtrack(evaluate, w, step, here.error, decrement)
        if moved is None:
            break
        new_w, there = moved
        s, change = new_w - w, there.gradient - here.gradient
        w, here, previous = new_w, there, decrement
        if not s @ change > 0:
            break
        B = _bfgs_update(B, s, change)
    return w


def _bfgs_update(B: Matrix, s: Vector, change: Vector) -> Matrix:
    """The nearest inverse Hessian under which the step s changes the gradient as it did."""
    curvature = s @ change
    u = B @ change / curvature
    partner = (1 + change @ u) / (2 * curvature) * s - u
    return B + np.array([s, partner]).T @ np.array([partner, s])
