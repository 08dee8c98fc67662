"""Class labels, of any type that users give."""

from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .._exceptions import listing, scikit_learn_class, warn
from ..core._arrays import Array
from .arrays import as_array, is_missing, is_number

Label: TypeAlias = Hashable
LabelsLike: TypeAlias = ArrayLike | Sequence[Label]

MAX_CLASSES = 1000


def read_labels(y: LabelsLike | None, N: int) -> Array:
    if y is None:
        raise ValueError("A classifier requires y to be passed, but the target y is None.")
    labels = as_array(y, "y")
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
        if not all(map(is_number, distinct)):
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


def encode(labels: Array) -> tuple[Array, Array]:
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


def _is_missing_label(value: Any) -> bool:
    return is_missing(value) or value != value or (isinstance(value, str) and not value.strip())


def _refuse_missing_label(n: Any) -> None:
    raise ValueError(f"y has a missing label (NaN, None or blank) in row {n}. Drop that row.")


def _lookalikes(classes: Array) -> list[str]:
    """The labels that differ from another only in case or spaces."""
    keys = {c: "".join(c.split()).casefold() for c in classes.tolist() if isinstance(c, str)}
    spellings = list(keys.values())
    return [label for label, key in keys.items() if spellings.count(key) > 1]
