"""Each column's centre and spread, for the defaults that must not depend on its units."""

from typing import NamedTuple

import numpy as np

from .._input import Table
from ..core._arrays import Array, Vector

# The limits of a spread, in usual distances from the median. A Gaussian column has 1.5.
_NARROWEST = 1 / 2  # or a rare 0/1 column would get a tiny spread
_WIDEST = 3  # or a long tail, or one code for "unknown", would set the scale for all the rows
_CROWDED = 20  # the median over the lower quartile, both measured from a column's edge


class Spreads(NamedTuple):
    """Four statistics of the columns, each (D,). A constant column has the spread 0.

    `mean` and `deviation` are the plain mean and standard deviation. `center` and `spread` are
    the same for a well-behaved column, and otherwise stay near the bulk of its values.
    """

    center: Vector
    spread: Vector
    mean: Vector
    deviation: Vector


def column_spreads(table: Table, counts: Vector | None = None) -> Spreads:
    """The statistics of a table's columns, where `counts` says how often each row occurs."""
    columns = zip(table.X.T, table.resolution, strict=True)
    return Spreads(*np.transpose([_of_column(x, counts, rounding) for x, rounding in columns]))


def _of_column(x: Vector, counts: Vector | None, rounding: float) -> tuple[float, ...]:
    x = np.ascontiguousarray(x)
    (median,) = _quantiles(x, counts, [1 / 2])
    offsets = x - median
    distances = np.abs(offsets)
    differs = distances > rounding * abs(median)
    if not differs.any():
        return median, 0.0, median, 0.0
    (usual,) = _quantiles(distances[differs], _of_rows(counts, differs), [1 / 2])

    largest = distances.max()
    z = offsets / largest  # so that no square underflows
    z_mean = np.average(z, weights=counts)
    deviation = largest * np.sqrt(np.average((z - z_mean) ** 2, weights=counts))
    to_mean = largest * z_mean

    spread = max(deviation, _NARROWEST * usual)
    if spread > _WIDEST * usual and not _crowds_its_edge(x if to_mean > 0 else -x, counts):
        spread = _WIDEST * usual
    center = median + to_mean * min(1, spread / deviation)
    return center, spread, median + to_mean, deviation


def _crowds_its_edge(x: Vector, counts: Vector | None) -> bool:
    """Whether the small values of x span many powers of ten, as those of a narrow bump do.

    They then all stand for "nothing", and their usual distance says nothing about the column.
    """
    heights = x - x.min()
    above = heights > 0
    quartile, median = _quantiles(heights[above], _of_rows(counts, above), [1 / 4, 1 / 2])
    return bool(median > _CROWDED * quartile)


def _of_rows(counts: Vector | None, rows: Array) -> Vector | None:
    return None if counts is None else counts[rows]


def _quantiles(x: Vector, counts: Vector | None, shares: list[float]) -> Vector:
    """For each share, the least value that has that share of the rows at or below it."""
    if counts is None:
        places = np.ceil(np.multiply(shares, len(x))).astype(int) - 1
        return np.partition(x, places)[places]
    order = np.argsort(x)
    rows_so_far = counts[order].cumsum()
    return x[order[np.searchsorted(rows_so_far, np.multiply(shares, rows_so_far[-1]))]]
