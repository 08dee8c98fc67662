"""Whether maximum likelihood has a finite optimum.

It has none exactly when some direction in weight space lowers no margin a_own - a_other and
raises at least one. docs/numerics.md gives the arguments used here.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ._arrays import Array, Matrix, Vector, inverse_condition, row_blocks, spaced_rows
from .objectives import _RowSum
from .optimize import Result, newton_step

_TIE = 1e-9  # margins this near zero are ties, on rows and directions of length about one
_CLEAR = 1e-6


def proves_optimum(objective: _RowSum, fit: Result) -> bool:
    """True if the next Newton step is reliable and moves no activation by 0.01.

    For a convex error, the residuals after that step are a proof that the classes overlap.
    """
    if inverse_condition(fit.hessian) < 1e-10:
        return False
    step = newton_step(fit.gradient, fit.hessian).reshape(-1, objective._M)
    largest = max(np.abs(Phi @ step.T).max() for _, Phi in objective._blocks())
    return bool(largest * np.sqrt(len(step)) < 0.01)


@dataclass(frozen=True)
class Separation:
    """A separating direction (K, M), and the classes that it splits from all the others."""

    direction: Matrix
    complete: bool
    apart: Array


class Margins:
    """The margins of N rows against their rival classes, as linear functions of weights (K, M)."""

    def __init__(self, design: Callable[[slice | Array], Matrix], t: Array, K: int) -> None:
        self._design, self._t, self._K = design, t, K
        # Scales that an outlier cannot set, so that it cannot squeeze other rows into ties.
        sizes = np.abs(design(spaced_rows(len(t), 512))).T
        self._scale = np.array(
            [np.median(s[s > _TIE * _TIE]) if s.max() > _TIE else 1 for s in sizes]
        )

    def test(self, W: Matrix) -> Separation | None:
        """The separation along W, if there is one."""
        W = W * self._scale
        return self._verdict(W / np.abs(W).max()) if W.any() else None

    def search(self) -> Separation | None:
        """Maximise the summed margins with none negative, adding rows as they are violated."""
        from scipy import optimize, sparse  # slow to import, and seldom needed

        K, M = self._K, len(self._scale)
        gain = sum((K * np.eye(K)[self._t[b]] - 1).T @ Phi for b, Phi in self._blocks())
        bounds = [(0, 0)] * M + [(-1, 1)] * ((K - 1) * M)
        A, seen = sparse.csr_matrix((0, K * M)), np.zeros((len(self._t), K), dtype=bool)
        while True:
            solution = optimize.linprog(
                -np.ravel(gain) / len(self._t),
                A_ub=A,
                b_ub=np.zeros(A.shape[0]),
                bounds=bounds,
                options={"primal_feasibility_tolerance": 1e-10},
            )
            if not solution.success:
                raise ValueError(
                    f"Separation could not be decided ({solution.message}). Set alpha above 0."
                )
            W = solution.x.reshape(K, M)
            margins = np.where(seen, 0, self._margins(W))
            rivals, worst = margins.argmin(axis=1), margins.min(axis=1)
            rows = np.argsort(worst)[: 50 + 2 * K * M]
            rows = rows[worst[rows] < -_TIE]
            if not len(rows):
                return self._verdict(W)
            seen[rows, rivals[rows]] = True
            signs = np.eye(K)[rivals[rows]] - np.eye(K)[self._t[rows]]
            new = signs[:, :, None] * self._unit_rows(rows)[:, None]
            A = sparse.vstack([A, sparse.csr_matrix(new.reshape(len(rows), -1))])

    def _unit_rows(self, rows: slice | Array) -> Matrix:
        Phi = self._design(rows) / self._scale
        return Phi / np.sqrt(np.einsum("nm,nm->n", Phi, Phi))[:, None]

    def _blocks(self) -> Iterator[tuple[slice, Matrix]]:
        return ((b, self._unit_rows(b)) for b in row_blocks(len(self._t), len(self._scale)))

    def _margins(self, W: Matrix) -> Matrix:
        a = np.hstack([W @ Phi.T for _, Phi in self._blocks()]).T
        return np.take_along_axis(a, self._t[:, None], axis=1) - a

    def _verdict(self, W: Matrix) -> Separation | None:
        margins = self._margins(W)
        if margins.min() < -_TIE or margins.max() < _CLEAR:
            return None
        rows, rivals = np.nonzero(margins <= _TIE)
        own = self._t[rows]
        touching: Vector = np.union1d(own[own != rivals], rivals[own != rivals])
        W = np.where(np.abs(W - W[0]) > _CLEAR, W - W[0], 0) / self._scale
        return Separation(W, not len(touching), np.setdiff1d(np.arange(self._K), touching))
