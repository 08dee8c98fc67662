"""A user's own likelihood: checked on a grid of activations, and made safe beyond its reach.

A formula as first written loses its digits, and then gives NaN, once a probability nears 0 or 1.
So it is asked only about the less probable label, and only as far out as it was found to hold.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..core._arrays import Array, Matrix, Vector
from ..core.likelihoods import Likelihood, Terms

_DISTANCES = 2.0 ** np.arange(-10.05, 30, 1 / 8)  # not round, so that they miss any kink
_STEP = 1e-4  # of a finite difference, as a share of the distance from the midpoint
_TOLERANCE = 1e-4
_ROUNDING = 1e-10  # the share of a value that a plainly written formula may lose
_BODY = -np.log(1e-3)  # up to this error, a wrong derivative is a mistake and not rounding
_LEVEL = 1e-6  # an error has levelled off once a step adds only this share to its rise
_LARGEST_ERROR, _FURTHEST = 1e30, 1e50  # these keep every product finite


class Tail(NamedTuple):
    """What a walk from the midpoint, to where one label is improbable, found."""

    end: float  # the last activation at which the formula holds
    most_curvature: float
    is_convex: bool


@dataclass(frozen=True)
class CheckedLikelihood:
    """A likelihood for labels 0 and 1 that equals `formula` from `low` to `high`."""

    formula: Likelihood
    midpoint: float
    low: float
    high: float

    def __call__(self, a: Vector, t: Vector) -> Terms:
        rarer = (a < self.midpoint).astype(float)
        terms = self._continued(a, rarer)
        return Terms(*np.where(t == rarer, terms, _other_label(terms)))

    def error(self, a: Array, t: ArrayLike) -> Array:
        """The error alone, for activations of any shape. It takes half the time of all three."""
        rarer, error, _ = self._of_rarer_label(a)
        return np.where(t == rarer, error, -np.log1p(-np.exp(-error)))

    def slope(self, a: Array, t: ArrayLike) -> Array:
        """The slope alone, likewise."""
        rarer, error, slope = self._of_rarer_label(a)
        with np.errstate(over="ignore"):
            return slope * np.where(t == rarer, 1, -1 / np.expm1(error))

    def guessed_error(self, a: Vector, t: Vector) -> Vector:
        """The part of each row's error that rests on the curvature staying as it last was."""
        inside = np.clip(a, self.low, self.high)
        return np.abs(self(inside, t).curvature) * (a - inside) ** 2 * (t == (a < inside)) / 2

    def _of_rarer_label(self, a: Array) -> tuple[Array, Array, Array]:
        """The less probable label at each activation, with its error and its slope."""
        a = np.asarray(a, dtype=float)
        rarer = a < self.midpoint
        error, slope, _ = self._continued(a.ravel(), rarer.ravel())
        return rarer, error.reshape(a.shape), slope.reshape(a.shape)

    def _continued(self, a: Vector, t: Vector) -> Terms:
        """Beyond either end, the error goes on as a parabola that never turns down."""
        inside = np.clip(a, self.low, self.high)
        terms, far = _evaluate(self.formula, inside, t), np.flatnonzero(a != inside)
        error, slope, curvature = terms[:, far]
        beyond = np.clip(a[far] - inside[far], -_FURTHEST, _FURTHEST)
        curvature = np.maximum(curvature, 0)
        error = error + slope * beyond + curvature * beyond**2 / 2
        terms[:, far] = error, slope + curvature * beyond, curvature
        return Terms(*terms)


def find_midpoint(formula: Likelihood) -> float:
    """The activation at which both labels have probability 1/2."""
    from scipy.optimize import brentq  # slow to import

    def probability(a: Array, label: int) -> Vector:
        with np.errstate(over="ignore"):
            return np.exp(-_evaluate(formula, a, np.full(len(a), label))[0])

    a = np.concatenate([-_DISTANCES[::-1], _DISTANCES])
    p, not_p = probability(a, 1), probability(a, 0)
    is_known = ~np.isnan(p + not_p)
    a, p, total = a[is_known], p[is_known], (p + not_p)[is_known]
    # Far out, an overflow may give both labels the probability 0.
    is_wrong = (np.abs(total - 1) > 1e-6) & (total > 0) & np.isfinite(total)
    if is_wrong.any():
        n = np.where(is_wrong, np.abs(a), np.inf).argmin()
        raise ValueError(
            f"The likelihood's probabilities of t = 0 and t = 1 sum to {total[n]:.7g} at "
            f"a = {a[n]:.3g}, and not to 1. Its error must be -ln p(t | a)."
        )
    a, p = a[np.abs(total - 1) <= 1e-6], p[np.abs(total - 1) <= 1e-6]
    if not (len(p) and p[0] < 0.5 - 1e-6 and p[-1] > 0.5 + 1e-6 and np.diff(p).min() > -1e-6):
        raise ValueError(
            "The likelihood's probability of t = 1 must rise with a, from below 1/2 to above it. "
            "Its error must be -ln p(t | a)."
        )
    n = np.argmax(p > 0.5)
    return brentq(lambda x: probability(np.array([x]), 1)[0] - 0.5, a[n - 1], a[n], xtol=1e-15)


