"""Three ways to minimise an error. Each returns its path."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, Matrix, Vector, solve_positive
from ._seeds import Seed, generator
from .objectives import Evaluation, RowSum
from .path import Path, Recorder

__all__ = [
    "Iterate",
    "Result",
    "backtrack",
    "gradient_descent",
    "newton",
    "newton_iterates",
    "newton_step",
    "sgd",
]

Function: TypeAlias = Callable[[Vector], Evaluation]

ROUNDING = 1e-11  # the share of a value that rounding may have made
MOST_HALVINGS = 100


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


class Iterate(NamedTuple):
    """Weights, the error there, the next step, and twice the fall that the step promises."""

    weights: Vector
    error: float
    gradient: Vector
    hessian: Matrix
    step: Vector
    decrement: float

    def is_last(self, previous: float, tol: float) -> bool:
        """Whether the decrement is under `tol` times the error, or has stalled in its rounding.

        The decrement is g^T H^-1 g, and `previous` is that of the step before.
        """
        if self.decrement < previous:
            return self.decrement <= tol * abs(self.error)
        moves = np.abs(self.step).max() > ROUNDING * np.abs(self.weights).max()
        return self.decrement <= max(tol, ROUNDING) * abs(self.error) or not moves


def newton_step(gradient: Vector, hessian: Matrix) -> Vector:
    """-H^-1 g. If H is not positive definite, a step that still goes downhill."""
    return -solve_positive(hessian, gradient)  # (4.92)


def newton_iterates(objective: Function, w: Vector, line_search: bool = True) -> Iterator[Iterate]:
    """Newton's method from w, for as long as the caller wants it and the error can fall."""
    here = objective(w)
    while True:
        step = newton_step(here.gradient, here.hessian)
        decrement = -float(here.gradient @ step)
        yield Iterate(w, *here, step, decrement)
        moved = backtrack(objective, w, step, here.error if line_search else np.inf, decrement)
        if moved is None:
            return
        w, here = moved


def backtrack(
    objective: Function, w: Vector, step: Vector, error: float, decrement: float
) -> tuple[Vector, Evaluation] | None:
    """Halve the step until the error falls by a little of what was promised (Armijo's rule)."""
    length = 1.0
    for _ in range(MOST_HALVINGS):
        trial = w + length * step
        there = evaluate_quietly(objective, trial)
        if is_below(there.error, error - 1e-4 * length * decrement):
            return trial, there
        length /= 2
    return None


def evaluate_quietly(objective: Function, w: Vector) -> Evaluation:
    """A step too far may overflow. It is then rejected, so that needs no warning."""
    with np.errstate(all="ignore"):
        return objective(w)


def is_below(error: float, target: float) -> bool:
    """error < target, forgiving the rounding that near a minimum is larger than any gain."""
    return error < target + ROUNDING * abs(target) + 1e-300


def newton(
    objective: Function,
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
    record, previous = Recorder(verbose), np.inf
    for here in newton_iterates(objective, np.array(w0, dtype=float).ravel(), line_search):
        record.add(here.weights, here.error)
        converged, previous = bool(here.is_last(previous, tol)), here.decrement
        if converged or record.n_iter == max_iter or here.error < low_enough:
            break
    return Result(here.weights, here.error, here.gradient, here.hessian, converged, record.path())


def gradient_descent(
    objective: Function,
    w0: ArrayLike,
    *,
    learning_rate: float,
    tol: float = 1e-8,
    max_iter: int = 10_000,
    verbose: bool = False,
) -> Result:
    """Batch gradient descent on the mean error, until no entry of its gradient exceeds `tol`.

    A plain function has no rows to average over, and counts as one row.
    """
    E = _as_sum(objective, w0)
    N = E.total_weight

    def step(w: Vector, here: Evaluation) -> Vector:
        return w - learning_rate * here.gradient / N  # every weight moves at once

    return _descend(E, w0, step, tol, max_iter, verbose)


def sgd(
    objective: Function,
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
    E, rng = _as_sum(objective, w0), generator(random_state)
    N, n_batches = E.total_weight, -(-E.n_rows // batch_size)
    rate, before = learning_rate, np.inf

    def epoch(w: Vector, here: Evaluation) -> Vector:
        nonlocal rate, before
        rate = min(1.2 * rate, learning_rate) if here.error < before else rate / 2
        before, total = here.error, np.zeros_like(w)
        for rows in np.array_split(rng.permutation(E.n_rows), n_batches):
            gradient = n_batches * E.data_error(w, rows, False).gradient + E.penalty(w)[1]
            w = w - rate * gradient / N
            total += w
        return min(w, total / n_batches, key=E.error)  # a mean of many is less noisy

    return _descend(E, w0, epoch, tol, max_iter, verbose)


class _OneRow(RowSum):
    def __init__(self, function: Function, M: int) -> None:
        super().__init__((M,), 1, None, None)
        self._function = function

    def data_error(self, w: Vector, rows: slice | Array, hessian: bool) -> Evaluation:
        return self._function(w)


def _as_sum(objective: Function, w0: ArrayLike) -> RowSum:
    return objective if isinstance(objective, RowSum) else _OneRow(objective, np.size(w0))


def _descend(
    objective: RowSum,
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
