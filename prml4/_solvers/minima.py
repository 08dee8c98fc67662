"""The minima of an error that is not convex: Firth's, or that of a likelihood not log-concave.

A row adds curvature to the error only while its activation is near the midpoint. So rival minima
differ in which rows lie there, and the search moves the rows whose activations are least certain.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ..core._arrays import Array, Matrix, Vector, inverse_root
from ..core.objectives import ALL_ROWS, Evaluation
from ..core.optimize import newton
from ..core.path import Recorder
from .error import ErrorFunction
from .families import Binary
from .warm_start import quasi_newton

_MOST_ROWS = 4  # that are pushed outwards from each minimum, and as many inwards
_MOST_SEARCHED = 6  # the number of minima whose neighbours are looked for
_WORTH_SEARCHING = 3.0  # how far above the lowest a minimum may be, to be searched from
_UNCERTAIN = 0.5  # the standard deviation of an activation, on the logistic scale
_BEND = 4.0  # a row can bend the error within this many units and deviations of the midpoint
_PUSH = 10.0  # how far an influential row is pushed, in its standard deviations
_SHARPER = 4.0  # the factor on the weights that sharpens the boundary
_FAR_SHARE = 0.25  # the share of the rows that count as far
_RELEASED_STEPS = 12
_BACK_HOME = 0.2  # within this many standard deviations, a search is back where it began


class Minimum(NamedTuple):
    """A local minimum of the error, among the weights ``weights + axes @ u``.

    The axes are scaled so that the error rises by about |u|^2 / 2: u is in standard deviations.
    """

    weights: Vector
    error: float
    axes: Matrix
    converged: bool


def is_lower(error: float, other: float) -> bool:
    """Whether `error` is below `other` by more than the inaccuracy of a minimum."""
    return error < other - 1e-7 - 1e-13 * abs(other)


def local_minimum(E: ErrorFunction, start: Vector, axes: Matrix) -> Minimum:
    """The minimum that Newton's method finds from `start`, moving only along `axes`' columns."""
    if not axes.size:
        return Minimum(start, E.error(start), axes, True)
    with np.errstate(all="ignore"):  # a start may be far out
        found = newton(partial(_restricted, E, start, axes), np.zeros(axes.shape[1]), tol=1e-14)
    weights, root = start + axes @ found.weights, inverse_root(found.hessian)
    if root is None:
        return Minimum(weights, found.error, axes, False)
    return Minimum(weights, found.error, axes @ root, found.converged)


def approach(E: ErrorFunction, start: Vector, axes: Matrix, tol: float) -> Vector:
    """A u for which ``start + axes @ u`` is near a minimum, found cheaply, with no Hessian."""
    gradients = partial(_restricted, E, start, axes, hessian=False)
    zero, identity = np.zeros(axes.shape[1]), np.eye(axes.shape[1])
    with np.errstate(all="ignore"):
        return quasi_newton(gradients, zero, identity, tol, 50, Recorder())


def all_minima(E: ErrorFunction, first: Minimum) -> list[Minimum]:
    """The minima that a search from the first finds, lowest first."""
    found = [first]
    waiting = [first] if first.converged and not E.is_convex else []
    for _ in range(_MOST_SEARCHED):
        if not waiting:
            break
        for other in _neighbours(E, waiting.pop(0)):
            if all(is_lower(*sorted([other.error, known.error])) for known in found):
                found = sorted([*found, other], key=_error)
                if other.converged and other.error < found[0].error + _WORTH_SEARCHING:
                    waiting = sorted([*waiting, other], key=_error)
    return found


def _error(minimum: Minimum) -> float:
    return minimum.error


def _neighbours(E: ErrorFunction, home: Minimum) -> Iterator[Minimum]:
    """The other minima that are reached by pushing the weights away from this one."""
    for push in _pushes(E, home):
        u = push + approach(E, home.weights + home.axes @ push, home.axes, tol=1e-5)
        if np.linalg.norm(u) > _BACK_HOME:
            other = local_minimum(E, home.weights + home.axes @ u, home.axes)
            if np.isfinite(other.error):
                yield other


def _pushes(E: ErrorFunction, home: Minimum) -> Iterator[Vector]:
    """Moves u that may lead to another minimum. There are none if every activation is certain."""
    assert isinstance(E.family, Binary)
    unit = 0.5 / np.sqrt(E.family.most_curvature)  # the link's scale: 1 for the logistic
    a, spreads = np.hstack([_activations(E.design[rows], home) for rows in E.design.blocks])
    gaps = a - E.family.midpoint
    can_bend = np.abs(gaps) < _BEND * (unit + spreads)
    rows = np.flatnonzero(can_bend & (spreads > _UNCERTAIN * unit))
    if not len(rows):
        return

    def towards(n: np.intp) -> Vector:
        """The cheapest move that raises row n's activation by one standard deviation."""
        return (E.design[n : n + 1] @ home.axes)[0] / spreads[n]

    influence = np.abs(E.family.slope(a[rows], E.data.t[rows])) * spreads[rows] ** 2
    influential = rows[np.argsort(-influence)][:_MOST_ROWS]
    least_certain = rows[np.argsort(-spreads[rows])][:_MOST_ROWS]
    # Two moves take many rows off the boundary at once: sharpen it, and refit without the far rows.
    yield np.linalg.lstsq(home.axes, (_SHARPER - 1) * home.weights, rcond=None)[0]
    far_rows = np.argsort(-spreads)[: int(_FAR_SHARE * len(a)) + 1]
    released = partial(_restricted, _without_hold(E, far_rows), home.weights, home.axes)
    with np.errstate(all="ignore"):
        fit = newton(released, np.zeros(home.axes.shape[1]), tol=1e-6, max_iter=_RELEASED_STEPS)
    yield fit.weights
    for n in influential:  # push one row away from the boundary
        yield np.copysign(_PUSH, gaps[n]) * towards(n)
    for n in least_certain:  # bring one row to the boundary
        yield -gaps[n] / spreads[n] * towards(n)


def _without_hold(E: ErrorFunction, rows: Array) -> Callable[..., Evaluation]:
    """The error without the influence of these rows.

    In Firth's fit a far row acts through the penalty, so there it is the penalty that is dropped.
    """
    if E.prior == "jeffreys":
        return partial(E.data_error, rows=ALL_ROWS)

    def without_rows(v: Vector, hessian: bool) -> Evaluation:
        error, gradient, H = E(v, hessian)
        part = E.data_error(v, rows, hessian)
        return Evaluation(error - part.error, gradient - part.gradient, H - part.hessian)

    return without_rows


def _activations(Phi: Matrix, home: Minimum) -> Matrix:
    """The rows' activations (row 0) and the standard deviations of those (row 1), at a minimum."""
    return np.array([Phi @ home.weights, np.linalg.norm(Phi @ home.axes, axis=1)])


def _restricted(
    E: Callable[..., Evaluation], origin: Vector, axes: Matrix, u: Vector, hessian: bool = True
) -> Evaluation:
    """The error at ``origin + axes @ u``, with its derivatives with respect to u."""
    error, gradient, H = E(origin + axes @ u, hessian=hessian)
    return Evaluation(error, gradient @ axes, axes.T @ H @ axes if hessian else H)
