"""The error that a fit minimises: a family and a prior, on a design, in its coordinates."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike

from .._input import Training
from ..core._arrays import Array, Matrix, Vector
from ..core.jeffreys import JeffreysObjective
from ..core.objectives import ALL_ROWS, Evaluation, Prior, RowSum
from .coordinates import Coordinates, conditioned
from .design import Design
from .families import Family

MAX_WEIGHTS = 10_000  # for a Hessian
MAX_FIRTH_WEIGHTS = 300  # its penalty's Hessian needs their cube


@dataclass(frozen=True)
class GaussianPrior:
    """A Gaussian prior as the solvers take it, on the weights of the table's columns.

    Its precision is R^T R, for R = `precision_root`. Keeping R loses half as many digits as keeping
    that product. R may be a diagonal (D + 1,) or a matrix of D + 1 columns, and then serves each of
    the family's vectors alike. Or it has a column for every weight of all of them. The mean has a
    row for each vector, and None means zero.
    """

    precision_root: Array
    mean: Array | None = None

    def root_of_one_vector(self, M: int) -> Matrix:
        """The root of the precision on one vector, averaged over the vectors."""
        if self.precision_root.ndim == 1:
            return np.diag(self.precision_root)
        return self.precision_root.reshape(-1, M) / np.sqrt(self.precision_root.shape[1] / M)

    def within(self, coordinates: Coordinates, as_matrix: bool) -> Prior:
        """The same prior as a `core.objectives.Prior`, on the weights v of these coordinates."""
        mean = 0.0 if self.mean is None else coordinates.from_table(self.mean)
        if not as_matrix:
            return Prior(cast(Matrix, _LazyPrecision(self.precision_root**2, coordinates)), mean)
        root = (
            np.diag(self.precision_root) if self.precision_root.ndim == 1 else self.precision_root
        )
        pulled = coordinates.pull_back(root.reshape(len(root), -1, coordinates.D + 1))
        root = pulled.reshape(len(root), -1)
        if self.mean is not None:
            mean = np.reshape(mean, (-1, root.shape[1]))
        return Prior(root.T @ root, mean)


AnyPrior: TypeAlias = GaussianPrior | Literal["jeffreys"] | None


@dataclass(frozen=True)
class _LazyPrecision:
    """A stand-in for a diagonal precision after a change of coordinates, which makes it dense."""

    diagonal: Vector
    coordinates: Coordinates
    ndim = 2
    __array_ufunc__ = None  # so that NumPy leaves `v @ precision` to __rmatmul__

    def __rmatmul__(self, v: Array) -> Array:
        return self.coordinates.pull_back(self.diagonal * self.coordinates.to_table(v))


class ErrorFunction(RowSum):
    """The error of a family on some rows, with any prior's penalty, and its derivatives.

    Its argument v is the solver's flat vector: the weights of the well-conditioned design matrix
    and, for softmax, only their contrasts.
    """

    def __init__(
        self,
        data: Training,
        family: Family,
        prior: AnyPrior,
        design: Design | None = None,
        *,
        has_hessian: bool = True,
    ) -> None:
        """Without a `design`, the error function chooses coordinates that suit Newton's method."""
        if design is None:
            M = data.X.shape[1] + 1
            root = prior.root_of_one_vector(M) if isinstance(prior, GaussianPrior) else None
            design = Design(data.X, conditioned(data, root), family.n_vectors * M)
        self.data, self.family, self.prior, self.design = data, family, prior, design
        self.coordinates, self._targets = design.coordinates, data.t.astype(float)
        shape, within = (family.n_vectors, design.M), None
        if isinstance(prior, GaussianPrior):
            within = prior.within(self.coordinates, as_matrix=has_hessian)
            if has_hessian and np.shape(within.precision)[0] > design.M:  # it ties the vectors
                shape = (1, family.n_vectors * design.M)
        super().__init__(shape, len(data.t), data.counts, within)

    @property
    def is_convex(self) -> bool:
        """Whether the error is convex, so that a local minimum is the only one."""
        return self.family.is_log_concave and self.prior != "jeffreys"

    def data_error(self, w: Vector, rows: slice | Array, hessian: bool) -> Evaluation:
        if rows is not ALL_ROWS:
            return self._block_error(w, rows, hessian)
        total = self._block_error(w, self.design.blocks[0], hessian)
        for block in self.design.blocks[1:]:
            E, g, H = self._block_error(w, block, hessian)
            total = Evaluation(total.error + E, total.gradient + g, total.hessian + H)
        return total

    def _block_error(self, w: Vector, rows: slice | Array, hessian: bool) -> Evaluation:
        counts = None if self.data.counts is None else self.data.counts[rows]
        return self.family.error(w, self.design[rows], self._targets[rows], counts, hessian)

    def to_table(self, v: Array) -> Array:
        """The weights of the table's columns, shaped like ``weights_``, from the solver's v."""
        return self.coordinates.to_table(self.family.weights_from_vector(v))

    def from_table(self, w: Array) -> Vector:
        """The solver's v, from the weights of the table's columns, shaped like ``weights_``."""
        return self.family.vector_from_weights(self.coordinates.from_table(w))


class _JeffreysError(ErrorFunction):
    """The error of Firth's fit. Its penalty needs all the rows at once, so it has no blocks."""

    def __init__(self, data: Training, family: Family) -> None:
        super().__init__(data, family, "jeffreys")
        Phi = self.coordinates.design(data.X)
        self._whole = JeffreysObjective(Phi, data.t, sample_weight=data.counts)

    def __call__(self, w: ArrayLike, hessian: bool = True) -> Evaluation:
        return self._whole(w, hessian)


def error_function(data: Training, family: Family, prior: AnyPrior) -> ErrorFunction:
    """The `ErrorFunction` for this prior, in coordinates that suit Newton's method."""
    if prior == "jeffreys":
        return _JeffreysError(data, family)
    return ErrorFunction(data, family, prior)
