"""Learning in batches: a Gaussian fitted to the posterior so far is the next prior."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.linalg import solve_triangular

from ..._exceptions import listing, warn
from ..._input import Training
from ..._solvers.families import Family
from ..._solvers.spreads import column_spreads
from .default_prior import default_gains
from .distributions import Distribution, triangular
from .order import Arrivals, Drift, class_sizes
from .priors import ModelPrior, PriorWithDensity, Units

_ROWS_THAT_HIDE_ONE = 20  # the rows of a smaller batch might be recovered from its step


@dataclass(frozen=True)
class Stream:
    """What is remembered of the batches so far, to judge whether the next can be trusted."""

    arrivals: Arrivals
    drift: Drift = field(default_factory=Drift)
    n_batches: int = 0
    n_rows: float = 0  # with sample weights, their sum
    smallest_batch: float = np.inf  # in rows

    def after(self, batch: Training) -> "Stream":
        """The stream with one more batch, which is refused if it shows the rows to be sorted."""
        arrivals = self.arrivals.after(class_sizes(batch))
        if self.n_batches:
            arrivals.require_shuffled(self.arrivals, batch.classes)
        smallest = min(self.smallest_batch, len(batch.t))
        return Stream(arrivals, self.drift, self.n_batches + 1, self.n_rows + batch.total, smallest)

    def for_pickle(self) -> "Stream":
        """The stream without its drift, if the rows of a small batch could be solved from that."""
        return self if self.smallest_batch >= _ROWS_THAT_HIDE_ONE else replace(self, drift=Drift())


def require_usable_first_batch(data: Training, flat_bias: bool) -> None:
    """Refuse a first batch that lacks a class, if the bias has a flat prior."""
    absent = np.delete(data.classes, data.t)
    if flat_bias and len(absent):
        raise ValueError(
            f"The first batch has no row of class {listing(absent)}, and under a flat prior "
            "the bias then has no posterior. Add such rows, or set penalize_bias=True."
        )


def warn_of_constant_columns(data: Training, prior: ModelPrior) -> None:
    """Warn of the columns to which the first batch could give no scale."""
    constant = np.flatnonzero(prior.units.gain == 0)
    if len(constant):
        warn(
            f"The first batch shows no spread in {data.table.columns(constant)}, so the prior "
            "will take that scale from the first batch that does. A larger first batch is better.",
            UserWarning,
        )


def with_new_columns(prior: ModelPrior, data: Training) -> ModelPrior:
    """The prior, with a scale for each column that has been constant until this batch."""
    center, gain = prior.units.center, prior.units.gain
    if gain.all():
        return prior
    with_constant = replace(data.table, X=np.vstack([center, data.X]))
    counts = None if data.counts is None else np.append(1.0, data.counts)
    spreads = column_spreads(with_constant, counts).spread
    spreads[gain > 0] = 1  # those columns count as varying, and keep their gains
    return replace(prior, units=Units(center, np.where(gain > 0, gain, default_gains(spreads))))


def next_prior(
    q: Distribution, before: ModelPrior, now: ModelPrior, family: Family
) -> PriorWithDensity:
    """The next batch's prior: the Gaussian with the moments of q, on the scaled columns.

    The rows so far say nothing of a column that was constant in them, so its slope keeps its prior.
    """
    mean, root = before.units.from_user(q.mean), before.units.from_user(q.root.T).T
    unseen = np.tile(np.append(False, before.units.gain == 0), family.n_vectors)
    if unseen.any():
        mean[unseen] = now.for_solver(family).mean.ravel()[unseen]
        spread = np.kron(np.eye(family.n_vectors), now.root_matrix)[:, unseen]
        root = triangular(np.hstack([root, spread]))
    whitener = solve_triangular(root, np.eye(len(root)))
    return PriorWithDensity(whitener, mean.reshape(family.n_vectors, -1))
