"""What classifiers share: from scores to labels, probabilities and distances."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .._exceptions import RankWarning, listing, warn
from .._input import (
    Label,
    LabelsLike,
    Table,
    TableLike,
    Training,
    read_batch,
    read_labels,
    read_named,
    read_sample_weight,
    read_table,
    read_training,
)
from .._sklearn.estimator import Estimator, feature_names, remember_columns
from .._sklearn.fitted import read_only, refitting
from .._sklearn.pipelines import metadata_routing, request
from .._solvers.blocks import by_blocks
from ..core._arrays import Array, Matrix, Vector
from ..core.activations import log_sigmoid, log_softmax, sigmoid, softmax
from ..core.discriminants import linear_scores, signed_distance

Model = TypeVar("Model", bound="Classifier")


class Classifier(Estimator):
    """The base of every classifier: it checks the input and speaks scikit-learn's protocol.

    A subclass writes `learn` and `scores`.
    """

    classes_: Array
    _resolution: Vector
    _two_classes_only = False

    def learn(self, X: Matrix, t: Array, counts: Vector | None) -> None:
        """What `fit` calls, with floats (N, D), class numbers (N,), and sample weights or None."""
        raise NotImplementedError(f"{type(self).__name__} needs a method learn(X, t, counts).")

    def scores(self, X: Matrix) -> Array:
        """What `predict` and `predict_proba` call, with floats (N, D): each class's score (N, K).

        For two classes it may give one score (N,), positive for ``classes_[1]``.
        """
        raise NotImplementedError(f"{type(self).__name__} needs a method scores(X).")

    def fit(
        self: Model, X: TableLike, y: LabelsLike, sample_weight: ArrayLike | None = None
    ) -> Model:
        """Learn from inputs X (N, D) and labels y (N,). A weight counts how often a row occurs."""
        return read_and_learn(self, X, y, sample_weight)

    def decision_function(self, X: TableLike) -> Array:
        """A score for each class (N, K). For two classes (N,), positive for ``classes_[1]``."""
        return as_decision(self.scores(self._read(X).X))

    def predict(self, X: TableLike) -> Array:
        """The label (N,) with the highest score."""
        a = self.decision_function(X)
        return self.classes_[(a > 0).astype(int) if a.ndim == 1 else a.argmax(axis=1)]

    def score(self, X: TableLike, y: LabelsLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of the rows that `predict` gets right."""
        predicted = self.predict(X)
        labels = read_labels(y, len(predicted))
        if isinstance(labels[0], str) != isinstance(self.classes_[0], str):
            raise ValueError(
                f"y has labels like {listing(labels[:1])}, but the classes of the fit are "
                f"{listing(self.classes_)}. Code the labels as they were coded for fit."
            )
        counts = read_sample_weight(sample_weight, len(labels))
        return float(np.average(predicted == labels, weights=counts))

    def signed_distance(self, X: TableLike, between: tuple[Label, Label] | None = None) -> Vector:
        """How far each row lies from the plane between two classes, on the second one's side.

        With more than two classes, `between` names the pair by their labels.
        """
        self._require_fitted()
        if not hasattr(self, "coef_"):
            raise ValueError(f"The boundaries of {self!r} are not planes.")
        table = self._read(X)
        table.refuse_where(np.isnan, "A distance needs every coordinate.")
        classes = self.classes_.tolist()
        pair = classes if between is None else list(between)
        if len(pair) != 2 or pair[0] == pair[1] or not all(label in classes for label in pair):
            raise ValueError(f"between must name two of the classes {listing(classes)}.")
        w = self._boundary(*map(classes.index, pair))
        if not w[1:].any():
            raise ValueError(f"The classes {listing(pair)} have equal weights, and no boundary.")
        return signed_distance(table.X, w[1:], w[0])

    def set_fit_request(self: Model, **requests: bool | str | None) -> Model:
        """Ask for an argument of `fit`, as in ``sample_weight=True``, or decline it with False."""
        return request(self, "fit", requests)

    def set_score_request(self: Model, **requests: bool | str | None) -> Model:
        """As `set_fit_request`, for `score`."""
        return request(self, "score", requests)

    def get_metadata_routing(self) -> Any:
        """The requests so far. Passing an argument that has none is an error in scikit-learn."""
        return metadata_routing(self)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.target_tags.required = "classifier", True
        tags.classifier_tags = ClassifierTags(multi_class=not self._two_classes_only)
        return tags

    def _check_parameters(self) -> None:
        """Raise for a parameter that is wrong whatever the data."""

    def _read_training(
        self, X: TableLike, y: LabelsLike, sample_weight: ArrayLike | None
    ) -> Training:
        data = read_training(X, y, sample_weight, self._accepts)
        _require_class_count(self, data.classes)
        return data

    def _training(self, X: Matrix, t: Array, counts: Vector | None) -> Training:
        """The arguments of `learn`, with the names that a message needs."""
        return Training(Table(X, self._resolution, self._columns), t, self.classes_, counts)

    def _boundary(self: Any, j: int, k: int) -> Vector:
        """The plane between classes j and k, bias first, for a model that has ``coef_``."""
        W = row_for_each_class(np.column_stack([self.intercept_, self.coef_]))
        return W[k] - W[j]  # (4.10)


