"""What the Bayesian estimators share. A subclass names its family and its ways to predict."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..._input import LabelsLike, TableLike, Training
from ..._sklearn.estimator import State
from ..._sklearn.estimator import feature_names as names_of_features
from ..._sklearn.fitted import derived, from_result, no_record, read_only, undone_on_failure
from ..._sklearn.parameters import require_flag, require_number, require_option, require_seed
from ..._sklearn.pipelines import request
from ..._solvers.families import Family
from ...core._arrays import Array, Matrix, Vector
from ...core._seeds import Seed
from ...core.closeness import Closeness
from ...core.gaussian import Gaussian
from ...core.path import Path
from ...core.sampling import Draws
from ..base import (
    Linear,
    Probabilistic,
    log_probabilities,
    probabilities,
    read_and_learn,
    read_next_batch,
    read_weights,
    row_for_each_class,
)
from ..summary import Summary, terms
from .default_prior import default_prior
from .diagnostics import NO_EVIDENCE
from .distributions import Distribution
from .evidence import best_alpha, warn_of_raw_columns
from .inference import Inference
from .learning import first_posterior, next_posterior
from .posterior import FittedPosterior, Posterior, credible_intervals
from .predictive import averaged_scores, scores_at
from .priors import ModelPrior, read_root, stated_prior
from .report import summarize
from .stream import require_usable_first_batch, warn_of_constant_columns

Model = TypeVar("Model", bound="Bayesian")


@dataclass(kw_only=True, eq=False, repr=False)
class Bayesian(Linear, Probabilistic):
    """The base of the Bayesian models. `learn` stores one `Posterior`, which all else reads."""

    alpha: float | str | None = None
    inference: str | None = None
    predictive: str | None = None
    penalize_bias: bool = True
    prior_mean: ArrayLike | None = None
    prior_covariance: ArrayLike | None = None
    n_samples: int | None = None
    random_state: Seed = 0
    max_iter: int = 100
    verbose: bool = False

    _inferences: ClassVar[tuple[str, ...]] = ("auto", "laplace", "sampling")
    _predictives: ClassVar[tuple[str, ...]] = ("monte_carlo", "map")

    alpha_ = from_result[float | None]("prior.alpha")
    inference_ = from_result[str]("diagnostics.method")
    converged_ = from_result[bool]("diagnostics.converged")
    closeness_ = from_result[Closeness]("diagnostics.closeness", optional=True)
    lower_bounds_ = from_result[Vector]("diagnostics.lower_bounds", optional=True)
    log_evidence_error_ = from_result[float]("diagnostics.log_evidence_error", optional=True)
    r_hat_ = from_result[float]("diagnostics.r_hat", optional=True)
    effective_sample_size_ = from_result[float]("diagnostics.effective_sample_size", optional=True)
    standard_errors_ = from_result[Array]("standard_errors")
    log_likelihood_ = from_result[float]("log_likelihood")
    path_ = from_result[Path]("path")
    n_iter_ = from_result[int]("n_iter")

    def fit(
        self: Model,
        X: TableLike,
        y: LabelsLike,
        sample_weight: ArrayLike | None = None,
        *,
        initial_weights: ArrayLike | None = None,
    ) -> Model:
        """Learn from X (N, D) and labels y (N,), from zero or from the given weights."""
        return read_and_learn(self, X, y, sample_weight, initial_weights)

    def learn(
        self, X: Matrix, t: Array, counts: Vector | None, initial_weights: ArrayLike | None = None
    ) -> None:
        """Find the posterior. For a later batch of `partial_fit`, the prior is the last one."""
        data = self._training(X, t, counts)
        earlier = vars(self).get("_earlier")  # `partial_fit` sets it for the length of this call
        if earlier is not None:
            inference = self._inference(earlier.prior.is_stated)
            inference.require_room(data, earlier.family)
            self._result: Posterior = next_posterior(earlier, data, inference)
            return
        family = self._family()
        inference = self._inference(self.alpha is not None or self.prior_covariance is not None)
        inference.require_room(data, family)
        prior, start, warning = self._prior(data, family), None, None
        if initial_weights is not None:
            start = self._read_weights(initial_weights, "initial_weights (bias first)")
        if self.alpha == "evidence":
            if self.prior_covariance is None:
                warn_of_raw_columns(data, prior.flat_bias)
            alpha, start, warning = best_alpha(data, family, prior, self.max_iter)
            prior = prior.with_alpha(alpha)
        self._result = first_posterior(data, family, prior, inference, start, warning)

    def partial_fit(
        self: Model,
        X: TableLike,
        y: LabelsLike,
        classes: LabelsLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Model:
        """Learn from more rows, with a Gaussian fitted to the posterior so far as their prior.

        Shuffle the rows first. A batch is refused if it shows them to be sorted by class, or if it
        would leave the weights a standard error from those of one fit to all the rows. A batch
        may hold one class or one row. If the first lacks a class, give it all `classes`. The
        first batch fixes the prior, with the scale of its columns or alpha="evidence".
        """
        self._check_parameters()
        is_first = not hasattr(self, "n_features_in_")
        with undone_on_failure(self):
            data = read_next_batch(self, X, y, sample_weight, classes)
            if is_first:
                require_usable_first_batch(data, flat_bias=not self.penalize_bias)
                self.learn(data.X, data.t, data.counts)
                warn_of_constant_columns(data, self._fitted.prior)
            else:
                self._earlier, self._resolution = self._fitted, data.table.resolution
                self.learn(data.X, data.t, data.counts)
                del self._earlier
        return self

    def set_partial_fit_request(self: Model, **requests: bool | str | None) -> Model:
        """As `set_fit_request`, for `partial_fit`."""
        return request(self, "partial_fit", requests)

    def scores(self, X: Matrix, predictive: str | None = None) -> Array:
        """The log odds of the predictive distribution, or for more classes its logs."""
        result = self._result
        how = self.predictive if predictive is None else predictive
        if how is None:
            how = self._default_predictive()
        require_option("predictive", how, *self._predictives)
        if how == "map":
            return scores_at(X, result.weights + result.to_mode, result.family)
        if how == "monte_carlo" or isinstance(result.over_weights, Draws):
            return averaged_scores(
                X, result.draws(self.n_samples, self.random_state), result.family
            )
        return self._integrated_scores(*result.activation_moments(X), how)

    def predict_proba(self, X: TableLike, predictive: str | None = None) -> Matrix:
        """The probabilities (N, K) of ``classes_``, by the model's method or the one named."""
        return probabilities(self._decision(X, predictive))

    def predict_log_proba(self, X: TableLike, predictive: str | None = None) -> Matrix:
        """The log of `predict_proba`, accurate where that rounds to 0 or 1."""
        return log_probabilities(self._decision(X, predictive))

    def activation_moments(self, X: TableLike) -> tuple[Array, Array]:
        """The posterior mean (4.149) and variance (4.150) of the activation, each (N,)."""
        table = self._read(X)
        return self._result.activation_moments(table.X)

    def weight_intervals(self, level: float = 0.95) -> Array:
        """Each weight's central credible interval, as ``weights_.shape + (2,)``."""
        return credible_intervals(self.posterior_, level).reshape(*self.weights_.shape, 2)

    def predict_interval(self, X: TableLike, level: float = 0.95) -> Array:
        """The central credible interval (N, K, 2) of each class's probability."""
        table = self._read(X)
        return self._result.probability_intervals(table.X, level, self.n_samples, self.random_state)

    def summary(
        self,
        feature_names: Iterable[object] | None = None,
        *,
        target_name: str = "y",
        level: float = 0.95,
    ) -> Summary:
        """The weights' posterior means, standard deviations and credible intervals.

        It names the prior and the method, and says which weights the prior decides. It shows as
        text or, in a notebook, as HTML, and its ``to_dict()`` gives the numbers.
        """
        names = names_of_features(self, feature_names)
        classes = self.classes_.tolist()
        return summarize(self._fitted, type(self).__name__, target_name, names, classes, level)

    @derived
    def log_evidence_(self) -> float:
        """ln p(t), the log probability of the training labels under the prior."""
        if self._fitted.diagnostics.log_evidence is None:
            raise AttributeError(f"This fit has no log_evidence_. {NO_EVIDENCE}")
        return self._fitted.diagnostics.log_evidence

    @derived
    def prior_(self) -> Gaussian:
        """In the user's units, and without the bias if its prior is flat."""
        return self._fitted.prior.gaussian()

    @property
    def posterior_(self) -> Distribution:
        """Over ``weights_.ravel()``. Assign another, and weights and predictions follow it."""
        self._require_fitted()
        return self._result.over_weights

    @posterior_.setter
    def posterior_(self, q: Distribution) -> None:
        before = self._posterior_so_far()
        size = before.weights.size
        if not (isinstance(q, Gaussian | Draws) and q.mean.shape == (size,)):
            raise ValueError(f"posterior_ must be a Gaussian or Draws over {size} weights.")
        self._result = before.with_distribution(q)

    @property
    def weights_(self) -> Array:
        """The posterior's mean, bias first. New weights move the whole posterior."""
        self._require_fitted()
        return self._result.weights

    @weights_.setter
    def weights_(self, values: ArrayLike) -> None:
        before = self._posterior_so_far()
        self._result = before.with_weights(self._read_weights(values, "weights_ (bias first)"))

    def __getstate__(self) -> State:
        state = super().__getstate__()
        result = state.get("_result")
        if isinstance(result, FittedPosterior):
            state["_result"] = replace(result, stream=result.stream.for_pickle())
        return state

    @property
    def _fitted(self) -> FittedPosterior:
        if not isinstance(self._result, FittedPosterior):
            raise no_record(self)
        return self._result

    @property
    def _planes(self) -> Matrix:
        """The rows of ``intercept_`` and ``coef_``, which `Linear` reads and assigns."""
        W = np.atleast_2d(self.weights_)
        # A difference is no view of the model, so an edit in place would be lost.
        return read_only(W[1:] - W[0]) if len(W) == 2 else W

    @_planes.setter
    def _planes(self, planes: Matrix) -> None:
        W = self.weights_
        if planes.size < W.size:  # the second class's weights less the first's
            self.weights_ = W[0] + row_for_each_class(planes)
        else:
            self.weights_ = planes.reshape(W.shape)

    def _posterior_so_far(self) -> Posterior:
        """The fit's posterior. A subclass's own `learn` may assign weights before there is one."""
        self._require_fitted()
        if "_result" in vars(self):
            return self._result
        return Posterior.at_zero(self._family(), self._weights_shape)

    @property
    def _weights_shape(self) -> tuple[int, ...]:
        M = self.n_features_in_ + 1
        return (M,) if self._two_classes_only else (len(self.classes_), M)

    def _read_weights(self, values: ArrayLike, name: str) -> Array:
        return read_weights(self, values, name, one_vector=self._two_classes_only)

    def _family(self) -> Family:
        """The likelihood of this model."""
        raise NotImplementedError

    def _default_predictive(self) -> str:
        """The method that gives the average over the posterior most accurately."""
        return "quadrature" if "quadrature" in self._predictives else "monte_carlo"

    def _integrated_scores(self, mean: Vector, variance: Vector, how: str) -> Vector:
        """The log odds, from the moments of a Gaussian activation."""
        raise NotImplementedError

    def _check_parameters(self) -> None:
        require_number("alpha", self.alpha, None, "evidence", positive=True)
        require_option("inference", self.inference, None, *self._inferences)
        require_option("predictive", self.predictive, None, *self._predictives)
        require_flag("penalize_bias", self.penalize_bias)
        require_number("n_samples", self.n_samples, None, positive=True, whole=True)
        require_number("max_iter", self.max_iter, positive=True, whole=True)
        require_seed(self.random_state)

    def _inference(self, prior_is_stated: bool) -> Inference:
        """The method of inference with its settings. A stated prior means Laplace's by default."""
        method = self.inference or ("laplace" if prior_is_stated else "auto")
        return Inference(method, self.n_samples, self.random_state, self.max_iter, self.verbose)

    def _prior(self, data: Training, family: Family) -> ModelPrior:
        """The prior that the parameters ask for. For alpha="evidence", the one at alpha = 1."""
        mean, flat_bias = None, not self.penalize_bias
        if self.prior_mean is not None:
            one_vector = self._two_classes_only or np.array(self.prior_mean, object).ndim < 2
            given = read_weights(self, self.prior_mean, "prior_mean (bias first)", one_vector)
            mean = np.zeros(self._weights_shape) + given
        if self.alpha is None and self.prior_covariance is None:
            return default_prior(data, family, mean, flat_bias)
        if mean is None:
            mean = np.zeros(self._weights_shape)
        root = read_root(self.prior_covariance, terms(names_of_features(self)))
        prior = stated_prior(mean, root, flat_bias)
        if isinstance(self.alpha, str | None):
            return prior
        prior = prior.with_alpha(self.alpha)
        return prior if self.prior_covariance is None else replace(prior, alpha=None)

    def _decision(self, X: TableLike, predictive: str | None) -> Array:
        """The `decision_function` by the named predictive, or by the model's own for None."""
        if predictive is None:
            return self.decision_function(X)
        # A subclass's `scores` need not take a predictive, so a copy of the model carries it.
        return copy.copy(self).set_params(predictive=predictive).decision_function(X)
