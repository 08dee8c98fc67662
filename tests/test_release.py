"""What was stored or written with a release still works.

data/format_1.pickle was written by release 96e2aeb. For each estimator it holds the pickle, the
data of its fit, its attributes, and its answers on the first nine rows.
"""

import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from prml4.core.moments import class_moments

STORED = pickle.loads((Path(__file__).parent / "data" / "format_1.pickle").read_bytes())
each_pickle = pytest.mark.parametrize("case", STORED["fitted"], ids=lambda case: case["name"])


def assert_as_stored(model, case, names):
    for name in names:
        old, new = case["seen"][name], getattr(model, name)
        new = new if name.endswith("_") else new(case["X"][:9])
        if np.asarray(old).dtype.kind == "f":
            assert_allclose(new, old, rtol=1e-7, atol=1e-9, err_msg=name)
        elif old is not None:
            assert_array_equal(new, old, err_msg=name)


@each_pickle
def test_a_pickle_of_format_1_opens_whole_and_can_be_stored_again(case):
    model = pickle.loads(case["pickle"])
    assert repr(model) == case["name"]
    assert_as_stored(model, case, case["seen"])
    assert_as_stored(pickle.loads(pickle.dumps(model)), case, case["seen"])
    if hasattr(model, "summary"):
        assert "intercept" in str(model.summary())


@each_pickle
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_pickle_of_format_1_can_be_fitted_again(case):
    model = pickle.loads(case["pickle"]).fit(case["X"], case["y"])
    assert_as_stored(model, case, {"predict", "transform"} & set(case["seen"]))


def test_an_unfitted_pickle_gains_the_newer_parameters():
    model = pickle.loads(STORED["unfitted"])
    assert model.get_params() == type(model)(alpha=2.0).get_params()


def test_a_class_written_from_the_first_guide_for_contributors():
    from prml4.models._base import Linear

    class NearestMean(Linear):
        def _fit(self, data):
            means = class_moments(data.X, data.t, data.counts, diagonal=True).means
            self._set_linear(np.column_stack([-(means**2).sum(axis=1) / 2, means]))

    model = NearestMean().fit([[0], [1], [5]], ["a", "a", "b"])
    assert model.predict([[2], [3]]).tolist() == ["a", "b"]
