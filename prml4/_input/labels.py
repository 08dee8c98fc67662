"""Class labels, of any type that users give."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .._exceptions import listing, scikit_learn_class, warn
from ..core._arrays import Array
from .arrays import as_array, is_missing, is_number, require_single_values

Label: TypeAlias = Hashable
LabelsLike: TypeAlias = ArrayLike | Sequence[Label]


def as_labels(values: LabelsLike, name: str) -> Array:
    """A vector of labels with none missing. It keeps 1 apart from "1", and NaN from "nan"."""
    labels = as_array(values, name)
    if labels.ndim != 1:
        raise ValueError(f"{name} must be a vector of labels; got shape {labels.shape}.")
    if labels.dtype.kind == "b":  # a True may be stored as any byte but 0, and those sort apart
        return labels.view(np.uint8) > 0
    if labels.dtype.kind in "mM":
        labels = np.fromiter(labels, dtype=object)
    require_single_values(labels, name)
    if labels.dtype.kind == "O" or (labels.dtype.kind == "f" and np.isnan(labels).any()):
        _refuse_missing(labels, is_missing, name)
    return _typed_if_listed_text(labels, values)


def require_discrete(labels: Array, name: str) -> None:
    if labels.dtype.kind == "O" and any(map(is_number, set(labels))):
        labels = np.array([label if is_number(label) else 0 for label in labels], dtype=float)
    if labels.dtype.kind != "f":
        return
    continuous = np.isinf(labels) | (labels != labels.round())
    if continuous.any():
        raise ValueError(
            f"Unknown label type: {name} is continuous, but must hold class labels. It has "
            f"{labels[continuous][0]:g} in row {continuous.argmax()}. Cut the values into classes."
        )


def read_labels(y: LabelsLike | None, N: int) -> Array:
    """The labels for a classifier: one for each of N rows, all text or all whole numbers."""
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
    labels = as_labels(labels, "y")
    if labels.dtype.kind in "biuf":
        require_discrete(labels, "y")
        return labels
    distinct = set(labels.tolist())
    if any(all(isinstance(label, text) for label in distinct) for text in (str, bytes)):
        if any(map(_is_blank, distinct)):
            _refuse_missing(labels, _is_blank, "y")
        return _typed_if_listed_text(labels, y)
    if not all(map(is_number, distinct)):
        raise ValueError(
            f"Unknown label type: y holds {listing(sorted(distinct, key=str))}. Make the "
            "labels all text or all whole numbers."
        )
    require_discrete(labels, "y")
    numbers = np.array(labels.tolist())
    return numbers if set(numbers.tolist()) == distinct else labels  # long integers stay whole


def read_classes(classes: LabelsLike | None, *seen: Array) -> list[Any]:
    """The classes as given or, for None, the labels seen, sorted."""
    if classes is not None:
        names = as_labels(classes, "classes").tolist()
        if len(set(names)) < len(names):
            raise ValueError(f"classes must be distinct; got {names}.")
        return names
    distinct = {label for labels in seen for label in labels.tolist()}
    try:
        return sorted(distinct)
    except TypeError:
        kinds = sorted({type(label).__name__ for label in distinct})
        raise ValueError(f"The labels mix the types {kinds}. Use one.") from None


def class_numbers(labels: Array, classes: Sequence[Label]) -> Array:
    """Each label's place among the classes."""
    number = {label: k for k, label in enumerate(classes)}
    try:
        return np.array([number[label] for label in labels.tolist()], dtype=int)
    except KeyError as unknown:
        raise ValueError(f"Label {unknown} is not among the classes {classes}.") from None


def _typed_if_listed_text(labels: Array, given: object) -> Array:
    """Labels that came as a list of text, in NumPy's dtype for text. Others stay as they are."""
    if labels.dtype.kind != "O" or hasattr(given, "dtype"):
        return labels
    is_text = all(isinstance(label, str) for label in set(labels))
    return labels.astype(str) if is_text else labels


def _is_blank(label: str | bytes) -> bool:
    return not label.strip()


def _refuse_missing(labels: Array, is_absent: Callable[[Any], bool], name: str) -> None:
    cells = labels.tolist()
    if any(map(is_absent, set(cells))):
        n = next(n for n, label in enumerate(cells) if is_absent(label))
        raise ValueError(
            f"{name} has a missing label (NaN, None, blank or rejected) in row {n}. Drop that row."
        )
