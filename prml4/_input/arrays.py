"""The one reader of users' values. X, labels, weights and the metrics' arguments all pass here.

`np.asarray` alone would unmask cells, fill in Arrow's null categories, turn a list's numbers
into text and round long integers. So the container's own type is read first.
"""

import datetime
import textwrap
from collections.abc import Callable, Hashable, Sized
from decimal import Decimal
from numbers import Complex, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._exceptions import listing
from ..core._arrays import Array, Vector

LONG_INTEGER = 2**53  # from here on, float64 cannot tell whole numbers apart


def as_array(values: Any, name: str) -> Array:
    """Values of any container as an array, with none changed. A missing one is None or NaN."""
    if type(values) is np.ndarray and values.dtype.kind in "biuf":  # the usual case
        return values
    if is_sparse(values):
        raise ValueError(f"{name} is a sparse matrix, and must be dense. Pass {name}.toarray().")
    columns = typed_columns(values)
    if columns:
        array = _side_by_side([as_array(column, name) for column in columns])
    else:
        array = _without_loss(_decoded(values), name)
    if array.ndim == 0 and not is_number(array.item()):
        raise ValueError(
            f"{name} is of type {type(values).__name__}, which is not supported. Pass an array, a "
            "list, or a column or table of pandas, polars or Arrow that is held in memory."
        )
    if array.dtype.names:
        raise ValueError(f"{name} is a structured array. Pass pandas.DataFrame({name}).")
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported, in {name}.")
    return array


def as_numbers(values: object, name: str) -> Array:
    """Numbers in their own dtype, so that none is rounded, with NaN for a missing or masked one."""

    def refusal(n: int, cell: object) -> Exception:
        return ValueError(f"{name} must hold numbers only, but has {kind_of(cell)}: {shown(cell)}.")

    array = as_array(values, name)
    return numbers_in(array.ravel(), refusal).reshape(array.shape)


def numbers_in(column: Array, refusal: Callable[[int, Any], Exception]) -> Array:
    """A column as numbers, with NaN where one is missing.

    For any other cell, it raises the exception that `refusal(row, cell)` returns.
    """
    if column.dtype.kind in "biuf":
        return column
    cells = list(column) if column.dtype.kind in "mM" else column.tolist()
    odd = [n for n, cell in enumerate(cells) if not is_number(cell) and not is_missing(cell)]
    if odd:
        # One bad cell makes pandas read a whole column as text. Show that cell.
        n = next((n for n in odd if not spells_number(cells[n])), odd[0])
        raise refusal(n, cells[n])
    return np.array([cell if is_number(cell) else np.nan for cell in cells])


def read_array(values: object, name: str, shape: tuple[int, ...]) -> Array:
    """An argument that must be finite numbers of a known shape."""
    array = as_numbers(values, name).astype(float)
    if array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}, but it must have shape {shape}.")
    if not np.isfinite(array).all():
        where = np.argwhere(~np.isfinite(array))[0]
        raise ValueError(f"{name} has NaN or infinity at position {listing(where)}.")
    return array


def read_sample_weight(sample_weight: ArrayLike | None, N: int) -> Vector | None:
    if sample_weight is None:
        return None
    counts = read_array(sample_weight, "sample_weight", (N,))
    if counts.min() < 0:
        raise ValueError(
            f"sample_weight is negative in row {counts.argmin()}: {counts.min():g}. A weight "
            "counts how often its row occurs, so it must be zero or more."
        )
    if not counts.any():
        raise ValueError("Every sample weight is zero. At least two rows must count.")
    return counts


def typed_columns(X: Any) -> list[Any] | None:
    """The columns of a frame one by one, or None if a single array holds X without loss."""
    if hasattr(type(X), "iloc") and X.ndim == 2:  # pandas
        dtypes = set(X.dtypes)
        uniform = len(dtypes) == 1 and isinstance(dtypes.pop(), np.dtype)
        return None if uniform else [column for _, column in X.items()]
    if hasattr(type(X), "get_columns"):  # polars
        return X.get_columns()
    return X.columns if hasattr(type(X), "column_names") else None  # Arrow


