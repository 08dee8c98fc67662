"""Array types, and the linear algebra that several modules share."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

Array: TypeAlias = NDArray[Any]
Vector: TypeAlias = Array
Matrix: TypeAlias = Array

EPSILON = float(np.finfo(float).eps)
# SciPy's LAPACK is the quicker to call. But on a larger matrix it starts threads of its own, which
# then fight NumPy's for the cores.
_SMALL = 64


def counts_or_ones(counts: Vector | None, N: int) -> Vector:
    """The sample weights or, for None, N ones that are read-only and take no memory."""
    return np.broadcast_to(1.0, N) if counts is None else counts


def cholesky(A: Matrix) -> Matrix | None:
    """The upper triangular U with U^T U = A, or None unless A is positive definite."""
    if len(A) < _SMALL:
        U, failed = lapack.dpotrf(A)
        return None if failed else U
    try:
        return np.linalg.cholesky(A.T).T
    except np.linalg.LinAlgError:
        return None


def inverse_condition(A: Matrix) -> float:
    """About 1 / cond(A) once A's diagonal is scaled to one; 0 unless A is positive definite."""
    diagonal = A.diagonal()
    if not diagonal.min() > 0:
        return 0.0
    scale = diagonal**-0.5
    A = A * scale * scale[:, None]
    U = cholesky(A)
    return 0.0 if U is None else float(lapack.dpocon(U, np.abs(A).sum(axis=0).max())[0])


def inverse_root(A: Matrix) -> Matrix | None:
    """The upper triangular U with U U^T = A^-1, or None unless A is positive definite."""
    U = cholesky(A)
    return None if U is None else _invert_triangle(U)


def _invert_triangle(U: Matrix) -> Matrix:
    if len(U) < _SMALL:
        return lapack.dtrtri(U)[0]
    n = len(U) // 2
    A, C = _invert_triangle(U[:n, :n]), _invert_triangle(U[n:, n:])
    return np.block([[A, -A @ U[:n, n:] @ C], [np.zeros((len(C), n)), C]])


def solve_positive(A: Matrix, b: Vector) -> Vector:
    """A^-1 b for a symmetric A, whose eigenvalues are first made positive if they are not."""
    U = cholesky(A)
    if U is not None and (U.diagonal() ** 2 > 1e-14 * A.diagonal()).all():
        return lapack.dpotrs(U, b)[0]
    # Scaling first keeps the result independent of units.
    scale = np.sqrt(np.abs(A.diagonal()))
    scale[scale < 1e-150] = 1
    A, b, least = A / scale / scale[:, None], b / scale, 1e-12
    _, x, failed = lapack.dposv(A + least * np.eye(len(A)), b)  # enough if A is only singular
    if failed:
        values, V = np.linalg.eigh(A)
        x = V @ (b @ V / np.maximum(np.abs(values), least))
    return x / scale
