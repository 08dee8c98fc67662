"""Gaussian classes and their planes, with missing inputs, dropped columns or far values."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import cycle

import numpy as np
from scipy import linalg

from ..._solvers.blocks import by_blocks
from ...core._arrays import Array, Matrix, Vector
from ...core.discriminants import gaussian_weights, linear_scores, two_gaussian_weights
from ...core.gaussian import Gaussian

FAR = 1e5  # a squared Mahalanobis length; scores this large still leave eleven digits


@dataclass(frozen=True)
class Planes:
    """The scores of Gaussian classes whose projections X @ `projection` share `covariance`.

    The weights are found about the mean of class `origin`, or about zero if that is None. The
    choice changes only a term that all the classes share, which grows as the square of their
    distance from that point, and can swamp their differences.
    """

    means: Matrix
    projection: Matrix
    covariance: Matrix
    priors: Vector
    origin: int | None = None
    _found: dict[int | None, Matrix] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def weights(self) -> Matrix:
        """Bias first: (K, D + 1) or, for two classes, the log odds (1, D + 1)."""
        if len(self.means) > 2:
            return self._about(self.origin)
        center = self.means[0]
        means = (self.means - center) @ self.projection
        v, v0 = two_gaussian_weights(means, self.covariance, self.priors)
        w = self.projection @ v
        return np.append(v0 - w @ center, w)[None]

    def boundary(self, j: int, k: int) -> Vector:
        """The log odds of class k against class j, bias first."""
        if len(self.means) == 2:
            return (k - j) * self.weights[0]
        W = self._about(j)
        return W[k] - W[j]

    def scores(self, X: Matrix) -> Array:
        """(N, K) or, for two classes, the log odds (N,)."""
        if len(self.means) == 2:
            return X @ self.weights[0, 1:] + self.weights[0, 0]
        for origin in self.origin, 0:
            if self._is_near(origin):
                return self._scores_about(origin, X)
        # No one point is near all the classes, so each row is scored about its own. A rough
        # score is wrong by about 1e-8 of the distance, so a few rounds find that class.
        a, origins = self._scores_about(0, X), np.zeros(len(X), int)
        for _ in range(3):
            before, origins = origins, a.argmax(axis=1)
            for k in np.unique(origins[origins != before]).tolist():
                a[origins == k] = self._scores_about(k, X[origins == k])
        return a

    def _scores_about(self, origin: int | None, X: Matrix) -> Matrix:
        W = self._about(origin)
        return linear_scores(X, W[:, 1:], W[:, 0])

    def _is_near(self, origin: int | None) -> bool:
        """Whether all the classes are near enough to this origin for its scores to keep digits."""
        offsets = self.means - (0 if origin is None else self.means[origin])
        return bool(np.abs(self._about(origin)[:, 1:] * offsets).sum(axis=1).max() < FAR)

    def _about(self, origin: int | None) -> Matrix:
        """The weights (K, D + 1), found with the mean of class `origin`, or zero, as the origin."""
        if origin not in self._found:
            center = 0 * self.means[0] if origin is None else self.means[origin]
            means = (self.means - center) @ self.projection
            V, v0 = gaussian_weights(means, self.covariance, self.priors)
            W = V @ self.projection.T
            self._found[origin] = np.column_stack([v0 - W @ center, W])
        return self._found[origin]


@dataclass(frozen=True)
class ClassGaussians:
    """The joint distribution of Gaussian classes, with K covariances or one for all.

    Only the `kept` columns are scored.
    """

    priors: Vector
    means: Matrix
    covariances: Array
    kept: Array

    @cached_property
    def planes(self) -> Planes:
        """The linear scores, if there is one covariance."""
        return self._planes(self.kept)

    @property
    def weights(self) -> Matrix | None:
        return self.planes.weights if len(self.covariances) == 1 else None

    @cached_property
    def densities(self) -> list[Gaussian]:
        return self._marginals(self.kept)

    def linear_scores(self, X: Matrix, incomplete: bool) -> Array | None:
        """The scores by planes, or None unless the covariance is shared.

        Each pattern of missing inputs has planes of its own.
        """
        if len(self.covariances) > 1:
            return None
        if not incomplete:
            return self.planes.scores(X)
        a = np.log(self.priors)
        a = a[1] - a[0] if len(a) == 2 else a
        return self._by_pattern(lambda X, seen: self._planes(seen).scores(X), X, a)

    def log_densities(self, X: Matrix, incomplete: bool, relative: bool) -> Matrix:
        def of_rows(X: Matrix, seen: Array) -> Matrix:
            densities = self.densities if len(seen) == len(self.kept) else self._marginals(seen)

            def of_block(X: Matrix) -> Matrix:
                X = X if len(seen) == X.shape[1] else X[:, seen]
                logs = np.array([p.log_density(X) for p in densities]).T
                far = far_rows(logs)
                if relative and len(far):
                    Z = [_whitened(p, X[far]) for p in densities]
                    logs[far] = against_nearest(Z) - [p.log_volume for p in densities]
                return logs

            return by_blocks(of_block, X, 2 * len(seen))

        if not incomplete:
            return of_rows(X, self.kept)
        return self._by_pattern(of_rows, X, np.zeros(len(self.means)))

    def sample(self, t: Array, rng: np.random.Generator) -> Matrix:
        X = self.means[t]
        for k, (density, Sigma) in enumerate(zip(self.densities, cycle(self.covariances))):
            offsets = density.sample(int(np.count_nonzero(t == k)), rng) - density.mean
            # Regression on the kept columns returns them, and rebuilds any that were left out.
            factor = linalg.cho_factor(density.covariance)
            X[t == k] += offsets @ linalg.cho_solve(factor, Sigma[self.kept])
        return X

    def _planes(self, columns: Array) -> Planes:
        selection = np.eye(self.means.shape[1])[:, columns]
        return Planes(self.means, selection, self.covariances[0][columns][:, columns], self.priors)

    def _marginals(self, columns: Array) -> list[Gaussian]:
        """Each class's Gaussian over only these columns."""
        pairs = zip(self.means, cycle(self.covariances))
        return [Gaussian(mean[columns], Sigma[columns][:, columns]) for mean, Sigma in pairs]

    def _by_pattern(
        self, function: Callable[[Matrix, Array], Array], X: Matrix, nothing_seen: Array
    ) -> Array:
        """function(rows, columns seen), once for each pattern of missing inputs."""
        patterns, which = np.unique(np.isnan(X)[:, self.kept], axis=0, return_inverse=True)
        groups = np.split(np.argsort(which.ravel()), np.bincount(which.ravel()).cumsum()[:-1])
        result = np.empty((len(X), *nothing_seen.shape))
        for missing, rows in zip(patterns, groups, strict=True):
            seen = self.kept[~missing]
            result[rows] = function(np.nan_to_num(X[rows]), seen) if len(seen) else nothing_seen
        return result


def far_rows(logs: Matrix) -> Array:
    """The rows so far from every class that the log densities may have lost their differences."""
    if logs.min() > -FAR:
        return np.zeros(0, int)
    best = logs.max(axis=1)
    return np.flatnonzero((best < -FAR) & (best > -np.inf))


def against_nearest(offsets: list[Matrix]) -> Matrix:
    """-|z_k|^2 / 2 less the largest of them (N, K), from each class's whitened offsets z_k (N, D).

    Subtracting before summing cancels exactly a huge term that the classes share, such as that
    of a new value in a column that was constant, and so has only the ridge as its variance.
    """
    with np.errstate(over="ignore"):
        squares = np.square(offsets)
        nearest = squares[squares.sum(axis=2).argmin(axis=0), np.arange(squares.shape[1])]
        return (nearest - squares).sum(axis=2).T / 2


def _whitened(density: Gaussian, X: Matrix) -> Matrix:
    L = linalg.cholesky(density.covariance, lower=True)
    return linalg.solve_triangular(L, (X - density.mean).T, lower=True).T
