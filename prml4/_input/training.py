"""A table, its labels and its sample weights, read together for a fit."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._exceptions import listing, warn
from ..core._arrays import Array, Matrix, Vector, counts_or_ones
from .arrays import as_array, read_sample_weight
from .cells import TableLike
from .labels import LabelsLike, class_numbers, read_labels
from .tables import PLAIN, Accepts, Table, read_table

MAX_CLASSES = 1000


@dataclass(frozen=True)
class Training:
    """The data of a fit: a table, its rows' class numbers t, and their positive sample weights.

    `counts` is None if each row counts once, which lets the common case skip a multiplication.
    """

    table: Table
    t: Array
    classes: Array
    counts: Vector | None

    @property
    def X(self) -> Matrix:
        return self.table.X

    @property
    def row_weights(self) -> Vector:
        """The sample weights (N,), which are all ones if `counts` is None."""
        return counts_or_ones(self.counts, len(self.t))

    @property
    def total(self) -> float:
        """The number of rows or, with sample weights, their sum."""
        return len(self.t) if self.counts is None else float(self.counts.sum())


def read_training(
    X: TableLike, y: LabelsLike, sample_weight: ArrayLike | None, accepts: Accepts = PLAIN
) -> Training:
    table = read_table(X, accepts)
    rows, t, classes, counts = read_targets(y, sample_weight, table.shape[0])
    table = table if rows is None else table.take(rows)
    table.warn_of_categories()
    return Training(table, t, classes, counts)


def read_targets(
    y: LabelsLike, sample_weight: ArrayLike | None, N: int
) -> tuple[Array | None, Array, Array, Vector | None]:
    """The rows that count, or None for all, and their class numbers, classes and weights."""
    is_clean = type(y) is np.ndarray and y.dtype.kind in "iU" and y.shape == (N,)
    labels = np.asarray(y) if is_clean else read_labels(y, N)
    counts, rows = read_sample_weight(sample_weight, N), None
    if counts is not None and not counts.all():  # a row of weight zero is a row left out
        rows = np.flatnonzero(counts)
        labels, counts = labels[rows], counts[rows]
    classes = _find_classes(labels)
    if classes.dtype.kind == "U" and not all(label.strip() for label in classes.tolist()):
        read_labels(y, N)  # it names the row of the blank
    is_numbered = labels.dtype == np.intp and classes[0] == 0 and classes[-1] == len(classes) - 1
    return rows, labels if is_numbered else np.searchsorted(classes, labels), classes, counts


def read_batch(
    table: Table,
    y: LabelsLike,
    sample_weight: ArrayLike | None,
    classes: LabelsLike | None,
    known: Array | None,
) -> Training:
    """Rows for `partial_fit`. The classes are those `known`, or else those given, or else y's."""
    N = table.shape[0]
    labels = read_labels(y, N)
    named = labels if classes is None else read_labels(classes, as_array(classes, "classes").size)
    if known is None:
        if len(np.unique(named)) == 1:
            raise ValueError(
                f"The first batch names only one class, {listing(named[:1])}. Give partial_fit "
                "all the classes, as in classes=[0, 1]."
            )
        # `_find_classes` takes many labels that each occur once for ids, so repeat the list.
        known = _find_classes(named if classes is None else np.repeat(named, 2))
    elif classes is not None and set(named.tolist()) != set(known.tolist()):
        raise ValueError(
            f"classes is {listing(named)}, but the earlier batches had {listing(known)}. Call fit "
            "to start again."
        )
    table.warn_of_categories()
    t = class_numbers(labels, known.tolist())
    counts = read_sample_weight(sample_weight, N)
    if counts is None:
        return Training(table, t, known, None)
    rows = np.flatnonzero(counts)
    return Training(table.take(rows), t[rows], known, counts[rows])


def _find_classes(labels: Array) -> Array:
    """The distinct labels, sorted. Counting and hashing are quicker than a sort of every row."""
    if labels.dtype.kind == "i" and labels.min() >= 0 and labels.max() < MAX_CLASSES:
        classes = np.flatnonzero(np.bincount(labels)).astype(labels.dtype)
    elif labels.dtype.kind in "OUS":
        classes = np.unique(np.array(list(set(labels.tolist())), labels.dtype))
    else:
        classes = np.unique(labels)
    K, N = len(classes), len(labels)
    if K == 1:
        raise ValueError(
            f"y has only one class, {listing(classes)}, among the rows that count. A classifier "
            "needs examples of at least two."
        )
    if K > MAX_CLASSES or (K > 10 and 2 * K > N):
        raise ValueError(
            f"y has {K} different labels in {N} rows, like a column of ids or measurements. The "
            f"limit is {MAX_CLASSES} classes and, above 10, one class for every two rows. Pass "
            "the column that holds the classes, or merge rare ones."
        )
    warn_of_lookalikes(classes, "labels")
    return classes


def warn_of_lookalikes(values: Array, what: str, where: str = "") -> None:
    """Show the labels or categories that differ from another only in case or spaces."""
    if values.dtype.kind not in "OU":
        return
    keys = {v: "".join(v.split()).casefold() for v in values.tolist() if isinstance(v, str)}
    spellings = Counter(keys.values())
    alike = [value for value, key in keys.items() if spellings[key] > 1]
    if alike:
        warn(
            f"The {what} {listing(alike)}{where} differ only in case or spaces, and count as "
            "different. If they are the same, clean them with str.lower() and "
            "str.replace(' ', '').",
            UserWarning,
        )
