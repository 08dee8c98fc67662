"""A table, its labels and its sample weights, read together for a fit."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..core._arrays import Array, Matrix, Vector
from .arrays import read_sample_weight
from .cells import TableLike
from .labels import LabelsLike, encode, read_labels
from .tables import DENSE_REMEDY, Table, read_table


@dataclass(frozen=True)
class Training:
    """A table with class numbers t and positive sample weights, or None for all ones."""

    table: Table
    t: Array
    classes: Array
    counts: Vector | None

    @property
    def X(self) -> Matrix:
        return self.table.X

    @property
    def total(self) -> float:
        return len(self.t) if self.counts is None else float(self.counts.sum())


def read_training(
    X: TableLike,
    y: LabelsLike,
    sample_weight: ArrayLike | None,
    allow_missing: bool = False,
    allow_sparse: bool = False,
    sparse_remedy: str = DENSE_REMEDY,
) -> Training:
    table = read_table(X, allow_missing, allow_sparse, sparse_remedy)
    rows, t, classes, counts = read_targets(y, sample_weight, table.shape[0])
    table = table if rows is None else table.take(rows)
    table.warn_of_categories()
    return Training(table, t, classes, counts)


def read_targets(
    y: LabelsLike, sample_weight: ArrayLike | None, N: int
) -> tuple[Array | None, Array, Array, Vector | None]:
    """The rows that count, or None for all, and their class numbers, classes and weights."""
    rows, labels, counts = None, read_labels(y, N), read_sample_weight(sample_weight, N)
    if counts is not None and not counts.all():  # a row of weight zero is a row left out
        rows = np.flatnonzero(counts)
        labels, counts = labels[rows], counts[rows]
    classes, t = encode(labels)
    return rows, t, classes, counts
