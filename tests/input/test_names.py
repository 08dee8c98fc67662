"""Whatever names its classes or columns is read by those names, or refused."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

import prml4
from prml4 import datasets, metrics, plot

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


def reordered(model, name):
    """The attribute with labels, in another order."""
    values = getattr(model, name)
    if name == "covariances_":
        return [shuffled(Sigma, COLUMNS, COLUMNS) for Sigma in values]
    if name == "directions_":
        return pd.DataFrame(values, COLUMNS)[::-1]
    if name == "centers_":
        return pd.DataFrame(values, columns=COLUMNS)[COLUMNS[::-1]]
    axes = {"priors_": [CLASSES], "widths_": [COLUMNS]}.get(name, [CLASSES, COLUMNS])
    return shuffled(values, *axes)


@pytest.mark.parametrize(
    ("model", "names"),
    [
        (prml4.GaussianClassifier(shared=False), ["priors_", "means_", "covariances_"]),
        (prml4.NaiveBayes(), ["priors_", "means_", "variances_"]),
        (prml4.FisherDiscriminant(), ["means_", "directions_"]),
        (prml4.GaussianBasis(), ["centers_", "widths_"]),
    ],
)
def test_other_assigned_attributes_go_by_name(model, names):
    answer = getattr(model, "predict_proba", None) or model.transform
    for name in names:
        model.fit(X, THREE)
        right = answer(X)
        setattr(model, name, reordered(model, name))
        assert_allclose(answer(X), right, err_msg=name)
    model.fit(X.rename(columns=str.upper), np.char.upper(THREE))
    setattr(model, names[-1], reordered(model, names[-1]))
    with pytest.raises(ValueError, match="do not match"):
        answer(X.to_numpy())


def test_fishers_classifier_follows_a_change_of_labels_alone():
    model, twin = (prml4.FisherDiscriminant().fit(X, THREE) for _ in range(2))
    model.means_ = pd.DataFrame(model.means_, CLASSES[::-1], COLUMNS)
    twin.means_ = twin.means_[::-1]
    assert_allclose(model.predict_proba(X), twin.predict_proba(X))
    model.intercept_ = [1, 2, 3]
    assert model.intercept_.tolist() == [1, 2, 3]


def test_the_probabilities_of_categories_go_by_name():
    towns = pd.DataFrame({"town": ["x", "y", "z", "x"]})
    model = prml4.NaiveBayes(features="categorical").fit(towns, ["a", "a", "b", "b"])
    shares = shuffled([[0.1, 0.2, 0.7], [0.3, 0.6, 0.1]], ["a", "b"], ["x", "y", "z"])
    model.category_probabilities_[0] = shares
    assert_allclose(model.predict_proba(towns)[:3, 0], [1 / 4, 1 / 4, 7 / 8])
    model.category_probabilities_["town"] = shares
    with pytest.raises(ValueError, match=r"goes by column number. Its keys must be \[0\]"):
        model.predict(towns)


def test_centers_go_by_name():
    basis = prml4.GaussianBasis(centers=X[COLUMNS[::-1]][:5]).fit(X)
    assert_allclose(basis.transform(X[:5]).diagonal(), 1)
    with pytest.raises(ValueError, match="centers has the labels"):
        basis.fit(X.rename(columns=str.upper))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("widths_", widths) for widths in (0, [1, -1, 1], [1, np.nan, 1], [1, 1], [[1]] * 3)],
        *[("centers_", centers) for centers in ([[0], [1]], [0, 1, 2], [[0, np.nan, 0]])],
    ],
)
def test_a_basis_checks_what_is_assigned(name, value):
    basis = prml4.GaussianBasis().fit(X)
    setattr(basis, name, value)
    with pytest.raises(ValueError, match=name):
        basis.transform(X)


def test_a_summary_renames_by_name_and_refuses_names_out_of_order():
    model = prml4.LogisticRegression().fit(X, TWO)
    assert model.summary({"mass": "kg", "age": "yr", "dose": "mg"}).terms[1:] == ["yr", "mg", "kg"]
    with pytest.raises(ValueError, match="must keep the order of the fit"):
        model.summary(COLUMNS[::-1])


PATIENTS = ["ill", "well"]
LOSS = pd.DataFrame([[0, 1], [100, 0]], index=["well", "ill"], columns=["well", "ill"])


@pytest.mark.parametrize("loss", [LOSS, LOSS[::-1], LOSS[PATIENTS], LOSS.loc[PATIENTS, PATIENTS]])
def test_a_loss_goes_by_name(loss):
    p = [[0.6, 0.4], [0.02, 0.98], [0.005, 0.995]]
    assert metrics.minimum_loss_decisions(p, loss, PATIENTS).tolist() == ["ill", "ill", "well"]
    with pytest.raises(ValueError, match=r"classes=model\.classes_"):
        metrics.minimum_loss_decisions(p, loss)


def test_a_loss_from_a_file_has_numbers_for_rows_and_text_for_columns():
    loss = pd.read_csv(io.StringIO(",1,0\n1,0,100\n0,1,0"), index_col=0)
    assert metrics.minimum_loss_decisions([[0.9, 0.1], [0.999, 0.001]], loss).tolist() == [1, 0]


@pytest.mark.parametrize("Table", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_loss_with_no_names_for_its_rows_must_be_in_order(Table):
    loss = Table({"well": [0, 100], "ill": [1, 0]})
    assert metrics.minimum_loss_decisions([[0.9, 0.1]], loss, ["well", "ill"]).tolist() == ["ill"]
    with pytest.raises(ValueError, match="labels on one side only"):
        metrics.minimum_loss_decisions([[0.1, 0.9]], loss, PATIENTS)


@pytest.mark.parametrize("Table", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("classes", [PATIENTS, None])
def test_probabilities_go_by_name(Table, classes):
    p = {"well": [0.1, 0.8], "ill": [0.9, 0.2]}
    assert metrics.reject_decisions(Table(p), 0.5, classes).tolist() == ["ill", "well"]
    assert metrics.minimum_loss_decisions(Table(p), LOSS, classes).tolist() == ["ill", "ill"]
    logs = Table({label: np.log(column) for label, column in p.items()})
    assert_allclose(metrics.mean_log_probability(PATIENTS, logs, classes), np.log(0.9 * 0.8) / 2)


@pytest.mark.parametrize("Table", [pd.DataFrame, pl.DataFrame])
def test_probabilities_with_made_up_names_go_by_position(Table):
    p = Table(np.array([[0.9, 0.1], [0.2, 0.8], [0.3, 0.7]]))
    assert metrics.reject_decisions(p, 0.5, PATIENTS).tolist() == ["ill", "well", "well"]
    assert metrics.reject_decisions(p, 0.5).tolist() == [0, 1, 1]


def test_scores_that_name_the_other_class_are_refused():
    scores = pd.Series([0.9, 0.2], name="ill")
    with pytest.raises(ValueError, match="Pass positive='ill'"):
        metrics.roc_auc(PATIENTS, scores)
    assert metrics.roc_auc(PATIENTS, scores, positive="ill") == 1


def test_a_legend_and_an_ellipse_go_by_name():
    ax = Figure().subplots()
    plot.points(ax, [[0, 0], [1, 1]], [1, 2], labels={2: "two", 1: "one"})
    assert ax.get_legend_handles_labels()[1] == ["one", "two"]
    covariance = pd.DataFrame(np.diag([9, 1]), ["v", "u"], ["v", "u"])
    plot.ellipse(ax, pd.Series({"u": 0, "v": 0}), covariance, 1)
    ring = ax.patches[0]
    assert_allclose(ring.get_path().get_extents(ring.get_patch_transform()).size, [2, 6])


def test_the_arguments_of_toy_problems_go_by_name():
    means, Sigma, counts = X.groupby(THREE).mean(), X.cov().to_numpy(), [2, 3, 4]
    right = datasets.make_gaussian_classes(means.to_numpy(), Sigma, counts)
    named = shuffled(Sigma, COLUMNS, COLUMNS), shuffled(counts, CLASSES)
    assert_array_equal(datasets.make_gaussian_classes(means, *named)[0], right[0])
    weights = pd.Series({"age": 3.0, "intercept": -1.0})
    assert_array_equal(datasets.make_logistic(weights)[1], datasets.make_logistic([-1, 3])[1])


@pytest.mark.parametrize(
    ("Model", "y", "axes"),
    [
        (prml4.BayesianLogisticRegression, TWO, [TERMS]),
        (prml4.BayesianSoftmaxRegression, THREE, [CLASSES, TERMS]),
    ],
)
def test_a_bayesian_models_prior_and_weights_go_by_name(Model, y, axes):
    weights = np.random.default_rng(1).normal(size=[len(axis) for axis in axes])
    named, variances = shuffled(weights, *axes), np.array([1.0, 2.0, 3.0, 4.0])
    full = np.diag(variances) + 0.5
    for plain, labelled in [
        (variances, shuffled(variances, TERMS)),
        (variances, shuffled(variances, TERMS).to_dict()),
        (full, shuffled(full, TERMS, TERMS)),
    ]:
        right = Model(prior_mean=weights, prior_covariance=plain).fit(X, y)
        model = Model(prior_mean=named, prior_covariance=labelled).fit(X, y, initial_weights=named)
        assert_allclose(model.weights_, right.weights_, atol=1e-6)
    model.weights_ = named
    assert_allclose(model.weights_, weights)
    model.coef_ = shuffled(2 * weights[..., 1:], *axes[:-1], COLUMNS)
    assert_allclose(model.coef_.ravel(), 2 * weights[..., 1:].ravel())
