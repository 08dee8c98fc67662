"""The factors of naive Bayes on rows with missing values, and with probabilities of zero."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, TypeAlias

import numpy as np
from scipy.special import gammaln

from ..._solvers.blocks import by_blocks
from ...core._arrays import Array, Matrix, Vector
from ...core.discriminants import linear_scores
from ...core.naive_bayes import (
    bernoulli_weights,
    gaussian_log_densities,
    multinomial_weights,
    poisson_weights,
)
from .columns import decoded, select
from .gaussians import against_nearest, far_rows

_NARROW = 16  # the width of a row's work, as `by_blocks` counts it


class Factor(Protocol):
    """The class densities of some columns."""

    def log_densities(self, X: Matrix, missing: Array | None, relative: bool) -> Matrix:
        """ln p(x | class) as (N, K), without the cells in the mask `missing`, which hold 0.

        If `relative`, it is right up to a term that all the classes share.
        """

    def sample(self, t: Array, rng: np.random.Generator) -> Matrix:
        """A row for each of the classes t (N,)."""


Placed: TypeAlias = tuple[Array, Factor]  # the numbers of some columns, and their factor


@dataclass(frozen=True)
class GaussianColumns:
    """Independent Gaussian columns, with means and variances (K, D)."""

    means: Matrix
    variances: Matrix

    def log_densities(self, X: Matrix, missing: Array | None, relative: bool) -> Matrix:
        with np.errstate(over="ignore"):  # that far out, a density of 0 is the right answer
            if missing is None:
                logs = gaussian_log_densities(X, self.means, self.variances)
            else:
                squares = [np.square(Z).sum(axis=1) for Z in self._whitened(X, missing)]
                logs = -np.transpose(squares) / 2 - self._log_volumes(missing)
        far = far_rows(logs)
        if relative and len(far):
            missing = np.zeros(X[far].shape, bool) if missing is None else missing[far]
            offsets = self._whitened(X[far], missing)
            logs[far] = against_nearest(offsets) - self._log_volumes(missing)
        return logs

    def sample(self, t: Array, rng: np.random.Generator) -> Matrix:
        return rng.normal(self.means[t], np.sqrt(self.variances[t]))

    def _whitened(self, X: Matrix, missing: Array) -> list[Matrix]:
        pairs = zip(self.means, np.sqrt(self.variances), strict=True)
        return [(X - mean) / spread * ~missing for mean, spread in pairs]

    def _log_volumes(self, missing: Array) -> Matrix:
        return ~missing @ np.log(2 * np.pi * self.variances).T / 2


class LinearColumns:
    """Columns whose log densities are linear in x, but for a term ln h(x) that all share."""

    @cached_property
    def weights(self) -> tuple[Matrix, Vector]:
        """W (K, D) and w0 (K,). A probability of 0 or 1 makes them infinite."""
        with np.errstate(divide="ignore"):
            W, w0 = self._weights(np.s_[:, :])
        return np.asfortranarray(W), w0  # as a product with sparse rows wants it

    @cached_property
    def is_finite(self) -> bool:
        return bool(np.isfinite(self.weights[0]).all())

    def log_densities(self, X: Matrix, missing: Array | None, relative: bool) -> Matrix:
        W, w0 = self.weights
        if missing is None and self.is_finite:
            return linear_scores(X, W, w0) + self._log_h(X, relative)
        with np.errstate(divide="ignore"):
            biases = self._weights(np.s_[:, :, None])[1]  # of each column alone

        def sum_of_seen(terms: Matrix) -> Array:
            return terms.sum(axis=1) if missing is None else ~missing @ terms.T

        never, always = 1.0 * np.isneginf(W), 1.0 * np.isposinf(W)
        logs = X @ np.where(np.isinf(W), 0, W).T + sum_of_seen(np.where(always, 0, biases))
        if not self.is_finite:
            logs[(X @ never.T > 0) | (sum_of_seen(always) > X @ always.T)] = -np.inf
        return logs + self._log_h(X, relative)

    def _weights(self, index: tuple[slice | None, ...]) -> tuple[Array, Array]:
        """W and w0 from the parameters at `index`. A trailing None keeps the columns' w0 apart."""
        raise NotImplementedError

    def _log_h(self, X: Matrix, relative: bool) -> Array | float:
        return 0.0


@dataclass(frozen=True)
class BernoulliColumns(LinearColumns):
    """Columns of 0s and 1s, where mu (K, D) is the probability of a 1 and nu that of a 0."""

    mu: Matrix
    nu: Matrix

    def sample(self, t: Array, rng: np.random.Generator) -> Matrix:
        return rng.binomial(1, self.mu[t])

    def _weights(self, index: tuple[slice | None, ...]) -> tuple[Array, Array]:
        return bernoulli_weights(self.mu[index], self.nu[index])


