"""What the regressions share: their parameters, their fit, and the way to their report."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..._exceptions import NoIntervals, listing, warn
from ..._input import Accepts, LabelsLike, TableLike, Training, read_training
from ..._sklearn import estimator
from ..._sklearn.fitted import from_result, no_record
from ..._sklearn.parameters import require_flag, require_number, require_option, require_seed
from ..._solvers.coordinates import dense
from ..._solvers.descent import Solver
from ..._solvers.design import with_bias
from ..._solvers.error import AnyPrior, GaussianPrior
from ..._solvers.families import Family
from ..._solvers.solve import Fit, fit_by_chosen_solver
from ...core._arrays import Array, Matrix, Vector
from ...core._seeds import Seed
from ...core.jeffreys import JeffreysObjective
from ...core.objectives import Prior, RowSum
from ...core.path import Path
from ..base import Linear, read_and_learn, read_weights, warn_dropped
from ..summary import Summary
from ..summary import terms as term_names
from .report import Report
from .rows import KeptRows

Model = TypeVar("Model", bound="Regression")


@dataclass(kw_only=True, eq=False, repr=False)
class Regression(Linear):
    """The base of the regressions. `learn` finds the weights, and stores a `Report` on them.

    A subclass names its family in `_family`, and gives the probabilities.
    """

    alpha: float | str = 0.0
    solver: str = "newton"
    penalize_bias: bool = False
    learning_rate: float | None = None
    batch_size: int = 32
    max_iter: int | None = None
    tol: float | None = None
    random_state: Seed = 0
    verbose: bool = False

    standard_errors_ = from_result[Array]("standard_errors")
    weight_covariance_ = from_result[Matrix]("covariance")
    log_likelihood_ = from_result[float]("log_likelihood")
    deviance_ = from_result[float]("deviance")
    null_deviance_ = from_result[float]("null_deviance")
    aic_ = from_result[float]("aic")
    bic_ = from_result[float]("bic")
    converged_ = from_result[bool]("converged")
    n_iter_ = from_result[int]("n_iter")
    path_ = from_result[Path]("path")

    _has_firths_fit = False
    _bayesian_model = ""  # the class that a message should name

    def fit(
        self: Model,
        X: TableLike,
        y: LabelsLike,
        sample_weight: ArrayLike | None = None,
        *,
        initial_weights: ArrayLike | None = None,
    ) -> Model:
        """Learn from X (N, D) and labels y (N,), from zero or from weights like ``weights_``."""
        return read_and_learn(self, X, y, sample_weight, initial_weights)

    def learn(
        self, X: Matrix, t: Array, counts: Vector | None, initial_weights: ArrayLike | None = None
    ) -> None:
        """What `fit` calls, with floats (N, D), class numbers (N,), and sample weights or None."""
        data = self._training(X, t, counts)
        start = None
        if initial_weights is not None:
            start = read_weights(self, initial_weights, "initial_weights", self._two_classes_only)
        prior, solver = _prior(self, X.shape[1] + 1), _solver(self)
        fit = self._choose_family_and_fit(data, prior, solver, start)
        root = fit.root if fit.warning is None else None
        self.weights_ = fit.weights
        self._result = Report(
            family=fit.family,
            prior=prior,
            path=fit.path,
            root=root,
            log_likelihood=fit.log_likelihood,
            n_parameters=fit.n_parameters,
            total=data.total,
            class_sizes=np.bincount(t, counts),
            warning=fit.warning,
            rows=KeptRows() if root is None else KeptRows.of(data),
            fits_noise=fit.fits_noise,
            is_rough=solver.is_rough,
        )
        warn_dropped(data.table, fit.dropped)
        if fit.warning is not None:
            warn(str(fit.warning), type(fit.warning))

    def objective(
        self, X: TableLike, y: LabelsLike, sample_weight: ArrayLike | None = None
    ) -> RowSum:
        """The error that `fit` minimises, prior included: its `error`, `gradient` and `hessian`.

        It is summed over the rows, and takes weights like ``weights_``.
        """
        self._check_parameters()
        data = self._read_training(X, y, sample_weight)
        Phi = with_bias(dense(data.X))
        if self.alpha == "jeffreys":
            return JeffreysObjective(Phi, data.t, sample_weight=data.counts)
        prior = Prior(_precision(self, Phi.shape[1])) if self.alpha else None
        return self._family(len(data.classes)).objective(Phi, data.t, prior, data.counts)

    def weight_intervals(
        self,
        level: float = 0.95,
        method: str = "wald",
        *,
        terms: Iterable[str | int] | None = None,
        X: TableLike | None = None,
        y: LabelsLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Array:
        """Each weight's interval, as ``weights_.shape + (2,)``. NaN for a weight fixed at zero.

        "wald" is the weight plus or minus z standard errors. "profile" spans the values that a
        likelihood-ratio test would not reject, with the penalty if there is a prior. It refits,
        so it needs the data of the fit again if the model was pickled, or X was over 8 MB.

        `terms` asks for some weights only, in its order: by their names in `summary`, such as
        "intercept", or by their places in a row of ``weights_``.
        """
        require_option("method", method, "wald", "profile")
        report = verified_report(self)
        chosen = slice(None) if terms is None else _places(self, terms)
        if method == "wald":
            return report.wald_intervals(level)[..., chosen, :]
        places = np.arange(report.weights.size).reshape(report.weights.shape)[..., chosen]
        return report.profile_intervals(level, places, read_again(X, y, sample_weight))

    def predict_interval(self, X: TableLike, level: float = 0.95) -> Array:
        """The interval (N, K, 2) of each class's probability: Wald's for its activation, mapped.

        With more than two classes, that activation is the class's log odds against the rest.
        """
        table = self._read(X)
        return verified_report(self).probability_intervals(table.X, level)

    def summary(
        self,
        feature_names: Iterable[object] | None = None,
        *,
        target_name: str = "y",
        level: float = 0.95,
        method: str = "wald",
        X: TableLike | None = None,
        y: LabelsLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Summary:
        """The weights with standard errors, tests, intervals and any odds ratios with theirs.

        `method` and the data are as in `weight_intervals`. The table shows as text or, in a
        notebook, as HTML. Its ``to_dict()`` gives the numbers.
        """
        names = estimator.feature_names(self, feature_names)
        report, notes = self._result, []
        if method == "wald":
            ends = report.wald_intervals(level)
        else:
            ends = self.weight_intervals(level, method, X=X, y=y, sample_weight=sample_weight)
            notes.append("The intervals are from the profile, and the other columns are Wald's.")
        if method == "wald" and report.prior == "jeffreys":
            notes.append("Where the classes are separable, or nearly, prefer method='profile'.")
        if not report.has_weights(self.weights_):
            notes.append("These are the weights of the fit. The model's were changed after it.")
        classes = self.classes_.tolist()
        return report.summary(type(self).__name__, target_name, names, classes, ends, level, notes)

    @cached_property
    def _result(self) -> Report:
        """The report that `learn` stores under this name. This runs only if there is none."""
        raise no_record(self)

    @property
    def _accepts(self) -> Accepts:
        remedy = "Use solver='lbfgs', which takes it as it is, and set alpha above 0."
        return Accepts(sparse=self.solver == "lbfgs", sparse_remedy=remedy)

    def _check_parameters(self) -> None:
        named_priors = ["jeffreys"] if self._has_firths_fit else []
        if isinstance(self.alpha, str) and self.alpha == "evidence":
            raise ValueError(
                f"alpha='evidence' needs a Bayesian model. Use {self._bayesian_model}, or give "
                "alpha a number."
            )
        require_number("alpha", self.alpha, *named_priors)
        require_option("solver", self.solver, "newton", "lbfgs", "gd", "sgd")
        require_flag("penalize_bias", self.penalize_bias)
        require_number("learning_rate", self.learning_rate, None, positive=True)
        require_number("batch_size", self.batch_size, positive=True, whole=True)
        require_number("max_iter", self.max_iter, None, positive=True, whole=True)
        require_number("tol", self.tol, None)
        require_seed(self.random_state)

    def _family(self, K: int) -> Family:
        """The family that the parameters ask to be fitted to K classes."""
        raise NotImplementedError

    def _choose_family_and_fit(
        self, data: Training, prior: AnyPrior, solver: Solver, start: Array | None
    ) -> Fit:
        """The fit of this model's family. A subclass that also fits label noise overrides it."""
        return fit_by_chosen_solver(data, self._family(len(data.classes)), prior, solver, start)


