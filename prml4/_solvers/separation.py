"""Whether maximum likelihood has a finite optimum.

It has none exactly when some direction in weight space lowers no margin a_own - a_other and
raises at least one. docs/numerics.md gives the arguments used here.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy import linalg

from .._exceptions import SeparationWarning, listing
from ..core._arrays import Array, Matrix, Vector
from ..core.objectives import softmax_hessian
from ..core.optimize import Iterate
from .blocks import row_blocks, spaced_rows
from .coordinates import typical_sizes
from .error import MAX_FIRTH_WEIGHTS, MAX_WEIGHTS, ErrorFunction
from .families import LOGISTIC, PROBIT

_TIE = 1e-9  # margins this near zero are ties, on rows and directions of length about one
_CLEAR = 1e-6  # margins this large are certainly no ties
_SURE = 15  # a margin of a fit above this leaves its rival a probability under 1e-6
_FLAT = 1e-11  # an eigenvalue below this share of the matrix's largest entry counts as zero
_ROUNDS = 30
_SAMPLE_ENTRIES = 2**17


def separation(E: ErrorFunction, here: Iterate) -> Warning | None:
    """A warning if the classes are separable, so that Newton's method is heading for infinity.

    Three cheap guesses at a separating direction come first, and then a linear program.
    """
    margins = _Margins(E)
    found = margins.along(here.weights) or margins.along(here.step)
    return found or margins.along_runaway(here.weights) or margins.search()


def complete_separation(E: ErrorFunction, v: Vector) -> Warning | None:
    """A warning if the weights v put every row on its own side. A sparse table stays sparse."""
    W = E.family.by_class(v)
    tied = _fitted_margins(E, W) <= _CLEAR
    is_complete = tied.sum() == E.n_rows  # each row ties with its own class alone
    return _describe(E, W, tied) if is_complete else None


def consequence(E: ErrorFunction) -> str:
    """The end of a warning of separation: what it means, and the remedies that suit this table."""
    remedies = ["Set alpha above 0"]
    n_weights = E.family.n_vectors * (E.data.X.shape[1] + 1)
    if not E.data.table.sparse and not E.family.noise:
        if E.family == LOGISTIC and n_weights <= MAX_FIRTH_WEIGHTS:
            remedies.append("use LogisticRegression(alpha='jeffreys') for Firth's fit")
        if n_weights <= MAX_WEIGHTS:
            remedies.append(f"use {_bayesian_model(E)}")
    return (
        "Maximum likelihood has no finite weights: those returned still classify, but their size "
        f"is arbitrary and they have no standard errors. {', or '.join(remedies)}."
    )


def _bayesian_model(E: ErrorFunction) -> str:
    if len(E.data.classes) > 2:
        return "BayesianSoftmaxRegression"
    if E.family.gives_odds:
        return "BayesianLogisticRegression"
    return "BayesianProbitRegression" if E.family == PROBIT else "BayesianBinaryRegression"


class _Margins:
    """The margins of the rows against their rival classes, as linear functions of weights W.

    Rows are scaled to length one, and W (K, M) has zeros for class 0.
    """

    def __init__(self, E: ErrorFunction) -> None:
        self._E, self._t = E, E.data.t
        self._K, self._M = len(E.data.classes), E.design.M
        # Scales that an outlier cannot set, so that it cannot squeeze other rows into ties.
        some_rows = spaced_rows(E.n_rows, _SAMPLE_ENTRIES // self._M + 1)
        sample = E.coordinates.design(E.data.X[some_rows])
        floor = 0 if E.coordinates.rotation is None else _TIE  # a rotation turns 0 into rounding
        sizes = typical_sizes(np.where(np.abs(sample) > floor, sample, 0))
        self._scale = np.where(sizes > 0, np.maximum(sizes, 1e-100), 1)

    def along(self, v: Vector) -> Warning | None:
        """A warning if the flat weights v are themselves a separating direction."""
        W = self._direction(v)
        return self._verdict(W / np.abs(W).max()) if W.any() else None

    def along_runaway(self, v: Vector) -> Warning | None:
        """A warning if a direction near v separates, and keeps v's small margins as they are."""
        doubtful = _fitted_margins(self._E, self._E.family.by_class(v)) < _SURE
        basis = self._directions_that_keep(doubtful)
        start = self._direction(v)[1:].ravel() @ basis
        u, constraints, seen = start, np.zeros((0, len(start))), doubtful
        for _ in range(_ROUNDS):
            if not np.abs(u).sum() > _CLEAR * np.abs(start).sum():
                return None  # nothing is left of the direction
            W = self._with_class_zero(basis @ u / np.abs(u).max())
            violated = self._violated(W, seen, n_unknowns=len(u)) @ basis
            if not len(violated):
                return self._verdict(W)
            lengths = np.linalg.norm(violated, axis=1, keepdims=True)
            constraints = np.vstack([constraints, violated / np.maximum(lengths, _TIE)])
            u = _project_on_cone(start, constraints)
        return None

    def search(self) -> Warning | None:
        """A warning if a linear program finds a separating direction.

        It maximises the summed margins with none negative, and adds rows as they are violated.
        """
        from scipy import optimize, sparse  # slow to import, and seldom needed

        K, M, N = self._K, self._M, len(self._t)
        gain = np.zeros((K, M))
        for rows, Phi in self._blocks():
            gain += (K * np.eye(K)[self._t[rows]] - 1).T @ Phi
        constraints = sparse.csr_matrix((0, (K - 1) * M))
        seen = np.zeros((N, K), dtype=bool)
        while True:
            solution = optimize.linprog(
                -gain[1:].ravel() / N,
                A_ub=-constraints,
                b_ub=np.zeros(constraints.shape[0]),
                bounds=(-1, 1),
                options={"primal_feasibility_tolerance": 1e-10},
            )
            if not solution.success:
                return None  # the fit then warns that it could not verify its optimum
            W = self._with_class_zero(solution.x)
            violated = self._violated(W, seen, n_unknowns=K * M)
            if not len(violated):
                return self._verdict(W)
            constraints = sparse.vstack([constraints, sparse.csr_matrix(violated)])

    def _direction(self, v: Vector) -> Matrix:
        W = self._E.family.by_class(v) * self._scale
        return W - W[0]

    def _with_class_zero(self, others: Vector) -> Matrix:
        return np.append(np.zeros(self._M), others).reshape(self._K, self._M)

    def _directions_that_keep(self, margins: Array) -> Matrix:
        """A basis, in columns, of the changes to W[1:] that move none of the marked margins."""
        K, M = self._K, self._M
        # With 0s and 1s for probabilities, the Hessian is flat in just those directions.
        H = np.zeros((K * M, K * M))
        for rows, Phi in self._blocks():
            H += softmax_hessian(Phi, margins[rows].astype(float))
        return linalg.eigh(H[M:, M:], subset_by_value=(-np.inf, _FLAT * H.max()))[1]

    def _violated(self, W: Matrix, seen: Array, n_unknowns: int) -> Matrix:
        """The worst negative margins not yet `seen`, as rows acting on W[1:]. It marks them."""
        margins = np.where(seen, 0, self._margins(W))
        rivals, worst = margins.argmin(axis=1), margins.min(axis=1)
        rows = np.argsort(worst)[: 50 + 2 * n_unknowns]  # enough to pin the unknowns down
        rows = rows[worst[rows] < -_TIE]
        seen[rows, rivals[rows]] = True
        I = np.eye(self._K)
        signs = I[self._t[rows], 1:] - I[rivals[rows], 1:]
        products = signs[:, :, None] * self._unit_rows(rows)[:, None, :]
        return products.reshape(len(rows), W[1:].size)

    def _unit_rows(self, rows: slice | Array) -> Matrix:
        Phi = self._E.coordinates.design(self._E.data.X[rows]) / self._scale
        return Phi / np.sqrt(np.einsum("nm,nm->n", Phi, Phi))[:, None]

    def _blocks(self) -> Iterator[tuple[slice, Matrix]]:
        for rows in row_blocks(len(self._t), self._E.n_weights, at_least=512):
            yield rows, self._unit_rows(rows)

    def _margins(self, W: Matrix) -> Matrix:
        return _margins(W, (Phi for _, Phi in self._blocks()), self._t)

    def _verdict(self, W: Matrix) -> Warning | None:
        """A warning if the direction W lowers no margin and raises at least one."""
        margins = self._margins(W)
        if margins.min() < -_TIE or margins.max() < _CLEAR:
            return None
        direction = np.where(np.abs(W) > _CLEAR, W, 0) / self._scale
        return _describe(self._E, direction, tied=margins <= _TIE)


