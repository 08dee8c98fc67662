"""Migrations from format 3, whose results are today's but for a few fields."""

from .._sklearn.estimator import Migration, State
from ..models.bayesian.base import Bayesian
from ..models.bayesian.order import Arrivals
from ..models.bayesian.posterior import FittedPosterior
from ..models.bayesian.stream import Stream


def _bayesian(state: State, stored_format: int) -> None:
    fields = dict(vars(state["_result"]))
    old = vars(fields["stream"])  # the class sizes before and since a change in their mix
    arrivals = Arrivals.none(len(state["classes_"]))
    for sizes in old["earlier"], old["recent"]:
        arrivals = arrivals.after(sizes.round())
    fields["stream"] = Stream(arrivals, n_batches=old["n_batches"], n_rows=arrivals.sizes.sum())
    state["_result"] = FittedPosterior(**fields)


MIGRATIONS: dict[type, Migration] = {Bayesian: _bayesian}
