"""How far a convex error under a Gaussian prior can still fall, found without its Hessian.

With the biases at their best, the error curves at least as much as the prior does. So it can fall
by at most g^T S0 g / 2, for the gradient g of the other weights and their prior covariance S0.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ..core._arrays import Array, Vector
from ..core.objectives import Evaluation
from ..core.optimize import backtrack
from .error import ErrorFunction, GaussianPrior

_ROUNDS = 4
_MOST_PRODUCTS = 250  # with the Hessian, in one step
_DIFFERENCE = 1e-6  # the length of the step that gives such a product
_BIAS_REACH = 100.0  # how far a bias of centred columns may still be from its optimum


class Bounds(NamedTuple):
    """The least error lies between ``error - slack.sum()`` and `error`."""

    error: float
    slack: Vector  # how far the error may still fall: through the bias, and through each column


def tightening_bounds(E: ErrorFunction, v: Vector, wanted: float) -> Iterator[Bounds]:
    """Ever tighter bounds on the least error, from rough Newton steps that start at v.

    Each step aims to leave a total slack of no more than `wanted`.
    """
    assert isinstance(E.prior, GaussianPrior)
    M = E.design.M
    variances = (E.coordinates.scale / E.prior.precision_root[1:]) ** 2
    every = np.arange(len(v))
    # A rough step is enough to expose a fit that stopped well short.
    v, here = _newton_step(E, v, E(v, hessian=False), every, shrink=1 / 2)
    yield Bounds(here.error, np.full(M, np.inf))
    for _ in range(_ROUNDS):
        v, here = _newton_step(E, v, here, every[::M], shrink=1e-5)
        gradient = here.gradient.reshape(-1, M)
        of_columns = (gradient[:, 1:] ** 2).sum(axis=0) * variances / 2
        slack = np.append(_BIAS_REACH * np.abs(gradient[:, 0]).sum(), of_columns)
        yield Bounds(here.error, slack)
        v, here = _newton_step(E, v, here, every, shrink=np.sqrt(wanted / slack.sum()) / 10)


def _newton_step(
    E: ErrorFunction, v: Vector, here: Evaluation, free: Array, shrink: float
) -> tuple[Vector, Evaluation]:
    """A Newton step by conjugate gradients, which moves only the weights at the places `free`.

    It aims to multiply their gradient by `shrink`, and returns the new weights and their error.
    """
    from scipy.sparse.linalg import LinearOperator, cg  # slow to import

    def embedded(part: Vector) -> Vector:
        whole = np.zeros(len(v))
        whole[free] = part
        return whole

    def hessian_times(p: Vector) -> Vector:
        length = np.linalg.norm(p) / _DIFFERENCE
        if not length:
            return p
        return (E.gradient(v + embedded(p / length)) - here.gradient)[free] * length

    g = here.gradient[free]
    H = LinearOperator((len(g), len(g)), matvec=hessian_times, dtype=float)
    with np.errstate(all="ignore"):  # a step that is spoilt by rounding is rejected below
        step, _ = cg(H, -g, atol=shrink * np.linalg.norm(g), maxiter=min(len(g), _MOST_PRODUCTS))
    if not -g @ step > 0:
        return v, here
    moved = backtrack(partial(E, hessian=False), v, embedded(step), here.error, -g @ step)
    return moved or (v, here)
