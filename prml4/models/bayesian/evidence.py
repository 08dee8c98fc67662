"""The prior precision that makes the evidence greatest."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ..._exceptions import ConvergenceWarning, warn
from ..._input import Training
from ..._solvers.error import ErrorFunction
from ..._solvers.families import Family
from ..._solvers.progress import Progress
from ..._solvers.spreads import column_spreads
from ..._solvers.warm_start import quasi_newton
from ...core._arrays import Array, Matrix, Vector, inverse_root
from ...core.gaussian import Gaussian
from ...core.laplace import log_evidence
from ...core.objectives import ALL_ROWS, Evaluation, Prior, with_prior
from ...core.optimize import newton
from ...core.path import Recorder
from .priors import ModelPrior, PriorWithDensity

_TOL = 1e-13
_MOST_TRIALS = 60
_UNLIKE = 20  # the ratio of two columns' spreads
_FAR_ORIGIN = 8  # in spreads
_DECADES = 8  # one choice of coordinates serves this range of alpha
_MANY_WEIGHTS = 100  # from here on, a Hessian costs more than a few dozen gradients


def best_alpha(
    data: Training, family: Family, prior: ModelPrior, max_iter: int
) -> tuple[float, Array, Warning | None]:
    """The alpha of greatest evidence, weights to start its fit from, and any warning.

    `prior` is the one for alpha = 1. The search scans the decades, as there may be several peaks,
    and refines the best.
    """
    from scipy.optimize import minimize_scalar  # slow to import

    curve = _EvidenceCurve(data, family, prior.for_solver(family), max_iter)
    grid, losses = _decades(data, prior), []
    with Progress("Searching for alpha", len(grid)) as progress:
        for x in grid:
            losses.append(curve.loss(x))
            progress.update(len(losses))
        best = int(np.argmin(losses))
        x, warning = grid[best], None
        if 0 < best < len(grid) - 1:
            bounds = grid[best + 1], grid[best - 1]
            x = minimize_scalar(curve.loss, bounds=bounds, options={"xatol": 1e-4}).x
        else:
            cause = "the classes may be separable" if best else "the data favour the prior's mean"
            warning = ConvergenceWarning(
                f"The evidence is still rising at alpha = {10**x:.3g}, the end of the search: "
                f"{cause}. Leave alpha unset, or give it a value."
            )
    del curve.modes[x]  # so the fit has a step to take, and a path to report
    return float(10**x), curve.nearest(x).weights, warning


def _decades(data: Training, prior: ModelPrior) -> Vector:
    """The log10(alpha) to try, from a prior that outweighs all the rows to one that none feels."""
    variances = (prior.covariance_root**2).reshape(len(prior.covariance_root), -1).sum(axis=1)
    effects = variances * np.append(1, np.average(data.X**2, axis=0, weights=data.counts))
    high = np.log10(1e3 * data.total * effects.max())
    low = np.log10(1e-6 * min(data.total, 1)) + np.log10(effects[effects > 0].min())
    return np.linspace(high, low, min(_MOST_TRIALS, int(high - low) + 1))


def warn_of_raw_columns(data: Training, flat_bias: bool) -> None:
    """Warn of columns unfit for one alpha on all the weights: unlike in spread, or far from 0."""
    columns = column_spreads(data.table, data.counts)
    varying = np.flatnonzero(columns.spread)
    if not len(varying):
        return
    spreads = np.maximum(columns.spread, columns.deviation)[varying]  # far values count here
    origins = np.abs(columns.center[varying]) / spreads
    if spreads.max() > _UNLIKE * spreads.min():
        ends = varying[[spreads.argmin(), spreads.argmax()]]
        cause = f"the spreads of {data.table.columns(ends)} are far apart"
    elif origins.max() > _FAR_ORIGIN and not flat_bias:
        cause = f"0 is far from the values of {data.table.columns(varying[origins > _FAR_ORIGIN])}"
    else:
        return
    warn(
        f"alpha='evidence' chooses one precision for all the weights, in your units, and {cause}. "
        "Leave alpha unset, or standardise the columns.",
        UserWarning,
    )


class _Mode(NamedTuple):
    """The posterior's mode at one alpha, and a root of its covariance in the coordinates of E."""

    weights: Array
    root: Matrix | None
    E: ErrorFunction


class _EvidenceCurve:
    """Laplace's evidence against x = log10(alpha). Each fit starts from the nearest one before."""

    def __init__(
        self, data: Training, family: Family, unit: PriorWithDensity, max_iter: int
    ) -> None:
        self.data, self.family, self.unit, self.max_iter = data, family, unit, max_iter
        self.modes: dict[float, _Mode] = {}
        self.bands: dict[int, tuple[ErrorFunction, Prior]] = {}

    def nearest(self, x: float) -> _Mode:
        return self.modes[min(self.modes, key=lambda done: abs(done - x))]

    def loss(self, x: float) -> float:
        """Minus the log evidence."""
        E, prior = self._problem(x)

        def objective(v: Vector, hessian: bool = True) -> Evaluation:
            vectors = v.reshape(-1, np.shape(prior.precision)[0])
            return with_prior(E.data_error(v, ALL_ROWS, hessian), prior, vectors)

        v, root = np.zeros(E.n_weights), None
        if self.modes:
            near = self.nearest(x)
            v, root = E.from_table(near.weights), near.root if near.E is E else None
        if E.n_weights >= _MANY_WEIGHTS:
            root = inverse_root(objective(v).hessian) if root is None else root
            if root is not None:  # a neighbour's Hessian is a good guess at this one
                gradients = partial(objective, hessian=False)
                v = quasi_newton(gradients, v, root @ root.T, _TOL, 60, Recorder())
        found = newton(objective, v, tol=_TOL, max_iter=self.max_iter)
        v, root = found.weights, inverse_root(found.hessian)
        self.modes[x] = _Mode(E.to_table(v), root, E)
        if root is None:
            return np.inf
        log_likelihood = -E.data_error(v, ALL_ROWS, False).error
        log_prior = self.unit.scaled(10**x).log_density(
            self.family.vector_from_weights(E.to_table(v))
        )
        log_prior += self.family.n_vectors * _log_jacobian(E)  # the density of v, not of w
        return -log_evidence(log_likelihood, log_prior, Gaussian.from_root(v, root))

    def _problem(self, x: float) -> tuple[ErrorFunction, Prior]:
        """The data's error in coordinates that suit this alpha, and the prior in them."""
        band = round(x / _DECADES)
        if band not in self.bands:
            prior = self.unit.scaled(10.0 ** (_DECADES * band))
            E = ErrorFunction(self.data, self.family, prior, has_hessian=False)
            self.bands[band] = E, prior.within(E.coordinates, as_matrix=True)
        E, middle = self.bands[band]
        return E, Prior(middle.precision * 10 ** (x - _DECADES * band), middle.mean)


def _log_jacobian(E: ErrorFunction) -> float:
    """ln det of the triangular map from one of E's vectors to the table's weights."""
    scale, rotation = E.coordinates.scale, E.coordinates.rotation
    turned = 0.0 if rotation is None else np.log(np.abs(rotation.diagonal())).sum()
    return float(turned - np.log(scale).sum())
