"""Sections 4.2.3 and 4.2.4."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._input import (
    Accepts,
    LabelsLike,
    Table,
    TableLike,
    Training,
    as_numbers,
    in_order,
    is_sparse,
    read_cells,
    read_named,
    warn_of_lookalikes,
)
from ..._sklearn.estimator import column_labels, require_same_columns
from ..._sklearn.parameters import require_flag, require_number, require_option
from ...core._arrays import EPSILON, Array, Matrix, Vector
from ...core.naive_bayes import bernoulli_means, poisson_rates, smoothed_shares
from . import estimates, factors
from .base import Generative, Priors, learn_priors, read_priors
from .columns import (
    COUNTED_KINDS,
    Features,
    coded_cells,
    codes_of,
    columns_by_kind,
    find_categories,
    kinds_in,
    refuse_inexact_categories,
    refuse_outside_support,
    refuse_unseen,
    select,
)
from .covariance import require_spare_rows, rounding, usable_variances

_SPARSE_REMEDY = (
    "Set features='multinomial' for counts or 'bernoulli' for 0 and 1, or pass X.toarray()."
)


@dataclass(kw_only=True, eq=False, repr=False)
class NaiveBayes(Generative):
    """Columns that are independent given the class, each with a density of its own kind.

    Parameters
    ----------
    features : "gaussian", "bernoulli", "categorical", "poisson" or "multinomial"; a list with one
        for each column; or a dict by column name, in which the columns left out are Gaussian.
        Categories may be text. The multinomial columns count the words of one document.
        X may be sparse if all columns are Bernoulli, Poisson or multinomial
    smoothing : a count added in each class to each value or word, or to a Poisson column's total
    priors : K probabilities in the order of ``classes_``, a dict by label, or None for (4.73)
    ridge : added to each Gaussian variance
    unbiased : divide variances by N_k - 1, where maximum likelihood divides by N_k
    missing : "raise", or "marginalize" to skip NaN both in `fit` and in prediction

    Attributes
    ----------
    priors_ : (K,)
    means_ : (K, D) Gaussian means, Poisson rates, and the probabilities of a 1 or of a word;
        NaN for categorical columns
    variances_ : (K, D) for Gaussian columns; otherwise NaN
    categories_, category_probabilities_ : dicts by column number, of (L,) and (K, L)
    coef_, intercept_ : (4.82) and (4.86), if no column is Gaussian or categorical and all are
        finite. These two follow from the attributes above, which you may change

    Examples
    --------
    >>> from prml4 import NaiveBayes
    >>> model = NaiveBayes(features="bernoulli").fit([[0], [0], [1], [1]], ["a", "a", "b", "b"])
    >>> model.predict_proba([[1]]).round(2).tolist()
    [[0.25, 0.75]]
    """

    features: Features = "gaussian"
    smoothing: float = 1.0
    priors: Priors = None
    ridge: float = 0.0
    unbiased: bool = False
    missing: str = "raise"

    def learn(self, X: Matrix, t: Array, counts: Vector | None) -> None:
        """Estimate the priors, and each column's density in each class."""
        data, K, D = self._training(X, t, counts), len(self.classes_), X.shape[1]
        self.priors_ = learn_priors(self.priors, data)
        self.means_, self.variances_ = np.full((K, D), np.nan), np.full((K, D), np.nan)
        self._columns_of = columns_by_kind(self.features, D, self._columns)
        incomplete = np.isnan(X.min(axis=0)) if self._is_incomplete(X) else np.zeros(D, bool)
        self._learn_gaussians(data, incomplete)
        self._learn_counts(data, incomplete)
        self._learn_categories(data)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        counted = not kinds_in(self.features).isdisjoint(COUNTED_KINDS)
        tags.input_tags.positive_only = tags.classifier_tags.poor_score = counted
        return tags

    @property
    def _accepts(self) -> Accepts:
        names_all = not hasattr(self.features, "keys")  # a dict leaves some columns Gaussian
        sparse = names_all and kinds_in(self.features).issubset(COUNTED_KINDS)
        return Accepts(self.missing == "marginalize", sparse, _SPARSE_REMEDY)

    def _check_parameters(self) -> None:
        require_number("smoothing", self.smoothing)
        require_number("ridge", self.ridge)
        require_flag("unbiased", self.unbiased)
        require_option("missing", self.missing, "raise", "marginalize")

    def _read_training(
        self, X: TableLike, y: LabelsLike, sample_weight: ArrayLike | None
    ) -> Training:
        self.categories_: dict[int, Array] = {}
        if "categorical" not in kinds_in(self.features) or is_sparse(X):
            data = super()._read_training(X, y, sample_weight)
        else:
            cells = read_cells(X)
            columns = columns_by_kind(self.features, cells.shape[1], cells.names)["categorical"]
            self.categories_ = find_categories(cells, columns)
            coded = coded_cells(cells, columns, self.categories_)
            data = super()._read_training(coded, y, sample_weight)
            for j, known in self.categories_.items():
                warn_of_lookalikes(known, "categories", f" in {data.table.columns([j])}")
            refuse_inexact_categories(data.table, columns[~np.isin(columns, cells.categorical)])
        columns_of = columns_by_kind(self.features, data.X.shape[1], data.table.names)
        refuse_outside_support(data.table, columns_of)
        return data

    def _read(self, X: TableLike) -> Table:
        self._require_fitted()
        _require_column_numbers(self, "categories_")
        if not self.categories_ or is_sparse(X):
            table = super()._read(X)
        else:
            cells = read_cells(X)
            require_same_columns(
                self, cells
            )  # first, or a misplaced column would be blamed for its text
            coded = coded_cells(cells, self._columns_of["categorical"], self.categories_)
            table = super()._read(coded)
        refuse_outside_support(table, self._columns_of)
        return table

    def _refuse_undefined(self, X: TableLike) -> None:
        if self.categories_:
            refuse_unseen(self._read(X), read_cells(X), self.categories_)

    def _learn_gaussians(self, data: Training, incomplete: Array) -> None:
        self._kept = columns = self._columns_of["gaussian"]
        if not len(columns):
            return
        moments = estimates.column_moments(data, columns, incomplete)
        if self.unbiased:
            require_spare_rows(data, moments, shared=False)
        variances = moments.covariances(shared=False, unbiased=self.unbiased) + self.ridge
        self.means_[:, columns], self.variances_[:, columns] = moments.means, variances
        self._kept = usable_variances(data, columns, moments.means, variances)

    def _learn_counts(self, data: Training, incomplete: Array) -> None:
        bernoulli, poisson, multinomial = (self._columns_of[name] for name in COUNTED_KINDS)
        if len(bernoulli):
            ones, zeros = estimates.ones_and_zeros(data, bernoulli, incomplete)
            self.means_[:, bernoulli] = bernoulli_means(ones, zeros, self.smoothing)
            self._nu = bernoulli_means(zeros, ones, self.smoothing)
        if len(poisson):
            totals, sizes = estimates.totals_and_sizes(data, poisson, incomplete)
            self.means_[:, poisson] = poisson_rates(totals, sizes, self.smoothing)
        if len(multinomial):
            words = estimates.word_totals(data, multinomial, self.smoothing)
            self.means_[:, multinomial] = smoothed_shares(words, self.smoothing)
            self._mean_total = words.sum() / data.total

    def _learn_categories(self, data: Training) -> None:
        texts, self.categories_ = self.categories_, {}
        self.category_probabilities_: dict[int, Matrix] = {}
        for j in self._columns_of["categorical"].tolist():
            codes, shares = estimates.category_shares(data, j, self.smoothing)
            self.categories_[j] = texts[j][codes.astype(int)] if j in texts else codes
            self.category_probabilities_[j] = shares

    def _joint(self) -> factors.Product:
        priors = read_priors(self.priors_, "priors_", self.classes_)
        of = self._columns_of
        with_means = np.delete(np.arange(self.n_features_in_), of["categorical"])
        means = _read_columns(self, "means_", with_means)
        variances = _read_columns(self, "variances_", of["gaussian"])
        _require_column_numbers(self, "category_probabilities_")
        found = [self._gaussian_factor(means, variances)] if len(of["gaussian"]) else []
        found += self._counted_factors(means)
        found += map(self._categorical_factor, of["categorical"].tolist())
        return factors.Product(priors, means, found, self.categories_)

    def _gaussian_factor(self, means: Matrix, variances: Matrix) -> factors.Placed:
        # A column that the fit left out counts again once it has been given a variance.
        varies = np.min(variances > rounding(self._resolution, means, variances) ** 2, axis=0)
        if not varies[self._kept].all():
            raise ValueError("variances_ must be above 0, and above the rounding of the means.")
        columns = np.flatnonzero(varies)
        return columns, factors.GaussianColumns(means[:, columns], variances[:, columns])

    def _counted_factors(self, means: Matrix) -> list[factors.Placed]:
        bernoulli, poisson, multinomial = (self._columns_of[name] for name in COUNTED_KINDS)
        found: list[factors.Placed] = []
        if len(bernoulli):
            mu = select(means, bernoulli)
            if mu.min() < 0 or mu.max() > 1:
                raise ValueError("means_ must lie between 0 and 1 in the Bernoulli columns.")
            # Where mu is as fitted, the counted zeros give digits that 1 - mu has lost.
            nu = np.where(np.abs(mu + self._nu - 1) < 4 * EPSILON, self._nu, 1 - mu)
            found.append((bernoulli, factors.BernoulliColumns(mu, nu)))
        if len(poisson):
            rates = select(means, poisson)
            if rates.min() < 0:
                raise ValueError("means_ must not be negative in the Poisson columns.")
            found.append((poisson, factors.PoissonColumns(rates)))
        if len(multinomial):
            shares = select(means, multinomial)
            _require_shares(shares, "means_ in the multinomial columns")
            found.append((multinomial, factors.MultinomialColumns(shares, self._mean_total)))
        return found

    def _categorical_factor(self, j: int) -> factors.Placed:
        name, categories = f"category_probabilities_[{j}]", self.categories_[j]
        p = read_named(self.category_probabilities_[j], name, self.classes_, categories)
        _require_shares(p, name)
        if len(set(categories)) < len(categories):
            raise ValueError(f"categories_[{j}] must not name a category twice.")
        codes = codes_of(categories)
        order = codes.argsort()
        return np.array([j]), factors.CategoricalColumn(codes[order], p[:, order])


def _require_column_numbers(model: NaiveBayes, name: str) -> None:
    keys, numbers = list(getattr(model, name)), model._columns_of["categorical"].tolist()
    if set(keys) != set(numbers):
        raise ValueError(f"{name} goes by column number. Its keys must be {numbers}, not {keys}.")


def _read_columns(model: NaiveBayes, name: str, columns: Array) -> Matrix:
    """An attribute (K, D) that has numbers in these columns, and NaN in the others."""
    values = in_order(getattr(model, name), name, model.classes_, column_labels(model))
    array = as_numbers(values, name).astype(float, copy=False)
    shape = len(model.classes_), model.n_features_in_
    if array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}, but it must have shape {shape}.")
    has_numbers = np.zeros(shape[1], dtype=bool)
    has_numbers[columns] = True
    if np.isinf(array).any() or (np.isnan(array) == has_numbers).any():
        raise ValueError(f"{name} must be finite where the fit left a number, and NaN elsewhere.")
    return array


def _require_shares(p: Matrix, name: str) -> None:
    if p.min() < 0 or np.abs(p.sum(axis=1) - 1).max() > 1e-8:
        raise ValueError(f"{name} must not be negative, and each class's must sum to 1.")
