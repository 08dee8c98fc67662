"""Judging predictions, and turning probabilities into decisions.

Labels may be of any type. ``classes`` names the columns of an (N, K) array of probabilities:
pass the model's ``classes_``. Of two labels, ``positive`` is by default the one that sorts last.
A table of probabilities or of losses that names its classes is read by those names.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._display import as_html, as_text
from ._input import (
    Label,
    LabelsLike,
    as_labels,
    as_numbers,
    class_numbers,
    in_order,
    names_along,
    read_classes,
    require_discrete,
)

__all__ = [
    "ConfusionMatrix",
    "ReliabilityCurve",
    "RocCurve",
    "confusion_matrix",
    "mean_log_probability",
    "minimum_loss_decisions",
    "reject_decisions",
    "reliability_curve",
    "roc_auc",
    "roc_curve",
]

_MOST_CLASSES = 10_000  # their confusion matrix takes 0.8 GB
_MOST_BINS = 10**8


@dataclass(frozen=True, eq=False)
class ConfusionMatrix:
    """``counts[k, j]`` points of ``classes[k]`` were predicted to be of ``classes[j]``."""

    counts: np.ndarray
    classes: list[Label]

    def _cells(self) -> list[list[str]]:
        rows = [[name, *row] for name, row in zip(self.classes, self.counts, strict=True)]
        return [[str(cell) for cell in row] for row in [["true", *self.classes], *rows]]

    def __repr__(self) -> str:
        return as_text(self._cells(), over="predicted")

    def _repr_html_(self) -> str:
        return as_html(self._cells(), over="predicted")


class RocCurve(NamedTuple):
    """The two rates when a score at or above each threshold counts as positive."""

    false_positive_rate: np.ndarray
    true_positive_rate: np.ndarray
    thresholds: np.ndarray


class ReliabilityCurve(NamedTuple):
    """For each bin with points: the mean probability, the share of positives, and their number."""

    predicted: np.ndarray
    observed: np.ndarray
    counts: np.ndarray


def confusion_matrix(
    y: LabelsLike, predicted: LabelsLike, classes: LabelsLike | None = None
) -> ConfusionMatrix:
    """Count the true labels y (N,), in rows, against the predicted ones (N,), in columns.

    >>> from prml4.metrics import confusion_matrix
    >>> confusion_matrix(["No", "No", "Yes"], ["No", "Yes", "Yes"])
          predicted
    true  No  Yes
    No     1    1
    Yes    0    1
    """
    true, guessed = _labels(y, "y"), _labels(predicted, "predicted")
    if len(true) != len(guessed):
        raise ValueError(f"y has {len(true)} labels, but predicted has {len(guessed)}.")
    names = read_classes(classes, true, guessed)
    if len(names) > _MOST_CLASSES:
        raise ValueError(
            f"There are {len(names):,} different labels, like a column of ids, and the limit is "
            f"{_MOST_CLASSES:,}. Pass the column that holds the classes."
        )
    counts = np.zeros((len(names), len(names)), dtype=int)
    np.add.at(counts, (class_numbers(true, names), class_numbers(guessed, names)), 1)
    return ConfusionMatrix(counts, names)


def roc_curve(y: LabelsLike, scores: ArrayLike, *, positive: Label | None = None) -> RocCurve:
    """The ROC curve of scores (N,), with a point for each distinct score after (0, 0)."""
    t, scores = _two_classes(y, scores, "scores", positive)
    if t.all() or not t.any():
        raise ValueError("y has one class, and a ROC curve needs both.")
    # Tied scores cross a threshold together, and so make one sloping segment.
    distinct, group = np.unique(scores, return_inverse=True)
    false = np.append(0, np.bincount(group, weights=~t)[::-1].cumsum())
    true = np.append(0, np.bincount(group, weights=t)[::-1].cumsum())
    thresholds = np.r_[np.inf, distinct[::-1].astype(float)]
    return RocCurve(false / false[-1], true / true[-1], thresholds)


def roc_auc(y: LabelsLike, scores: ArrayLike, *, positive: Label | None = None) -> float:
    """Area under the ROC curve: the chance that a positive outscores a negative, a tie being half.

    >>> from prml4.metrics import roc_auc
    >>> roc_auc([0, 0, 1, 1], [0.1, 0.4, 0.4, 0.8])
    0.875
    """
    false, true, _ = roc_curve(y, scores, positive=positive)
    return float(np.diff(false) @ (true[1:] + true[:-1]) / 2)


def mean_log_probability(
    y: LabelsLike, log_probabilities: ArrayLike, classes: LabelsLike | None = None
) -> float:
    """The mean log probability of the true labels y (N,), from ``predict_log_proba``'s (N, K).

    This is minus the mean cross-entropy. Nothing is clipped: a certain mistake gives -inf.
    """
    labels = _labels(y, "y")
    names = read_classes(classes, labels)
    log_probabilities = in_order(log_probabilities, "log_probabilities", None, names)
    log_p = as_numbers(log_probabilities, "log_probabilities").astype(float)
    if log_p.shape != (len(labels), len(names)):
        raise ValueError(
            f"log_probabilities has shape {log_p.shape}, but y has {len(labels)} labels of the "
            f"classes {names}. If y lacks a class, pass classes."
        )
    if (log_p > 1e-9).any():
        raise ValueError("log_probabilities has a positive value. Use predict_log_proba.")
    _distributions(np.exp(log_p), "exp(log_probabilities)")
    return float(log_p[np.arange(len(labels)), class_numbers(labels, names)].mean())


def reliability_curve(
    y: LabelsLike, probabilities: ArrayLike, n_bins: int = 10, *, positive: Label | None = None
) -> ReliabilityCurve:
    """Set the probabilities (N,) of the positive class against how often it occurred.

    The bins divide [0, 1] equally. A value on an edge goes to the lower bin.
    """
    t, p = _two_classes(y, probabilities, "probabilities", positive)
    p = _as_floats(p)
    _require_unit_interval(p, "probabilities")
    if not isinstance(n_bins, int | np.integer) or not 1 <= n_bins <= _MOST_BINS:
        raise ValueError(f"n_bins must be a whole number from 1 to {_MOST_BINS:,}; got {n_bins!r}.")
    edges = np.arange(1, n_bins) / n_bins
    bins = np.searchsorted(edges.astype(p.dtype), p)
    _, group, counts = np.unique(bins, return_inverse=True, return_counts=True)
    return ReliabilityCurve(np.bincount(group, p) / counts, np.bincount(group, t) / counts, counts)


def minimum_loss_decisions(
    probabilities: ArrayLike, loss: ArrayLike, classes: LabelsLike | None = None
) -> np.ndarray:
    """The class (N,) of least expected loss, given probabilities (N, K). The first wins a tie.

    ``loss[k, j]`` is the cost of deciding j when the truth is k. ``classes`` defaults to the names
    of the columns of probabilities, or else to 0, 1, ...

    >>> from prml4.metrics import minimum_loss_decisions
    >>> minimum_loss_decisions([[0.9, 0.1]], [[0, 1], [100, 0]], ["well", "ill"]).tolist()
    ['ill']
    """
    p, names = _by_class(probabilities, classes)
    name = "loss" if classes is not None else "With no classes=model.classes_ given, loss"
    L = as_numbers(in_order(loss, name, names, names), "loss").astype(float)
    K = p.shape[1]
    if L.shape != (K, K) or not np.isfinite(L).all():
        raise ValueError(f"loss must be a finite {K} x {K} matrix; got {L.tolist()}.")
    return names[(p @ L).argmin(axis=1)]


def reject_decisions(
    probabilities: ArrayLike, threshold: float, classes: LabelsLike | None = None
) -> np.ma.MaskedArray:
    """The most probable class (N,), masked where its probability is ``threshold`` or less.

    The result's ``mask`` marks the rejected rows. ``classes`` is as in `minimum_loss_decisions`.

    >>> from prml4.metrics import reject_decisions
    >>> reject_decisions([[0.9, 0.1], [0.4, 0.6]], 0.8, ["a", "b"]).tolist()
    ['a', None]
    """
    p, names = _by_class(probabilities, classes)
    if not 0 <= threshold <= 1:
        raise ValueError(f"threshold must lie in [0, 1]; got {threshold}.")
    is_rejected = p.max(axis=1) <= p.dtype.type(threshold)
    return np.ma.masked_array(names[p.argmax(axis=1)], mask=is_rejected)


def _labels(values: LabelsLike, name: str) -> np.ndarray:
    labels = as_labels(values, name)
    if not labels.size:
        raise ValueError(f"{name} must be a non-empty vector of labels.")
    require_discrete(labels, name)
    return labels


def _by_class(
    probabilities: ArrayLike, classes: LabelsLike | None
) -> tuple[np.ndarray, np.ndarray]:
    """The probabilities (N, K), and the class (K,) of each of their columns."""
    classes = names_along(probabilities, -1) if classes is None else classes
    names = None if classes is None else as_labels(classes, "classes")
    p = _distributions(in_order(probabilities, "probabilities", None, names), "probabilities")
    K = p.shape[1]
    names = np.arange(K) if names is None else names
    if len(read_classes(names)) != K:
        raise ValueError(f"There are {K} columns of probabilities, but {len(names)} classes.")
    return p, names


def _two_classes(
    y: LabelsLike, values: ArrayLike, name: str, positive: Label | None
) -> tuple[np.ndarray, np.ndarray]:
    """Whether each label is the positive one (N,), and a number for each (N,), unrounded."""
    heading = getattr(values, "name", None)  # of a Series
    labels, values = _labels(y, "y"), as_numbers(values, name)
    if values.shape != labels.shape:
        raise ValueError(
            f"{name} must have one value for each of the {len(labels)} labels, such as "
            f"predict_proba(X)[:, 1]; got shape {values.shape}."
        )
    missing = values != values
    if missing.any():
        raise ValueError(f"{name} has a masked value or NaN in row {missing.argmax()}.")
    names = read_classes(None, labels)
    if positive is None and len(names) != 2:
        found = "one class" if len(names) == 1 else f"{len(names)} classes"
        raise ValueError(f"y has {found}. Give two, or set positive to pit one against the rest.")
    if positive is None and isinstance(heading, str) and heading == names[0]:
        raise ValueError(
            f"{name} is the column of class {heading!r}, but the positive class is {names[1]!r} "
            f"unless you say otherwise. Pass positive={heading!r}."
        )
    positive = names[-1] if positive is None else positive
    if positive not in names:
        # A fold may hold negatives only. Among several classes, the name is more likely a slip.
        if len(names) > 1 or isinstance(positive, str) != isinstance(names[0], str):
            raise ValueError(f"Label {positive!r} is not among the classes {names}.")
        names.append(positive)
    return class_numbers(labels, names) == names.index(positive), values


def _require_unit_interval(p: np.ndarray, name: str) -> None:
    outside = ~((p >= 0) & (p <= 1 + 1e-9))
    if outside.any():
        row = np.argwhere(outside)[0, 0]
        raise ValueError(f"{name} must lie in [0, 1], but row {row} has {p[outside][0]}.")


def _as_floats(p: np.ndarray) -> np.ndarray:
    """Floats stay in their own dtype. Once widened, a float32's 0.1 would lie above 0.1."""
    return p if p.dtype.kind == "f" else p.astype(float)


def _distributions(values: ArrayLike, name: str) -> np.ndarray:
    p = _as_floats(as_numbers(values, name))
    if p.ndim != 2:
        raise ValueError(f"{name} must have a column for each class; got shape {p.shape}.")
    _require_unit_interval(p, name)
    wrong = np.flatnonzero(abs(p.sum(axis=1, dtype=float) - 1) > 1e-5)  # wide enough for float32
    if wrong.size:
        raise ValueError(f"Row {wrong[0]} of {name} sums to {p[wrong[0]].sum():g}, not to 1.")
    return p
