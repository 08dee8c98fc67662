"""The lengths of finite differences. A long step feels the curve, and a short one only rounding."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import EPSILON, Array, Vector

Function = Callable[[Vector], ArrayLike]

# Steps are powers of two, with which w + h is nearly always exact. These are exponents.
_SHORTEST, _LONGEST = -99, 100
_FIRST_TRIAL = -10  # against the coordinate's own size: about a thousandth of it
_MOST_GROWTH = 4  # doublings at a time, so that no trial lands far beyond the last good one

_SHORTEST_SHARE = 16 * EPSILON  # of the coordinate's size; a shorter step would not move it
_CLEAR_OF_ROUNDING = 1e12 * EPSILON  # f must bend by this share of its size, to beat its rounding
_ROUNDING = 1e4 * EPSILON  # the share of its height by which a computed function may be off
_MISFIT_PER_BEND = 10
_SHORTENINGS = 0.25 ** np.arange(100)
_TEST_POINTS = 2**-0.5, -(3**-0.5)  # irrational, so that a periodic f cannot pass for a parabola

# Jitter of float32's size is looked for at these spacings, as shares of each coordinate.
_WIDE_SPACING, _NARROW_SPACINGS = 2e-3, (7e-5, 5e-5, 3e-5)
_LEAST_JITTER = 1e-9
_FLOAT32_JITTER = 2e-9, 1e-5  # the least and the most, as shares of the function's height
_FADING = 8  # jitter that falls by less than this factor, from wide to narrow, is rounding
_NOISE_GAIN = 16  # fifth differences multiply independent errors by about this


def choose_steps(f: Function, w: Vector, bend: float) -> Vector:
    """For each coordinate, a step h with |f(w + h) - 2 f(w) + f(w - h)| about equal to `bend`."""
    require_double_precision(f, w)
    center = np.asarray(f(w))
    height = float(np.abs(center).max())
    most_bend = bend * max(1.0, _CLEAR_OF_ROUNDING * height)
    most_rise = bend**0.5 * max(1.0, height)

    def change(unit: Vector, h: float) -> Array:
        return probe(f, w + h * unit) - center

    def too_long(unit: Vector, h: float) -> bool:
        up, down = change(unit, h), change(unit, -h)
        # The rise matters too: at an inflection f does not bend, yet is not straight.
        return not (np.abs(up + down).max() <= most_bend and np.abs(up - down).max() <= most_rise)

    steps = np.empty(len(w))
    with np.errstate(all="ignore"):
        for i, unit in enumerate(np.eye(len(w))):
            h = _longest(partial(too_long, unit), abs(w[i]))
            steps[i] = _shortened(partial(change, unit), h, _MISFIT_PER_BEND * bend, height)
    return steps


def probe(f: Function, w: Vector) -> Array:
    """f(w), or NaN outside f's domain, where the functions of `math` raise an error."""
    try:
        return np.asarray(f(w), dtype=float)
    except (ArithmeticError, ValueError):
        return np.array(np.nan)


def require_double_precision(f: Function, w: Vector) -> None:
    """Refuse an f that returns float32, or that jitters as if some part of it were float32."""
    center = np.asarray(f(w))
    direction = np.where(w, w, 1) / np.sqrt(2 + np.arange(len(w)))  # no two entries move in step

    def jitter(spacing: float) -> float:
        """The noise in eight values of f along a line, or NaN unless it is of float32's size."""
        values = [probe(f, w + k * spacing * direction) + 0 * center for k in range(-4, 4)]
        noise = np.abs(np.diff(values, 5, axis=0)).max() / _NOISE_GAIN
        least, most = np.abs(values).max() * np.array(_FLOAT32_JITTER)
        return noise if max(_LEAST_JITTER, least) < noise < most else np.nan

    with np.errstate(all="ignore"):
        # A curve or a corner fades from the differences as the spacing shrinks. Rounding does not.
        wide = jitter(_WIDE_SPACING)
        noisy = wide > 0 and any(wide < _FADING * jitter(narrow) for narrow in _NARROW_SPACINGS)
    if noisy or center.dtype in (np.float16, np.float32):
        raise ValueError(
            "The function is rounded as if to float32, and finite differences of it would be "
            "noise. Compute every part of it in float64 precision."
        )


def _longest(too_long: Callable[[float], bool], size: float) -> float:
    """The longest step that is not too long, by bisection of its exponent."""
    low = int(np.log2(max(2.0**_SHORTEST, _SHORTEST_SHARE * size)))
    high = _LONGEST
    trial = int(np.log2(size or 1.0)) + _FIRST_TRIAL
    trial = min(max(low + 1, trial), high - 1)
    while high - low > 1:
        if too_long(2.0**trial):
            high = trial
        else:
            low = trial
        trial = (low + high) // 2
        if high == _LONGEST:
            trial = min(trial, low + _MOST_GROWTH)
    return 2.0**low


def _shortened(change: Callable[[float], Array], h: float, allowed: float, height: float) -> float:
    """The step h, shortened until a parabola fits the change in f over it.

    The test of the bend is not enough where f is tiny: such an f bends little over any step,
    however far it is from a parabola. So here the misfit is judged against f's own change.
    """
    least_misfit, best_step = np.inf, h
    for step in h * _SHORTENINGS:
        up, down = change(step), change(-step)
        size = (np.abs(up) + np.abs(down)).max()
        if not size > 0:
            break
        slope, curve = (up - down) / 2, (up + down) / 2
        misfit = np.abs([change(r * step) - r * (slope + r * curve) for r in _TEST_POINTS]).max()
        if misfit <= allowed * size + _ROUNDING * height:
            return float(step)
        if misfit / size < least_misfit:
            least_misfit, best_step = misfit / size, float(step)
    return best_step
