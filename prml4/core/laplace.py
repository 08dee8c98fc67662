"""The Gaussian at the mode of a density, its normaliser, and BIC."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import EPSILON, Matrix, Vector, inverse_condition
from .derivatives import numerical_gradient, numerical_hessian
from .gaussian import Gaussian
from .objectives import Evaluation
from .optimize import newton

__all__ = ["LaplaceApproximation", "bic", "laplace_approximation"]


class LaplaceApproximation(Gaussian):
    """A `Gaussian` fitted to f(z), with `log_normalizer`, its estimate of ln of f's integral."""

    log_normalizer: float


def laplace_approximation(
    log_density: Callable[[Any], Any],
    z0: ArrayLike,
    gradient: Callable[[Any], ArrayLike] | None = None,
    hessian: Callable[[Any], ArrayLike] | None = None,
) -> LaplaceApproximation:
    """Climb from z0 to a mode of f, and fit the Gaussian that has the curvature of ln f there.

    `log_density` is ln f(z), up to a constant, and may be -inf outside f's support. `gradient`
    and `hessian` are its derivatives; finite differences stand in for those not given. All take
    a number if z0 is one, and a vector (M,) otherwise. The mean is (M,) in either case.

    >>> q = laplace_approximation(lambda z: -((z - 3) ** 2) / 8, 0.0)
    >>> q.mean.round(6).tolist(), q.covariance.round(6).tolist()
    ([3.0], [[4.0]])
    """
    energy = _Energy(log_density, gradient, hessian, np.ndim(z0) == 0)
    mode, A = _find_mode(energy, np.array(z0, dtype=float, ndmin=1))  # (4.126), (4.128), (4.132)
    q = _at_mode(mode, A, -energy.value(mode))
    _require_quadratic_peak(energy, q)
    return q


def bic(log_likelihood: float, n_parameters: int, n_points: float) -> float:
    """A rough log evidence: higher is better. The statisticians' BIC is -2 times this."""
    return float(log_likelihood - n_parameters * np.log(n_points) / 2)  # (4.139)


def _at_mode(mode: Vector, A: Matrix, log_height: float) -> LaplaceApproximation:
    q = LaplaceApproximation.from_precision(mode, A)  # (4.130), (4.144)
    assert isinstance(q, LaplaceApproximation)
    q.log_normalizer = log_height + q.log_volume  # (4.135)
    return q


class _Energy:
    """-ln f with its derivatives, for `newton`. Differences are taken along the `axes`."""

    def __init__(self, log_f: Callable, gradient: Any, hessian: Any, scalar: bool) -> None:
        self._log_f, self._gradient, self._hessian, self._scalar = log_f, gradient, hessian, scalar
        self.axes: Matrix | None = None

    def _call(self, function: Callable, z: Vector, name: str, ndim: int) -> Any:
        with np.errstate(all="ignore"):  # the search may step outside the support
            value = np.asarray(function(z[0] if self._scalar else z.copy()), dtype=float)
        if value.size != len(z) ** ndim:
            raise ValueError(f"{name} returned shape {value.shape}, not {(len(z),) * ndim}.")
        return -value.reshape((len(z),) * ndim)

    def value(self, z: Vector) -> float:
        return float(self._call(self._log_f, z, "log_density", 0))

    def __call__(self, z: Vector) -> Evaluation:
        E, origin = self.value(z), np.zeros(len(z))
        outside = Evaluation(np.inf, origin, np.eye(len(z)))
        if not np.isfinite(E):
            return outside
        B = np.eye(len(z)) if self.axes is None else self.axes
        back = np.linalg.inv(B)
        if self._gradient is None:
            g = numerical_gradient(lambda u: self.value(z + B @ u), origin) @ back
        else:
            g = self._call(self._gradient, z, "gradient", 1)
        if self._hessian is None:
            H = back.T @ numerical_hessian(lambda u: self.value(z + B @ u), origin) @ back
        else:
            H = self._call(self._hessian, z, "hessian", 2)
        return Evaluation(E, g, H) if np.isfinite(g).all() and np.isfinite(H).all() else outside


def _find_mode(energy: _Energy, z: Vector) -> tuple[Vector, Matrix]:
    if z.ndim != 1 or not np.isfinite(energy.value(z)):
        raise ValueError("z0 must be a number or a vector at which log_density is finite.")
    for _ in range(2):
        with np.errstate(all="ignore"):
            fit = newton(energy, z, tol=1e-24)
        z, where = fit.weights, np.array2string(fit.weights, precision=4)
        if not fit.converged or not np.isfinite(fit.error):
            raise ValueError(
                f"The search found no mode: it was at {where} after {fit.n_iter} steps. The "
                "density may rise for ever, or peak on an edge or a corner, or a derivative that "
                "was given may be wrong. Try another z0 or a change of variable."
            )
        if inverse_condition(fit.hessian) < 1e-14:
            raise ValueError(
                f"The search stopped at {where}, which is not a maximum: log_density is flat or "
                "curves upwards in some direction. Try another z0."
            )
        # Once more along the Gaussian's own axes, where a narrow ridge is easy to difference.
        energy.axes = Gaussian.from_precision(z, fit.hessian)._root
    return z, fit.hessian


def _require_quadratic_peak(energy: _Energy, q: Gaussian) -> None:
    """A thousandth of a standard deviation away, ln f must fall as the Gaussian's log does."""
    peak = energy.value(q.mean)
    u = max(1e-3, np.sqrt(1e3 * EPSILON * abs(peak)))
    falls = np.array([energy.value(q.mean + u * axis) for axis in [*q._root.T, *-q._root.T]]) - peak
    if not (np.abs(falls / (u**2 / 2) - 1) < 0.25).all():
        raise ValueError(
            f"The point {np.array2string(q.mean, precision=4)} is not a maximum with a Gaussian's "
            "shape: the search found no mode, or a flat top, a corner or an edge, or a derivative "
            "that was given is wrong. Try another z0 or a change of variable."
        )