def is_sparse(X: object) -> bool:
    return hasattr(type(X), "tocsr")


def is_number(cell: object) -> bool:
    is_real = isinstance(cell, (float, int, np.bool_, Real, Decimal))
    return is_real and not isinstance(cell, np.timedelta64)  # which NumPy counts as an integer


def is_missing(cell: object) -> bool:
    """None, NaN, or the missing value of pandas or of NumPy's dates."""
    if cell is None or type(cell).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return True
    return isinstance(cell, float | Decimal | np.generic) and bool(cell != cell)


def spells_number(cell: Any) -> bool:
    try:
        float(cell)
    except (TypeError, ValueError):
        return False
    return isinstance(cell, str | bytes)


def kind_of(cell: object) -> str:
    """What a message calls a cell that is no number."""
    if isinstance(cell, str | bytes):
        return "text"
    times = datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64
    if isinstance(cell, times) or type(cell).__name__ == "Period":
        return "dates or times"
    if isinstance(cell, Sized):
        return "several values"
    return "complex numbers" if isinstance(cell, Complex) else f"a {type(cell).__name__}"


def shown(cell: object) -> str:
    """A cell as a message quotes it."""
    return repr(cell) if isinstance(cell, str) else textwrap.shorten(str(cell), 60)


def require_single_values(column: Array, name: str) -> None:
    """Refuse a column of labels or categories in which some cell is a list or an array."""
    kinds = set(map(type, column.tolist())) if column.dtype.kind == "O" else ()
    if not all(issubclass(kind, Hashable) for kind in kinds):
        n = next(n for n, cell in enumerate(column) if not isinstance(cell, Hashable))
        raise ValueError(f"{name} must have one value a row, but row {n} has {shown(column[n])}.")


def _decoded(values: Any) -> Any:
    """The same values, taken out of the encodings that NumPy misreads: masks and categories."""
    if hasattr(type(values), "filled") and isinstance(values, np.ma.MaskedArray):  # slow to load
        return np.where(values.mask, np.array(None), values) if values.mask.any() else values.data
    if hasattr(type(values), "null_count") and str(getattr(values, "type", "")).startswith("dict"):
        # Arrow's categories. It cannot cast them if they are string views, as polars makes them.
        kind = values.type.value_type
        return values.to_pylist() if str(kind) == "string_view" else values.cast(kind)
    plain = getattr(getattr(values, "dtype", None), "numpy_dtype", None)
    if plain is not None and plain.kind == "f":  # a nullable float of pandas keeps its precision
        return values.to_numpy(plain, na_value=np.nan)
    return values


def _without_loss(values: Any, name: str) -> Array:
    """`np.asarray`, or an array of objects where one dtype would change some value."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"The rows of {name} differ in length.") from None
    if array.dtype.kind == "T":  # NumPy 2's strings, which may be missing
        return array.astype(object)
    if not _is_typed_as(values, array) and (array.dtype.kind in "US" or _may_be_rounded(array)):
        for own_list in "to_pylist", "to_list":  # Arrow; pandas and polars
            if hasattr(type(values), own_list):
                return np.array(getattr(values, own_list)(), dtype=object)
        return np.asarray(values, dtype=object)
    return array


def _is_typed_as(values: Any, array: Array) -> bool:
    """Whether the container had the array's type already, so that nothing was converted."""
    if hasattr(type(values), "iloc") and values.ndim == 2:
        return True  # `typed_columns` has taken apart any frame of mixed types
    own = getattr(values, "dtype", getattr(values, "type", None))
    return str(own).lower() in (str(array.dtype).lower(), "double")


def _side_by_side(columns: list[Array]) -> Array:
    if all(column.dtype.kind in "biuf" for column in columns):
        table = np.stack(columns, axis=1)
        if not _may_be_rounded(table):
            return table
    return np.stack([np.fromiter(column, dtype=object) for column in columns], axis=1)


def _may_be_rounded(array: Array) -> bool:
    """Whether these floats could have been long integers, beside a fraction or a null."""
    return array.dtype == float and bool((np.abs(array) >= LONG_INTEGER).any())
