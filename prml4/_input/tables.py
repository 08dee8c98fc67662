"""Tables as float64, and messages that name a cell."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, SupportsInt

import numpy as np

from .._exceptions import listing, warn
from ..core._arrays import EPSILON, Array, Matrix, Vector
from .arrays import is_missing, is_sparse, kind_of, numbers_in, shown, spells_number
from .cells import Cells, TableLike, read_cells, require_table_shape

MAX_MAGNITUDE = 1e100
DOUBLE = 8 * EPSILON  # a float64 is usually computed, so it is allowed a few roundings
_CELLS_JUDGED = 10_000  # enough to choose the remedy for a column of text


class Accepts(NamedTuple):
    """What a model takes beyond dense, finite numbers, and what to do if it refuses sparse X."""

    missing: bool = False
    sparse: bool = False
    sparse_remedy: str = "Pass X.toarray()."


PLAIN = Accepts()


@dataclass(frozen=True)
class Table:
    """Inputs as float64, with what is needed to name a cell and to know its rounding.

    X is a `scipy.sparse.csr_array` if `sparse`. `resolution` (D,) is each column's relative
    rounding. The rest is as in `Cells`.
    """

    X: Matrix
    resolution: Vector
    names: list[Hashable] | None = None
    index: Any = None
    categorical: tuple[int, ...] = ()

    @property
    def shape(self) -> tuple[int, ...]:
        return self.X.shape

    @property
    def sparse(self) -> bool:
        return is_sparse(self.X)

    def take(self, rows: Array) -> "Table":
        """The rows with these numbers. Messages still name them as the user knows them."""
        return replace(self, X=self.X[rows], index=rows if self.index is None else self.index[rows])

    def columns(self, numbers: Iterable[SupportsInt]) -> str:
        named = [j if self.names is None else self.names[j] for j in map(int, numbers)]
        return f"column{'s' * (len(named) > 1)} {listing(named)}"

    def row(self, n: SupportsInt) -> str:
        relabelled = self.index is not None and str(self.index[n]) != str(n)
        return f"row {n}" + (f" (index {listing([self.index[n]])})" if relabelled else "")

    def refuse_where(
        self, is_bad: Callable[[Array], Array], remedy: str, columns: Array | None = None
    ) -> None:
        """Raise for the first bad value in these columns, or in all. Zero must not be bad."""
        part: Any = self.X if columns is None else self.X[:, columns]
        bad = is_bad(part.data if self.sparse else part)
        if not bad.any():
            return
        if self.sparse:
            n, j = part.indptr.searchsorted(bad.argmax(), "right") - 1, part.indices[bad.argmax()]
        else:
            n, j = np.unravel_index(bad.argmax(), bad.shape)
        j = j if columns is None else columns[j]
        value = "a missing value (NaN)" if np.isnan(self.X[n, j]) else f"{self.X[n, j]:.15g}"
        raise ValueError(f"X has {value} in {self.columns([j])}, {self.row(n)}. {remedy}")

    def warn_of_categories(self) -> None:
        """Warn of categorical columns whose three or more codes will be fitted as numbers."""
        coded = [j for j in self.categorical if len(np.unique(self.X[:, j])) > 2]
        if coded:
            warn(
                f"X has categories in {self.columns(coded)}, and their codes are fitted as "
                "quantities. If they are such, convert them with astype(float). If not: "
                + _encoder_advice(self.names, coded),
                UserWarning,
            )


def read_table(X: TableLike, accepts: Accepts = PLAIN) -> Table:
    """X as finite numbers, or NaN if allowed. The result may share X's memory."""
    if type(X) is np.ndarray and X.dtype == float and X.ndim == 2 and X.size:  # the usual case
        table = Table(X, np.full(X.shape[1], DOUBLE))
    elif not is_sparse(X):
        table = _read_dense(X)
    elif accepts.sparse:
        table = _read_sparse(X)
    else:
        raise TypeError(f"Sparse input is not supported. {accepts.sparse_remedy}")
    if not _sum_of_squares(table.X) < MAX_MAGNITUDE**2:  # one quick pass clears ordinary data
        if table.sparse or not accepts.missing:
            table.refuse_where(
                np.isnan,
                "Drop the row or fill the value in. Or, for a dense table, use "
                "NaiveBayes(missing='marginalize').",
            )
        table.refuse_where(
            lambda values: np.abs(values) > MAX_MAGNITUDE,
            f"Values must be finite and at most {MAX_MAGNITUDE:g} in size: mend or rescale them.",
        )
    return table


