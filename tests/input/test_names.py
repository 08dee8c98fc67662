"""Whatever names its classes or columns is read by those names, or refused."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import prml4

COLUMNS, CLASSES = ["age", "dose", "mass"], ["a", "b", "c"]
TERMS = ["intercept", *COLUMNS]
rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(90, 3)), columns=COLUMNS)
THREE = np.array(CLASSES)[(X.to_numpy() + rng.gumbel(size=X.shape)).argmax(axis=1)]
TWO = np.where(THREE == "a", "a", "b")


def shuffled(values, *axes):
    """The values with labels, and each axis turned by one place, which no swap would undo."""
    if len(axes) == 1:
        return pd.Series(np.roll(values, 1), np.roll(axes[0], 1))
    turned = np.roll(values, (1, 1), axis=(0, 1))
    return pd.DataFrame(turned, np.roll(axes[0], 1), np.roll(axes[1], 1))


@pytest.mark.parametrize(
    ("y", "name", "axes"),
    [
        (TWO, "weights_", [TERMS]),
        (TWO, "weights_", [["a", "b"], TERMS]),
        (TWO, "coef_", [COLUMNS]),
        (TWO, "coef_", [["b"], COLUMNS]),
        (THREE, "weights_", [CLASSES, TERMS]),
        (THREE, "coef_", [CLASSES, COLUMNS]),
        (THREE, "intercept_", [CLASSES]),
    ],
)
def test_assigned_weights_go_by_name(y, name, axes):
    model = prml4.LeastSquaresClassifier().fit(X, y)
    values = np.random.default_rng(1).normal(size=[len(axis) for axis in axes])
    labelled = shuffled(values, *axes)
    for given in [labelled, labelled.to_dict()] if len(axes) == 1 else [labelled]:
        setattr(model.fit(X, y), name, given)
        assert_allclose(np.ravel(getattr(model, name)), values.ravel())
    with pytest.raises(ValueError, match=f"{name}.* has the labels .* which do not match"):
        setattr(model, name, labelled.rename(index=str.upper))


@pytest.mark.filterwarnings("ignore::prml4.ConvergenceWarning")
@pytest.mark.parametrize("model", [prml4.Perceptron(max_epochs=1), prml4.LogisticRegression()])
def test_initial_weights_go_by_name(model):
    start = [0.1, 0.2, 0.3, 0.4]
    model.fit(X, TWO, initial_weights=shuffled(start, TERMS))
    assert_allclose(model.path_.weights[0], start)


@pytest.mark.parametrize("table", [X, X.to_numpy(), pd.DataFrame(X.to_numpy())])
def test_the_weights_of_a_summary_can_be_assigned_in_any_order(table):
    model = prml4.LogisticRegression().fit(table, TWO)
    weights = model.weights_.copy()
    model.weights_ = pd.DataFrame(model.summary().to_dict()).set_index("term")["weight"][::-1]
    assert_array_equal(model.weights_, weights)


def test_labels_that_pandas_made_up_go_by_position():
    model = prml4.LogisticRegression().fit(X, TWO)
    model.weights_ = pd.Series([1, 2, 3, 4])
    assert model.weights_.tolist() == [1, 2, 3, 4]
    with pytest.raises(ValueError, match="do not match"):
        model.weights_ = pd.Series([1, 2, 3, 4])[::-1]
