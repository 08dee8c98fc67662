"""The kinds of column that naive Bayes knows, the values that each may hold, and their codes."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..._exceptions import listing
from ..._input import Cells, Table
from ..._input.arrays import LONG_INTEGER, is_missing, is_number, require_single_values
from ..._solvers.blocks import row_blocks
from ...core._arrays import Array, Matrix, Vector

Features: TypeAlias = str | Sequence[str] | Mapping[Any, str]

_KINDS = ("gaussian", "bernoulli", "categorical", "poisson", "multinomial")
COUNTED_KINDS = ("bernoulli", "poisson", "multinomial")
_OUTSIDE_SUPPORT: dict[str, tuple[Callable[[Array], Array], str]] = {
    "bernoulli": (
        lambda x: (x != 0) & (x != 1) & ~np.isnan(x),
        "A Bernoulli column holds 0 and 1 only: recode it (for word counts, pass X > 0), or "
        "change features.",
    ),
    "poisson": (
        lambda x: (x < 0) | (np.floor(x) < x),
        "A Poisson column holds counts 0, 1, 2...: mend it, or change features.",
    ),
    "multinomial": (
        lambda x: ~(x >= 0),
        "Negative values in data, and missing ones, do not fit a multinomial column, which holds "
        "counts: mend it, or change features.",
    ),
}


def kinds_in(features: Any) -> set[str]:
    """The kinds that `features` names, before it has been checked."""
    values = list(dict(features).values()) if hasattr(features, "keys") else features
    return {str(name) for name in np.array(values, dtype=object).ravel()}


def columns_by_kind(features: Any, D: int, names: list[Hashable] | None) -> dict[str, Array]:
    if isinstance(features, str) and features in _KINDS:
        return {kind: np.arange(D if kind == features else 0) for kind in _KINDS}
    listed = features
    if hasattr(features, "keys"):  # a dict or a Series
        keys = list(range(D)) if names is None else names
        unknown = [key for key in dict(features) if key not in keys]
        if unknown:
            raise ValueError(
                f"features names {listing(unknown)}, but X has the columns {listing(keys)}."
            )
        listed = [features.get(key, "gaussian") for key in keys]
    kinds = np.array(listed, dtype=object)
    if kinds.shape != (D,) or not all(name in _KINDS for name in kinds):
        raise ValueError(
            f"features must be one of {listing(_KINDS)}, a list with one of them for each "
            f"of the {D} columns, or a dict of them by column name, not {features!r}."
        )
    return {kind: np.flatnonzero(kinds == kind) for kind in _KINDS}


def select(X: Matrix, columns: Array) -> Matrix:
    """The columns with these sorted numbers, without a copy if that is all of them."""
    return X if len(columns) == X.shape[1] else X[:, columns]


def refuse_outside_support(table: Table, columns_of: Mapping[str, Array]) -> None:
    for kind, (is_bad, remedy) in _OUTSIDE_SUPPORT.items():
        _refuse_by_blocks(table, is_bad, remedy, columns_of[kind])


def refuse_inexact_categories(table: Table, columns: Array) -> None:
    remedy = "A categorical column holds text or whole numbers: recode it, or change features."
    _refuse_by_blocks(table, lambda x: np.floor(x) < x, remedy, columns)
    remedy = "As floats, ids this long may have merged: read the column as text, with dtype=str."
    _refuse_by_blocks(table, lambda x: np.abs(x) >= LONG_INTEGER, remedy, columns)


def refuse_unseen(table: Table, cells: Cells, categories: Mapping[int, Array]) -> None:
    for j, known in categories.items():
        x = table.X[:, j]
        unseen = ~(np.isin(x, codes_of(known)) | np.isnan(x))
        if unseen.any():
            n = unseen.argmax()
            cell = cells.columns[j][n]
            shown = f"{cell:.15g}" if isinstance(cell, float) else listing([cell])
            raise ValueError(
                f"X has {shown} in {table.columns([j])}, {table.row(n)}. The fit saw only the "
                f"categories {listing(known)}. Mend the value, or make it NaN and set "
                "missing='marginalize'."
            )


def find_categories(cells: Cells, columns: Array) -> dict[int, Array]:
    """For each of these columns that floats cannot hold, its values in order."""
    found = {}
    for j in columns.tolist():
        if cells.columns[j].dtype.kind in "OUS" or _has_long_integers(cells.columns[j]):
            values = [value for value in _distinct(cells, j) if not _is_blank(value)]
            if not all(map(_fits_a_float, values)):
                values.sort(key=lambda value: (type(value).__name__, value))
                found[j] = np.fromiter(values, dtype=object)
    return found


def coded_cells(cells: Cells, columns: Array, categories: Mapping[int, Array]) -> Cells:
    """The table with text as its place among the categories: NaN if missing, and -1 if new."""
    codes = {j: cells.columns[j] for j in columns.tolist() if j in cells.categorical}
    for j, known in categories.items():
        if _is_coded(known):
            places = {value: n for n, value in enumerate(known)}
            code = {v: places.get(v, -1) for v in _distinct(cells, j) if not _is_blank(v)}
            codes[j] = np.array([code.get(v, np.nan) for v in cells.columns[j].tolist()], float)
    return cells.recoded(codes) if codes else cells


def decoded(X: Matrix, categories: Mapping[int, Array]) -> Array:
    """The rows with their text put back, as an array of objects if there is any."""
    coded = {j: known for j, known in categories.items() if _is_coded(known)}
    rows = X.astype(object) if coded else X
    for j, known in coded.items():
        rows[:, j] = np.asarray(known)[X[:, j].astype(int)]
    return rows


def codes_of(categories: Array) -> Vector:
    """The numbers that stand in the table for these categories."""
    if _is_coded(categories):
        return np.arange(len(categories), dtype=float)
    return np.array(categories, dtype=float)


def _is_coded(categories: ArrayLike) -> bool:
    """Whether these categories are replaced by their places 0, 1, ..., as text and long ids are."""
    return np.asarray(categories).dtype.kind in "OUS"


def _distinct(cells: Cells, j: int) -> set[Any]:
    require_single_values(cells.columns[j], f"Column {cells.names[j] if cells.names else j!r} of X")
    return set(cells.columns[j].tolist())


def _has_long_integers(column: Array) -> bool:
    return column.dtype.kind in "iu" and max(-int(column.min()), column.max()) >= LONG_INTEGER


def _fits_a_float(value: Any) -> bool:
    return isinstance(value, float) or (is_number(value) and abs(value) < LONG_INTEGER)


def _is_blank(value: Hashable) -> bool:
    return is_missing(value) or (isinstance(value, str) and not value.strip())


def _refuse_by_blocks(
    table: Table, is_bad: Callable[[Array], Array], remedy: str, columns: Array
) -> None:
    """`Table.refuse_where`, without a mask as large as a table in which all is well."""
    if not len(columns):
        return
    X = table.X
    if table.sparse or any(is_bad(select(X[b], columns)).any() for b in row_blocks(*X.shape)):
        table.refuse_where(is_bad, remedy, None if len(columns) == X.shape[1] else columns)
