"""What every model makes of messy, degenerate and oversized input."""

import copy
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import EVERY_MODEL, UNIT_FREE_MODELS, fitted, outputs, overlapping, separable
from sklearn.base import clone

import prml4

X, t = overlapping(80)
X = np.column_stack([np.round(X[:, :2] * 8), X[:, 2] > X[:, 2].mean()])  # exact in every dtype
FRAME = pd.DataFrame(X, columns=["größe", "âge", "fumeur"], index=[f"id{n}" for n in range(80)])
ALL = [*EVERY_MODEL, prml4.Perceptron()]
BASES = [prml4.GaussianBasis(), prml4.PolynomialBasis()]
each_model = pytest.mark.parametrize("model", EVERY_MODEL, ids=repr)


def data_for(model):
    return separable() if isinstance(model, prml4.Perceptron) else overlapping()


def with_cell(value, dtype=object):
    frame = FRAME.astype({"âge": dtype})
    frame.iloc[5, 1] = value
    return frame


def with_label(value):
    return [value if n == 7 else ["no", "yes"][label] for n, label in enumerate(t)]


TABLES = [
    X.tolist(),
    X.astype(np.float32),
    X.astype(np.int8),
    np.asfortranarray(X),
    FRAME,
    FRAME.astype(object),
    FRAME.astype({"größe": "Float64", "âge": "Int64", "fumeur": "boolean"}),
    FRAME.astype({"fumeur": "category"}),
]
LABELS = [
    t + 1,
    2 * t - 1,
    1.0 * t,
    t == 1,
    np.array(["no", "yes"])[t].tolist(),
    pd.Series(np.array(["no", "yes"])[t], dtype=pd.CategoricalDtype(["yes", "unused", "no"])),
    pd.Series(t, dtype="Int64", index=range(80, 0, -1)),
    pd.Series(t == 1, dtype="boolean"),
]
REFUSED = {
    "NaN": (with_cell(np.nan, float), t, r"NaN\) in column 'âge', row 5 \(index 'id5'\)"),
    "None": (with_cell(None), t, r"NaN\) in column 'âge', row 5"),
    "NA": (with_cell(pd.NA, "Int64"), t, r"NaN\) in column 'âge', row 5"),
    "masked": (np.ma.masked_array(X, np.eye(80, 3)), t, r"NaN\) in column 0, row 0"),
    "infinity": (with_cell(np.inf, float), t, "inf in column 'âge', row 5"),
    "huge": (with_cell(1e200, float), t, r"1e\+200 in column 'âge', row 5"),
    "decimal comma": (with_cell("3,65", str), t, "text in column 'âge', row 5 .*'3,65'"),
    "text": (with_cell("Yes"), t, "text in column 'âge', row 5 .*'Yes'"),
    "text category": (FRAME.assign(c=pd.Categorical(["a"] * 80)), t, "text in column 'c', row 0"),
    "dates": (FRAME.assign(day=pd.Timestamp("2020-01-01")), t, "dates or times in column 'day'"),
    "one-dimensional": (X[:, 0], t, "Reshape"),
    "ragged": ([[1, 2], [3]], [0, 1], "differ in length"),
    "empty": (X[:0], t[:0], "0 sample"),
    "lengths": (X, t[1:], r"80 rows, but y has shape \(79,\)"),
    "one class": (X, 0 * t, "only one class"),
    "continuous": (X, t + 0.5, "continuous"),
    "label None": (X, with_label(None), "missing label.* row 7"),
    "label NaN": (X, with_label(np.nan), "missing label.* row 7"),
    "label blank": (X, with_label(" "), "missing label.* row 7"),
    "label blank in an array": (X, np.array(with_label(" ")), "missing label.* row 7"),
    "label types": (X, with_label(1), "all text or all whole numbers"),
    "ids": (X, np.arange(80), "80 different labels in 80 rows.*limit"),
}


@each_model
def test_any_form_of_the_same_data_gives_the_same_fit(model):
    expected = outputs(fitted(model, X, t), X)
    for table, labels in zip(TABLES, LABELS, strict=True):
        fit = fitted(model, table, labels)
        assert_allclose(outputs(fit, table), expected, atol=1e-10)
        assert fit.score(table, labels) == fitted(model, X, t).score(X, t)


