"""Section 4.5."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular
from scipy.special import logsumexp

from .._exceptions import listing, warn
from .._fitting.blocks import by_blocks
from .._fitting.descent import Solver
from .._fitting.error import GaussianPrior
from .._fitting.evidence import best_alpha
from .._fitting.families import LOGISTIC
from .._fitting.solve import Fit, fit_weights, require_room
from .._validation import LabelsLike, Table, TableLike, read_array
from ..core._arrays import Array, Matrix, Vector
from ..core._seeds import Seed
from ..core.activations import log_sigmoid, log_sigmoid_gaussian_integral, moderated_activation
from ..core.gaussian import Gaussian
from ..core.laplace import log_evidence
from ._base import Linear, Probabilistic, log_probabilities, probabilities
from ._intervals import standard_errors

_PREDICTIVES = ("probit", "map", "quadrature", "monte_carlo")


class BayesianLogisticRegression(Linear, Probabilistic):
    """Logistic regression with a Gaussian prior, and Laplace's approximation to the posterior.

    Parameters
    ----------
    alpha : the prior's precision on every weight, bias included, or "evidence" for the best
    predictive : "probit" (4.155), "map", "quadrature" (4.151) or "monte_carlo" (4.145)
    prior_mean : m0 as (D + 1,), bias first, or None for zero
    prior_covariance : (D + 1, D + 1) or its diagonal, in place of I in S0 = I / alpha
    n_samples, random_state : the number of draws for "monte_carlo", and their seed
    max_iter : the most Newton steps
    verbose : print the error as the fit goes

    Attributes
    ----------
    prior_, posterior_ : Gaussians, with ``mean``, ``covariance``, ``precision`` and ``sample``
    weights_, standard_errors_ : the posterior's mean w_MAP and standard deviations, (D + 1,)
    coef_, intercept_ : w_MAP as (1, D) and (1,)
    log_evidence_, log_likelihood_ : (4.137), and its first term
    alpha_ : the precision used, or None under a prior_covariance
    converged_, n_iter_, path_ : as in `LogisticRegression`

    Examples
    --------
    >>> from prml4 import BayesianLogisticRegression
    >>> model = BayesianLogisticRegression().fit([[-1], [1]], ["no", "yes"])
    >>> [round(float(model.predict_proba([[3]], how)[0, 1]), 2) for how in ("map", "probit")]
    [0.88, 0.74]
    """

    _two_classes_only = True

    def __init__(
        self,
        *,
        alpha: float | str = 1.0,
        predictive: str = "probit",
        prior_mean: ArrayLike | None = None,
        prior_covariance: ArrayLike | None = None,
        n_samples: int = 10_000,
        random_state: Seed = 0,
        max_iter: int = 100,
        verbose: bool = False,
    ) -> None:
        self.alpha = alpha
        self.predictive = predictive
        self.prior_mean = prior_mean
        self.prior_covariance = prior_covariance
        self.n_samples = n_samples
        self.random_state = random_state
        self.max_iter = max_iter
        self.verbose = verbose

    def fit(
        self,
        X: TableLike,
        y: LabelsLike,
        sample_weight: ArrayLike | None = None,
        *,
        initial_weights: ArrayLike | None = None,
    ) -> "BayesianLogisticRegression":
        """Learn from X (N, D) and two-class labels y (N,), from zero or from the given weights."""
        with self._refitting():
            self._require_number("alpha", "evidence", positive=True)
            self._require_option("predictive", *_PREDICTIVES)
            self._require_number("n_samples", positive=True, whole=True)
            self._require_number("max_iter", positive=True, whole=True)
            self._require_seed()
            data = self._begin(X, y, sample_weight)
            require_room(M := self.n_features_in_ + 1, "Use LogisticRegression(solver='sgd').")
            start, unit = _vector(initial_weights, "initial_weights", M), self._unit_prior(M)
            whitener = solve_triangular(unit.root, np.eye(M))

            def prior(alpha: float) -> GaussianPrior:
                return GaussianPrior(np.sqrt(alpha) * whitener, unit.mean)

            def evidence(fit: Fit, alpha: float) -> float:
                z = whitener @ (fit.weights - unit.mean)
                log_prior = (M * np.log(alpha) - alpha * z @ z) / 2 - unit.log_volume
                return log_evidence(fit.log_likelihood, log_prior, _posterior(fit))

            if isinstance(alpha := self.alpha, str):
                alpha, start = best_alpha(data, LOGISTIC, prior, evidence, self.max_iter)
            solver = Solver(max_iter=self.max_iter, verbose=self.verbose)
            fit = fit_weights(data, LOGISTIC, prior(alpha), solver, start)
            self.alpha_ = alpha if self.prior_covariance is None or alpha != self.alpha else None
            self.prior_ = Gaussian.from_root(unit.mean, unit.root / np.sqrt(alpha))
            self.posterior_, self.log_evidence_ = _posterior(fit), evidence(fit, alpha)
            self.standard_errors_ = standard_errors(self.posterior_.root, (M,))
            self._set_linear(fit.weights)
            self.path_, self.n_iter_ = fit.path, int(fit.path.iterations[-1])
            self.log_likelihood_, self.converged_ = fit.log_likelihood, fit.trouble is None
            if fit.trouble:
                warn(str(fit.trouble), type(fit.trouble))
        return self

    def activation_moments(self, X: TableLike) -> tuple[Vector, Vector]:
        """The posterior mean (4.149) and variance (4.150) of the activation, each (N,)."""
        return self._moments(self._read(X).X)

    def predict_proba(self, X: TableLike, predictive: str | None = None) -> Matrix:
        """The probabilities (N, 2) of ``classes_``, by the model's method or the one named."""
        return probabilities(self._scores(self._read(X), predictive))

    def predict_log_proba(self, X: TableLike, predictive: str | None = None) -> Matrix:
        """The log of `predict_proba`, accurate where that rounds to 0 or 1."""
        return log_probabilities(self._scores(self._read(X), predictive))

    def _unit_prior(self, M: int) -> Gaussian:
        """The prior for alpha = 1."""
        mean = _vector(self.prior_mean, "prior_mean", M)
        if self.prior_covariance is None:
            return Gaussian.from_root(mean, np.eye(M))
        shape = (M,) if np.ndim(self.prior_covariance) == 1 else (M, M)
        S0 = read_array(self.prior_covariance, "prior_covariance (bias first)", shape)
        return Gaussian(mean, np.diag(S0) if S0.ndim == 1 else S0)

    def _moments(self, X: Matrix) -> tuple[Vector, Vector]:
        def both(rows: Matrix) -> Matrix:
            return np.transpose(self.posterior_.project(np.insert(rows, 0, 1.0, axis=1)))

        mean, variance = by_blocks(both, X, X.shape[1]).T
        return mean, variance

    def _scores(self, table: Table, predictive: str | None = None) -> Array:
        """The log odds of the predictive distribution."""
        how = self.predictive if predictive is None else predictive
        if how == "map":
            return super()._scores(table)
        if how == "probit":
            return moderated_activation(*self._moments(table.X))
        if how == "quadrature":
            return by_blocks(_quadrature_log_odds, np.transpose(self._moments(table.X)), 256)
        if how != "monte_carlo":
            raise ValueError(f"predictive must be one of {listing(_PREDICTIVES)}, not {how!r}.")
        W = self.posterior_.sample(self.n_samples, self.random_state)

        def sampled_log_odds(rows: Matrix) -> Vector:
            a = rows @ W[:, 1:].T + W[:, 0]
            return logsumexp(log_sigmoid(a), axis=1) - logsumexp(log_sigmoid(-a), axis=1)  # (4.145)

        return by_blocks(sampled_log_odds, table.X, len(W))


def _posterior(fit: Fit) -> Gaussian:
    if fit.root is None:
        raise ValueError("The posterior is too flat to be held in float64. Raise alpha.")
    return Gaussian.from_root(fit.weights.copy(), fit.root)  # (4.144)


def _quadrature_log_odds(moments: Matrix) -> Vector:
    mean, variance = moments.T
    log_smaller = log_sigmoid_gaussian_integral(-np.abs(mean), variance)
    return np.sign(mean) * np.abs(np.log1p(-np.exp(log_smaller)) - log_smaller)


def _vector(values: ArrayLike | None, name: str, M: int) -> Vector:
    return np.zeros(M) if values is None else read_array(values, f"{name} (bias first)", (M,))
