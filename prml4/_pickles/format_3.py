"""Migrations from format 3, whose results are today's but for a few fields."""

from dataclasses import replace

from .._sklearn.estimator import Migration, State
from .._solvers.error import GaussianPrior
from ..models.bayesian.base import Bayesian
from ..models.bayesian.order import Arrivals
from ..models.bayesian.posterior import FittedPosterior
from ..models.bayesian.stream import Stream
from ..models.regression.base import Regression


def _regression(state: State, stored_format: int) -> None:
    report = state.get("_result")  # a model whose weights were only assigned has none
    if report is not None:
        _rename(report.family, clean="noiseless")
        if isinstance(report.prior, GaussianPrior):
            _rename(report.prior, root="precision_root")


def _bayesian(state: State, stored_format: int) -> None:
    old = state["_result"]
    _rename(old, whole="over_weights", shape_of_free="vector_spread", findings="diagnostics")
    _rename(old.family, clean="noiseless")
    _rename(old.prior, root="covariance_root")
    # The stream held the sizes of the classes before and since a change in their mix.
    arrivals = Arrivals.none(len(state["classes_"]))
    for sizes in old.stream.earlier, old.stream.recent:
        arrivals = arrivals.after(sizes.round())
    stream = Stream(arrivals, n_batches=old.stream.n_batches, n_rows=arrivals.sizes.sum())
    state["_result"] = replace(FittedPosterior(**vars(old)), stream=stream)


def _rename(stored: object, **new_names: str) -> None:
    """Rename an object's fields in place. Another model that shares it may have done so."""
    fields = vars(stored)
    for old, new in new_names.items():
        if old in fields:
            fields[new] = fields.pop(old)


MIGRATIONS: dict[type, Migration] = {Regression: _regression, Bayesian: _bayesian}
