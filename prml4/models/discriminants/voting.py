"""Section 4.1.2: K classes from two-class classifiers."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..._input import (
    Accepts,
    Cells,
    Label,
    LabelsLike,
    Table,
    TableLike,
    is_sparse,
    read_cells,
    read_table,
    read_targets,
    take_rows,
)
from ..._sklearn.estimator import remember_columns, require_same_columns
from ..._sklearn.fitted import derived, refitting
from ...core._arrays import Array, Matrix, Vector
from ..base import Classifier, as_decision
from .least_squares import LeastSquaresClassifier

Self = TypeVar("Self", bound="Voting")


class TwoClassModel(Protocol):
    def fit(self, X: Any, y: Any, /) -> object: ...

    def decision_function(self, X: Any, /) -> ArrayLike: ...


@dataclass(kw_only=True, eq=False, repr=False)
class Voting(Classifier):
    """The base of the classifiers that combine copies of a two-class estimator.

    That estimator reads the inputs itself, so `learn` and `scores` get X as the user gave it.
    """

    estimator: TwoClassModel | None = None

    def fit(
        self: Self, X: TableLike, y: LabelsLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Fit copies of the estimator, each to its rows of X as they came."""
        with refitting(self):
            self._check_parameters()
            outline = _outline(X)
            N = outline.shape[0]
            kept, t, self.classes_, counts = read_targets(y, sample_weight, N)
            if kept is not None:  # X keeps its rows of weight zero, so that messages count right
                t, counts = _spread(t, kept, N), _spread(counts, kept, N)
            remember_columns(self, outline)
            self.learn(X, t, counts)
        return self

    def learn(self, X: TableLike, t: Array, counts: Vector | None) -> None:
        """Fit a copy of the estimator to each two-class problem."""
        model = self._model()
        X = _for_model(X, model)
        counted = np.arange(len(t)) if counts is None else np.flatnonzero(counts)
        self._estimators = []
        for rows, labels in self._contests(t, counted):
            part = X if len(rows) == len(t) else take_rows(X, rows)
            weights = {} if counts is None else {"sample_weight": counts[rows]}
            self._estimators.append(copy.deepcopy(model).fit(part, labels, **weights))

    def scores(self, X: TableLike) -> Array:
        raise NotImplementedError

    def decision_function(self, X: TableLike) -> Array:
        """The `scores` (N, K). For two classes one score (N,), positive for ``classes_[1]``."""
        self._require_columns(X)
        return as_decision(self.scores(X))

    @derived
    def estimators_(self) -> list[Any]:
        """The fitted two-class classifiers."""
        return self._estimators

    def votes(self, X: TableLike) -> Matrix:
        """How many of the two-class classifiers choose each class: (N, K)."""
        self._require_columns(X)
        return self._poll(X)[0]

    def undecided(self, X: TableLike) -> Array:
        """A mask (N,) of the rows on which no class has more votes than every other."""
        votes = np.sort(self.votes(X), axis=1)
        return votes[:, -1] == votes[:, -2]

    def __sklearn_tags__(self) -> Any:
        tags, model = super().__sklearn_tags__(), self._model()
        if hasattr(model, "__sklearn_tags__"):
            tags.input_tags = model.__sklearn_tags__().input_tags
        return tags

    def _check_parameters(self) -> None:
        model = self._model()
        if isinstance(model, type) or not hasattr(model, "decision_function"):
            raise ValueError(f"estimator must be a classifier like Perceptron(), not {model!r}.")

    def _model(self) -> Any:
        return LeastSquaresClassifier() if self.estimator is None else self.estimator

    def _require_columns(self, X: TableLike) -> None:
        self._require_fitted()
        require_same_columns(self, _outline(X))

    def _poll(self, X: TableLike) -> tuple[Matrix, Matrix]:
        """Each class's votes (N, K), and its summed scores (N, K)."""
        shape = _outline(X).shape[0], len(self.classes_)
        votes, scores = np.zeros(shape, dtype=int, order="F"), np.zeros(shape, order="F")
        self._count(_for_model(X, self.estimators_[0]), votes, scores)
        return votes, scores

    def _contests(self, t: Array, counted: Array) -> Iterator[tuple[Array, Array]]:
        """The rows, out of those `counted`, and the labels of each two-class problem."""
        raise NotImplementedError

    def _count(self, X: TableLike, votes: Matrix, scores: Matrix) -> None:
        raise NotImplementedError


