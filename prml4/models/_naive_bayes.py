"""Sections 4.2.3 and 4.2.4."""

from typing import Any

import numpy as np

from .._exceptions import listing
from .._validation import Table, Training
from ..core._arrays import Array, Matrix
from ..core._families import BernoulliColumns, CategoricalColumn, GaussianColumns, PoissonColumns
from ..core.moments import Moments, class_moments
from ._base import by_blocks, warn_dropped
from ._covariance import refuse_singular, require_spare_rows, varying_columns
from ._generative import Generative

_FAMILIES = ("gaussian", "bernoulli", "categorical", "poisson")


class NaiveBayes(Generative):
    """Columns that are independent given the class, each with a density of its own kind.

    Parameters
    ----------
    features : "gaussian", "bernoulli", "categorical", "poisson", or a list with one a column
    smoothing : a count added in each class to each value seen, or to a Poisson column's total
    priors : K probabilities in the order of ``classes_``, a dict by label, or None for (4.73)
    ridge : added to each Gaussian variance
    unbiased : divide variances by N_k - 1, where maximum likelihood divides by N_k
    missing : "raise", or "marginalize" to skip NaN both in `fit` and in prediction

    Attributes
    ----------
    priors_ : (K,)
    means_ : (K, D) Gaussian means, Bernoulli probabilities and Poisson rates; otherwise NaN
    variances_ : (K, D) for Gaussian columns; otherwise NaN
    categories_, category_probabilities_ : dicts by column number, of (L,) and (K, L)
    coef_, intercept_ : (4.82) and (4.86), if all columns are Bernoulli or Poisson and all finite

    Examples
    --------
    >>> model = NaiveBayes(features="bernoulli").fit([[0], [0], [1], [1]], ["a", "a", "b", "b"])
    >>> model.predict_proba([[1]]).round(2).tolist()
    [[0.25, 0.75]]
    """

    def __init__(
        self,
        *,
        features: Any = "gaussian",
        smoothing: float = 1.0,
        priors: Any = None,
        ridge: float = 0.0,
        unbiased: bool = False,
        missing: str = "raise",
    ) -> None:
        self.features = features
        self.smoothing = smoothing
        self.priors = priors
        self.ridge = ridge
        self.unbiased = unbiased
        self.missing = missing

    def _fit(self, data: Training) -> None:
        self._require_number("smoothing")
        self._columns_of = _columns_by_family(self.features, data.X.shape[1])
        self._refuse_outside_support(data.table)
        X = _select(data.X, columns := self._columns_of["categorical"])
        remedy = "A categorical column holds whole-number codes: recode it, or change features."
        data.table.refuse(np.floor(X) < X, remedy, columns)
        incomplete = np.isnan(data.X).any(axis=0) if self._allows_missing else False
        moments = _column_moments(data, np.flatnonzero(incomplete))
        self.means_, self.variances_ = moments.means.copy(), np.full(moments.means.shape, np.nan)
        self._factors: list[tuple[Array, Any]] = []
        if len(columns := self._columns_of["gaussian"]):
            self._fit_gaussian(data, Moments(*(part[:, columns] for part in moments)), columns)
        for name, family in ("bernoulli", BernoulliColumns), ("poisson", PoissonColumns):
            if len(columns := self._columns_of[name]):
                N_k, means = moments.counts[:, columns], moments.means[:, columns]
                factor = family.fit(N_k, means, self.smoothing)
                self._factors.append((columns, factor))
                self.means_[:, columns] = factor.means
        self.categories_, self.category_probabilities_ = {}, {}
        for j in self._columns_of["categorical"].tolist():
            column = CategoricalColumn.fit(*_observed(data, j), self.smoothing)
            self._factors.append((np.array([j]), column))
            self.categories_[j], self.means_[:, j] = column.categories, np.nan
            self.category_probabilities_[j] = column.probabilities
        if not (len(self._columns_of["gaussian"]) or self.categories_):
            self._expose_weights()

    def _fit_gaussian(self, data: Training, moments: Moments, columns: Array) -> None:
        if self.unbiased:
            require_spare_rows(data, moments, shared=False)
        variances = moments.covariances(shared=False, unbiased=self.unbiased) + self.ridge
        self.variances_[:, columns] = variances
        flat = variances <= (data.table.resolution[columns] * moments.means) ** 2
        if flat.any():
            constant = flat.all(axis=0) & ~varying_columns(data.X, data.table.resolution)[columns]
            if (flat := flat & ~constant).any():
                k = int(flat.any(axis=1).argmax())
                refuse_singular(data, k, columns[flat[k]])
            warn_dropped(data.table, columns[constant])
            columns = columns[~constant]
        factor = GaussianColumns(self.means_[:, columns], self.variances_[:, columns])
        self._factors.append((columns, factor))

    def _expose_weights(self) -> None:
        W = np.zeros((len(self.classes_), self.n_features_in_ + 1))
        W[:, 0] = np.log(self.priors_)
        with np.errstate(divide="ignore", invalid="ignore"):  # unsmoothed, a probability may be 0
            for columns, factor in self._factors:
                W[:, columns + 1], bias = factor.weights()
                W[:, 0] += bias
        if np.isfinite(W).all():
            self._set_linear(W)

    def _refuse_outside_support(self, table: Table) -> None:
        columns = self._columns_of["bernoulli"]
        X = _select(table.X, columns)
        remedy = "A Bernoulli column holds 0 and 1 only: recode it, or change features."
        table.refuse((X != 0) & (X != 1) & ~np.isnan(X), remedy, columns)
        columns = self._columns_of["poisson"]
        X = _select(table.X, columns)
        remedy = "A Poisson column holds counts 0, 1, 2...: mend it, or change features."
        table.refuse((X < 0) | (np.floor(X) < X), remedy, columns)
        columns = self._columns_of["categorical"]

    def _log_densities(self, table: Table) -> Matrix:
        def of_block(X: Matrix) -> Any:
            return sum(factor.log_densities(_select(X, c)) for c, factor in self._factors)

        self._refuse_outside_support(table)
        # Categorical columns are taken one by one, which pays only on long blocks.
        logs = by_blocks(of_block, table.X, 16 if self.categories_ else 2 * self.n_features_in_)
        if self.categories_ and np.isnan(logs).any():
            self._refuse_unseen_categories(table)
        return logs

    def _refuse_unseen_categories(self, table: Table) -> None:
        for j, categories in self.categories_.items():
            x = table.X[:, [j]]
            table.refuse(
                ~np.isin(x, categories) & ~np.isnan(x),
                f"The fit saw only the categories {listing(categories)}. Mend the value, or make "
                "it NaN and set missing='marginalize'.",
                np.array([j]),
            )

    def _sample(self, t: Array, rng: np.random.Generator) -> Matrix:
        X = self.means_[t]
        for columns, factor in self._factors:
            X[:, columns] = factor.sample(t, rng)
        return X


