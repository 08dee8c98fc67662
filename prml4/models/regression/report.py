"""What a regression's fit found. The statistician's report on it is its methods."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._exceptions import NoIntervals, OutdatedModel
from ..._input import Label, Training
from ..._solvers.error import AnyPrior, GaussianPrior, error_function
from ..._solvers.families import Binary, Family
from ...core._arrays import Array, Matrix, Vector
from ...core.activations import normal_cdf
from ...core.laplace import bic
from ...core.objectives import ALL_ROWS
from ...core.path import Path
from ..intervals import around, normal_quantile, probability_intervals, standard_errors
from ..summary import Summary, interval_columns, odds_ratios, terms
from .profile import profile_intervals
from .rows import KeptRows

_FAR_OUT = np.array([-1e9, 1e9])  # activations at which a link has reached its limits


@dataclass(frozen=True)
class Report:
    """What a regression's fit found, with its intervals, tests and summary as methods.

    `root @ root.T` is the covariance of weights.ravel(), where that is known. `warning` is None if
    the optimum was verified. `is_rough` means that the solver could stop visibly short of it.
    Sample weights count as repeated rows throughout.
    """

    family: Family
    prior: AnyPrior
    path: Path
    root: Matrix | None
    log_likelihood: float
    n_parameters: int
    total: float
    class_sizes: Vector | None  # None in a pickle of format 1, which has no root either
    warning: Warning | None
    rows: KeptRows
    fits_noise: bool
    is_rough: bool

    @property
    def weights(self) -> Array:
        return self.path.weights[-1]

    @property
    def converged(self) -> bool:
        return self.warning is None

    @property
    def n_iter(self) -> int:
        return int(self.path.iterations[-1])

    @cached_property
    def standard_errors(self) -> Array:
        if self.root is None:
            return np.full(self.weights.shape, np.nan)
        return standard_errors(self.root, self.weights.shape)

    @property
    def covariance(self) -> Matrix:
        self._require_current()
        nan_if_unknown = 0 * self.standard_errors.ravel()
        if self.root is None:  # a view, as there may be too many weights for a matrix
            return np.broadcast_to(np.nan, (self.weights.size, self.weights.size))
        with np.errstate(over="ignore"):
            return self.root @ self.root.T + nan_if_unknown + nan_if_unknown[:, None]

    @property
    def deviance(self) -> float:
        return -2 * self.log_likelihood

    @property
    def null_deviance(self) -> float:
        """The deviance of biases alone, which give each class its share as far as the link can."""
        N_k = self._require_current()
        shares = N_k / N_k.sum()
        if isinstance(self.family, Binary):
            for k in 0, 1:
                limits = self.family.probability(_FAR_OUT, k)
                shares[k] = np.clip(shares[k], limits.min(), limits.max())
        return -2 * float(N_k @ np.log(shares))

    @property
    def aic(self) -> float:
        return self.deviance + 2 * self.n_parameters

    @property
    def bic(self) -> float:
        """The usual BIC, on the scale of the deviance and of AIC, where lower is better."""
        return -2 * self.rough_log_evidence

    @cached_property
    def rough_log_evidence(self) -> float:
        return bic(self.log_likelihood, self.n_parameters, self.total)

    def has_weights(self, weights: Array) -> bool:
        """Whether these are the weights of the fit, but for rounding."""
        if weights.shape != self.weights.shape:
            return False
        rounding = 1e-12 * np.abs(self.weights).max(axis=0)
        return bool((np.abs(weights - self.weights) <= rounding).all())

    def require_optimum(self) -> None:
        """Raise unless the fit has the verified optimum and Hessian that intervals need."""
        if self.warning is not None:
            raise NoIntervals(f"Intervals and tests need a fit that converged. {self.warning}")
        if np.isnan(self.standard_errors).all():
            raise NoIntervals(
                "Intervals and tests need a Hessian, and a gradient solver computes none for so "
                "many weights. solver='newton' does, for a dense X and up to 10,000 weights."
            )

    def training_rows(self, given: Training | None, arguments: str) -> Training:
        """The rows of the fit: those given, if the fit's likelihood confirms them, or those kept.

        `arguments` names the ones through which the user can give them.
        """
        self._require_current()
        if given is None and self.rows.data is not None:
            return self.rows.data
        if given is None:
            raise ValueError(
                "This needs the data of the fit, which is not kept in a pickle or above 8 MB. "
                f"Pass the same {arguments} and any sample_weight= as to fit."
            )
        if not self._was_fitted_to(given):
            raise ValueError(
                "This needs the data of the fit, and was given other data. "
                f"Pass the same {arguments} and any sample_weight= as to fit."
            )
        return given

    def wald_intervals(self, level: float) -> Array:
        return around(self.weights, self.standard_errors, level)

    def profile_intervals(self, level: float, places: Array, given: Training | None) -> Array:
        """The profile intervals of the weights at these places in weights.ravel()."""
        self.require_optimum()
        if self.fits_noise:
            raise ValueError(
                f"A profile needs a known rate of label noise. Set label_noise="
                f"{self.family.noise:.3g}, or use method='wald', which allows for the fitted rate."
            )
        z = normal_quantile(level)
        E = error_function(self.training_rows(given, "X=, y="), self.family, self.prior)
        ends = profile_intervals(E, self.weights, places.ravel(), z)
        return ends.reshape(*places.shape, 2)

    def probability_intervals(self, X: Matrix, level: float) -> Array:
        self._require_current()
        assert self.root is not None  # the caller has required an optimum
        return probability_intervals(X, self.weights, self.root, self.family, level)

    def summary(
        self,
        model_name: str,
        target_name: str,
        names: list[str],
        classes: list[Label],
        ends: Array,
        level: float,
        more_notes: list[str],
    ) -> Summary:
        """The table, with the intervals `ends` of this level."""
        weights, errors = self.weights, self.standard_errors
        sum_to_zero = weights.ndim == 2 and self.prior is not None
        if weights.ndim == 1:
            subject = f"{target_name} = {classes[1]} against {classes[0]}"
            rows = terms(names)
        elif sum_to_zero:
            subject = f"weights that sum to zero over {target_name}"
            rows = terms(names, classes)
        else:
            subject = f"each {target_name} against {classes[0]}"
            rows = terms(names, classes[1:])
            weights, errors, ends = weights[1:], errors[1:], ends[1:]
        weights, errors = weights.flatten(), errors.flatten()
        columns = {"weight": weights, "std. error": errors}
        if not isinstance(self.prior, GaussianPrior):
            z = weights / errors
            columns |= {"z": z, "p": 2 * normal_cdf(-np.abs(z))}
        columns |= interval_columns(ends, level)
        if self.family.gives_odds and not sum_to_zero:
            known = np.where(np.isnan(errors), np.nan, weights)
            columns |= odds_ratios(known, ends, level, len(names))
        notes = self._figures() + self._method_notes(len(classes)) + more_notes
        if sum_to_zero:
            notes.append("The errors are those of the weights less their mean over the classes.")
        if self.warning is not None:
            notes.append(str(self.warning))
        elif np.isnan(errors).any():
            notes.append(
                "A weight has no error if its column was left out, or there is no Hessian."
            )
        return Summary(f"{model_name}: {subject}", rows, columns, notes)

    def _figures(self) -> list[str]:
        state = "converged" if self.converged else "not converged"
        null = "" if self.class_sizes is None else f" (biases alone {self.null_deviance:.3f})"
        return [
            f"{self.total:.10g} rows, {state} after {self.n_iter} iterations.",
            f"Log likelihood {self.log_likelihood:.3f}.",
            f"Deviance {self.deviance:.3f}{null}.",
            f"AIC {self.aic:.3f} and BIC {self.bic:.3f}: lower is better.",
        ]

    def _method_notes(self, K: int) -> list[str]:
        notes = []
        fewest_rows = K if self.prior else self.n_parameters
        if self.total < fewest_rows and self.converged:
            notes.append("Sample weights count as repeated rows: small ones give large errors.")
        if self.family.noise:
            notes.append(f"Label noise {self.family.noise:.4g}.")
        if isinstance(self.prior, GaussianPrior):
            notes.append(
                "Under a prior, the errors and intervals are those of Laplace's approximation to "
                "the posterior. Deviance, AIC and BIC are taken at its mode, and count every "
                "weight as free."
            )
        if self.prior == "jeffreys":
            notes.append("Firth's fit. The errors come from the likelihood's curvature.")
        if self.converged and not self.family.is_log_concave:
            notes.append(
                "The likelihood is not log-concave. This is the highest peak that a search found, "
                "and no proof rules out a higher one."
            )
        if self.is_rough:
            notes.append("The solver stops near the optimum. For tests, use solver='newton'.")
        return notes

    def _was_fitted_to(self, data: Training) -> bool:
        """Whether these are the rows of the fit, judged by the likelihood of the fitted weights."""
        K, M = self.family.n_vectors + 1, self.weights.shape[-1]
        if len(data.classes) != K or data.X.shape[1] != M - 1:
            return False
        E = error_function(data, self.family, self.prior)
        error = E.data_error(E.from_table(self.weights), ALL_ROWS, hessian=False).error
        rounding = 1e-9 * error + 1e-5 * data.total / len(data.t)  # of the sum, and of the weights
        return bool(abs(error + self.log_likelihood) <= rounding)

    def _require_current(self) -> Vector:
        """The sizes of the classes. It raises for a pickle of format 1, which lacks them."""
        if self.class_sizes is None:
            raise OutdatedModel(
                "This model was stored by a release that did not keep that. Fit it again."
            )
        return self.class_sizes
