"""Section 4.5."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import logsumexp

from .._exceptions import ConvergenceWarning, listing, warn
from .._validation import Table, Training, read_array
from ..core._arrays import Array, Matrix, Seed, Vector, inverse_root
from ..core._frame import conditioned_frame
from ..core.activations import log_sigmoid, log_sigmoid_gaussian_integral, moderated_activation
from ..core.gaussian import Gaussian
from ..core.objectives import Objective, Prior
from ._base import Linear, Probabilistic, by_blocks, log_probabilities, probabilities, require_room
from ._diagnosis import unfinished
from ._problem import Problem

_PREDICTIVES = ("probit", "map", "quadrature", "monte_carlo")


class BayesianLogisticRegression(Linear, Probabilistic):
    """Logistic regression with a Gaussian prior, and Laplace's approximation to the posterior.

    Parameters
    ----------
    alpha : the prior's precision on every weight, bias included, or "evidence" for the best
    predictive : "probit" (4.155), "map", "quadrature" (4.151) or "monte_carlo" (4.145)
    prior_mean : m0 as (D + 1,), bias first, or None for zero
    prior_covariance : S0 as (D + 1, D + 1) or its diagonal, in place of I / alpha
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
        prior_mean: Any = None,
        prior_covariance: Any = None,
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
        self, X: Any, y: Any, sample_weight: Any = None, *, initial_weights: Any = None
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
            self.weights_ = _vector(initial_weights, "initial_weights", M)
            alpha = self._best_alpha(data) if isinstance(self.alpha, str) else self.alpha
            if trouble := self._approximate(data, alpha):
                warn(str(trouble), type(trouble))
        return self

    def activation_moments(self, X: Any) -> tuple[Vector, Vector]:
        """The posterior mean (4.149) and variance (4.150) of the activation, each (N,)."""
        return self._moments(self._read(X).X)

    def predict_proba(self, X: Any, predictive: str | None = None) -> Matrix:
        """The probabilities (N, 2) of ``classes_``, by the model's method or the one named."""
        return probabilities(self._scores(self._read(X), predictive))

    def predict_log_proba(self, X: Any, predictive: str | None = None) -> Matrix:
        """The log of `predict_proba`, accurate where that rounds to 0 or 1."""
        return log_probabilities(self._scores(self._read(X), predictive))

    def _approximate(self, data: Training, alpha: float) -> Warning | None:
        """Climb from ``weights_`` to the mode, and store the Gaussian there."""
        prior = self._set_prior(alpha)
        root = prior._root(len(self.weights_))
        frame = conditioned_frame(data.X, data.counts, data.table.resolution, root)
        objective = Objective(data.X, data.t, prior=prior, sample_weight=data.counts)
        fit = Problem(objective, frame, data).newton(
            self.weights_, max_iter=self.max_iter, verbose=self.verbose
        )
        self.path_ = replace(fit.path, weights=frame.to_user(fit.path.weights))
        self.weights_, self.n_iter_ = self.path_.weights[-1].copy(), fit.n_iter
        self._set_linear(self.weights_)
        root = frame.to_user(inverse_root(fit.hessian).T).T
        self.posterior_ = Gaussian.from_root(self.weights_.copy(), root)  # (4.144)
        self.standard_errors_ = np.linalg.norm(root, axis=1)
        penalty = prior.penalty(self.weights_)[0]
        self.log_likelihood_, self.converged_ = penalty - fit.error, fit.converged
        occam = -penalty - self.prior_.log_volume + self.posterior_.log_volume
        self.log_evidence_ = self.log_likelihood_ + occam  # (4.137)
        return unfinished(fit, fit, data.total, "newton", None)

    def _set_prior(self, alpha: float) -> Prior:
        M = self.n_features_in_ + 1
        mean = _vector(self.prior_mean, "prior_mean", M)
        if self.prior_covariance is None:
            self.alpha_: float | None = float(alpha)
            self.prior_ = Gaussian.from_root(mean, np.eye(M) / np.sqrt(alpha))
            return Prior(alpha, mean)
        if self.alpha != 1:
            raise ValueError(
                "Give alpha or prior_covariance, not both: alpha means S0 = I / alpha."
            )
        shape = (M,) if np.ndim(self.prior_covariance) == 1 else (M, M)
        S0 = read_array(self.prior_covariance, "prior_covariance (bias first)", shape)
        self.alpha_, self.prior_ = None, Gaussian(mean, np.diag(S0) if S0.ndim == 1 else S0)
        return Prior(self.prior_.precision, mean)

    def _best_alpha(self, data: Training) -> float:
        """Scan the decades, since the evidence may have several peaks; then refine the best."""
        from scipy.optimize import minimize_scalar  # slow to import

        def loss(log_alpha: float) -> float:
            self._approximate(data, 10**log_alpha)  # it starts where the last fit ended
            return -self.log_evidence_

        squares = np.r_[1, np.einsum("nd,nd->d", data.X, data.X) / len(data.X)]
        high, low = np.log10([1e3 * data.total * squares.max(), 1e-6 * squares[squares > 0].min()])
        grid = np.linspace(high, low, min(60, int(high - low) + 1))
        losses, modes = zip(*((loss(x), self.weights_) for x in grid), strict=True)
        best = int(np.argmin(losses))
        self.weights_ = modes[best]
        if 0 < best < len(grid) - 1:
            bounds = grid[best + 1], grid[best - 1]
            return float(10 ** minimize_scalar(loss, bounds=bounds, options={"xatol": 1e-4}).x)
        cause = "the data favour the prior's mean" if best == 0 else "the weights are very large"
        warn(
            f"The evidence is still rising at alpha = {10 ** grid[best]:.3g}, the end of the "
            f"search: {cause}. Standardise the columns, or give alpha a value.",
            ConvergenceWarning,
        )
        return float(10 ** grid[best])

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


def _quadrature_log_odds(moments: Matrix) -> Vector:
    mean, variance = moments.T
    log_smaller = log_sigmoid_gaussian_integral(-np.abs(mean), variance)
    return np.sign(mean) * np.abs(np.log1p(-np.exp(log_smaller)) - log_smaller)


def _vector(values: Any, name: str, M: int) -> Vector:
    return np.zeros(M) if values is None else read_array(values, f"{name} (bias first)", (M,))
