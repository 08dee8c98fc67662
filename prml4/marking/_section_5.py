"""The tasks of section 4.5. Each reference takes keywords that turn it into a slip."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import expit, ndtr

from ._marker import Array, Marker, Slips


def _problem(N: int, M: int) -> tuple[Array, Array]:
    """A design whose columns are correlated, and weights."""
    rng = np.random.default_rng(5)
    return np.column_stack([np.ones(N), rng.normal(1, 1, size=(N, M - 1))]), rng.normal(size=M)


def _covariance(
    Phi: Array,
    w_map: Array,
    alpha: float,
    prior: Callable[[float, Array], Array | float] = np.multiply,
    curvature: Callable[[Array], Array] = lambda y: y * (1 - y),
    invert: Callable[[Array], Array] = np.linalg.inv,
) -> Array:
    """`prior` makes the prior's term from alpha and the identity."""
    hessian = Phi.T * curvature(expit(Phi @ w_map)) @ Phi
    return invert(hessian + prior(alpha, np.eye(len(w_map))))


def posterior_covariance() -> Marker:
    slips: Slips = {
        "Which matrix does (4.143) give?": partial(_covariance, invert=lambda A: A),
        "1 / A is not the inverse of a matrix.": partial(_covariance, invert=np.reciprocal),
        "Your result does not depend on alpha.": partial(_covariance, prior=lambda alpha, I: 0),
        "Is alpha a precision or a variance?": partial(_covariance, prior=lambda a, I: I / a),
        "To which entries do you add alpha?": partial(_covariance, prior=lambda alpha, I: alpha),
        "Does this prior cover the bias?": partial(
            _covariance, prior=lambda alpha, I: alpha * (I - np.outer(I[0], I[0]))
        ),
        "Your result does not depend on w_map.": partial(_covariance, curvature=np.ones_like),
    }
    cases = {
        "a strong prior": (*_problem(15, 2), 4.0),
        "a weak prior": (*_problem(30, 4), 0.1),
        "fewer rows than weights": (*_problem(2, 3), 0.5),
    }
    hint = "Compare the matrix that you invert with (4.143), one term at a time."
    return Marker(_covariance, cases, slips, hint=hint)


def _moderated(
    Phi: Array,
    w_map: Array,
    S_N: Array,
    spread: Callable[[Array], Array] = lambda variance: variance,
    power: float = -0.5,
    squash: Callable[[Array], Array] = expit,
) -> Array:
    variance = (Phi @ S_N * Phi).sum(axis=1)
    return squash(Phi @ w_map * (1 + np.pi * spread(variance) / 8) ** power)


def predict() -> Marker:
    def case(N: int, M: int) -> tuple[Array, Array, Array]:
        Phi, w_map = _problem(N, M)
        return Phi, w_map, _covariance(Phi[:10], w_map, 0.5)

    slips: Slips = {
        "Your result does not depend on S_N.": partial(_moderated, power=0),
        "Does (4.154) take a variance or a standard deviation?": partial(
            _moderated, spread=np.sqrt
        ),
        "Is the result of (4.150) a variance or a standard deviation?": partial(
            _moderated, spread=np.square
        ),
        "Should doubt move a prediction towards one half, or away?": partial(_moderated, power=0.5),
        "Look at the exponent in (4.154).": partial(_moderated, power=-1),
        "Which function is outermost in (4.155)?": partial(_moderated, squash=ndtr),
        "These are activations. What does the task ask for?": partial(
            _moderated, squash=lambda a: a
        ),
        "Do the entries of S_N off its diagonal reach your variances?": lambda Phi, w, S: (
            _moderated(Phi, w, np.diag(np.diag(S)))
        ),
        "Is S_N a covariance or a precision?": lambda Phi, w, S: _moderated(
            Phi, w, np.linalg.inv(S)
        ),
    }
    cases = {
        "15 rows": case(15, 2),
        "one distant point": (np.array([[1.0, 50.0]]), *case(15, 2)[1:]),
        "1,500 rows": case(1500, 4),
    }
    hint = "For one row, work out (4.149), (4.150) and (4.154) by hand, and compare."
    return Marker(_moderated, cases, slips, hint=hint, max_bytes=4e6)
