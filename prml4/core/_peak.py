"""The search for the peak of a user's log density, and the proof that it is one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import EPSILON, Array, Matrix, Vector, inverse_condition
from ._steps import probe, require_double_precision
from .derivatives import numerical_gradient, numerical_hessian
from .gaussian import Gaussian
from .objectives import Evaluation
from .optimize import newton, newton_step

# It takes a float or a vector, whichever the starting point is.
UserFunction: TypeAlias = Callable[[Any], ArrayLike]

_NEWTON_TOLERANCE = 1e-24  # so small that the search goes on until only rounding is left
_NEAR_MODE = 1e-11  # a squared distance in standard deviations, for a log density of size one
_FLAT = 1e-14  # the inverse condition below which a Hessian may be singular
_LEVEL = 1e-10  # heights that differ by less than this share count as equal
_SHAPE_STEP = 1e-3  # in standard deviations
_CLEAR_OF_ROUNDING = 1e3 * EPSILON
_SHAPE_TOLERANCE = 0.25


@dataclass(frozen=True)
class LogDensity:
    """A user's ln f, as a function of vectors, with its derivatives.

    A derivative that the user did not give is taken by finite differences along the columns of
    `axes`.
    """

    log_density: UserFunction
    given_gradient: UserFunction | None
    given_hessian: UserFunction | None
    scalar: bool

    def __call__(self, z: Vector) -> float:
        return float(self._call(self.log_density, z, "log_density", 0))

    def gradient(self, z: Vector, axes: Matrix) -> Vector:
        if self.given_gradient is not None:
            return self._call(self.given_gradient, z, "gradient", 1)
        return numerical_gradient(self._along(z, axes), 0 * z) @ np.linalg.inv(axes)

    def hessian(self, z: Vector, axes: Matrix) -> Matrix:
        if self.given_hessian is not None:
            return self._call(self.given_hessian, z, "hessian", 2)
        back = np.linalg.inv(axes)
        return back.T @ numerical_hessian(self._along(z, axes), 0 * z) @ back

    def _along(self, z: Vector, axes: Matrix) -> Callable[[Vector], float]:
        return lambda u: float(probe(self, z + axes @ u))

    def _call(self, function: UserFunction, z: Vector, name: str, ndim: int) -> Array:
        with np.errstate(all="ignore"):  # the search may step outside the support
            value = np.asarray(function(z[0] if self.scalar else z.copy()), dtype=float)
        if value.size != len(z) ** ndim:
            raise ValueError(f"{name} returned shape {value.shape}, not {(len(z),) * ndim}.")
        return value.reshape((len(z),) * ndim)


def find_mode(log_f: LogDensity, z0: ArrayLike) -> tuple[Vector, Matrix]:
    """Newton's method from z0: the mode (M,), and the axes (M, M) of the peak there."""
    z = np.array(z0, dtype=float, ndmin=1)
    if z.ndim != 1 or not np.isfinite(log_f(z)):
        raise ValueError("z0 must be a number or a vector at which log_density is finite.")
    axes = np.eye(len(z))
    for _ in range(2):  # the second time along the peak's axes, where a ridge is easy to difference
        with np.errstate(all="ignore"):
            fit = newton(_error_function(log_f, z, axes), z, tol=_NEWTON_TOLERANCE)
            distance_squared = -fit.gradient @ newton_step(fit.gradient, fit.hessian)
        z, where = fit.weights, np.array2string(fit.weights, precision=4)
        if not (np.isfinite(fit.error) and distance_squared <= _NEAR_MODE * max(1, abs(log_f(z)))):
            _refuse(
                log_f,
                z,
                f"The search found no mode: it was at {where} after {fit.n_iter} steps. The "
                "density may rise for ever, or peak on an edge or a corner, or a derivative that "
                "was given may be wrong. Try another z0 or a change of variable.",
            )
        if inverse_condition(fit.hessian) < _FLAT:
            _refuse(
                log_f,
                z,
                f"The search stopped at {where}, which is not a maximum: log_density is flat or "
                "curves upwards in some direction. Try another z0.",
            )
        axes = Gaussian.from_precision(z, fit.hessian).root
    return z, axes


def require_gaussian_peak(log_f: LogDensity, q: Gaussian) -> None:
    """Refuse a peak that is a corner or a flat top.

    A thousandth of a standard deviation away, ln f must have fallen as the Gaussian's log does.
    """
    peak = log_f(q.mean)
    u = max(_SHAPE_STEP, np.sqrt(_CLEAR_OF_ROUNDING * abs(peak)))
    falls = peak - np.array([probe(log_f, q.mean + u * axis) for axis in [*q.root.T, *-q.root.T]])
    if not (np.abs(falls / (u**2 / 2) - 1) < _SHAPE_TOLERANCE).all():
        _refuse(
            log_f,
            q.mean,
            f"The point {np.array2string(q.mean, precision=4)} is not a maximum with a Gaussian's "
            "shape: the search found no mode, or a flat top, a corner or an edge, or a derivative "
            "that was given is wrong. Try another z0 or a change of variable.",
        )


def _error_function(log_f: LogDensity, z0: Vector, axes: Matrix) -> Callable[[Vector], Evaluation]:
    """-ln f with its derivatives, for `newton`. Outside the support it is infinite."""
    highest = log_f(z0)
    # Newton's method allows for rounding in proportion to the error, so keep that away from 0.
    constant = 1 + 2 * abs(highest)

    def error(z: Vector) -> Evaluation:
        nonlocal highest
        height = float(probe(log_f, z))
        # A step that goes down will be rejected, so its costly derivatives are not needed.
        if highest - _LEVEL * (1 + abs(highest)) <= height < np.inf:
            g, H = log_f.gradient(z, axes), log_f.hessian(z, axes)
            if np.isfinite(g).all() and np.isfinite(H).all():
                highest = max(highest, height)
                return Evaluation(-height - constant, -g, -H)
        return Evaluation(np.inf, np.zeros(len(z)), np.eye(len(z)))

    return error


def _refuse(log_f: LogDensity, z: Vector, message: str) -> NoReturn:
    require_double_precision(log_f, z)  # if that is the cause, it has the better message
    raise ValueError(message)
