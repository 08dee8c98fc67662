"""How long a finite difference should be: too long bends, and too short is all rounding."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import EPSILON, Array, Vector

Function = Callable[[Vector], ArrayLike]


def choose_steps(f: Function, w: Vector, bend: float) -> Vector:
    """For each coordinate, a step over which f bends by about `bend`, whatever the units."""
    require_double_precision(f, w)
    center, steps = np.asarray(f(w)), np.empty(len(w))
    height = max(1.0, float(np.abs(center).max()))
    most_bend = bend * max(1.0, 1e12 * EPSILON * height)  # to stay clear of f's rounding
    most_rise = bend**0.5 * height

    def change(unit: Vector, h: float) -> Array:
        return probe(f, w + h * unit) - center

    def too_long(unit: Vector, h: float) -> bool:
        up, down = change(unit, h), change(unit, -h)
        # The rise matters too: at an inflection f does not bend, yet is not straight.
        return not (np.abs(up + down).max() <= most_bend and np.abs(up - down).max() <= most_rise)

    with np.errstate(all="ignore"):
        for i, unit in enumerate(np.eye(len(w))):
            h = _longest(partial(too_long, unit), abs(w[i]))
            steps[i] = _shortened(partial(change, unit), h, 10 * bend, np.abs(center).max())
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
    direction = np.where(w, w, 1) / np.sqrt(2 + np.arange(len(w)))

    def jitter(spacing: float) -> float:
        values = [probe(f, w + k * spacing * direction) + 0 * center for k in range(-4, 4)]
        size = np.abs(np.diff(values, 5, axis=0)).max() / 16  # fifth differences add 16-fold noise
        height = np.abs(values).max()
        return size if max(1e-9, 2e-9 * height) < size < 1e-5 * height else np.nan

    with np.errstate(all="ignore"):
        # A curve or a corner fades from the differences as the spacing shrinks. Rounding does not.
        wide = jitter(2e-3)
        noisy = wide > 0 and any(wide < 8 * jitter(narrow) for narrow in (7e-5, 5e-5, 3e-5))
    if noisy or center.dtype in (np.float16, np.float32):
        raise ValueError(
            "The function is rounded as if to float32, and finite differences of it would be "
            "noise. Compute every part of it in float64 precision."
        )


def _longest(too_long: Callable[[float], bool], size: float) -> float:
    """The longest step that is not too long. With a power of two, w + h is nearly always exact."""
    low, high = int(np.log2(max(1e-30, 16 * EPSILON * size))), 100
    trial = min(max(low + 1, int(np.log2(size or 1.0)) - 10), high - 1)
    while high - low > 1:
        low, high = (low, trial) if too_long(2.0**trial) else (trial, high)
        # Grow 16-fold at most, so that no trial lands far from where f is known to be tame.
        trial = min((low + high) // 2, low + 4) if high == 100 else (low + high) // 2
    return 2.0**low


def _shortened(change: Callable[[float], Array], h: float, allowed: float, height: float) -> float:
    """h, shortened until a parabola fits the change in f. A faint f bends little anyway."""
    best = np.inf, h
    fractions = 2**-0.5, -(3**-0.5)  # irrational, so that a periodic f cannot pass for a parabola
    for u in h * 0.25 ** np.arange(100):
        up, down = change(u), change(-u)
        size = (np.abs(up) + np.abs(down)).max()
        misses = [change(r * u) - r * (up - down + r * (up + down)) / 2 for r in fractions]
        misfit = np.abs(misses).max()
        if not size > 0:
            break
        if misfit <= allowed * size + 1e4 * EPSILON * height:
            return float(u)
        best = min(best, (misfit / size, float(u)))
    return best[1]
