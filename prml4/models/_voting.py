"""Section 4.1.2: K classes from two-class classifiers."""

import copy
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from .._estimator import Estimator
from .._validation import Table, Training
from ..core._arrays import Array, Matrix
from ._base import Classifier
from ._least_squares import LeastSquaresClassifier


class _Voting(Classifier):
    estimators_: list[Any]

    def __init__(self, *, estimator: Any = None) -> None:
        self.estimator = estimator

    def votes(self, X: Any) -> Matrix:
        """How many of the two-class classifiers choose each class: (N, K)."""
        return self._count(self._opinions(self._read(X)))

    def undecided(self, X: Any) -> Array:
        """A mask (N,) of the rows on which no class has more votes than every other."""
        votes = np.sort(self.votes(X), axis=1)
        return votes[:, -1] == votes[:, -2]

    def _fit_one(self, data: Training, rows: Array | slice, labels: Array) -> Any:
        model = (
            LeastSquaresClassifier() if self.estimator is None else copy.deepcopy(self.estimator)
        )
        if isinstance(model, type) or not hasattr(model, "decision_function"):
            raise ValueError(f"estimator must be a classifier like Perceptron(), not {model!r}.")
        table = replace(data.table, X=data.X[rows], index=None)
        weights = {} if data.counts is None else {"sample_weight": data.counts[rows]}
        return model.fit(_for(model, table), labels[rows], **weights)

    def _opinions(self, table: Table) -> Matrix:
        return np.column_stack([m.decision_function(_for(m, table)) for m in self.estimators_])

    def _count(self, opinions: Matrix) -> Matrix:
        raise NotImplementedError


class OneVsRest(_Voting):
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
    >>> model = OneVsRest().fit([[0, 0], [1, 0], [0, 1]], ["a", "b", "c"])
    >>> model.votes([[0.3, 0.3], [0.9, 0.0]]).tolist()
    [[0, 0, 0], [0, 1, 0]]
    """

    def _fit(self, data: Training) -> None:
        K = len(data.classes)
        self.estimators_ = [self._fit_one(data, slice(None), data.t == k) for k in range(K)]

    def _count(self, opinions: Matrix) -> Matrix:
        return (opinions > 0).astype(int)

    def _scores(self, table: Table) -> Array:
        a = self._opinions(table)
        return (a[:, 1] - a[:, 0]) / 2 if a.shape[1] == 2 else a


class OneVsOne(_Voting):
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
    >>> OneVsOne().fit([[0], [1], [2]], ["a", "b", "c"]).votes([[0.8]]).tolist()
    [[1, 2, 0]]
    """

    def _fit(self, data: Training) -> None:
        pairs = list(combinations(range(len(data.classes)), 2))
        labels = data.classes[data.t]
        self.estimators_ = [self._fit_one(data, np.isin(data.t, pair), labels) for pair in pairs]
        self._first, self._second = np.eye(len(data.classes), dtype=int)[np.transpose(pairs)]

    def _count(self, opinions: Matrix) -> Matrix:
        return (opinions > 0) @ self._second + (opinions <= 0) @ self._first

    def _scores(self, table: Table) -> Array:
        opinions = self._opinions(table)
        if len(self.classes_) == 2:
            return opinions[:, 0]
        total = opinions @ (self._second - self._first)
        return self._count(opinions) + total / (1 + np.abs(total)) / 3  # too small to outvote


def _for(model: Any, table: Table) -> Any:
    """Our own estimators take the table, so that their messages can name its columns."""
    return table if isinstance(model, Estimator) else table.X
