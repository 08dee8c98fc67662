"""Newton's method for many rows: get close cheaply, so that one exact Hessian is enough."""

from dataclasses import replace
from functools import partial

import numpy as np

from ._arrays import Matrix, Vector, inverse_condition
from .objectives import _RowSum
from .optimize import Result, _backtrack, newton
from .path import Recorder

_MANY_ROWS = 20_000
_STRIDE = 8
_ROUGH = 1e-5  # a sample's optimum is further than this from the whole's anyway


def fast_newton(
    objective: _RowSum,
    w0: Vector,
    *,
    tol: float = 1e-18,
    max_iter: int = 100,
    low_enough: float = -np.inf,
    verbose: bool = False,
) -> Result:
    """The optimum and Hessian that `newton` finds. Up to 20,000 rows, by the very same steps."""
    finish = partial(newton, objective, tol=tol, low_enough=low_enough)
    sample = None if w0.any() else _fit_sample(objective, low_enough)
    if sample is None:
        return finish(w0, max_iter=max_iter, verbose=verbose)
    record = Recorder(verbose)
    w = _quasi_newton(objective, *sample, tol, max_iter, record)
    result = finish(w, max_iter=max_iter - record.n_iter - 1)
    for w, error in zip(result.path.weights, result.path.errors, strict=True):
        record.add(w, error)
    return replace(result, path=record.path())


def _fit_sample(objective: _RowSum, low_enough: float) -> tuple[Vector, Matrix] | None:
    """Rough weights and inverse Hessian from every eighth row, if that sample can be trusted."""
    N, total = len(objective._t), objective.total_weight
    if max(_MANY_ROWS, 10 * _STRIDE * objective.n_weights) >= N:
        return None
    sample = objective._subset(slice(None, None, _STRIDE), total)
    zero = np.zeros(sample.n_weights)
    fit = fast_newton(sample, zero, tol=_ROUGH, max_iter=15, low_enough=low_enough)
    if not fit.converged or inverse_condition(fit.hessian) < 1e-10:
        return None
    return fit.weights, np.linalg.inv(fit.hessian) * sample.total_weight / total


def _quasi_newton(
    objective: _RowSum, w: Vector, B: Matrix, tol: float, max_iter: int, record: Recorder
) -> Vector:
    """BFGS: steps with B in place of the inverse Hessian, mended by a rank-two update each time."""
    evaluate = partial(objective, hessian=False)
    here, previous = evaluate(w), 0.0
    caution = max(4, len(w) / 4)  # stopping too soon costs a Hessian, which is dearer as M grows
    for _ in range(min(max_iter, 30)):
        record.add(w, here.error)
        step = -B @ here.gradient
        decrement = -here.gradient @ step
        if decrement**2 <= tol * here.error * previous / caution:  # at this rate, the last step
            return w + step
        moved = _backtrack(evaluate, w, step, here.error, decrement)
        if moved is None:
            break
        s, change = moved[0] - w, moved[1].gradient - here.gradient
        (w, here), previous = moved, decrement
        if not (curvature := s @ change) > 0:
            break
        u = B @ change / curvature
        half = np.outer(s, (1 + change @ u) / (2 * curvature) * s - u)
        B = B + half + half.T
    return w
