"""The table of weights that `summary()` returns."""

from dataclasses import dataclass

import numpy as np

from .._display import as_html, as_text
from .._input import Label
from ..core._arrays import Array, Vector


@dataclass(frozen=True)
class Summary:
    """A row for each term under a title, and notes beneath. NaN is shown as a dash."""

    title: str
    terms: list[str]
    columns: dict[str, Vector]
    notes: list[str]

    @property
    def rows(self) -> list[list[str]]:
        """The table as text, header first."""
        cells = [[_text(name, x) for x in values] for name, values in self.columns.items()]
        return [["", *self.columns], *map(list, zip(self.terms, *cells, strict=True))]

    def to_dict(self) -> dict[str, list[str] | list[float]]:
        """The terms and the unrounded numbers by column, ready for ``pandas.DataFrame``."""
        return {"term": list(self.terms), **{k: v.tolist() for k, v in self.columns.items()}}

    def __repr__(self) -> str:
        return as_text(self.rows, title=self.title, notes=self.notes)

    def _repr_html_(self) -> str:
        return as_html(self.rows, title=self.title, notes=self.notes)


def terms(feature_names: list[str], classes: list[Label] | None = None) -> list[str]:
    """The name of each weight, for one vector or for those of several classes."""
    names = ["intercept", *feature_names]
    return names if classes is None else [f"{k}: {name}" for k in classes for name in names]


def interval_columns(ends: Array, level: float) -> dict[str, Vector]:
    """Two columns, headed by their percentiles."""
    lower, upper = ends.reshape(-1, 2).T
    return {f"{50 * (1 - level):.4g}%": lower, f"{50 * (1 + level):.4g}%": upper}


def odds_ratios(weights: Array, ends: Array, level: float, D: int) -> dict[str, Vector]:
    """Three columns: each slope's odds ratio, and the ends of its interval."""
    logs = {"odds ratio": weights.ravel()}
    logs |= {f"OR {percent}": end for percent, end in interval_columns(ends, level).items()}
    is_intercept = np.arange(weights.size) % (D + 1) == 0  # its exponential is no ratio
    with np.errstate(over="ignore"):
        return {name: np.where(is_intercept, np.nan, np.exp(x)) for name, x in logs.items()}


def _text(column: str, x: float) -> str:
    if np.isnan(x):
        return "-"
    if column == "z":
        return f"{x:.2f}"
    if column == "p":
        return "<0.0001" if x < 1e-4 else f"{x:.4f}"
    # Four decimals where those say enough, and four significant digits elsewhere.
    return f"{x:.4f}" if 0.1 <= abs(x) < 1e6 else f"{x:.4g}"
