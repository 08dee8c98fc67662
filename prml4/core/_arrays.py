"""Array types, and the linear algebra that several modules share."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

Array: TypeAlias = NDArray[Any]
Vector: TypeAlias = Array
Matrix: TypeAlias = Array
Seed: TypeAlias = int | np.random.Generator | None

EPSILON = float(np.finfo(float).eps)
_BLOCK_ENTRIES = 2**17


def row_blocks(N: int, width: int, at_least: int = 256) -> Iterator[slice]:
    """Slices of N rows, so few at a time that the work on them stays in the cache."""
    size = max(at_least, _BLOCK_ENTRIES // max(width, 8))
    return (slice(start, start + size) for start in range(0, N, size))


def spaced_rows(N: int, about: int) -> slice:
    """At least `about` evenly spaced rows out of N, or all of them."""
    return slice(None, None, max(1, N // about))


def weighted_gram(Phi: Matrix, r: Vector) -> Matrix:
    """Phi^T diag(r) Phi, without the N x N matrix."""
    if r.min() < 0:
        return Phi.T @ (Phi * r[:, None])
    Z = Phi * np.sqrt(r)[:, None]
    return Z.T @ Z  # BLAS sees the symmetry and does half the work


def inverse_condition(A: Matrix) -> float:
    """About 1 / cond(A) once A's diagonal is scaled to one; 0 unless A is positive definite."""
    diagonal = A.diagonal()
    if not diagonal.min() > 0:
        return 0.0
    scale = diagonal**-0.5
    A = A * scale * scale[:, None]
    U, failed = lapack.dpotrf(A)
    return 0.0 if failed else float(lapack.dpocon(U, np.abs(A).sum(axis=0).max())[0])


def triangular_factor(blocks: Iterator[Matrix]) -> Matrix:
    """R of the QR factorisation of the blocks, stacked one under another."""
    R: Any = np.linalg.qr(next(blocks), mode="r")
    for block in blocks:
        R = np.linalg.qr(np.vstack([R, block]), mode="r")
    return R


def inverse_root(A: Matrix) -> Matrix:
    """The upper triangular U with U U^T = A^-1, for a positive definite A."""
    return lapack.dtrtri(np.linalg.cholesky(A).T)[0]