@pytest.mark.parametrize("case", REFUSED)
def test_every_model_refuses_bad_data_and_says_where(case):
    table, labels, message = REFUSED[case]
    for model in ALL:
        with pytest.raises(ValueError, match=message):
            fitted(model, table, labels)


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        (t - 0.5, "negative in row"),
        (0 * t, "zero"),
        (t[1:], "shape"),
        (np.nan * t, "NaN"),
        (t, "one class"),
    ],
)
def test_every_model_refuses_bad_sample_weights(counts, message):
    for model in EVERY_MODEL:
        with pytest.raises(ValueError, match=message):
            fitted(model, X, t, sample_weight=counts)


@pytest.mark.parametrize("model", ALL, ids=repr)
def test_every_parameter_refuses_nonsense_by_name(model):
    for name in set(model.get_params()) - {"verbose"}:
        with pytest.raises(ValueError, match=name):
            clone(model).set_params(**{name: "nonsense"}).fit(X, t)
    with pytest.raises(ValueError, match="no parameter 'C'"):
        clone(model).set_params(C=1)


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (FRAME.iloc[:, ::-1], "another order"),
        (FRAME.rename(columns={"âge": "age"}), "'âge' missing and 'age' new"),
        (X[:, :2], "2 features.*expecting 3"),
        (with_cell(np.nan, float), "column 'âge', row 5"),
    ],
)
def test_new_inputs_must_match_the_fit(new, message):
    for model in EVERY_MODEL:
        with pytest.raises(ValueError, match=message):
            fitted(model, FRAME, t).predict(new)


def state(model):
    return {name: pickle.dumps(copy.deepcopy(value)) for name, value in vars(model).items()}


@pytest.mark.parametrize("fault", [ValueError, KeyboardInterrupt])
@pytest.mark.parametrize("model", [*ALL, *BASES], ids=repr)
def test_a_failed_fit_changes_nothing(model, fault, monkeypatch):
    X, t = data_for(model)
    X.flags.writeable = t.flags.writeable = False
    model, unfitted = fitted(model, X, t), clone(model)
    before = state(model)

    def fail_halfway(self, name, value):
        object.__setattr__(self, name, value)
        if name == "n_features_in_":
            raise fault

    monkeypatch.setattr(type(model), "__setattr__", fail_halfway)
    for target in model, unfitted:
        with pytest.raises(fault):
            target.fit(FRAME, with_label("no"))
    assert state(model) == before
    assert vars(unfitted).keys() == unfitted.get_params(deep=False).keys()


def test_a_fit_that_the_data_defeat_changes_nothing():
    model = prml4.GaussianClassifier().fit(X, t)
    before = model.predict(X)
    with pytest.raises(ValueError, match="singular"):
        model.fit(FRAME.assign(extra=t), np.array(["no", "yes"])[t])
    assert_array_equal(model.predict(X), before)


@pytest.mark.parametrize("model", [*ALL, *BASES], ids=repr)
def test_no_state_survives_a_refit(model):
    X, t = data_for(model)
    earlier = pd.DataFrame(5 * X[::2, :2], columns=["a", "b"])
    used = fitted(model, earlier, np.array(["no", "yes"])[t[::2]])
    (used.transform if model in BASES else used.predict)(earlier)
    assert state(used.fit(X, t)) == state(fitted(model, X, t))


def test_a_refit_forgets_private_results_and_keeps_what_was_set_by_hand():
    class Forgetful(prml4.PolynomialBasis):
        def _fit(self, table):
            assert not hasattr(self, "_terms")
            super()._fit(table)

    basis = Forgetful().fit(X)
    basis.note = basis._note = "mine"
    assert basis.fit(X).note == basis._note == "mine"


def test_labels_that_differ_only_in_case_are_shown():
    with pytest.warns(UserWarning, match="'Yes ', 'yes' differ only in case or spaces"):
        prml4.GaussianClassifier().fit(X, with_label("Yes "))
    with pytest.warns(UserWarning), pytest.raises(ValueError, match="'Yes ', 'no', 'yes'"):
        prml4.LogisticRegression().fit(X, with_label("Yes "))