def _margins(W: Matrix, blocks: Iterable[Matrix], t: Array) -> Matrix:
    """(N, K): each row's activation for its own class, less that for each class."""
    a = np.hstack([W @ Phi.T for Phi in blocks]).T
    return np.take_along_axis(a, t[:, None], axis=1) - a


def _fitted_margins(E: ErrorFunction, W: Matrix) -> Matrix:
    return _margins(W, (E.design[rows] for rows in E.design.blocks), E.data.t)


def _project_on_cone(u: Vector, A: Matrix) -> Vector:
    """The nearest point to u at which A u >= 0, or zero if that was not found."""
    from scipy.optimize import nnls  # slow to import

    ridge = 1e-7 * np.eye(len(A))  # keeps dependent rows of A from upsetting it
    target = np.append(-u, np.zeros(len(A)))
    try:
        multipliers, _ = nnls(np.vstack([A.T, ridge]), target, maxiter=30 * len(A))
    except (RuntimeError, linalg.LinAlgError):
        return np.zeros_like(u)
    return u + multipliers @ A


def _describe(E: ErrorFunction, W: Matrix, tied: Array) -> Warning:
    """The warning for a separating direction W, which leaves the margins `tied` at zero."""
    rows, rivals = np.nonzero(tied)
    own = E.data.t[rows]
    touching = np.union1d(own[own != rivals], rivals[own != rivals])
    apart = np.delete(E.data.classes, touching)
    if not len(touching):
        what = "The classes are completely separable"
    elif len(apart):
        noun = "Class" if len(apart) == 1 else "Classes"
        what = f"{noun} {listing(apart)} can be separated from the rest"
    else:
        what = "Some rows can be separated from another class, with the rest tied or overlapping,"
    kept, scale = E.coordinates.kept, E.coordinates.scale
    effects = np.abs(E.coordinates.to_table(W)[:, kept + 1]).max(axis=0) * scale
    named = E.data.table.columns(kept[effects > _CLEAR * effects.max()])
    return SeparationWarning(f"{what} by {named}. {consequence(E)}")
