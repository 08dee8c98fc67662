"""Judging predictions, and turning probabilities into decisions.

Labels may be of any type. ``classes`` names the columns of an (N, K) array of probabilities:
pass the model's ``classes_``. Of two labels, ``positive`` is by default the one that sorts last.
"""

from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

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


@dataclass(frozen=True, eq=False)
class ConfusionMatrix:
    """``counts[k, j]`` points of ``classes[k]`` were predicted to be of ``classes[j]``."""

    counts: np.ndarray
    classes: list[Any]

    def _cells(self) -> list[list[str]]:
        rows = [[name, *row] for name, row in zip(self.classes, self.counts, strict=True)]
        return [[str(cell) for cell in row] for row in [["true", *self.classes], *rows]]

    def __repr__(self) -> str:
        cells = self._cells()
        left, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
        lines = ["  ".join([row[0].ljust(left), *map(str.rjust, row[1:], widths)]) for row in cells]
        return "\n".join([" " * (left + 2) + "predicted", *lines])

    def _repr_html_(self) -> str:
        head, *rows = ([escape(cell) for cell in row] for row in self._cells())
        top = (
            f'<tr><td></td><th colspan="{len(rows)}" style="text-align:center">predicted</th></tr>'
        )
        top += "<tr>" + "".join(f'<th scope="col">{name}</th>' for name in head) + "</tr>"
        body = "".join(
            f'<tr><th scope="row">{name}</th><td>{"</td><td>".join(counts)}</td></tr>'
            for name, *counts in rows
        )
        # The last two classes keep MathJax, old and new, from reading $x$ as maths.
        css = "dataframe tex2jax_ignore mathjax_ignore"
        return f'<table class="{css}"><thead>{top}</thead><tbody>{body}</tbody></table>'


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
    y: ArrayLike, predicted: ArrayLike, classes: ArrayLike | None = None
) -> ConfusionMatrix:
    """Count the true labels y (N,), in rows, against the predicted ones (N,), in columns.

    >>> confusion_matrix(["No", "No", "Yes"], ["No", "Yes", "Yes"])
          predicted
    true  No  Yes
    No     1    1
    Yes    0    1
    """
    true, guessed = _labels(y, "y"), _labels(predicted, "predicted")
    if len(true) != len(guessed):
        raise ValueError(f"y has {len(true)} labels, but predicted has {len(guessed)}.")
    names = _classes(true + guessed, classes)
    counts = np.zeros((len(names), len(names)), dtype=int)
    np.add.at(counts, (_indices(true, names), _indices(guessed, names)), 1)
    return ConfusionMatrix(counts, names)


def roc_curve(y: ArrayLike, scores: ArrayLike, *, positive: Any = None) -> RocCurve:
    """The ROC curve of scores (N,), with a point for each distinct score after (0, 0)."""
    t, scores = _two_classes(y, scores, "scores", positive)
    if t.all() or not t.any():
        raise ValueError("y has one class, and a ROC curve needs both.")
    # Tied scores cross a threshold together, and so make one sloping segment.
    negated, group = np.unique(-scores, return_inverse=True)
    false, true = (np.r_[0, np.bincount(group, weights=w).cumsum()] for w in (~t, t))
    return RocCurve(false / false[-1], true / true[-1], np.r_[np.inf, -negated])


def roc_auc(y: ArrayLike, scores: ArrayLike, *, positive: Any = None) -> float:
    """Area under the ROC curve: the chance that a positive outscores a negative, a tie being half.

    >>> roc_auc([0, 0, 1, 1], [0.1, 0.4, 0.4, 0.8])
    0.875
    """
    false, true, _ = roc_curve(y, scores, positive=positive)
    return float(np.diff(false) @ (true[1:] + true[:-1]) / 2)


def mean_log_probability(
    y: ArrayLike, log_probabilities: ArrayLike, classes: ArrayLike | None = None
) -> float:
    """The mean log probability of the true labels y (N,), from ``predict_log_proba``'s (N, K).

    This is minus the mean cross-entropy. Nothing is clipped: a certain mistake gives -inf.
    """
    labels, log_p = _labels(y, "y"), np.asarray(log_probabilities, dtype=float)
    names = _classes(labels, classes)
    if log_p.shape != (len(labels), len(names)):
        raise ValueError(
            f"log_probabilities has shape {log_p.shape}, but y has {len(labels)} labels of the "
            f"classes {names}. If y lacks a class, pass classes."
        )
    if (log_p > 1e-9).any():
        raise ValueError("log_probabilities has a positive value. Use predict_log_proba.")
    _distributions(np.exp(log_p), "exp(log_probabilities)")
    return float(log_p[np.arange(len(labels)), _indices(labels, names)].mean())


def reliability_curve(
    y: ArrayLike, probabilities: ArrayLike, n_bins: int = 10, *, positive: Any = None
) -> ReliabilityCurve:
    """Set the probabilities (N,) of the positive class against how often it occurred.

    The bins divide [0, 1] equally. A value on an edge goes to the lower bin.
    """
    t, p = _two_classes(y, probabilities, "probabilities", positive)
    _require_unit_interval(p, "probabilities")
    if not isinstance(n_bins, int | np.integer) or n_bins < 1:
        raise ValueError(f"n_bins must be a whole number, 1 or more; got {n_bins!r}.")
    bins = np.searchsorted(np.arange(1, n_bins) / n_bins, p)
    _, group, counts = np.unique(bins, return_inverse=True, return_counts=True)
    return ReliabilityCurve(np.bincount(group, p) / counts, np.bincount(group, t) / counts, counts)


