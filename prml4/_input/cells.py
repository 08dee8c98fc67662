"""The columns of any kind of table, before they are read as numbers."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..core._arrays import Array
from .arrays import as_array, is_sparse, kind_of, typed_columns


class _Shaped(Protocol):
    @property
    def shape(self) -> tuple[int, ...]: ...


TableLike: TypeAlias = ArrayLike | Sequence[Sequence[object]] | _Shaped
"""An array, a list of rows, a table of pandas, polars or Arrow, or a SciPy sparse matrix."""


@dataclass(frozen=True)
class Cells:
    """A table's columns, each in its own dtype: a list of vectors, or one array (D, N).

    `index` is that of pandas, and `categorical` numbers the columns that are typed as categories.
    """

    columns: list[Array] | Array
    names: list[Hashable] | None = None
    index: Any = None
    categorical: tuple[int, ...] = ()

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.columns[0]), len(self.columns)

    def take(self, rows: Array) -> "Cells":
        """The rows with these numbers. Messages still name them as the user knows them."""
        whole = self.columns
        columns = whole.T[rows].T if isinstance(whole, np.ndarray) else [c[rows] for c in whole]
        return replace(
            self, columns=columns, index=rows if self.index is None else self.index[rows]
        )

    def recoded(self, codes: Mapping[int, Array]) -> "Cells":
        """The same table with these columns replaced by numbers."""
        columns = [codes.get(j, column) for j, column in enumerate(self.columns)]
        left = tuple(j for j in self.categorical if j not in codes)
        return replace(self, columns=columns, categorical=left)


def read_cells(X: TableLike) -> Cells:
    """A dense table as it is, text included. A missing cell is None, NaN or pandas.NA."""
    if isinstance(X, Cells):
        return X
    typed = typed_columns(X)
    if not typed:
        array = as_array(X, "X")
        if array.ndim == 1 and array.size and kind_of(array[0]) == "several values":
            raise ValueError(
                f"X holds one {type(array[0]).__name__} for each row, and is no table yet. Pass "
                "pandas.DataFrame(list(X))."
            )
        require_table_shape(array.shape)
        return Cells(array.T, column_names(X), row_index(X))
    require_table_shape((len(typed[0]), len(typed)))
    categorical = tuple(j for j, column in enumerate(typed) if _is_categorical(column))
    names = column_names(X) or []
    columns = [_column(column, name) for column, name in zip(typed, names, strict=True)]
    return Cells(columns, names, row_index(X), categorical)


def take_rows(X: Any, rows: Array) -> Any:
    """The rows with these numbers, as the kind of table or column that X is."""
    if isinstance(X, list | tuple):
        return [X[n] for n in rows]
    if isinstance(X, np.ndarray) or hasattr(type(X), "gather_every"):  # polars
        return X[rows]
    if is_sparse(X):
        return X.tocsr()[rows]
    if hasattr(type(X), "column_names"):  # Arrow
        return X.from_arrays([take_rows(column, rows) for column in X.columns], schema=X.schema)
    if hasattr(type(X), "type") and str(X.type) == "string_view":  # Arrow has no `take` for it
        return X.cast("large_string").take(rows).cast(X.type)
    return X.take(rows) if hasattr(X, "take") else np.asarray(X)[rows]


def row_index(X: Any) -> Any:
    return X.index if hasattr(X, "iloc") else None


def require_table_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2:
        raise ValueError(
            f"X must be a table (N, D), but has shape {shape}. Reshape your data: "
            "numpy.array(X).reshape(-1, 1) for one column, or (1, -1) for one row."
        )
    if 0 in shape:
        what = "feature" if shape[0] else "sample"
        raise ValueError(f"X has 0 {what}(s) (shape={shape}) while a minimum of 1 is required.")


def column_names(X: object) -> list[Hashable] | None:
    names = getattr(X, "column_names" if hasattr(type(X), "column_names") else "columns", None)
    return None if names is None else list(names)


def _is_categorical(column: Any) -> bool:
    kind = column.dtype if hasattr(column, "dtype") else column.type
    return str(kind).startswith(("category", "dictionary"))


def _column(column: Any, name: Hashable) -> Array:
    """A column as a vector with one cell for each row, even if each cell is itself a vector."""
    values = as_array(column, f"column {name!r} of X")
    return values if values.ndim == 1 else np.fromiter(values, dtype=object)