def _columns_by_family(features: Any, D: int) -> dict[str, Array]:
    names = np.full(D, features) if isinstance(features, str) else np.array(features, dtype=object)
    if names.shape != (D,) or not all(name in _FAMILIES for name in names):
        raise ValueError(
            f"features must be one of {listing(_FAMILIES)}, or a list with one of them for each "
            f"of the {D} columns, not {features!r}."
        )
    return {family: np.flatnonzero(names == family) for family in _FAMILIES}


def _select(X: Matrix, columns: Array) -> Matrix:
    return X if len(columns) == X.shape[1] else X[:, columns]


def _column_moments(data: Training, incomplete: Array) -> Moments:
    """Moments with a count for each class and column, since columns may lack different rows."""
    counts, means, scatters = class_moments(data.X, data.t, data.counts, diagonal=True)
    counts = np.repeat(counts[:, None], means.shape[1], axis=1)
    for j in incomplete:
        x, t, weights = _observed(data, j)
        one = class_moments(x[:, None], t, weights, diagonal=True)
        counts[:, j], means[:, j], scatters[:, j] = one.counts, one.means[:, 0], one.scatters[:, 0]
    return Moments(counts, means, scatters)


def _observed(data: Training, j: int) -> tuple[Array, Array, Array | None]:
    """The values of one column that are not missing, with their classes and sample weights."""
    seen = ~np.isnan(data.X[:, j])
    if not (present := np.bincount(data.t[seen], minlength=len(data.classes))).all():
        raise ValueError(
            f"Class {listing(data.classes[[present.argmin()]])} has only missing values in "
            f"{data.table.columns([j])}. Drop that column, or add rows."
        )
    return data.X[seen, j], data.t[seen], None if data.counts is None else data.counts[seen]
