"""Section 4.1.7."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..._exceptions import ConvergenceWarning, warn
from ..._input import LabelsLike, TableLike
from ..._sklearn.estimator import State
from ..._sklearn.fitted import from_result
from ..._sklearn.parameters import require_flag, require_number, require_seed
from ..._solvers.blocks import row_blocks
from ...core._arrays import Array, Matrix, Vector
from ...core._seeds import Seed, generator
from ...core.path import Path, Recorder
from ...core.perceptron import perceptron_criterion, perceptron_epoch
from ..base import Linear, read_and_learn, read_weights

_TRIED_MARGINS = 2**18  # the most margins that an epoch computes to find its best weights


class Updates(NamedTuple):
    """The row (n,) of each mistake, and the weights (n + 1, D + 1) at the start and after each."""

    rows: Array
    weights: Matrix


@dataclass(frozen=True)
class Run:
    """The record of a perceptron's training, which its fitted attributes read."""

    converged: bool
    n_iter: int
    n_updates: int
    path: Path
    updates: Updates | None


class _Epoch(NamedTuple):
    """The record of one pass: its number of updates, a sample of their weights, and any log."""

    n_updates: int
    tried: list[Vector]
    recorded: list[tuple[int, Vector]]


@dataclass(kw_only=True, eq=False, repr=False)
class Perceptron(Linear):
    """Rosenblatt's perceptron. It stops after an epoch with no mistake, and warns if none comes.

    Parameters
    ----------
    learning_rate : the step of (4.55); from zero weights it changes only their scale
    max_epochs : how many passes over the rows to allow
    shuffle, random_state : whether each pass takes a new random order, and its seed
    record_updates : keep every update in ``updates_``. Each is a training row, also in a pickle
    verbose : print the criterion as the epochs pass

    Attributes
    ----------
    weights_ : (D + 1,), bias first. Without convergence, those seen to make the fewest mistakes
    coef_, intercept_ : (1, D) and (1,). You may change these three
    converged_, n_iter_, n_updates_ : whether it stopped by itself, its epochs and its updates
    path_ : the weights and the criterion (4.54) after each epoch. Steps of the weights give away
        training rows, so in a pickle the weights are NaN, unless you set `record_updates`
    updates_ : on request, ``rows`` (n,) and ``weights`` (n + 1, D + 1), from the start

    Examples
    --------
    >>> from prml4 import Perceptron
    >>> Perceptron().fit([[-1], [2]], ["no", "yes"]).weights_.tolist()
    [-1.0, 1.0]
    """

    learning_rate: float = 1.0
    max_epochs: int = 1000
    shuffle: bool = False
    random_state: Seed = None
    record_updates: bool = False
    verbose: bool = False

    converged_ = from_result[bool]("converged")
    n_iter_ = from_result[int]("n_iter")
    n_updates_ = from_result[int]("n_updates")
    path_ = from_result[Path]("path")
    updates_ = from_result[Updates]("updates", optional=True)
    _two_classes_only = True

    def fit(  # type: ignore[override]
        self, X: TableLike, y: LabelsLike, *, initial_weights: ArrayLike | None = None
    ) -> Perceptron:
        """Learn from X (N, D) and two-class labels y (N,), from zero or from the given weights."""
        return read_and_learn(self, X, y, None, initial_weights)

    def learn(
        self, X: Matrix, t: Array, counts: Vector | None, initial_weights: ArrayLike | None = None
    ) -> None:
        """Run epochs until one makes no mistake, and meanwhile keep the best weights seen."""
        w = np.zeros(X.shape[1] + 1)
        if initial_weights is not None:
            w = read_weights(self, initial_weights, "initial_weights", one_vector=True)
        start, rng, record = w, generator(self.random_state), Recorder(self.verbose)
        criterion, fewest_mistakes, best = _review(X, t, [w])
        record.add(w, criterion)
        n_updates, recorded = 0, []
        for _ in range(self.max_epochs):
            epoch = self._epoch(X, t, w, rng)
            if not epoch.n_updates:
                record.add(w, 0.0)
                break
            w = epoch.tried[-1]
            n_updates += epoch.n_updates
            recorded += epoch.recorded
            criterion, mistakes, rival = _review(X, t, epoch.tried)
            record.add(w, criterion)
            if mistakes < fewest_mistakes:
                fewest_mistakes, best = mistakes, rival

        converged = not epoch.n_updates
        updates = _as_updates(start, recorded) if self.record_updates else None
        self._result = Run(converged, record.n_iter, n_updates, record.path(), updates)
        self.weights_ = w if converged else best
        if not converged:
            warn(
                f"The perceptron still made mistakes in epoch {record.n_iter}. It keeps the best "
                f"weights seen, which get {fewest_mistakes} of {len(t)} rows wrong. Either no "
                "plane separates the classes (use LogisticRegression), or the margin is thin "
                "(standardise the columns, or raise max_epochs).",
                ConvergenceWarning,
            )

    def __getstate__(self) -> State:
        state = super().__getstate__()
        run = state.get("_result")
        if run is not None and run.updates is None:
            hidden = np.full_like(run.path.weights, np.nan)
            state["_result"] = replace(run, path=replace(run.path, weights=hidden))
        return state

    def _check_parameters(self) -> None:
        require_number("learning_rate", self.learning_rate, positive=True)
        require_number("max_epochs", self.max_epochs, positive=True, whole=True)
        require_flag("shuffle", self.shuffle)
        require_flag("record_updates", self.record_updates)
        require_seed(self.random_state)

    def _epoch(self, X: Matrix, t: Array, w: Vector, rng: np.random.Generator) -> _Epoch:
        order = rng.permutation(len(t)) if self.shuffle else None
        budget = max(2, _TRIED_MARGINS // len(t))
        n_updates, tried, recorded = 0, [], []
        for rows, Phi, signs in _design_blocks(X, t, order):
            updates = list(perceptron_epoch(Phi, signs, w, self.learning_rate))
            if not updates:
                continue
            n_updates += len(updates)
            tried += _thinned([weights for _, weights in updates], budget)
            w = tried[-1]
            if self.record_updates:
                numbers = np.arange(len(t))[rows]
                recorded += [(numbers[n], weights) for n, weights in updates]
        return _Epoch(n_updates, _thinned(tried, budget) if tried else [], recorded)


def _design_blocks(
    X: Matrix, t: Array, order: Array | None = None
) -> Iterator[tuple[slice | Array, Matrix, Vector]]:
    """The rows a block at a time, to spare a copy of X: which rows, Phi, and t as +1 or -1."""
    for block in row_blocks(*X.shape):
        rows = block if order is None else order[block]
        signs = 2.0 * t[rows] - 1
        yield rows, np.column_stack([np.ones(len(signs)), X[rows]]), signs


def _thinned(weights: list[Vector], budget: int) -> list[Vector]:
    """At most `budget` of the weights, evenly spaced, the last among them."""
    stride = math.ceil(len(weights) / budget)
    first = (len(weights) - 1) % stride
    return weights[first::stride]


def _review(X: Matrix, t: Array, weights: list[Vector]) -> tuple[float, int, Vector]:
    """The last candidate's criterion, the fewest mistakes, and the latest weights to make them."""
    W = np.array(weights[::-1])
    criterion, mistakes = 0.0, np.zeros(len(W), dtype=int)
    for _, Phi, signs in _design_blocks(X, t):
        criterion += perceptron_criterion(Phi, signs, W[0])
        mistakes += np.count_nonzero(W @ Phi.T * signs <= 0, axis=1)
    return criterion, int(mistakes.min()), W[mistakes.argmin()]


def _as_updates(start: Vector, recorded: list[tuple[int, Vector]]) -> Updates:
    rows = np.array([row for row, _ in recorded], dtype=int)
    return Updates(rows, np.array([start, *(weights for _, weights in recorded)]))
