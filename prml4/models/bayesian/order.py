"""Whether batches can be trusted to end where one fit to all their rows would.

A Gaussian stands in well for earlier rows only near the weights where it was fitted. If later rows
pull the weights far from there, the result is wrong, and no further rows can mend it.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import ndtri

from ..._exceptions import listing
from ..._input import Training
from ..._solvers.design import with_bias
from ..._solvers.families import Family
from ...core._arrays import Array, Vector
from ..intervals import standard_errors
from .distributions import Distribution

_FEW_ROWS = 2  # of a class, which say next to nothing about it
_CHANCE_OF_LATE_CLASS = 1e-5
_CHANCE_OF_DRIFT = 1e-3
_MOST_ERROR = 1.0  # standard errors of a weight
# This much sample weight counts as one row, as small weights are seldom true repeats.
_WEIGHT_OF_A_ROW = 4


@dataclass(frozen=True)
class Arrivals:
    """How many rows of each class have come, and how long each class took to appear.

    Class k had only `early[k]` rows, at most two, among the first `waited[k]` rows of all classes.
    """

    sizes: Vector
    early: Vector
    waited: Vector

    @classmethod
    def none(cls, n_classes: int) -> Arrivals:
        return cls(*np.zeros((3, n_classes)))

    def after(self, batch_sizes: Vector) -> Arrivals:
        """The arrivals, once a batch with these sizes of the classes has come."""
        sizes = self.sizes + batch_sizes
        is_awaited = sizes <= _FEW_ROWS
        early = np.where(is_awaited, sizes, self.early)
        return Arrivals(sizes, early, np.where(is_awaited, sizes.sum(), self.waited))

    def require_shuffled(self, before: Arrivals, classes: Array) -> None:
        """Refuse rows in which a class came later than shuffling could explain."""
        # A class that was merely rare at first, and turns common long after, does no harm.
        is_recent = before.sizes.sum() <= 2 * self.waited
        if not is_recent.any():
            return
        from scipy.stats import hypergeom  # slow to import

        chances = hypergeom.cdf(self.early, self.sizes.sum(), self.sizes, self.waited)
        chances[~is_recent] = 1
        k = chances.argmin()
        if chances[k] < _CHANCE_OF_LATE_CLASS:
            raise ValueError(
                f"The rows seem to be sorted: class {listing(classes[[k]])} has "
                f"{self.early[k]:.0f} of the first {self.waited[k]:.0f} rows, and "
                f"{self.sizes[k] - self.early[k]:.0f} of the rest. Shuffle the rows and start "
                "with a new model, or call fit on all of them."
            )


def class_sizes(batch: Training) -> Vector:
    """How many rows each class has. A large sample weight counts as several."""
    counts = None if batch.counts is None else np.maximum(1, batch.counts // _WEIGHT_OF_A_ROW)
    return np.bincount(batch.t, counts, minlength=len(batch.classes))


@dataclass(frozen=True)
class Drift:
    """How far the weights have moved since the earlier rows were replaced by a Gaussian.

    `total` adds up the steps of the posterior's mean, each in the standard deviations before it,
    and `variance` is what chance alone would give that sum. `anchors` pairs a number of rows with
    the weights at which they were replaced. A new pair starts whenever the rows have doubled.
    """

    total: Vector | float = 0.0
    variance: Vector | float = 0.0
    anchors: list[tuple[float, Vector]] = field(default_factory=list)

    def anchored(self, n_rows: float, weights: Vector) -> Drift:
        """The drift, once the first `n_rows` rows are replaced, the latest at these weights."""
        sizes = [size for size, _ in self.anchors]
        new_rows = n_rows - sum(sizes)
        if not sizes or sizes[-1] > sum(sizes[:-1]):
            return replace(self, anchors=[*self.anchors, (new_rows, weights)])
        *earlier, (size, anchor) = self.anchors
        return replace(self, anchors=[*earlier, (size + new_rows, anchor)])

    def stepped(self, step: Vector, variance: Vector, batch: Training) -> Drift:
        """The drift after a step, which would have this variance without sample weights."""
        if batch.counts is not None:
            usual_weight = np.average(batch.counts, weights=batch.counts)
            variance = variance * np.clip(usual_weight, 1, _WEIGHT_OF_A_ROW)
        return replace(self, total=self.total + step, variance=self.variance + variance)

    def require_harmless(self, batch: Training, family: Family, q: Distribution) -> None:
        """Refuse a drift that is more than chance, and that leaves the posterior q wrong."""
        # The quarter keeps the first small steps, which are far from Gaussian, from counting.
        sizes = np.abs(self.total) / np.sqrt(1 / 4 + self.variance)
        if np.max(sizes) < -ndtri(_CHANCE_OF_DRIFT / (2 * len(q.mean))):
            return
        error = self._error(batch, family, q)
        if error > _MOST_ERROR:
            raise ValueError(
                "The weights have drifted so far from the earlier batches' that they would end "
                f"about {error:,.1f} standard errors out. Call fit on all the rows. If there are "
                "too many, shuffle them and start a new model on larger batches."
            )

    def _error(self, batch: Training, family: Family, q: Distribution) -> float:
        """About how far the worst weight is from one fit's, in its standard errors.

        The earlier rows are gone, so this batch stands in for them. It shows what a Gaussian
        fitted at each anchor misses of the gradient here. A Newton step turns that into weights.
        """
        Phi, t = with_bias(batch.X), batch.t.astype(float)
        gradient = family.error(q.mean, Phi, t, batch.counts, False).gradient
        missed = np.zeros(len(gradient))
        for n_rows, anchor in self.anchors:
            there = family.error(anchor, Phi, t, batch.counts, True)
            predicted = there.gradient + there.hessian @ (q.mean - anchor)
            missed += (gradient - predicted) * n_rows / batch.total
        directions = q.root / standard_errors(q.root, (-1, 1))
        return float(np.nanmax(np.abs(directions @ (missed @ q.root))))
