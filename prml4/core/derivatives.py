"""Derivatives by finite differences, and a checker for gradients derived on paper."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import EPSILON, Array, Matrix, Vector

__all__ = ["check_gradient", "numerical_gradient", "numerical_hessian"]


def numerical_gradient(f: Callable[[Vector], Any], w: ArrayLike) -> Array:
    """df / dw at w (M,), good to about nine digits. For f with values (K,), the Jacobian (K, M)."""
    w = np.array(w, dtype=float, ndmin=1)
    return _differentiate(f, w, _steps(f, w, 1e-5))


def numerical_hessian(f: Callable[[Vector], float], w: ArrayLike) -> Matrix:
    """The second derivatives (M, M) of f at w (M,), good to about seven digits."""
    w = np.array(w, dtype=float, ndmin=1)
    h = _steps(f, w, 1e-4)
    return (4 * _second_differences(f, w, h / 2) - _second_differences(f, w, h)) / 3


def check_gradient(
    error: Callable[[Vector], float],
    gradient: Callable[[Vector], ArrayLike],
    w: ArrayLike,
    *,
    rtol: float = 1e-6,
) -> None:
    """Raise AssertionError, naming the entry, unless `gradient` is that of `error` at w (M,).

    >>> check_gradient(lambda w: w @ w, lambda w: w, [1.0, 2.0])
    Traceback (most recent call last):
    AssertionError: Entry 0 of the gradient is 1, but finite differences give 2. Every entry is 0.5 times what it should be.
    """  # noqa: E501
    w = np.array(w, dtype=float, ndmin=1)
    claimed, h = np.atleast_1d(gradient(w.copy())), _steps(error, w, 1e-5)
    if claimed.shape != w.shape:
        raise AssertionError(f"The gradient has shape {claimed.shape}, but w has {w.shape}.")
    measured = _differentiate(error, w, h)
    rounding = (1e-11 + 100 * EPSILON * abs(error(w))) / h
    wrong = np.flatnonzero(~(np.abs(claimed - measured) <= rtol * np.abs(measured) + rounding))
    if len(wrong):
        i = wrong[0]
        message = f"Entry {i} of the gradient is {claimed[i]:.7g}, but finite differences give "
        message += f"{measured[i]:.7g}."
        factor = claimed[i] / measured[i] if measured[i] else np.nan
        if len(w) > 1 and np.allclose(claimed, factor * measured, rtol=1e-4, atol=0):
            message += f" Every entry is {factor:.5g} times what it should be."
        raise AssertionError(message)


def _steps(f: Callable[[Vector], Any], w: Vector, bend: float) -> Vector:
    """For each coordinate, a step over which f bends by about `bend`, whatever the units."""
    center, steps = np.asarray(f(w)), np.empty(len(w))
    height = max(1.0, float(np.abs(center).max()))
    most_bend = bend * max(1.0, 1e12 * EPSILON * height)  # to stay clear of f's rounding
    most_rise = bend**0.5 * height

    def too_long(step: Vector) -> bool:
        with np.errstate(all="ignore"):  # a trial may leave f's domain
            up, down = np.asarray(f(w + step)) - center, np.asarray(f(w - step)) - center
            # The rise matters too: at an inflection f does not bend, yet is not straight.
            return not (
                np.abs(up + down).max() <= most_bend and np.abs(up - down).max() <= most_rise
            )

    for i, unit in enumerate(np.eye(len(w))):
        # Bisect on the exponent: with a power of two, w + h is nearly always exact.
        low, high = int(np.log2(max(1e-30, 16 * EPSILON * abs(w[i])))), 100
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if too_long(2.0**middle * unit) else (middle, high)
        steps[i] = 2.0**low * _shrinkage(lambda u, e=2.0**low * unit: f(w + u * e), 10 * bend)
    return steps


def _shrinkage(f: Callable[..., Any], allowed: float) -> float:
    """How far to shorten a unit step so that a parabola fits f. A faint f bends little anyway."""
    center, best = np.asarray(f(0.0)), (np.inf, 1.0)
    probes = 2**-0.5, -(3**-0.5)  # irrational, so that a periodic f cannot pass for a parabola
    for u in 0.25 ** np.arange(100):
        up, down = np.asarray(f(u)) - center, np.asarray(f(-u)) - center
        parabola = [center + r * (up - down + r * (up + down)) / 2 for r in probes]
        size = (np.abs(up) + np.abs(down)).max()
        misfit = np.abs(np.subtract([f(r * u) for r in probes], parabola)).max()
        if not size > 0:
            break
        if misfit <= allowed * size + 1e4 * EPSILON * np.abs(center).max():
            return float(u)
        best = min(best, (misfit / size, float(u)))
    return best[1]


def _differentiate(f: Callable[[Vector], Any], w: Vector, h: Vector) -> Array:
    def central(h: Vector) -> Array:
        rises = [np.subtract(f(w + step), f(w - step)) for step in np.diag(h)]
        return np.stack(rises, axis=-1) / (2 * h)

    return (4 * central(h / 2) - central(h)) / 3  # Richardson: the h^2 errors cancel


def _second_differences(f: Callable[[Vector], float], w: Vector, h: Vector) -> Matrix:
    H, steps = np.empty((len(w), len(w))), np.diag(h / 2)
    for i, u in enumerate(steps):
        for j, v in enumerate(steps[: i + 1]):
            H[i, j] = H[j, i] = f(w + u + v) - f(w + u - v) - f(w - u + v) + f(w - u - v)
    return H / h / h[:, None]
