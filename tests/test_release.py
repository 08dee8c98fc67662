"""What was stored or written with a release still works.

data/format_1.pickle was written by release 96e2aeb, and format_2.pickle by 9c795b6. For each
estimator they hold the pickle, the data of its fit, its attributes, and its answers on the first
nine rows. They were written under the oldest NumPy, so that every later one opens them.
"""

import pickle
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import prml4

# The constructors as those releases had them.
OLD_DEFAULTS = {"GaussianBasis": partial(prml4.GaussianBasis, width=1.0)}
for name in "BayesianLogisticRegression", "BayesianProbitRegression", "BayesianSoftmaxRegression":
    OLD_DEFAULTS[name] = partial(getattr(prml4, name), alpha=1.0)
FILES = sorted((Path(__file__).parent / "data").glob("format_*.pickle"))
STORED = {path.stem: pickle.loads(path.read_bytes()) for path in FILES}
each_pickle = pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, id=f"{name} {case['name']}")
        for name, stored in STORED.items()
        for case in stored["fitted"]
    ],
)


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
    made = eval(case["name"], vars(prml4) | OLD_DEFAULTS)
    assert repr(model).replace(", inference='laplace'", "") == repr(made)  # which alpha implies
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
    model = pickle.loads(case["pickle"]).fit(case["X"], case["y"])
    assert_as_stored(model, case, {"predict", "transform"} & set(case["seen"]))


@pytest.mark.parametrize("name", STORED)
def test_an_unfitted_pickle_gains_the_newer_parameters(name):
    model = pickle.loads(STORED[name]["unfitted"])
    assert model.get_params() == type(model)(alpha=2.0).get_params()


def test_a_stored_stream_of_batches_goes_on_as_it_would_have():
    streams = [case for case in STORED["format_2"]["fitted"] if "after_rows_60_on" in case]
    assert streams
    for case in streams:
        model = pickle.loads(case["pickle"]).partial_fit(case["X"][60:], case["y"][60:])
        assert_allclose(model.weights_, case["after_rows_60_on"], atol=1e-8)
