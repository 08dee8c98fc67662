"""Fixed basis functions. They add no column of ones: the estimators do that."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations_with_replacement
from math import comb
from typing import TypeVar

import numpy as np

from ._input import Table, TableLike, as_numbers, in_order, read_array, read_table
from ._sklearn.estimator import column_labels, remember_columns
from ._sklearn.fitted import derived, refitting
from ._sklearn.parameters import require_number
from ._sklearn.pipelines import Transformer
from ._solvers.spreads import column_spreads
from .core._arrays import Array, Matrix

__all__ = ["GaussianBasis", "PolynomialBasis"]

_Self = TypeVar("_Self", bound="Basis")

_MAX_ENTRIES = 250_000_000
_MAX_FUNCTIONS = 100_000


class Basis(Transformer):
    n_features_out_: derived[int]

    def fit(self: _Self, X: TableLike, y: object = None) -> _Self:
        """Fix the basis functions for inputs like X (N, D). y is ignored."""
        with refitting(self):
            table = read_table(X)
            table.warn_of_categories()
            self._fit(table)
            remember_columns(self, table)
        return self

    def transform(self, X: TableLike) -> Matrix:
        """The value of each basis function at each row: (N, ``n_features_out_``)."""
        table = self._read(X)
        self._require_room(len(table.X), self.n_features_out_)
        return self._output(self._expand(table.X), X)

    def fit_transform(self, X: TableLike, y: object = None) -> Matrix:
        """`fit`, then `transform` the same rows."""
        return self.fit(X).transform(X)

    def _require_room(self, N: int, M: int) -> None:
        if M > _MAX_FUNCTIONS or N * M > _MAX_ENTRIES:
            raise ValueError(
                f"{M:,} basis functions on {N:,} rows is over the limit of {_MAX_FUNCTIONS:,} "
                f"functions and {_MAX_ENTRIES:,} values (2 GB). Use fewer centers or a lower "
                "degree, or fewer rows at a time."
            )

    def _fit(self, table: Table) -> None:
        raise NotImplementedError

    def _expand(self, X: Matrix) -> Matrix:
        raise NotImplementedError


@dataclass(kw_only=True, eq=False, repr=False)
class GaussianBasis(Basis):
    """Bumps ``exp(-|x - c|^2 / (2 width^2))``, one at each centre c.

    Parameters
    ----------
    centers : (M, D), or None for the training rows, which a pickle then holds
    width : the standard deviation of each bump, in the units of X. None gives each column a
        width of its own: its spread times sqrt(D / 2), so that its units do not matter

    Attributes
    ----------
    centers_ : (M, D). Assign these or ``widths_``, and `transform` follows
    widths_ : (D,) along each column. Infinite for a constant column, if no width is given

    Examples
    --------
    >>> from prml4 import GaussianBasis
    >>> GaussianBasis(width=1.0).fit_transform([[0.0], [1.0]]).round(3).tolist()
    [[1.0, 0.607], [0.607, 1.0]]
    """

    centers: TableLike | None = None
    width: float | None = None

    @derived
    def n_features_out_(self) -> int:
        """The number of basis functions."""
        return len(self.centers_)

    def get_feature_names_out(self, input_features: Iterable[str] | None = None) -> Array:
        """A name for each basis function."""
        self._input_names(input_features)
        return np.array([f"gaussian{j}" for j in range(self.n_features_out_)], dtype=object)

    def _fit(self, table: Table) -> None:
        require_number("width", self.width, None, positive=True)
        given = in_order(self.centers, "centers", None, table.names)
        try:
            centers = table.X if given is None else read_table(given).X
        except ValueError as error:
            raise ValueError(f"centers must be a table of numbers like X. {error}") from None
        if centers.shape[1] != table.X.shape[1]:
            raise ValueError(f"centers has {centers.shape[1]} columns; X has {table.X.shape[1]}.")
        self._require_room(len(table.X), len(centers))
        self.centers_ = centers.copy()
        if self.width is not None:
            self.widths_ = np.full(centers.shape[1], float(self.width))
            return
        # Two rows are about sqrt(2 D) spreads apart, so one's bump is about e^-2 at the other.
        spreads = column_spreads(table).spread
        varies = spreads > 0
        self.widths_ = np.where(varies, spreads * np.sqrt(varies.sum() / 2), np.inf)

    def _expand(self, X: Matrix) -> Matrix:
        from scipy.spatial.distance import cdist  # slow to import

        D = self.n_features_in_
        centers = in_order(self.centers_, "centers_", None, self._columns)
        centers = read_array(centers, "centers_", (len(centers), D))
        widths = as_numbers(in_order(self.widths_, "widths_", column_labels(self)), "widths_")
        if widths.shape not in [(), (D,)] or not (widths > 0).all():
            raise ValueError(f"widths_ must be above 0, one for each of {D} columns; got {widths}.")
        widths = np.full(D, widths, dtype=float)
        # Measure in a power of two near the width: that is exact, and no square underflows.
        _, exponents = np.frexp(widths)
        inputs, centers, widths = (np.ldexp(A, -exponents) for A in (X, centers, widths))
        Phi = cdist(inputs, centers, "sqeuclidean", w=widths**-2)
        Phi /= -2
        # Below 1e-100, products of these values turn subnormal, and slow a fit several times.
        Phi[Phi < -230] = -np.inf
        return np.exp(Phi, out=Phi)


@dataclass(kw_only=True, eq=False, repr=False)
class PolynomialBasis(Basis):
    """Every product of the inputs up to a total degree, lowest degree first.

    Parameters
    ----------
    degree : the largest number of factors

    Examples
    --------
    >>> from prml4 import PolynomialBasis
    >>> PolynomialBasis().fit_transform([[2.0, 3.0]]).tolist()
    [[2.0, 3.0, 4.0, 6.0, 9.0]]
    """

    degree: int = 2

    @derived
    def n_features_out_(self) -> int:
        """The number of basis functions."""
        return len(self._terms)

    def get_feature_names_out(self, input_features: Iterable[str] | None = None) -> Array:
        """A name for each product, such as ``x0^2 x1``."""
        names = self._input_names(input_features)
        factors = [{names[j]: term.count(j) for j in term} for term in self._terms]
        spelled = [" ".join(x if p == 1 else f"{x}^{p}" for x, p in f.items()) for f in factors]
        return np.array(spelled, dtype=object)

    def _fit(self, table: Table) -> None:
        require_number("degree", self.degree, positive=True, whole=True)
        if self.degree > 100:
            raise ValueError(f"degree is {self.degree}, over the limit of 100. Lower it.")
        N, D = table.X.shape
        self._require_room(N, comb(D + self.degree, D) - 1)
        degrees = range(1, self.degree + 1)
        self._terms = [t for d in degrees for t in combinations_with_replacement(range(D), d)]

    def _expand(self, X: Matrix) -> Matrix:
        Phi = np.empty((len(X), len(self._terms)), order="F")
        try:
            with np.errstate(over="raise"):
                for j, term in enumerate(self._terms):
                    Phi[:, j] = X[:, term].prod(axis=1)
        except FloatingPointError:
            raise ValueError("The products overflow. Rescale X, or lower the degree.") from None
        return Phi
