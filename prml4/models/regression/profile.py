"""Intervals from the profile of the error: one weight is held, and the others are refitted."""

from functools import cache

import numpy as np
from scipy.linalg import null_space

from ..._exceptions import ConvergenceWarning, warn
from ..._solvers.error import ErrorFunction
from ..._solvers.minima import Minimum, all_minima, approach, is_lower, local_minimum
from ..._solvers.progress import Progress
from ...core._arrays import Array, Matrix, Vector

_FURTHEST = 2.0**30  # standard errors; under label noise the error is bounded, and may never rise
_MOST_ROUNDS = 30
_FAR_OUTSIDE = 1e6  # stands for an error that has overflowed


def profile_intervals(E: ErrorFunction, weights: Array, chosen: Array, z: float) -> Matrix:
    """The profile intervals (n, 2) of the weights at the `chosen` places in weights.ravel().

    Each is the range over which the error can stay within z^2 / 2 of its least. A weight that is
    fixed gets NaN.
    """
    best = local_minimum(E, E.from_table(weights), np.eye(E.n_weights))  # "sgd" stops short of it
    minima = all_minima(E, best)
    least = minima[0].error
    accepted = [minimum for minimum in minima if minimum.error < least + z**2 / 2]
    ends = np.full((len(chosen), 2), np.nan)
    is_free = E.to_table(best.axes.T).reshape(E.n_weights, -1)[:, chosen].any(axis=0)
    with Progress("Profile intervals", len(chosen)) as progress:
        for n in np.flatnonzero(is_free):
            ranges = [_range_around(E, minimum, chosen[n], least, z) for minimum in accepted]
            lows, highs = np.transpose(ranges)
            ends[n] = lows.min(), highs.max()
            progress.update(int(n) + 1)
    if np.isnan(ends[is_free]).any():
        warn(
            "Some profile intervals are NaN, because the other weights reached no optimum at an "
            "end. Lower level, or set alpha above 0.",
            ConvergenceWarning,
        )
    return ends


def _range_around(E: ErrorFunction, minimum: Minimum, i: int, least: float, z: float) -> Vector:
    """The two ends of weight i's interval, walking out from one minimum."""
    row = E.to_table(minimum.axes.T).reshape(E.n_weights, -1)[:, i]
    standard_error = np.hypot.reduce(row)
    # Weight i moves by one standard error with `along`, and not at all with `across`.
    along = minimum.axes @ (row / standard_error)
    across = minimum.axes @ null_space(row[None] / standard_error)
    down = _Profile(E, minimum.weights, -along, across, least, z).reach()
    up = _Profile(E, minimum.weights, along, across, least, z).reach()
    return E.to_table(minimum.weights).flat[i] + standard_error * np.array([-down, up])


class _Profile:
    """The least error as one weight is moved `along` one way, and the rest refitted `across`.

    Each refit starts from the furthest weights that were accepted so far.
    """

    def __init__(
        self,
        E: ErrorFunction,
        origin: Vector,
        along: Vector,
        across: Matrix,
        least: float,
        z: float,
    ) -> None:
        self._E, self._origin, self._along, self._across = E, origin, along, across
        self._least, self._z = least, z
        self._distance, self._weights = 0.0, origin
        self._is_hard = False  # whether refits without a Hessian have been found wanting

    def reach(self) -> float:
        """How many standard errors the weight can move, or NaN if that could not be verified."""
        previous = np.inf
        for _ in range(_MOST_ROUNDS):
            distance = self._crossing()
            if not np.isfinite(distance):
                return distance
            end = local_minimum(self._E, self._start(distance), self._across)
            end = all_minima(self._E, end)[0]
            is_inside = is_lower(end.error, self._least + self._z**2 / 2)
            # One huge value makes a wall, too steep for the crossing to be met more closely.
            is_at_wall = abs(distance - previous) < 1e-8 * distance
            if is_at_wall or not is_inside:
                return distance if end.converged else np.nan
            # The refits had stopped short, or on a higher minimum, so the interval goes on.
            self._distance, self._weights, self._across = distance, end.weights, end.axes
            self._is_hard, previous = True, distance
        return np.nan

    def _crossing(self) -> float:
        """The distance at which the error has risen by z^2 / 2."""
        from scipy.optimize import brentq  # slow to import

        excess = cache(self._excess)  # a second refit, from another start, might change a sign
        near, far = self._distance, self._distance + self._z
        if excess(near) >= 0:  # the error is so large that its rounding hides the whole rise
            return np.nan
        while excess(far) < 0:
            near, far = far, 2 * far
            if far > _FURTHEST:
                return np.inf
        return brentq(excess, near, far, xtol=1e-10)

    def _excess(self, distance: float) -> float:
        """The root of the test's statistic, less z. It is nearly straight, so quick to solve."""
        v = self._start(distance)
        if self._is_hard:
            v = local_minimum(self._E, v, self._across).weights
        else:
            v = v + self._across @ approach(self._E, v, self._across, tol=1e-14)
        rise = np.clip(self._E.error(v) - self._least, 0, _FAR_OUTSIDE)
        excess = float(np.sqrt(2 * rise) - self._z)
        if excess < 0 and distance > self._distance:
            self._distance, self._weights = distance, v
        return excess

    def _start(self, distance: float) -> Vector:
        """The weights from which to refit at this distance: the better of two guesses."""
        starts = [self._weights + (distance - self._distance) * self._along]
        if self._distance:
            starts.append(self._origin + (self._weights - self._origin) * distance / self._distance)
        return min(starts, key=self._E.error)