class OneVsRest(Voting):
    """A classifier for each class against all the others.

    Where none or several claim a point, it is `undecided`, and `predict` takes the highest score.

    Parameters
    ----------
    estimator : a two-class classifier to copy, or None for least squares

    Attributes
    ----------
    estimators_ : the K fitted classifiers, in the order of ``classes_``

    Examples
    --------
    >>> from prml4 import OneVsRest
    >>> model = OneVsRest().fit([[0, 0], [1, 0], [0, 1]], ["a", "b", "c"])
    >>> model.votes([[0.3, 0.3], [0.9, 0.0]]).tolist()
    [[0, 0, 0], [0, 1, 0]]
    """

    def scores(self, X: TableLike) -> Array:
        """Each classifier's score (N, K). For two classes, the mean of their two opinions (N,)."""
        return _led_by_votes(*self._poll(X))

    def _contests(self, t: Array, counted: Array) -> Iterator[tuple[Array, Array]]:
        return ((counted, t[counted] == k) for k in range(len(self.classes_)))

    def _count(self, X: TableLike, votes: Matrix, scores: Matrix) -> None:
        for k, model in enumerate(self.estimators_):
            votes[:, k], scores[:, k] = _opinion(model, X, True)


class OneVsOne(Voting):
    """A classifier for each pair of classes, and a vote among them.

    Where the vote is tied, a point is `undecided`, and `predict` takes the highest summed score.

    Parameters
    ----------
    estimator : a two-class classifier to copy, or None for least squares

    Attributes
    ----------
    estimators_ : the K (K - 1) / 2 fitted classifiers, each with its own two ``classes_``

    Examples
    --------
    >>> from prml4 import OneVsOne
    >>> OneVsOne().fit([[0], [1], [2]], ["a", "b", "c"]).votes([[0.8]]).tolist()
    [[1, 2, 0]]
    """

    def scores(self, X: TableLike) -> Array:
        """The votes (N, K), with the scores to break ties. For two classes, the one score (N,)."""
        votes, total = self._poll(X)
        if len(self.classes_) == 2:
            return _led_by_votes(votes, total)
        return votes + total / (1 + np.abs(total)) / 3  # too small to outvote

    def _contests(self, t: Array, counted: Array) -> Iterator[tuple[Array, Array]]:
        members = [counted[t[counted] == k] for k in range(len(self.classes_))]
        for pair in combinations(members, 2):
            rows = np.sort(np.concatenate(pair))
            yield rows, self.classes_[t[rows]]

    def _count(self, X: TableLike, votes: Matrix, scores: Matrix) -> None:
        pairs = combinations(range(len(self.classes_)), 2)
        for (j, k), model in zip(pairs, self.estimators_, strict=True):
            for_k, a = _opinion(model, X, self.classes_[k])
            a = np.clip(a, -1e300, 1e300)  # so that two certainties cancel, and give no NaN
            votes[:, k] += for_k
            votes[:, j] += ~for_k
            scores[:, k] += a
            scores[:, j] -= a


def _outline(X: TableLike) -> Cells | Table:
    """X as an object that has its shape and the names of its columns."""
    return read_table(X, Accepts(sparse=True)) if is_sparse(X) else read_cells(X)


def _for_model(X: TableLike, model: object) -> TableLike:
    """X in the form to pass to this model.

    Ours get the cells, so that their messages number the rows as in the whole table.
    """
    is_ours = type(model).__module__.startswith("prml4.")
    return read_cells(X) if is_ours and not is_sparse(X) else X


def _spread(values: Any, rows: Array, N: int) -> Array:
    """A vector (N,) with these values in these rows, and 0 in the others."""
    whole = np.zeros(N, values.dtype)
    whole[rows] = values
    return whole


def _led_by_votes(votes: Matrix, a: Matrix) -> Array:
    """The scores, capped so that the winner of the vote also has the highest score.

    A classifier whose threshold is not zero can otherwise vote one way and score the other.
    """
    leads = votes == votes.max(axis=1, keepdims=True)
    best = np.where(leads, a, -np.inf).max(axis=1, keepdims=True)
    a = np.where(leads | (a < best), a, np.nextafter(best, -np.inf))
    return as_decision(a) / 2 if a.shape[1] == 2 else a


def _opinion(model: Any, X: TableLike, label: Label) -> tuple[Array, Vector]:
    """Whether the model chooses the label, by its own threshold, and its score for it."""
    a = np.ravel(model.decision_function(X))
    return (np.ravel(model.predict(X)) == label if hasattr(model, "predict") else a > 0), a
