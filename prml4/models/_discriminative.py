"""What logistic, probit and softmax regression share: parameters, the fit and its report."""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from .._exceptions import warn
from .._validation import Training, read_array
from ..core._arrays import Matrix, Seed, Vector
from ..core._frame import Frame, conditioned_frame, standardized_frame
from ..core.laplace import bic
from ..core.objectives import Prior, _RowSum
from ..core.optimize import Result, _safe_rate, gradient_descent, sgd
from ._base import Linear, Probabilistic, require_room, warn_dropped
from ._diagnosis import separation, unaudited, unfinished
from ._problem import Problem
from ._summary import Summary, summarize

Model = TypeVar("Model", bound="Discriminative")

_AUDITED_WEIGHTS = 500  # up to here, Newton's method checks where a gradient solver stopped
_SGD_STEPS = 20_000


class Discriminative(Linear, Probabilistic):
    """Subclasses give the error function."""

    _most_curvature: float  # the largest second derivative of one point's error

    def __init__(
        self,
        *,
        alpha: float = 0.0,
        solver: str = "newton",
        penalize_bias: bool = False,
        learning_rate: float | None = None,
        batch_size: int = 32,
        max_iter: int | None = None,
        tol: float | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
    ) -> None:
        self.alpha = alpha
        self.solver = solver
        self.penalize_bias = penalize_bias
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose

    def fit(
        self: Model, X: Any, y: Any, sample_weight: Any = None, *, initial_weights: Any = None
    ) -> Model:
        """Learn from X (N, D) and labels y (N,), from zero or from weights like ``weights_``."""
        with self._refitting():
            self._check_parameters()
            self._train(self._begin(X, y, sample_weight), initial_weights)
        return self

    def objective(self, X: Any, y: Any, sample_weight: Any = None) -> _RowSum:
        """The error that `fit` minimises, with its `error`, `gradient` and `hessian` at any w."""
        self._check_parameters()
        data = self._read_training(X, y, sample_weight)
        return self._plain_objective(np.column_stack([np.ones(len(data.t)), data.X]), data)

    def summary(self, feature_names: Any = None) -> Summary:
        """A table of the weights with their standard errors, as text or, in a notebook, HTML."""
        names = self._feature_names(feature_names)
        return summarize(self, names, self._total, self._has_prior, self._trouble)

    def _check_parameters(self) -> None:
        self._require_number("alpha")
        self._require_option("solver", "newton", "gd", "sgd")
        self._require_flags("penalize_bias")
        self._require_number("learning_rate", None, positive=True)
        self._require_number("batch_size", positive=True, whole=True)
        self._require_number("max_iter", None, positive=True, whole=True)
        self._require_number("tol", None)
        self._require_seed()

    def _prior(self, D: int) -> Prior | None:
        return Prior(self.alpha * np.r_[self.penalize_bias, np.ones(D)]) if self.alpha else None

    def _train(self, data: Training, initial_weights: Any) -> None:
        D, prior = self.n_features_in_, self._prior(self.n_features_in_)
        w = np.zeros(self._weights_shape())
        if initial_weights is not None:
            w = read_array(initial_weights, "initial_weights", w.shape)
        n_weights, exact = (len(data.classes) - 1) * (D + 1), None
        if self.solver == "newton" or n_weights <= _AUDITED_WEIGHTS:
            require_room(n_weights, "Use solver='gd' or 'sgd', which need no Hessian.")
            root = None if prior is None else prior._root(D + 1)
            frame = conditioned_frame(data.X, data.counts, data.table.resolution, root)
            exact = self._problem(data, frame)

        given = {"tol": self.tol, "max_iter": self.max_iter, "verbose": self.verbose}
        settings = {name: value for name, value in given.items() if value is not None}
        if exact is not None and self.solver == "newton":
            problem = exact
            fit = best = problem.newton(w, **settings)
        else:
            kept = None if exact is None else exact.frame.kept
            frame = standardized_frame(data.X, data.counts, self.alpha, kept)
            problem = self._problem(data, frame)
            fit = self._descend(problem.objective, problem.from_user(w), settings)
            best = fit if exact is None else exact.newton(0 * w)
        warn_dropped(data.table, frame.dropped)
        self._trouble = separation(exact, best) if exact else unaudited(problem, fit)
        self._trouble = self._trouble or unfinished(fit, best, data.total, self.solver, self.tol)
        self._store(problem, fit)
        if exact is not None and self.converged_:
            self.standard_errors_ = exact.standard_errors(self._information(exact, best))
        if self._trouble is not None:
            warn(str(self._trouble), type(self._trouble))

    def _descend(self, objective: _RowSum, start: Vector, settings: dict[str, Any]) -> Result:
        batch_size = self.batch_size if self.solver == "sgd" else None
        rate = self.learning_rate or _safe_rate(objective, self._most_curvature, batch_size)
        if batch_size is None:
            return gradient_descent(objective, start, learning_rate=rate, **settings)
        epochs = np.clip(_SGD_STEPS * batch_size // len(objective._t), 5, 2000)
        settings = {"max_iter": int(epochs), "random_state": self.random_state, **settings}
        return sgd(objective, start, learning_rate=rate, batch_size=batch_size, **settings)

    def _store(self, problem: Problem, fit: Result) -> None:
        self.path_ = replace(fit.path, weights=problem.to_user(fit.path.weights))
        self.weights_ = self.path_.weights[-1].copy()
        self._set_linear(self.weights_)
        self.converged_, self.n_iter_ = self._trouble is None, fit.n_iter
        self.standard_errors_ = np.full(self.weights_.shape, np.nan)
        self.log_likelihood_ = problem.objective._penalty(fit.weights)[0] - fit.error
        self._total, self._has_prior = problem.data.total, problem.has_prior
        self.bic_ = bic(self.log_likelihood_, self._n_parameters(fit), self._total)

    def _n_parameters(self, fit: Result) -> int:
        return len(fit.weights)

    def _information(self, problem: Problem, fit: Result) -> Matrix:
        return fit.hessian

    def _weights_shape(self) -> tuple[int, ...]:
        raise NotImplementedError

    def _plain_objective(self, Phi: Matrix, data: Training) -> _RowSum:
        raise NotImplementedError

    def _problem(self, data: Training, frame: Frame) -> Problem:
        raise NotImplementedError
