"""The sampler's fast error and gradient are those of the equations in `core`."""

import links
import numpy as np
import pytest
from numpy.testing import assert_allclose
from samples import overlapping

import prml4
from prml4.models.bayesian import inference
from prml4.models.bayesian.target import PosteriorTarget


@pytest.mark.parametrize(("N", "tolerance"), [(40, 1e-9), (600, 1e-3)], ids=["double", "single"])
@pytest.mark.parametrize(
    ("model", "K"),
    [
        (prml4.BayesianLogisticRegression(), 2),
        (prml4.BayesianProbitRegression(), 2),
        (prml4.BayesianBinaryRegression(likelihood=links.cloglog), 2),
        (prml4.BayesianSoftmaxRegression(), 4),
    ],
)
def test_many_vectors_at_once_get_what_each_gets_alone(model, K, N, tolerance, monkeypatch):
    built = []

    def remembered(E, *others):
        built.extend([E, PosteriorTarget(E, *others)])
        return built[-1]

    monkeypatch.setattr(inference, "PosteriorTarget", remembered)
    X, y = overlapping(N, 3, K)
    model.set_params(inference="laplace").fit(X, y, 1 + np.arange(N) % 3)
    E, target = built
    V = target.laplace.sample(5, random_state=0)
    assert_allclose(target.error(V), [E.error(v) for v in V], rtol=0, atol=tolerance)
    assert_allclose(target.gradient(V), [E.gradient(v) for v in V], rtol=0, atol=tolerance)
    whitened = target.laplace.root.T @ E.hessian(target.laplace.mean) @ target.laplace.root
    assert_allclose(whitened, np.eye(len(whitened)), atol=1e-9)