class Linear(Classifier):
    """A classifier that scores by weights. In ``learn``, a subclass sets ``weights_``.

    ``weights_``, ``coef_`` and ``intercept_`` show the same numbers. Change any of them, and the
    predictions follow.
    """

    _planes: Matrix  # the rows of intercept_ and coef_
    _first: Vector | None  # where two classes each have weights, those of the first

    @property
    def weights_(self) -> Array:
        """Bias first: a row for each class (K, D + 1) or, for two, perhaps one vector (D + 1,)."""
        self._require_fitted()
        if self._first is None:
            return self._planes[0] if len(self._planes) == 1 else self._planes
        # This is no view of the model, so an edit in place would be lost.
        return read_only(self._first + row_for_each_class(self._planes))

    @weights_.setter
    def weights_(self, values: ArrayLike) -> None:
        self._require_fitted()
        one_vector = len(self.classes_) == 2 and np.ndim(values) < 2
        W = np.atleast_2d(read_weights(self, values, "weights_ (bias first)", one_vector))
        if len(W) == 2:
            self._first, self._planes = W[0], W[1:] - W[0]
        else:
            self._first, self._planes = None, W

    @property
    def coef_(self) -> Matrix:
        """The inputs' weights (K, D). For two classes (1, D), the second's less the first's."""
        self._require_fitted()
        return self._planes[:, 1:]

    @coef_.setter
    def coef_(self, values: ArrayLike) -> None:
        _assign(self, slice(1, None), read_coef(self, values))

    @property
    def intercept_(self) -> Vector:
        """The biases (K,), or (1,) for two classes."""
        self._require_fitted()
        return self._planes[:, 0]

    @intercept_.setter
    def intercept_(self, values: ArrayLike) -> None:
        _assign(self, 0, read_intercept(self, values))

    def scores(self, X: Matrix) -> Array:
        """The activations (N, K) or, for two classes, the second's less the first's (N,)."""
        W, w0 = self.coef_, self.intercept_
        if len(W) == 1:
            return X @ W[0] + w0[0]  # (4.4)
        return linear_scores(X, W, w0)

    @property
    def _weights_shape(self) -> tuple[int, ...]:
        """The shape that ``weights_`` has unless it is assigned another."""
        K, M = len(self.classes_), self.n_features_in_ + 1
        return (M,) if K == 2 else (K, M)


class Probabilistic(Classifier):
    """A classifier whose scores are log odds, or log probabilities up to a constant."""

    def predict_proba(self, X: TableLike) -> Matrix:
        """p(class | x) as (N, K), with columns in the order of ``classes_``."""
        return probabilities(self.decision_function(X))

    def predict_log_proba(self, X: TableLike) -> Matrix:
        """The log of `predict_proba`, accurate where that rounds to 0 or 1."""
        return log_probabilities(self.decision_function(X))


def read_and_learn(
    model: Model,
    X: TableLike,
    y: LabelsLike,
    sample_weight: ArrayLike | None,
    initial_weights: ArrayLike | None = None,
) -> Model:
    """The body of every `fit`. `learn` is passed initial weights only if there are any."""
    start = {} if initial_weights is None else {"initial_weights": initial_weights}
    with refitting(model):
        model._check_parameters()
        data = model._read_training(X, y, sample_weight)
        _remember(model, data)
        model.learn(data.X, data.t, data.counts, **start)
    return model