def test_score_refuses_labels_coded_otherwise_than_in_the_fit():
    with pytest.raises(ValueError, match="as they were coded"):
        prml4.LogisticRegression().fit(X, t).score(X, with_label("no"))


@pytest.mark.parametrize("extra", ["constant", "copy", "sum", "rounded copy"])
@pytest.mark.parametrize(
    "model", [*UNIT_FREE_MODELS, prml4.LogisticRegression(solver="gd")], ids=repr
)
def test_a_column_that_adds_nothing_is_named_and_changes_nothing(model, extra):
    column = {
        "constant": 0.1,
        "copy": X[:, 0],
        "sum": X @ [1, -3, 0.1] + 5,
        "rounded copy": X[:, 1] / 7 + 1e6,
    }
    wider = FRAME.assign(extra=column[extra])
    if extra != "constant" and (isinstance(model, prml4.NaiveBayes) or "diagonal" in repr(model)):
        assert fitted(model, wider, t).n_features_in_ == 4  # counting it twice is what naive means
        return
    with pytest.warns(prml4.RankWarning, match="column 'extra'") as caught:
        fit = fitted(model, wider, t)
    assert caught[0].filename.endswith("samples.py")
    assert_allclose(outputs(fit, wider), outputs(fitted(model, X, t), X), atol=1e-7)


@pytest.mark.parametrize(
    "Model", [prml4.LogisticRegression, prml4.SoftmaxRegression, prml4.LeastSquaresClassifier]
)
def test_nearly_dependent_columns_are_no_false_alarm(Model):
    nearly = np.column_stack([X[:, 0], X[:, 0] + 2.0**-27 * X[:, 1], X[:, 2]])
    assert_allclose(
        outputs(Model().fit(nearly, t), nearly), outputs(Model().fit(X, t), X), atol=1e-6
    )


@pytest.mark.parametrize(
    ("model", "column", "message"),
    [
        (prml4.GaussianClassifier(), t, "pooled.*column 'extra'"),
        (prml4.FisherDiscriminant(), t, "pooled.*column 'extra'"),
        (prml4.GaussianClassifier(), t + X[:, 0], "columns 'größe', 'extra'"),
        (prml4.GaussianClassifier(shared=False), t * X[:, 0] ** 2, "class 0.*column 'extra'"),
        (prml4.NaiveBayes(), 0.1 + t * X[:, 0], "class 0.*column 'extra'"),
    ],
)
def test_a_singular_covariance_names_class_and_columns_and_ridge_mends_it(model, column, message):
    wider = FRAME.assign(extra=column)
    with pytest.raises(ValueError, match=f"{message}.*ridge"):
        model.fit(wider, t)
    assert model.set_params(ridge=1e-3).fit(wider, t).score(wider, t) > 0.8


@pytest.mark.parametrize(
    ("model", "shape", "way_out"),
    [
        (prml4.LogisticRegression(), (4, 20_000), "solver='lbfgs'"),
        (prml4.SoftmaxRegression(), (4, 20_000), "solver='lbfgs'"),
        (prml4.BayesianLogisticRegression(), (4, 20_000), "solver='sgd'"),
        (prml4.BayesianSoftmaxRegression(), (4, 6_000), "solver='sgd'"),
        (prml4.BayesianProbitRegression(inference="sampling"), (4, 2_000), "inference='laplace'"),
        (prml4.LeastSquaresClassifier(), (4, 20_000), "alpha=1.0, solver='lbfgs'"),
        (prml4.GaussianClassifier(), (4, 20_000), "NaiveBayes"),
        (prml4.FisherDiscriminant(), (4, 20_000), "NaiveBayes"),
        (prml4.GaussianBasis(), (20_000, 1), "fewer centers"),
        (prml4.PolynomialBasis(degree=10), (4, 50), "lower degree"),
    ],
    ids=repr,
)
def test_a_fit_too_large_for_memory_is_refused_before_it_allocates(model, shape, way_out):
    X = np.ones(shape)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=f"limit.*{way_out}"):
            model.fit(X, np.arange(len(X)) % 2)
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()


def test_a_gradient_solver_takes_what_newton_refuses():
    X, t = separable(20, 20_000)
    assert prml4.LogisticRegression(alpha=1e4, solver="gd").fit(X, t).score(X, t) == 1
