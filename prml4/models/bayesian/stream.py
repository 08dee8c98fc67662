"""Learning in batches: the posterior so far is the next prior, if the rows come in no order."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import gammaln

from ..._exceptions import listing, warn
from ..._input import Training
from ..._solvers.families import Family
from ..._solvers.spreads import column_spreads
from ...core._arrays import Vector
from .default_prior import default_gains
from .distributions import Distribution, triangular
from .priors import ModelPrior, NormalizedPrior, Units

_CERTAIN = 1000  # a Bayes factor, for each batch that has had the chance to reach it
_HARMFUL = 4  # a class's odds may drift by less than this factor
# A large sample weight stands for many rows. Counting small ones would refuse shuffled batches.
_WEIGHT_OF_A_ROW = 4


@dataclass(frozen=True)
class Stream:
    """How many rows of each class came before the likeliest change in their mix, and since."""

    earlier: Vector
    recent: Vector
    n_batches: int = 1

    @classmethod
    def first(cls, data: Training) -> "Stream":
        sizes = _class_sizes(data)
        return cls(0 * sizes, sizes)

    def then(self, data: Training) -> "Stream":
        """The stream with one more batch, which is refused if it shows the rows to be sorted.

        A Gaussian fitted to rows that lack a class is far from their posterior, and later rows
        cannot undo that.
        """
        batch = _class_sizes(data)
        splits = [(self.earlier, self.recent + batch), (self.earlier + self.recent, batch)]
        earlier, recent = max(splits, key=lambda split: _evidence_of_change(*split))
        change = _log_odds(recent) - _log_odds(earlier)
        is_certain = _evidence_of_change(earlier, recent) > np.log(_CERTAIN * (self.n_batches + 1))
        if is_certain and np.abs(change).max() > np.log(_HARMFUL):
            k = change.argmax()
            raise ValueError(
                f"The rows seem to be sorted: class {listing(data.classes[[k]])} has "
                f"{recent[k] / recent.sum():.0%} of the latest rows, and "
                f"{earlier[k] / earlier.sum():.0%} of those before them. Shuffle the rows and "
                "start with a new model, or call fit on all of them."
            )
        return Stream(earlier, recent, self.n_batches + 1)


def _class_sizes(data: Training) -> Vector:
    counts = None if data.counts is None else np.maximum(1, data.counts / _WEIGHT_OF_A_ROW)
    return np.bincount(data.t, counts, minlength=len(data.classes))


def _log_odds(sizes: Vector) -> Vector:
    return np.log((sizes + 1 / 2) / (sizes.sum() - sizes + 1 / 2))


def _evidence_of_change(earlier: Vector, recent: Vector) -> float:
    """The log Bayes factor for two mixes of the classes, against one."""
    return _log_evidence(earlier) + _log_evidence(recent) - _log_evidence(earlier + recent)


def _log_evidence(sizes: Vector) -> float:
    """ln p(a sequence of labels with these class sizes), under Jeffreys' prior on the mix."""
    K = len(sizes)
    by_class = gammaln(sizes + 1 / 2) - gammaln(1 / 2)
    return float(by_class.sum() + gammaln(K / 2) - gammaln(sizes.sum() + K / 2))


def require_usable_first_batch(data: Training, flat_bias: bool) -> None:
    absent = np.delete(data.classes, data.t)
    if flat_bias and len(absent):
        raise ValueError(
            f"The first batch has no row of class {listing(absent)}, and under a flat prior "
            "the bias then has no posterior. Add such rows, or set penalize_bias=True."
        )


def warn_of_constant_columns(data: Training, prior: ModelPrior) -> None:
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
) -> NormalizedPrior:
    """The Gaussian with the moments of q, in the prior's units.

    The rows so far say nothing of a column that they all share, so its slope keeps its prior.
    """
    mean, root = before.units.from_user(q.mean), before.units.from_user(q.root.T).T
    unseen = np.tile(np.append(False, before.units.gain == 0), family.n_vectors)
    if unseen.any():
        mean[unseen] = now.normalized(family).mean.ravel()[unseen]
        spread = np.kron(np.eye(family.n_vectors), now.root_matrix)[:, unseen]
        root = triangular(np.hstack([root, spread]))
    whitener = solve_triangular(root, np.eye(len(root)))
    return NormalizedPrior(whitener, mean.reshape(family.n_vectors, -1))