@dataclass(frozen=True)
class PoissonColumns(LinearColumns):
    """Columns of counts, with mean counts (K, D)."""

    rates: Matrix

    def sample(self, t: Array, rng: np.random.Generator) -> Matrix:
        return rng.poisson(self.rates[t])

    def _weights(self, index: tuple[slice | None, ...]) -> tuple[Array, Array]:
        return poisson_weights(self.rates[index])

    def _log_h(self, X: Matrix, relative: bool) -> Array | float:
        return -_log_factorials(X)


@dataclass(frozen=True)
class MultinomialColumns(LinearColumns):
    """Counts of words, where `shares` (K, D) is the probability that a word is each one.

    A row's total is taken to say nothing of its class. In samples it is Poisson.
    """

    shares: Matrix
    mean_total: float

    def sample(self, t: Array, rng: np.random.Generator) -> Matrix:
        return rng.poisson(self.mean_total * self.shares[t])

    def _weights(self, index: tuple[slice | None, ...]) -> tuple[Array, Array]:
        return multinomial_weights(self.shares[index])

    def _log_h(self, X: Matrix, relative: bool) -> Array | float:
        return 0.0 if relative else gammaln(X @ np.ones((X.shape[1], 1)) + 1) - _log_factorials(X)


@dataclass(frozen=True)
class CategoricalColumn:
    """One column of categories: sorted codes (L,), and their probabilities (K, L).

    Any other code gives NaN.
    """

    codes: Vector
    probabilities: Matrix

    def log_densities(self, X: Matrix, missing: Array | None, relative: bool) -> Matrix:
        with np.errstate(divide="ignore"):
            table = np.log(self.probabilities.T)
        x, known = X[:, 0], self.codes
        # Codes are mostly consecutive, so guess, and search only where the guess is wrong.
        places = np.fmin(np.fmax(x - known[0], 0), len(known) - 1).astype(np.intp)
        wrong = np.flatnonzero(known.take(places) != x)
        places[wrong] = np.searchsorted(known[:-1], x[wrong])
        logs = table.take(places, axis=0)
        logs[wrong[known[places[wrong]] != x[wrong]]] = np.nan
        if missing is not None:
            logs[missing[:, 0]] = 0
        return logs

    def sample(self, t: Array, rng: np.random.Generator) -> Matrix:
        x = np.empty((len(t), 1))
        for k, p in enumerate(self.probabilities):
            x[t == k, 0] = rng.choice(self.codes, np.count_nonzero(t == k), p=p)
        return x


@dataclass(frozen=True)
class Product:
    """The joint distribution of naive Bayes: the priors times all the factors.

    A column that the fit left out is in no factor, and samples give it its class's mean.
    """

    priors: Vector
    means: Matrix
    factors: list[Placed]
    categories: dict[int, Array]

    @property
    def weights(self) -> Matrix | None:
        """The weights, bias first, with one row for two classes, if all are linear and finite."""
        W = np.column_stack([np.log(self.priors), np.zeros_like(self.means)])
        for columns, factor in self.factors:
            if not (isinstance(factor, LinearColumns) and factor.is_finite):
                return None
            W[:, columns + 1] = factor.weights[0]
            W[:, 0] += factor.weights[1]
        return W[1:] - W[0] if len(W) == 2 else W

    def linear_scores(self, X: Matrix, incomplete: bool) -> Vector | None:
        """The log odds of two classes by one product with X, or None if there are no weights."""
        W = None if incomplete or len(self.priors) > 2 else self.weights
        return None if W is None else X @ W[0, 1:] + W[0, 0]

    def log_densities(self, X: Matrix, incomplete: bool, relative: bool) -> Matrix:
        def of_block(X: Matrix) -> Matrix:
            missing = np.isnan(X) if incomplete else None
            X = X if missing is None else np.where(missing, 0, X)
            logs: Any = 0.0
            for columns, factor in self.factors:
                lacking = None if missing is None else missing[:, columns]
                logs = logs + factor.log_densities(select(X, columns), lacking, relative)
            return logs

        if not isinstance(X, np.ndarray):
            return of_block(X)
        # Categorical columns are taken one by one, which pays only on long blocks.
        width = _NARROW if len(self.categories) > 1 else 2 * X.shape[1]
        return by_blocks(of_block, X, width)

    def sample(self, t: Array, rng: np.random.Generator) -> Array:
        X = self.means[t]
        for columns, factor in self.factors:
            X[:, columns] = factor.sample(t, rng)
        return decoded(X, self.categories)


def _log_factorials(X: Any) -> Matrix:
    """ln of the product of x! along each row, as (N, 1), for dense or sparse X."""
    if isinstance(X, np.ndarray):
        return gammaln(X + 1).sum(axis=1, keepdims=True)
    logs = type(X)((gammaln(X.data + 1), X.indices, X.indptr), shape=X.shape)
    return logs @ np.ones((X.shape[1], 1))
