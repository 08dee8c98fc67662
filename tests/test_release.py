"""What was stored or written with a release still works.

Release 96e2aeb wrote data/format_1.pickle, 9c795b6 format_2 and 1f7df0a format_3; write_pickles.py
writes such a file. For each estimator it holds the pickle, the data of its fit, its attributes,
and its answers on the first nine rows.
"""

import io
import pickle
from functools import partial
from pathlib import Path

import links
import numpy as np
import pytest
import write_pickles
from numpy.testing import assert_allclose, assert_array_equal

import prml4

# The defaults that each format's release had, where they differ from today's.
UP_TO_3 = {
    "BayesianLogisticRegression": {"predictive": "probit", "n_samples": 10_000},
    "BayesianProbitRegression": {"predictive": "probit", "n_samples": 10_000},
    "BayesianSoftmaxRegression": {"predictive": "monte_carlo", "n_samples": 10_000},
    "BayesianBinaryRegression": {"predictive": "quadrature", "n_samples": 10_000},
}
UP_TO_2 = {name: old | {"alpha": 1.0} for name, old in UP_TO_3.items()}
UP_TO_2["GaussianBasis"] = {"width": 1.0}
OLD_DEFAULTS = {"format_1": UP_TO_2, "format_2": UP_TO_2, "format_3": UP_TO_3}
FILES = sorted((Path(__file__).parent / "data").glob("format_*.pickle"))
STORED = {path.stem: pickle.loads(path.read_bytes()) for path in FILES}
each_pickle = pytest.mark.parametrize(
    "case",
    [
        pytest.param(case | {"format": name}, id=f"{name} {case['name']}")
        for name, stored in STORED.items()
        for case in stored["fitted"]
    ],
)


def as_constructed(call, stored_format):
    defaults = OLD_DEFAULTS[stored_format].items()
    constructors = {name: partial(getattr(prml4, name), **old) for name, old in defaults}
    return eval(call, vars(prml4) | vars(links) | constructors)


def assert_as_stored(model, case, names):
    for name in names:
        old, new = case["seen"][name], getattr(model, name)
        if callable(new):
            new = new() if name == "weight_intervals" else new(np.array(case["X"][:9]))
        if name == "bic_" and old < 0:  # releases up to 0.2.0 gave (4.139)
            old = -2 * old
        if np.asarray(old).dtype.kind == "f":
            assert_allclose(new, old, rtol=1e-7, atol=1e-9, err_msg=name)
        elif old is not None:
            assert_array_equal(new, old, err_msg=name)


@each_pickle
def test_a_pickle_opens_whole_and_can_be_stored_again(case):
    model = pickle.loads(case["pickle"])
    made = as_constructed(case["name"], case["format"])
    implied = "" if case["format"] == "format_3" else ", inference='laplace'"  # by alpha
    assert repr(model).replace(implied, "") == repr(made)
    assert_as_stored(model, case, case["seen"])
    assert_as_stored(pickle.loads(pickle.dumps(model)), case, case["seen"])
    if hasattr(model, "summary"):
        assert "intercept" in str(model.summary())
    for name, column in case.get("summary", {}).items():
        if name == "odds ratio":  # which up to 0.2.0 the intercept had too
            is_slope = [not term.endswith("intercept") for term in model.summary().terms]
            column = np.where(is_slope, column, np.nan).tolist()
        assert model.summary().to_dict()[name] == pytest.approx(column, nan_ok=True)


@each_pickle
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_pickle_can_be_fitted_again(case):
    seen = slice(60 if "after_rows_60_on" in case else None)
    model = pickle.loads(case["pickle"]).fit(case["X"][seen], case["y"][seen])
    assert_as_stored(model, case, {"predict", "transform"} & set(case["seen"]))


@pytest.mark.parametrize("name", STORED)
def test_an_unfitted_pickle_gains_the_newer_parameters(name):
    model = pickle.loads(STORED[name]["unfitted"])
    assert (
        model.get_params()
        == as_constructed(f"{type(model).__name__}(alpha=2.0)", name).get_params()
    )


@pytest.mark.parametrize("name", ["format_2", "format_3"])
def test_a_stored_stream_of_batches_goes_on_as_it_would_have(name):
    streams = [case for case in STORED[name]["fitted"] if "after_rows_60_on" in case]
    assert streams
    for case in streams:
        model = pickle.loads(case["pickle"]).partial_fit(case["X"][60:], case["y"][60:])
        assert_allclose(model.weights_, case["after_rows_60_on"], atol=1e-8)


# Every private class that today's pickles name. docs/contributing.md says what moving one needs.
PICKLED_CLASSES = [
    "_solvers.error.GaussianPrior",
    "_solvers.families.Binary",
    "_solvers.families.Logistic",
    "_solvers.families.Probit",
    "_solvers.families.Softmax",
    "_solvers.links.CheckedLikelihood",
    "models.bayesian.diagnostics.Diagnostics",
    "models.bayesian.order.Arrivals",
    "models.bayesian.order.Drift",
    "models.bayesian.posterior.FittedPosterior",
    "models.bayesian.priors.ModelPrior",
    "models.bayesian.priors.Units",
    "models.bayesian.stream.Stream",
    "models.discriminants.perceptron.Run",
    "models.discriminants.perceptron.Updates",
    "models.generative.gaussians.Planes",
    "models.regression.report.Report",
    "models.regression.rows.KeptRows",
]


def test_no_private_class_of_a_pickle_has_moved():
    named = set()

    class Noting(pickle.Unpickler):
        def find_class(self, module, name):
            if module.startswith(("prml4._", "prml4.models.")) and name not in prml4.__all__:
                named.add(f"{module.removeprefix('prml4.')}.{name}")
            return super().find_class(module, name)

    for case in write_pickles.cases():
        Noting(io.BytesIO(case["pickle"])).load()
    assert sorted(named) == PICKLED_CLASSES
