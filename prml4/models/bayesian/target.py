"""The posterior's error in the form that the check and the sampler need."""

from functools import cached_property
from typing import cast

import numpy as np

from ..._solvers.blocks import row_blocks
from ..._solvers.design import Design
from ..._solvers.error import ErrorFunction
from ..._solvers.families import Logistic, Probit, Softmax
from ...core._arrays import Array, Matrix, Vector
from ...core.closeness import Closeness, closeness
from ...core.gaussian import Gaussian
from .distributions import mapped
from .priors import PriorWithDensity

_MOST_BUILT = 2e7  # entries of X. A larger table is not sampled, so it need not be copied
_MOST_AT_ONCE = 200  # weight vectors
_MANY_ACTIVATIONS = 500  # for one weight vector; with fewer, single precision saves no time
_HARMLESS_ROUNDING = 0.02  # in the error, which is a log probability
_CHECK_ACTIVATIONS = 2_000_000  # the check takes fewer draws where there are many rows
_CHECK_DRAWS = 24, 256  # the fewest and the most


class PosteriorTarget:
    """The posterior's error and gradient, for many weight vectors at once: the rows of V.

    They equal those of the `ErrorFunction` E, which takes one vector at a time through `core`.
    Here the vectors share each matrix product, and the arithmetic is in single precision where
    that is safe. So softmax's (4.108) and (4.109) are written out again, and work in place.

    V, `Phi`, `prior` and `laplace` are all in E's coordinates. The log evidence is `log_constant`
    plus the log of the integral of exp(-error).
    """

    def __init__(self, E: ErrorFunction, prior: PriorWithDensity, laplace: Gaussian) -> None:
        """`prior` and `laplace` are given on the weights of the columns of E's table."""
        self.family, self.coordinates = E.family, E.coordinates
        self._X, self.t, self.counts = E.data.X, E.data.t, E.data.counts
        self.prior = prior.within(E.coordinates, as_matrix=True)
        self.laplace = cast(Gaussian, mapped(laplace, self._from_table))
        # The error leaves out the prior's normaliser, and the coordinates stretch every volume.
        log_stretch = laplace.log_volume - self.laplace.log_volume
        self.log_constant = prior.log_density(prior.mean.ravel()) + log_stretch
        self._Phi: Design | Matrix = E.design
        self._dtype: type[np.floating] = np.float64
        if self._X.size <= _MOST_BUILT:
            self._dtype = self._precision()
            self._Phi = self.Phi.astype(self._dtype, copy=False)

    @cached_property
    def Phi(self) -> Matrix:
        """The whole design matrix, in double precision."""
        return self.coordinates.design(self._X)

    def error(self, V: Matrix) -> Vector:
        """Minus the log of prior times likelihood, without its constant, for each row of V."""
        if len(V) > _MOST_AT_ONCE:
            return np.concatenate([self.error(half) for half in np.array_split(V, 2)])
        offsets, pull = self._prior_pull(V)
        W, total = self.family.weights_from_vector(V), (offsets * pull).sum(axis=1) / 2
        for rows in self._blocks(len(V)):
            a, t = self._activations(W, self._Phi[rows]), self.t[rows]
            if isinstance(self.family, Softmax):
                a -= a.max(axis=1, keepdims=True)
                own = a[:, t, np.arange(len(t))]
                errors = np.log(_exp_in_place(a).sum(axis=1)) - own
            else:
                errors = -self.family.log_probability(a, t)
            total += self._counted(errors, rows).sum(axis=1, dtype=float)
        return total

    def gradient(self, V: Matrix) -> Matrix:
        """The gradient of `error`, for each row of V."""
        W = self.family.weights_from_vector(V)
        total = np.zeros(W.shape).reshape(-1, W.shape[-1])
        for rows in self._blocks(len(V)):
            a, t = self._activations(W, self._Phi[rows]), self.t[rows]
            if isinstance(self.family, Softmax):
                slopes = _softmax_in_place(a)
                slopes[:, t, np.arange(len(t))] -= 1
            else:
                slopes = self.family.slope(a, t)
            total += self._counted(slopes, rows).reshape(-1, len(t)) @ self._Phi[rows]
        if isinstance(self.family, Softmax):
            total = self.family.contrasts.T @ total.reshape(W.shape)
        return total.reshape(V.shape) + self._prior_pull(V)[1]

    def probabilities(self, V: Matrix, Phi: Matrix) -> Array:
        """The second class's probabilities (C, N) at the rows of Phi. For softmax, (C, K, N)."""
        a = self._activations(self.family.weights_from_vector(V), Phi)
        if isinstance(self.family, Softmax):
            return _softmax_in_place(a)
        return self.family.probability(a, 1)

    def closeness(self, q: Gaussian) -> Closeness:
        """How close q is to the posterior, judged by the weights and by the rows of the fit."""
        affordable = _CHECK_ACTIVATIONS // (len(self.t) * self.family.n_vectors)
        n_draws = int(np.clip(affordable, *_CHECK_DRAWS))
        blocks = (self._Phi[rows] for rows in self._blocks(n_draws))
        return closeness(self.gradient, q, self.probabilities, blocks, n_draws)

    def to_table(self, V: Array) -> Array:
        """The weights of the table's columns, for flat weights along the last axis of V."""
        vectors = V.reshape(*V.shape[:-1], self.family.n_vectors, -1)
        return self.coordinates.to_table(vectors).reshape(V.shape)

    def _from_table(self, W: Matrix) -> Matrix:
        """The inverse of `to_table`."""
        return self.coordinates.from_table(W.reshape(-1, self.coordinates.D + 1)).reshape(W.shape)

    def _precision(self) -> type[np.floating]:
        """float32, which is about three times as fast, if its rounding is harmless, or float64."""
        N, M = self.Phi.shape
        reach = np.abs(self.laplace.mean) + np.linalg.norm(self.laplace.root, axis=1)
        largest = max(self.Phi.max(), -self.Phi.min()) * reach.reshape(-1, M).sum(axis=1).max()
        repeats = np.sqrt(N) if self.counts is None else np.linalg.norm(self.counts)
        is_safe = float(np.finfo(np.float32).eps) * largest * repeats < _HARMLESS_ROUNDING
        is_large = N * self.family.n_vectors > _MANY_ACTIVATIONS
        return np.float32 if is_large and is_safe else np.float64

    def _activations(self, W: Array, Phi: Matrix) -> Array:
        """The activations (C, N) of weights W (C, M). For softmax, (C, K, N) from (C, K, M)."""
        vectors = W.reshape(-1, W.shape[-1]).astype(self._dtype, copy=False)
        return (vectors @ Phi.T).reshape(*W.shape[:-1], -1)

    def _blocks(self, n_at_once: int) -> list[slice]:
        """Slices of the rows, short enough that the work on so many vectors stays in the cache."""
        # A user's link has no closed form, and makes many more temporary arrays.
        n_arrays = 2 if isinstance(self.family, Logistic | Probit | Softmax) else 8
        return row_blocks(len(self.t), n_arrays * n_at_once * self.family.n_vectors, at_least=64)

    def _prior_pull(self, V: Matrix) -> tuple[Matrix, Matrix]:
        """Each row's offset from the prior's mean, and the gradient of the prior's penalty."""
        offsets, precision = V - np.ravel(self.prior.mean), np.asarray(self.prior.precision)
        return offsets, (offsets.reshape(-1, len(precision)) @ precision).reshape(V.shape)

    def _counted(self, by_row: Matrix, rows: slice) -> Matrix:
        """Terms with one row of the data in each column, times those rows' sample weights."""
        return by_row if self.counts is None else by_row * self.counts[rows].astype(by_row.dtype)


def _softmax_in_place(a: Array) -> Array:
    """The softmax over the classes of activations (C, K, N), which it overwrites."""
    a -= a.max(axis=1, keepdims=True)
    e = _exp_in_place(a)
    e /= e.sum(axis=1, keepdims=True)
    return e


def _exp_in_place(a: Array) -> Array:
    """exp(a), written over a. A floor keeps out subnormal numbers, which are many times slower."""
    floor = np.full(a.shape[-1], 0.7 * np.log(np.finfo(a.dtype).tiny), a.dtype)
    np.maximum(a, floor, out=a)  # NumPy takes three times as long if the floor is a scalar
    return np.exp(a, out=a)
