"""What generative models share: class priors, Bayes' rule and sampling."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..._exceptions import listing
from ..._input import TableLike, Training, is_sparse, read_named
from ..._sklearn.fitted import derived
from ...core._arrays import Array, Matrix, Vector
from ...core._seeds import Seed, generator, require_drawable
from ...core.moments import class_priors
from ..base import Probabilistic, as_decision

Priors: TypeAlias = ArrayLike | Mapping[Any, float] | None


class Joint(Protocol):
    """The joint distribution p(x, class) of a generative model.

    Where a method is told that X is `incomplete`, a NaN in it stands for a missing input.
    """

    @property
    def priors(self) -> Vector: ...

    @property
    def weights(self) -> Matrix | None:
        """The weights, bias first, with one row for two classes. None unless they are planes."""

    def log_densities(self, X: Matrix, incomplete: bool, relative: bool) -> Matrix:
        """ln p(x | class) as (N, K). If `relative`, up to a term that all the classes share."""

    def linear_scores(self, X: Matrix, incomplete: bool) -> Array | None:
        """The scores from `weights`, if that is quicker or more exact than the densities."""

    def sample(self, t: Array, rng: np.random.Generator) -> Array:
        """A row for each of the classes t (N,)."""


class Generative(Probabilistic):
    """The base of the models of p(x, class).

    Each prediction builds that distribution anew from the public attributes, so that it follows any
    change that the user has made to them.
    """

    def scores(self, X: Matrix) -> Array:
        """ln p(x, class) as (N, K), up to a term that all the classes share, or the log odds."""
        joint, incomplete = self._joint(), self._is_incomplete(X)
        a = joint.linear_scores(X, incomplete)
        if a is None:
            a = joint.log_densities(X, incomplete, relative=True) + np.log(joint.priors)  # (4.63)
        return a

    def decision_function(self, X: TableLike) -> Array:
        """A score for each class (N, K). For two classes, the log odds (N,) of ``classes_[1]``."""
        table = self._read(X)
        a = self.scores(table.X)
        lowest = a.min()
        if np.isnan(lowest):
            self._refuse_undefined(X)
        if a.ndim == 2 and lowest == -np.inf:
            impossible = np.isneginf(a).all(axis=1)
            if impossible.any():
                raise ValueError(
                    "X has a row that is impossible in every class: "
                    f"{table.row(impossible.argmax())}. Look in it for a value unlike any that "
                    "the fit saw or, if smoothing is 0, raise it and fit again."
                )
        return as_decision(a)

    def log_densities(self, X: TableLike) -> Matrix:
        """ln p(x | class) as (N, K), over the columns that the fit kept."""
        rows = self._read(X).X
        logs = self._joint().log_densities(rows, self._is_incomplete(rows), relative=False)
        if np.isnan(logs.min()):
            self._refuse_undefined(X)
        return logs

    def sample(self, n: int, random_state: Seed = None) -> tuple[Matrix, Array]:
        """New inputs (n, D) and their labels (n,): a class from the priors, then x given that."""
        self._require_fitted()
        require_drawable("n", n, self.n_features_in_)
        joint, rng = self._joint(), generator(random_state)
        t = rng.choice(len(self.classes_), size=n, p=joint.priors / joint.priors.sum())
        return joint.sample(t, rng), self.classes_[t]

    @derived
    def coef_(self) -> Matrix:
        """The weights of the inputs, if the boundaries are planes: (K, D), or (1, D) for two."""
        return self._weights()[:, 1:]

    @derived
    def intercept_(self) -> Vector:
        """The biases, if the boundaries are planes: (K,), or (1,) for two classes."""
        return self._weights()[:, 0]

    def _joint(self) -> Joint:
        """The distribution that the public attributes describe. It raises if they are invalid."""
        raise NotImplementedError

    def _refuse_undefined(self, X: TableLike) -> None:
        """Raise for the cell of X that made a density NaN, as an unknown category does."""

    def _weights(self) -> Matrix:
        W = self._joint().weights
        if W is None:
            raise AttributeError(
                f"{self!r} has no coef_ or intercept_: no finite planes divide its classes."
            )
        return W

    def _is_incomplete(self, X: Matrix) -> bool:
        return self._accepts.missing and not is_sparse(X) and bool(np.isnan(X.min()))


def learn_priors(given: Priors, data: Training) -> Vector:
    if given is None:
        return class_priors(data.t, data.counts)
    priors = read_priors(given, "priors", data.classes)
    return priors / priors.sum()


def read_priors(priors: Any, name: str, classes: Array) -> Vector:
    priors = read_named(priors, name, classes)
    if priors.min() <= 0 or abs(priors.sum() - 1) > 1e-6:
        raise ValueError(f"{name} must be above 0 and sum to 1, but they are {listing(priors)}.")
    return priors
