"""Each column's centre and spread, for the defaults that must not depend on its units."""

from typing import NamedTuple

import numpy as np

from .._input import Table
from ..core._arrays import Vector

# The limits of a spread, in usual distances from the median. A Gaussian column has 1.5.
_NARROWEST = 1 / 2  # or a rare 0/1 column would get a tiny spread
_WIDEST = 3  # or a long tail, or one code for "unknown", would set the scale for all the rows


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
    median = _median(x, counts)
    distances = np.abs(x - median)
    differs = distances > rounding * abs(median)
    if not differs.any():
        return median, 0.0, median, 0.0
    usual = _median(distances[differs], None if counts is None else counts[differs])

    largest = distances.max()
    z = (x - median) / largest  # so that no square underflows
    z_mean = np.average(z, weights=counts)
    deviation = largest * np.sqrt(np.average((z - z_mean) ** 2, weights=counts))
    to_mean = largest * z_mean

    spread = np.clip(deviation, _NARROWEST * usual, _WIDEST * usual)
    center = median + to_mean * min(1, spread / deviation)
    return center, spread, median + to_mean, deviation


def _median(x: Vector, counts: Vector | None) -> float:
    """The middle value, or the lower of the two middle values if there are two."""
    if counts is None:
        return float(np.quantile(x, 0.5, method="lower"))
    order = np.argsort(x)
    rows_so_far = counts[order].cumsum()
    return float(x[order[np.searchsorted(rows_so_far, rows_so_far[-1] / 2)]])