def minimum_loss_decisions(
    probabilities: ArrayLike, loss: ArrayLike, classes: ArrayLike | None = None
) -> np.ndarray:
    """The class (N,) of least expected loss, given probabilities (N, K). The first wins a tie.

    ``loss[k, j]`` is the cost of deciding j when the truth is k. ``classes`` defaults to 0, 1, ...

    >>> minimum_loss_decisions([[0.9, 0.1]], [[0, 1], [100, 0]], ["well", "ill"]).tolist()
    ['ill']
    """
    p, L = _distributions(probabilities, "probabilities"), np.asarray(loss, dtype=float)
    K = p.shape[1]
    if L.shape != (K, K) or not np.isfinite(L).all():
        raise ValueError(f"loss must be a finite {K} x {K} matrix; got {L.tolist()}.")
    return _column_names(classes, K)[(p @ L).argmin(axis=1)]


def reject_decisions(
    probabilities: ArrayLike, threshold: float, classes: ArrayLike | None = None
) -> np.ma.MaskedArray:
    """The most probable class (N,), masked where its probability is ``threshold`` or less.

    The result's ``mask`` marks the rejected rows. ``classes`` defaults to 0, 1, ...

    >>> reject_decisions([[0.9, 0.1], [0.4, 0.6]], 0.8, ["a", "b"]).tolist()
    ['a', None]
    """
    p = _distributions(probabilities, "probabilities")
    if not 0 <= threshold <= 1:
        raise ValueError(f"threshold must lie in [0, 1]; got {threshold}.")
    best = _column_names(classes, p.shape[1])[p.argmax(axis=1)]
    return np.ma.masked_array(best, mask=p.max(axis=1) <= threshold)


def _labels(values: ArrayLike, name: str) -> list[Any]:
    """Labels as Python objects, which keeps 1 apart from "1", and NaN from "nan"."""
    array: np.ma.MaskedArray = np.ma.asarray(values, dtype=object)
    if array.ndim != 1 or not array.size:
        raise ValueError(f"{name} must be a non-empty vector of labels; got shape {array.shape}.")
    labels = array.tolist()
    for label in dict.fromkeys(labels):
        if label is None or str(label == label) != "True":  # masked, NaN or pandas.NA
            row = next(n for n, other in enumerate(labels) if other is label)
            raise ValueError(f"{name} has a missing or rejected label in row {row}. Drop the row.")
        if isinstance(label, float | np.floating) and not float(label).is_integer():
            raise ValueError(f"{name} must hold class labels, but has the value {label}.")
    return labels


def _classes(labels: list[Any], classes: ArrayLike | None) -> list[Any]:
    if classes is None:
        try:
            return sorted(set(labels))
        except TypeError:
            kinds = sorted({type(label).__name__ for label in labels})
            raise ValueError(f"The labels mix the types {kinds}. Use one.") from None
    names = _labels(classes, "classes")
    if len(set(names)) < len(names):
        raise ValueError(f"classes must be distinct; got {names}.")
    return names


def _indices(labels: list[Any], names: list[Any]) -> np.ndarray:
    index = {name: k for k, name in enumerate(names)}
    if unknown := set(labels) - set(names):
        raise ValueError(f"Label {unknown.pop()!r} is not among the classes {names}.")
    return np.array([index[label] for label in labels])


def _column_names(classes: ArrayLike | None, K: int) -> np.ndarray:
    names = np.arange(K) if classes is None else np.asarray(classes)
    if len(_classes([], names)) != K:
        raise ValueError(f"There are {K} columns of probabilities, but {len(names)} classes.")
    return names


def _two_classes(
    y: ArrayLike, values: ArrayLike, name: str, positive: Any
) -> tuple[np.ndarray, np.ndarray]:
    """Whether each label is the positive one (N,), and a float for each (N,)."""
    labels, values = _labels(y, "y"), np.asarray(values, dtype=float)
    if values.shape != (len(labels),):
        raise ValueError(
            f"{name} must have one value for each of the {len(labels)} labels, such as "
            f"predict_proba(X)[:, 1]; got shape {values.shape}."
        )
    if np.isnan(values).any():
        raise ValueError(f"{name} has NaN in row {np.isnan(values).argmax()}.")
    names = _classes(labels, None)
    if positive is None and len(names) != 2:
        found = "one class" if len(names) == 1 else f"{len(names)} classes"
        raise ValueError(f"y has {found}. Give two, or set positive to pit one against the rest.")
    (k,) = _indices([names[-1] if positive is None else positive], names)
    return _indices(labels, names) == k, values


def _require_unit_interval(p: np.ndarray, name: str) -> None:
    outside = ~((p >= 0) & (p <= 1 + 1e-9))
    if outside.any():
        row = np.argwhere(outside)[0, 0]
        raise ValueError(f"{name} must lie in [0, 1], but row {row} has {p[outside][0]}.")


def _distributions(values: ArrayLike, name: str) -> np.ndarray:
    p = np.asarray(values, dtype=float)
    if p.ndim != 2:
        raise ValueError(f"{name} must have a column for each class; got shape {p.shape}.")
    _require_unit_interval(p, name)
    wrong = np.flatnonzero(abs(p.sum(axis=1) - 1) > 1e-5)  # wide enough for float32
    if wrong.size:
        raise ValueError(f"Row {wrong[0]} of {name} sums to {p[wrong[0]].sum():g}, not to 1.")
    return p
