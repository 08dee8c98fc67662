"""Three ways to minimise an error. Each returns its path."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from ._arrays import Matrix, Seed, Vector, spaced_rows
from .objectives import Evaluation, _RowSum
from .path import Path, Recorder

__all__ = ["Result", "gradient_descent", "newton", "newton_step", "sgd"]

_ROUNDING = 1e-11  # the part of an error's value that rounding may have made


@dataclass(frozen=True)
class Result:
    """Where an optimiser stopped, and how it got there. Only `newton` gives a Hessian."""

    weights: Vector
    error: float
    gradient: Vector
    hessian: Matrix
    converged: bool
    path: Path

    @property
    def n_iter(self) -> int:
        """The number of steps taken, or of epochs for `sgd`."""
        return int(self.path.iterations[-1])


def newton_step(gradient: Vector, hessian: Matrix) -> Vector:
    """-H^-1 g. If H is not positive definite, a step that still goes downhill."""
    U, failed = lapack.dpotrf(hessian)
    if not failed and (U.diagonal() ** 2 > 1e-14 * hessian.diagonal()).all():
        return -lapack.dpotrs(U, gradient)[0]  # (4.92)
    # Make each curvature positive. Scaling first keeps the step independent of units.
    scale = np.sqrt(np.abs(hessian.diagonal()))
    scale[scale == 0] = 1
    curvatures, V = np.linalg.eigh(hessian / scale / scale[:, None])
    return -V @ ((gradient / scale) @ V / np.maximum(np.abs(curvatures), 1e-12)) / scale


def newton(
    objective: Callable[[Vector], Evaluation],
    w0: ArrayLike,
    *,
    line_search: bool = True,
    tol: float = 1e-18,
    max_iter: int = 100,
    low_enough: float = -np.inf,
    verbose: bool = False,
) -> Result:
    """Newton's method, until the decrement is below `tol` times the error or is all rounding.

    It also stops, unconverged, once the error is under `low_enough`.
    """
    w, record, previous = np.array(w0, dtype=float).ravel(), Recorder(verbose), np.inf
    here = objective(w)
    while True:
        record.add(w, here.error)
        step = newton_step(here.gradient, here.hessian)
        decrement = -float(here.gradient @ step)  # twice the fall that the quadratic promises
        converged = _has_converged(decrement, previous, here.error, tol)
        if converged or record.n_iter == max_iter or here.error < low_enough:
            break
        moved = _backtrack(objective, w, step, here.error if line_search else np.inf, decrement)
        if moved is None:
            break
        (w, here), previous = moved, decrement
    return Result(w, *here, converged, record.path())


def _has_converged(decrement: float, previous: float, error: float, tol: float) -> bool:
    stalled = previous <= decrement <= _ROUNDING * max(abs(error), 1)
    return bool(decrement <= tol * abs(error) or stalled)


def _backtrack(
    objective: Callable[[Vector], Evaluation], w: Vector, step: Vector, error: float, fall: float
) -> tuple[Vector, Evaluation] | None:
    """Halve the step until the error falls by a little of what was promised (Armijo's rule)."""
    with np.errstate(all="ignore"):  # a step too far may overflow; it is then rejected
        for halvings in range(100):
            length = 0.5**halvings
            trial = w + length * step
            there = objective(trial)
            if there.error < error - 1e-4 * length * fall + _ROUNDING * abs(error) + 1e-300:
                return trial, there
    return None


def gradient_descent(
    objective: _RowSum,
    w0: ArrayLike,
    *,
    learning_rate: float,
    tol: float = 1e-8,
    max_iter: int = 10_000,
    verbose: bool = False,
) -> Result:
    """Batch gradient descent on the mean error, until no entry of its gradient exceeds `tol`."""
    N = objective.total_weight

    def step(w: Vector, here: Evaluation) -> Vector:
        return w - learning_rate * here.gradient / N  # every weight moves at once

    return _descend(objective, w0, step, tol, max_iter, verbose)


def sgd(
    objective: _RowSum,
    w0: ArrayLike,
    *,
    learning_rate: float,
    batch_size: int = 32,
    tol: float = 1e-3,
    max_iter: int = 100,
    random_state: Seed = 0,
    verbose: bool = False,
) -> Result:
    """Stochastic gradient descent on the mean error, for at most `max_iter` epochs.

    An epoch ends on its last iterate or on their mean, whichever has less error. If the error
    rose, the rate is halved. Otherwise it grows back by a fifth, up to `learning_rate`.
    """
    rng = np.random.default_rng(random_state)
    N, total_weight = len(objective._t), objective.total_weight
    n_batches, rate, before = -(-N // batch_size), learning_rate, np.inf

    def epoch(w: Vector, here: Evaluation) -> Vector:
        nonlocal rate, before
        rate = min(1.2 * rate, learning_rate) if here.error < before else rate / 2
        before = here.error
        total = np.zeros_like(w)
        for rows in np.array_split(rng.permutation(N), n_batches):
            batch = objective._subset(rows, total_weight)
            w = w - rate * batch.gradient(w) * n_batches / total_weight
            total += w
        return min(w, total / n_batches, key=objective.error)  # a mean of many is less noisy

    return _descend(objective, w0, epoch, tol, max_iter, verbose)


def _safe_rate(objective: _RowSum, most_curvature: float, batch_size: int | None) -> float:
    """1 / L, where power iteration finds L, the most that the mean error can curve."""
    sample = objective._subset(spaced_rows(len(objective._t), 2048), objective.total_weight)
    Phi, M = sample._design(slice(None)), objective._M
    counts = 1.0 if sample._counts is None else sample._counts
    v = np.random.default_rng(0).standard_normal(M)
    for _ in range(30):
        v /= np.linalg.norm(v)
        v = most_curvature * (counts * (Phi @ v)) @ Phi + sample._penalty(v)[1]
    L = np.linalg.norm(v) / sample.total_weight
    # A batch curves more than the mean does, by its rows' squared length over their number.
    return float(1 / (L + (most_curvature * M / batch_size if batch_size else 0)))


def _descend(
    objective: _RowSum,
    w0: ArrayLike,
    advance: Callable[[Vector, Evaluation], Vector],
    tol: float,
    max_iter: int,
    verbose: bool,
) -> Result:
    w, record = np.array(w0, dtype=float).ravel(), Recorder(verbose)
    here, limit = objective(w, hessian=False), tol * objective.total_weight
    while True:
        record.add(w, here.error)
        converged = bool(np.abs(here.gradient).max() <= limit)
        if converged or record.n_iter == max_iter:
            break
        with np.errstate(all="ignore"):  # too large a rate overflows; stop just before that
            trial = advance(w, here)
            there = objective(trial, hessian=False)
        if not abs(there.error) < 1e100:
            break
        w, here = trial, there
    return Result(w, *here, converged, record.path())