def _read_dense(X: TableLike) -> Table:
    cells = read_cells(X)
    columns, naming = cells.columns, (cells.names, cells.index, cells.categorical)
    if isinstance(columns, np.ndarray) and columns.dtype.kind in "biuf":
        resolution = np.full(len(columns), _resolution(columns.dtype))
        return Table(columns.T.astype(float, copy=False), resolution, *naming)
    resolution = np.array([_resolution(column.dtype) for column in columns])
    table = Table(np.empty(cells.shape, order="F"), resolution, *naming)
    for j, column in enumerate(columns):
        table.X[:, j] = numbers_in(column, partial(_not_a_number, table, cells, j))
    return table


def _read_sparse(X: Any) -> Table:
    from scipy.sparse import csr_array

    require_table_shape(X.shape)
    if X.dtype.kind == "c":
        raise ValueError("Complex data not supported, in X.")
    rows = X.tocsr()
    if not rows.has_canonical_format:
        # Adding zero sums the entries that share a place, in their own dtype as `toarray` does.
        # It spares a sort, which for a CountVectorizer's rows takes longer than naive Bayes.
        rows = rows + csr_array(X.shape, dtype=X.dtype)
    rows = csr_array((rows.data.astype(float, copy=False), rows.indices, rows.indptr), X.shape)
    return Table(rows, np.full(X.shape[1], _resolution(X.dtype)))


def _resolution(dtype: np.dtype[Any]) -> float:
    return float(np.finfo(dtype).eps) if dtype.kind == "f" and dtype.itemsize < 8 else DOUBLE


def _not_a_number(table: Table, cells: Cells, j: int, n: int, cell: object) -> Exception:
    kind = kind_of(cell)
    fault = f"X has {kind} in {table.columns([j])}, {table.row(n)}: {shown(cell)}."
    if kind == "several values":  # scikit-learn's checks expect this class, and the last words
        return TypeError(
            f"{fault} Give each its own column, as numpy.stack(column) does. The argument must be "
            "a table in which no cell is a string or a container, only a number."
        )
    if kind != "text":
        return ValueError(
            f"{fault} Turn them into real numbers first, such as days since some date."
        )
    if not _holds_categories(cells.columns[j]):
        return ValueError(
            f"{fault} The column looks like numbers: convert it with astype(float), or read it "
            "with pandas.read_csv's decimal=, thousands= or na_values=."
        )
    keys = cells.names or range(cells.shape[1])
    texts = [j for j, column in enumerate(cells.columns) if _holds_categories(column)]
    categorical = sorted({*texts, *cells.categorical})
    features = {keys[j]: "categorical" for j in categorical}
    return ValueError(
        f"{fault} {_encoder_advice(cells.names, categorical)} Or use "
        f"NaiveBayes(features={features})."
    )


def _encoder_advice(names: list[Hashable] | None, columns: list[int]) -> str:
    """An encoder that is fitted gives new rows the same 0/1 columns as the rows of the fit."""
    chosen: list[Hashable] = list(columns)
    if names and all(isinstance(name, str) for name in names):  # scikit-learn takes no others
        chosen = [names[j] for j in columns]
    return (
        "Turn categories into 0/1 columns with scikit-learn, by fitting make_pipeline("
        f"make_column_transformer((OneHotEncoder(drop='first', sparse_output=False), {chosen}), "
        "remainder='passthrough'), model). Give that an Arrow table as X.to_pandas()."
    )


def _holds_categories(column: Array) -> bool:
    """Whether most cells are text that is no number, even if written with commas."""
    cells = [cell for cell in column[:_CELLS_JUDGED].tolist() if not is_missing(cell)]
    texts = [cell.replace(",", "") for cell in cells if isinstance(cell, str)]
    return 2 * sum(not spells_number(text) for text in texts) > len(cells)


def _sum_of_squares(X: Any) -> float:
    X = X if isinstance(X, np.ndarray) else X.data[None]
    with np.errstate(all="ignore"):
        if X.flags.forc:
            return float(np.dot(X.ravel("K"), X.ravel("K")))
        return float(np.einsum("nd,nd->", X, X))