def verified_report(model: Regression) -> Report:
    """The report, if it describes a verified optimum and the model's present weights."""
    model._require_fitted()
    model._result.require_optimum()
    if not model._result.has_weights(model.weights_):
        raise NoIntervals("The weights were changed after the fit, and have no intervals.")
    return model._result


def read_again(
    X: TableLike | None, y: LabelsLike | None, sample_weight: ArrayLike | None
) -> Training | None:
    """The data that the user offers as those of the fit, if any."""
    if X is None and y is None and sample_weight is None:
        return None
    if X is None or y is None:
        raise ValueError("Give the data of the fit whole. Pass the same X=, y= as to fit.")
    return read_training(X, y, sample_weight, Accepts(sparse=True))


def _precision(model: Regression, M: int) -> Vector:
    precision = np.full(M, float(model.alpha))
    if not model.penalize_bias:
        precision[0] = 0
    return precision


def _prior(model: Regression, M: int) -> AnyPrior:
    if model.alpha == "jeffreys":
        return "jeffreys"
    return GaussianPrior(np.sqrt(_precision(model, M))) if model.alpha else None


def _solver(model: Regression) -> Solver:
    return Solver(
        method=model.solver,
        tol=model.tol,
        max_iter=model.max_iter,
        learning_rate=model.learning_rate,
        batch_size=model.batch_size,
        random_state=model.random_state,
        verbose=model.verbose,
    )


def _places(model: Regression, terms: Iterable[str | int]) -> list[int]:
    """Where the weights with these names or numbers are, in a row of ``weights_``."""
    names = term_names(estimator.feature_names(model))
    places = []
    for term in [terms] if isinstance(terms, str | Integral) else terms:
        if isinstance(term, Integral) and not isinstance(term, bool) and 0 <= term < len(names):
            places.append(int(term))
        elif isinstance(term, str) and names.count(term) == 1:
            places.append(names.index(term))
        else:
            raise ValueError(
                f"terms has {term!r}, which names no single weight. Give names out of "
                f"{listing(names)}, or places from 0 to {len(names) - 1}."
            )
    return places
