"""Class densities for groups of independent columns: the factors of naive Bayes.

Each is fitted to complete columns X (N, D), and treats NaN as unobserved afterwards.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from ._arrays import Array, Matrix, Vector


@dataclass(frozen=True)
class GaussianColumns:
    means: Matrix
    variances: Matrix

    def log_densities(self, X: Matrix) -> Matrix:
        missing = np.isnan(X)
        incomplete, squares = missing.any(), np.empty((len(self.means), len(X)))
        for k, (mean, variance) in enumerate(zip(self.means, self.variances, strict=True)):
            Z = X - mean
            if incomplete:
                Z[missing] = 0
            squares[k] = np.square(Z, out=Z) @ (1 / variance)
        logs = np.log(2 * np.pi * self.variances)
        return -(squares.T + (~missing @ logs.T if incomplete else logs.sum(axis=1))) / 2

    def sample(self, t: Array, rng: np.random.Generator) -> Matrix:
        return rng.normal(self.means[t], np.sqrt(self.variances[t]))


@dataclass(frozen=True)
class BernoulliColumns:
    means: Matrix

    @classmethod
    def fit(cls, N_k: Matrix, means: Matrix, smoothing: float) -> "BernoulliColumns":
        return cls((N_k * means + smoothing) / (N_k + 2 * smoothing))

    def log_densities(self, X: Matrix) -> Matrix:
        return _log_product(X == 1, self.means) + _log_product(X == 0, 1 - self.means)  # (4.81)

    def weights(self) -> tuple[Matrix, Vector]:
        log_off = np.log1p(-self.means)
        return np.log(self.means) - log_off, log_off.sum(axis=1)  # (4.82)

    def sample(self, t: Array, rng: np.random.Generator) -> Matrix:
        return rng.binomial(1, self.means[t])


@dataclass(frozen=True)
class PoissonColumns:
    means: Matrix

    @classmethod
    def fit(cls, N_k: Matrix, means: Matrix, smoothing: float) -> "PoissonColumns":
        return cls(means + smoothing / N_k)

    def log_densities(self, X: Matrix) -> Matrix:
        seen, X = ~np.isnan(X), np.nan_to_num(X)
        log_h = -gammaln(X + 1).sum(axis=1, keepdims=True)
        return log_h - seen @ self.means.T + _log_product(X, self.means)  # (4.84)

    def weights(self) -> tuple[Matrix, Vector]:
        return np.log(self.means), -self.means.sum(axis=1)  # (4.86): lambda_k and ln g(lambda_k)

    def sample(self, t: Array, rng: np.random.Generator) -> Matrix:
        return rng.poisson(self.means[t])


@dataclass(frozen=True)
class CategoricalColumn:
    categories: Vector
    probabilities: Matrix

    @classmethod
    def fit(
        cls, x: Vector, t: Array, sample_weight: Vector | None, smoothing: float
    ) -> "CategoricalColumn":
        categories, codes = np.unique(x, return_inverse=True)
        K, L = t.max() + 1, len(categories)
        table = np.bincount(t * L + codes, sample_weight, K * L).reshape(K, L) + smoothing
        return cls(categories, table / table.sum(axis=1, keepdims=True))

    def log_densities(self, X: Matrix) -> Matrix:
        """NaN in the rows whose category the fit never saw."""
        x, known = X[:, 0], self.categories
        with np.errstate(divide="ignore"):
            table = np.log(self.probabilities.T)
        # Codes are mostly consecutive, so guess, and search only where the guess is wrong.
        codes = np.fmin(np.fmax(x - known[0], 0), len(known) - 1).astype(np.intp)
        logs = table.take(codes, axis=0)
        if len(wrong := np.flatnonzero(known.take(codes) != x)):
            x, codes = x[wrong], np.searchsorted(known[:-1], x[wrong])
            logs[wrong] = table[codes]
            logs[wrong[known[codes] != x]] = np.nan
            logs[wrong[np.isnan(x)]] = 0
        return logs

    def sample(self, t: Array, rng: np.random.Generator) -> Matrix:
        x = np.empty((len(t), 1))
        for k, p in enumerate(self.probabilities):
            x[t == k, 0] = rng.choice(self.categories, np.count_nonzero(t == k), p=p)
        return x


def _log_product(powers: Matrix, bases: Matrix) -> Matrix:
    """ln prod_i bases[k, i] ** powers[n, i], with 0 ** 0 = 1."""
    zero = bases <= 0
    logs = powers @ np.log(np.where(zero, 1, bases)).T
    return np.where(powers @ zero.T > 0, -np.inf, logs) if zero.any() else logs
