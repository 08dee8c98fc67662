"""What generative models share: class priors, Bayes' rule and sampling."""

from numbers import Integral
from typing import Any

import numpy as np

from .._exceptions import listing
from .._validation import Table, Training, read_array
from ..core._arrays import Array, Matrix, Seed, Vector
from ._base import Linear, Probabilistic


class Generative(Linear, Probabilistic):
    """Subclasses give the class densities: `_log_densities` and `_sample`."""

    priors: Any
    ridge: float
    unbiased: bool
    missing: str

    def log_densities(self, X: Any) -> Matrix:
        """ln p(x | class) as (N, K), over the columns that the fit kept."""
        return self._log_densities(self._read(X))

    def sample(self, n: int, random_state: Seed = None) -> tuple[Matrix, Array]:
        """New inputs (n, D) and their labels (n,): a class from the priors, then x given that."""
        self._require_fitted()
        if not isinstance(n, Integral) or n < 0:
            raise ValueError(f"n must be a whole number from 0 up, not {n!r}.")
        rng = np.random.default_rng(random_state)
        t = rng.choice(len(self.classes_), size=n, p=self.priors_)
        return self._sample(t, rng), self.classes_[t]

    @property
    def _allows_missing(self) -> bool:
        return self.missing == "marginalize"

    def _begin(self, X: Any, y: Any, sample_weight: Any) -> Training:
        self._require_number("ridge")
        self._require_flags("unbiased")
        self._require_option("missing", "raise", "marginalize")
        data = super()._begin(X, y, sample_weight)
        if self.priors is None:
            self.priors_ = np.bincount(data.t, data.counts) / data.total  # (4.73), (4.159)
        else:
            self.priors_ = _read_priors(self.priors, data.classes.tolist())
        return data

    def _scores(self, table: Table) -> Array:
        a = self._log_joint(table)
        return a[:, 1] - a[:, 0] if a.shape[1] == 2 else a  # (4.58)

    def _log_joint(self, table: Table) -> Matrix:
        """ln p(x, class), give or take a term that all the classes share."""
        a = self._log_densities(table) + np.log(self.priors_)  # (4.63)
        if not a.min() > -np.inf and (impossible := np.isneginf(a).all(axis=1)).any():
            raise ValueError(
                f"X has a row that is impossible in every class: {table.row(impossible.argmax())}. "
                "Set smoothing above 0, so that no value has probability zero."
            )
        return a

    def _log_densities(self, table: Table) -> Matrix:
        raise NotImplementedError

    def _sample(self, t: Array, rng: np.random.Generator) -> Matrix:
        raise NotImplementedError


def _read_priors(priors: Any, classes: list[Any]) -> Vector:
    if hasattr(priors, "keys"):  # a dict or Series is read by label, whatever its order
        if set(priors.keys()) != set(classes):
            raise ValueError(
                f"priors has the labels {listing(priors.keys())}, but the classes are "
                f"{listing(classes)}."
            )
        priors = [priors[label] for label in classes]
    priors = read_array(priors, "priors", (len(classes),))
    if priors.min() <= 0 or abs(priors.sum() - 1) > 1e-6:
        raise ValueError(f"priors must be above 0 and sum to 1, but they are {listing(priors)}.")
    return priors / priors.sum()