def read_next_batch(
    model: Classifier,
    X: TableLike,
    y: LabelsLike,
    sample_weight: ArrayLike | None,
    classes: LabelsLike | None,
) -> Training:
    """The arguments of `partial_fit`. The first batch fixes the model's classes and columns."""
    if hasattr(model, "n_features_in_"):
        return read_batch(model._read(X), y, sample_weight, classes, model.classes_)
    data = read_batch(read_table(X, model._accepts), y, sample_weight, classes, None)
    _require_class_count(model, data.classes)
    _remember(model, data)
    return data


def _remember(model: Classifier, data: Training) -> None:
    model.classes_ = data.classes
    model._resolution = data.table.resolution
    remember_columns(model, data.table)


def _require_class_count(model: Classifier, classes: Array) -> None:
    if model._two_classes_only and len(classes) > 2:
        raise ValueError(
            f"Only binary classification is supported. y has the {len(classes)} classes "
            f"{listing(classes)}. Use SoftmaxRegression, BayesianSoftmaxRegression or "
            f"OneVsRest(estimator={model!r}), or merge classes."
        )


def read_weights(model: Classifier, values: Any, name: str, one_vector: bool) -> Array:
    """Weights (D + 1,) or (K, D + 1). Any labels are the classes, "intercept" and the columns."""
    names = ["intercept", *feature_names(model)]
    axes = [names] if one_vector else [model.classes_, names]
    return read_named(values, name, *axes)


def read_coef(model: Classifier, values: Any) -> Matrix:
    """New values for ``coef_``. For two classes, a vector will do."""
    columns, rows = feature_names(model), _classes_with_planes(model)
    if len(rows) == 1 and np.ndim(values) < 2:
        return read_named(_as_vector(values), "coef_", columns)[None]
    return read_named(values, "coef_", rows, columns)


def read_intercept(model: Classifier, values: Any) -> Vector:
    """New values for ``intercept_``. For two classes, a number will do."""
    model._require_fitted()
    return read_named(_as_vector(values), "intercept_", _classes_with_planes(model))


def _classes_with_planes(model: Classifier) -> Array:
    return model.classes_[1:] if len(model.classes_) == 2 else model.classes_


def _as_vector(values: Any) -> Any:
    return values if np.iterable(values) else np.atleast_1d(values)


def _assign(model: Linear, columns: int | slice, values: Array) -> None:
    """A model may also be built by hand, from ``classes_`` and ``n_features_in_`` on."""
    if not hasattr(model, "_planes"):
        model.weights_ = np.zeros(model._weights_shape)
    planes = model._planes.copy()
    planes[:, columns] = values
    model._planes = planes


def as_decision(a: Array) -> Array:
    """Scores as `decision_function` gives them: for two classes, the second's less the first's."""
    return a[:, 1] - a[:, 0] if a.shape[1:] == (2,) else a  # (4.58)


def row_for_each_class(W: Matrix) -> Matrix:
    """Weights (K, M), where the one row (1, M) of two classes goes to the second."""
    return W if len(W) > 1 else np.vstack([np.zeros_like(W), W])


def probabilities(a: Array) -> Matrix:
    return both_ways(sigmoid, a) if a.ndim == 1 else by_blocks(softmax, a, a.shape[1])  # (4.57)


def log_probabilities(a: Array) -> Matrix:
    return both_ways(log_sigmoid, a) if a.ndim == 1 else by_blocks(log_softmax, a, a.shape[1])


def both_ways(activation: Callable[[Vector], Vector], a: Vector) -> Matrix:
    """Columns f(-a) and f(a). Taking 1 - f(a) instead would lose a small probability."""
    return np.array([activation(-a), activation(a)]).T  # (4.60)


def warn_dropped(table: Table, dropped: Array) -> None:
    if len(dropped):
        warn(
            f"The fit leaves out {table.columns(dropped)}: constant, or a linear combination of "
            "earlier columns, and so with nothing to add. Drop such columns to silence this.",
            RankWarning,
        )
