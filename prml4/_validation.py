"""The one path by which users' tables, labels and weights become arrays."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from ._exceptions import listing, scikit_learn_class, warn
from .core._arrays import EPSILON, Array, Matrix, Vector

MAX_CLASSES = 1000
MAX_MAGNITUDE = 1e100


@dataclass(frozen=True)
class Table:
    """Inputs as float64, with what is needed to name a cell and to know its rounding."""

    X: Matrix
    names: list[Any] | None = None
    index: Any = None
    resolution: float = 8 * EPSILON

    def columns(self, numbers: Iterable[Any]) -> str:
        named = [int(j) if self.names is None else self.names[j] for j in numbers]
        return f"column{'s' * (len(named) > 1)} {listing(named)}"

    def row(self, n: Any) -> str:
        relabelled = self.index is not None and str(self.index[n]) != str(n)
        return f"row {n}" + (f" (index {listing([self.index[n]])})" if relabelled else "")

    def refuse(self, bad: Array, remedy: str, columns: Array | None = None) -> None:
        """Raise for the first True in `bad`, a mask over all the columns or the given ones."""
        if bad.any():
            n, j = np.unravel_index(bad.argmax(), bad.shape)
            j = j if columns is None else columns[j]
            value = "a missing value (NaN)" if np.isnan(self.X[n, j]) else f"{self.X[n, j]:.15g}"
            raise ValueError(f"X has {value} in {self.columns([j])}, {self.row(n)}. {remedy}")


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


def read_table(X: Any, allow_missing: bool = False) -> Table:
    if isinstance(X, Table):
        return X
    if hasattr(type(X), "nnz"):
        raise TypeError("Sparse input is not supported. Pass X.toarray().")
    frame = hasattr(X, "iloc") and X.ndim == 2
    mixed = frame and len(set(X.dtypes)) > 1
    cells = X if mixed else _as_array(X, "X")
    _require_table_shape(cells.shape)
    names = list(X.columns) if hasattr(X, "columns") else None
    table = Table(cells, names, X.index if frame else None)
    dtypes = set(X.dtypes) if frame else {cells.dtype}
    if any(str(dtype).lower() == "float32" for dtype in dtypes):
        table = replace(table, resolution=float(np.finfo(np.float32).eps))
    if not mixed and cells.dtype.kind in "biuf":
        values = cells.astype(float, copy=False)
    else:
        values = np.empty(cells.shape)
        for j in range(cells.shape[1]):
            values[:, j] = _numbers(np.asarray(X.iloc[:, j]) if frame else cells[:, j], j, table)
    table = replace(table, X=values)
    if not _sum_of_squares(values) < MAX_MAGNITUDE**2:  # one quick pass clears ordinary data
        if not allow_missing:
            table.refuse(
                np.isnan(values),
                "Drop the row or fill the value in, or see missing='marginalize' in NaiveBayes "
                "and GaussianClassifier.",
            )
        table.refuse(
            np.abs(values) > MAX_MAGNITUDE,
            f"Values must be finite and at most {MAX_MAGNITUDE:g} in size: mend or rescale them.",
        )
    return table


def read_training(X: Any, y: Any, sample_weight: Any, allow_missing: bool = False) -> Training:
    table = read_table(X, allow_missing)
    labels = read_labels(y, len(table.X))
    counts = read_sample_weight(sample_weight, len(table.X))
    if counts is not None and not counts.all():  # a row of weight zero is a row left out
        rows = np.flatnonzero(counts)
        index = rows if table.index is None else table.index[rows]
        table = replace(table, X=table.X[rows], index=index)
        labels, counts = labels[rows], counts[rows]
    classes, t = _encode(labels)
    return Training(table, t, classes, counts)


def read_labels(y: Any, N: int) -> Array:
    if y is None:
        raise ValueError("A classifier requires y to be passed, but the target y is None.")
    labels = _as_array(y, "y")
    if labels.shape == (N, 1):
        warn(
            "A column-vector y was passed when a 1d array was expected. Pass y of shape (N,).",
            scikit_learn_class("DataConversionWarning", UserWarning),
        )
        labels = labels[:, 0]
    if labels.shape != (N,):
        raise ValueError(
            f"X has {N} rows, but y has shape {labels.shape}. Give one label for each row."
        )
    if labels.dtype.kind == "b":  # a True may be stored as any byte but 0, and those sort apart
        return labels.view(np.uint8) > 0
    if labels.dtype.kind in "iu":
        return labels
    if labels.dtype.kind != "f":
        values = labels.tolist()
        distinct = set(values)
        if any(map(_is_missing_label, distinct)):
            _refuse_missing_label(next(n for n, v in enumerate(values) if _is_missing_label(v)))
        if all(isinstance(value, str | bytes) for value in distinct):
            return labels if hasattr(y, "dtype") else np.array(values)
        if not all(map(_is_number, distinct)):
            raise ValueError(
                f"Unknown label type: y holds {listing(sorted(distinct, key=str))}. Make the "
                "labels all text or all whole numbers."
            )
        labels = np.array(values)
    if labels.dtype.kind == "f":
        if np.isnan(labels).any():
            _refuse_missing_label(np.isnan(labels).argmax())
        if (bad := np.isinf(labels) | (labels != np.round(labels))).any():
            raise ValueError(
                f"Unknown label type: y is continuous ({labels[bad][0]:g} in row {bad.argmax()}), "
                "but a classifier needs classes. Cut the values into classes, or use regression."
            )
    return labels


def read_sample_weight(sample_weight: Any, N: int) -> Vector | None:
    if sample_weight is None:
        return None
    counts = read_array(sample_weight, "sample_weight", (N,))
    if counts.min() < 0:
        raise ValueError(
            f"sample_weight is negative in row {counts.argmin()}: {counts.min():g}. A weight "
            "counts how often its row occurs, so it must be zero or more."
        )
    if not counts.any():
        raise ValueError("Every sample weight is zero. At least two rows must count.")
    return counts


def read_array(values: Any, name: str, shape: tuple[int, ...]) -> Array:
    """An argument that must be finite numbers of a known shape."""
    try:
        array = _as_array(values, name).astype(float)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must hold numbers only, with none missing.") from None
    if array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}, but it must have shape {shape}.")
    if not np.isfinite(array).all():
        where = np.argwhere(~np.isfinite(array))[0]
        raise ValueError(f"{name} has NaN or infinity at position {listing(where)}.")
    return array


def _as_array(values: Any, name: str) -> Array:
    if type(values).__name__ == "MaskedArray":  # asarray would unmask it
        return np.where(values.mask, np.array(None), values.data)
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"The rows of {name} differ in length.") from None
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported, in {name}.")
    # From a list, NumPy turns every entry into text if one is.
    listed_text = array.dtype.kind in "US" and not hasattr(values, "dtype")
    return np.asarray(values, dtype=object) if listed_text else array


def _require_table_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2:
        raise ValueError(
            f"X must be a table (N, D), but has shape {shape}. Reshape your data: "
            "X.reshape(-1, 1) for one column, or X.reshape(1, -1) for one row."
        )
    if 0 in shape:
        what = "feature" if shape[0] else "sample"
        raise ValueError(f"X has 0 {what}(s) (shape={shape}) while a minimum of 1 is required.")


def _numbers(column: Array, j: int, table: Table) -> Array:
    """A column as numbers, with NaN where a value is missing."""
    if column.dtype.kind in "biuf":
        return column
    if column.dtype.kind in "mMc":
        raise ValueError(
            f"X has {column.dtype} values in {table.columns([j])}, {table.row(0)}: {column[0]}. "
            "Turn them into real numbers first, such as days since some date."
        )
    values = column.tolist()
    odd = [n for n, value in enumerate(values) if not _is_number(value) and not _is_missing(value)]
    if odd:
        # One bad cell makes pandas read a whole column as text. Show that cell.
        n = next((n for n in odd if not _spells_number(values[n])), odd[0])
        where = f"{table.columns([j])}, {table.row(n)}: {values[n]!r}"
        if isinstance(values[n], dict | list | tuple | set):
            raise TypeError(
                f"X has a {type(values[n]).__name__} in {where}. The argument must be a table in "
                "which no cell is a string or a container, only a number."
            )
        raise ValueError(
            f"X has text in {where}. Turn numbers into floats (pandas.read_csv takes decimal= and "
            "na_values=), and categories into 0/1 columns (pandas.get_dummies) or, for "
            "categorical naive Bayes, into integer codes."
        )
    return np.array([value if _is_number(value) else np.nan for value in values], dtype=float)


def _spells_number(value: Any) -> bool:
    try:
        float(value)
    except (TypeError, ValueError):
        return False
    return True


def _is_number(value: Any) -> bool:
    return isinstance(value, (float, int, np.bool_, Real, Decimal))


def _is_missing(value: Any) -> bool:
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def _is_missing_label(value: Any) -> bool:
    return _is_missing(value) or value != value or (isinstance(value, str) and not value.strip())


def _refuse_missing_label(n: Any) -> None:
    raise ValueError(f"y has a missing label (NaN, None or blank) in row {n}. Drop that row.")


def _sum_of_squares(X: Matrix) -> float:
    with np.errstate(all="ignore"):
        if X.flags.forc:
            return float(np.dot(X.ravel("K"), X.ravel("K")))
        return float(np.einsum("nd,nd->", X, X))


def _encode(labels: Array) -> tuple[Array, Array]:
    """The sorted classes, and each row's place among them."""
    N, text = len(labels), labels.dtype.kind in "OUS"
    if labels.dtype.kind == "i" and labels.min() >= 0 and labels.max() < MAX_CLASSES:
        classes = np.flatnonzero(np.bincount(labels)).astype(labels.dtype)  # quicker than a sort
    else:
        classes = np.unique(np.array(list(set(labels.tolist())), labels.dtype) if text else labels)
    K = len(classes)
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
    if alike := _lookalikes(classes):
        warn(
            f"The labels {listing(alike)} differ only in case or spaces, and count as different "
            "classes. If they are the same, clean them with str.strip() and str.lower().",
            UserWarning,
        )
    already_numbered = labels.dtype == np.intp and classes[0] == 0 and classes[-1] == K - 1
    return classes, labels if already_numbered else np.searchsorted(classes, labels)


def _lookalikes(classes: Array) -> list[str]:
    """The labels that differ from another only in case or spaces."""
    keys = {c: "".join(c.split()).casefold() for c in classes.tolist() if isinstance(c, str)}
    spellings = list(keys.values())
    return [label for label, key in keys.items() if spellings.count(key) > 1]