def walk_tail(formula: Likelihood, midpoint: float, label: int) -> Tail:
    """Check the derivatives on the side of the midpoint where `label` is the less probable."""
    a = midpoint + (1 - 2 * label) * _DISTANCES
    terms, holds = _derivatives_hold(formula, a, label)
    with np.errstate(invalid="ignore"):  # under a lapse rate, the error stops short of _BODY
        is_level = np.diff(terms.error, prepend=0) < _LEVEL * (terms.error - np.log(2))
    in_body = np.logical_and.accumulate(~((terms.error > _BODY) | is_level))
    in_body[0] = True  # however steep the curve
    _require_derivatives(holds[:, in_body], a, label)
    _require_derivatives(_derivatives_hold(formula, a, 1 - label)[1][:, in_body], a, 1 - label)
    reached = np.logical_and.accumulate(holds.all(axis=0) & (terms.error < _LARGEST_ERROR))
    terms = Terms(*(term[reached] for term in terms))
    _, slopes, curvatures = np.stack([terms, _other_label(terms)], axis=1)
    rounding = _ROUNDING * np.abs(slopes) / (_STEP * _DISTANCES[reached])
    return Tail(
        end=float(a[reached][-1]),
        most_curvature=float(np.abs(curvatures[:, in_body[reached]]).max()),
        is_convex=bool((curvatures >= -rounding).all()),
    )


def _derivatives_hold(formula: Likelihood, a: Vector, label: int) -> tuple[Terms, Matrix]:
    """The terms, and whether the slope (row 0) and the curvature (row 1) match differences."""
    h, t = _STEP * _DISTANCES, np.full(len(a), label)
    left, here, right = (_evaluate(formula, a + shift, t) for shift in (-h, 0, h))
    values, derivatives = here[:2], here[1:]
    with np.errstate(all="ignore"):
        differences = (right[:2] - left[:2]) / (2 * h)
        sizes = np.abs(values) + [[1e-3], [1e-6]]  # a tiny term may have been taken from 1
        # Where the error is flat, its slope may be nothing but rounding.
        sizes[1] = np.maximum(sizes[1], sizes[0] / _DISTANCES)
        allowed = _TOLERANCE * np.abs(derivatives) + _ROUNDING * sizes / h
        holds = np.abs(differences - derivatives) <= allowed
    return Terms(*here), holds & np.isfinite(allowed)


def _require_derivatives(holds: Matrix, a: Vector, label: int) -> None:
    for row, (derivative, value) in enumerate([("slope", "error"), ("curvature", "slope")]):
        if not holds[row].all():
            raise ValueError(
                f"The likelihood's {derivative} is not the derivative of its {value} with respect "
                f"to a, for t = {label} at a = {a[holds[row].argmin()]:.3g}. Compare it with "
                "prml4.core.derivatives.numerical_gradient, in float64."
            )


def _other_label(terms: Terms) -> Terms:
    """The terms of the probability 1 - q, from those of a q that is at most about 1/2."""
    q = np.exp(-terms.error)
    odds = q / (1 - q)
    curvature = odds * (terms.slope**2 * (1 + odds) - terms.curvature)
    return Terms(-np.log1p(-q), -odds * terms.slope, curvature)


def _evaluate(formula: Likelihood, a: Vector, t: Array) -> Matrix:
    """The three terms, as rows."""
    try:
        with np.errstate(all="ignore"):
            terms = formula(a.copy(), t.astype(float))
    except (ValueError, IndexError) as error:
        raise ValueError(
            "likelihood(a, t) must work from a and t alone, as arrays of any length, so it cannot "
            f"hold a value for each row. Given {len(a)} activations, it raised: {error}"
        ) from error
    if not (isinstance(terms, tuple) and [np.shape(term) for term in terms] == [a.shape] * 3):
        raise ValueError(
            "likelihood(a, t) must return Terms(error, slope, curvature), each with an entry for "
            "every row. See prml4.core.likelihoods.logistic."
        )
    return np.array(terms, dtype=float)
