"""Following a message's advice, as it is written, ends the matter. Any warning fails a test."""

import ast
import io
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from samples import overlapping
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import prml4
from prml4 import GaussianClassifier, LogisticRegression, NaiveBayes, datasets

X, t = overlapping(120)
TABLE = pd.DataFrame(
    {"x": X[:, 0], "town": np.resize(["a", "b", "c"], 120), "job": np.resize(list("ppqq"), 120)}
)


def refusal(model, X, y=t):
    with pytest.raises((TypeError, ValueError, UserWarning)) as caught:
        model.fit(X, y)
    return str(caught.value)


def advised(message, start, **names):
    """The value of the call in the message that starts with these words."""
    text = message[message.index(start) :]
    for end in re.finditer(r"\)", text):
        try:
            ast.parse(text[: end.end()])
        except SyntaxError:
            continue
        return eval(text[: end.end()], {**vars(prml4), "pandas": pd, "numpy": np, **names})
    raise AssertionError(f"No whole call in {text!r}")


def advised_pipeline(message, model):
    tools = make_pipeline, make_column_transformer, OneHotEncoder
    return advised(message, "make_pipeline(", model=model, **{f.__name__: f for f in tools})


CONTAINERS = {
    "pandas": lambda table: table,
    "pandas with numbered columns": lambda table: table.set_axis([5, 0, 1], axis=1),
    "polars": lambda table: pl.DataFrame(table.to_dict("list")),
    "Arrow": lambda table: pa.table(table.to_dict("list")),
    "Arrow, as advised": lambda table: pa.table(table.to_dict("list")).to_pandas(),
    "array": lambda table: table.to_numpy(),
    "list": lambda table: table.to_numpy().tolist(),
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_the_advice_for_text_gives_one_new_row_its_right_probability(container):
    def coded_by_hand(table):
        return np.c_[table["x"], table["town"] == "b", table["town"] == "c", table["job"] == "q"]

    new, convert = pd.DataFrame({"x": [0.3], "town": ["c"], "job": ["q"]}), CONTAINERS[container]
    right = LogisticRegression().fit(coded_by_hand(TABLE), t).predict_proba(coded_by_hand(new))
    message = refusal(LogisticRegression(), convert(TABLE))
    if container == "Arrow":
        assert "Arrow table as X.to_pandas()" in message
        convert = CONTAINERS["Arrow, as advised"]
    pipeline = advised_pipeline(message, LogisticRegression()).fit(convert(TABLE), t)
    np.testing.assert_allclose(pipeline.predict_proba(convert(new)), right)
    with pytest.raises(ValueError, match="unknown categories"):
        pipeline.predict(convert(new.assign(town="z")))


@pytest.mark.parametrize("model", [LogisticRegression(), GaussianClassifier(), NaiveBayes()])
def test_text_columns(model):
    message = refusal(model, TABLE)
    assert advised_pipeline(message, model).fit(TABLE, t)[-1].n_features_in_ == 4
    assert list(advised(message, "NaiveBayes(").fit(TABLE, t).categories_) == [1, 2]


def test_text_in_a_list_of_rows():
    rows = TABLE.to_numpy().tolist()
    model = advised(refusal(NaiveBayes(), rows), "NaiveBayes(")
    assert list(model.fit(rows, t).categories_) == [1, 2]


def test_numbers_that_were_read_as_text_are_not_called_categories():
    text = "x\n" + "\n".join(f"{x:.3f}".replace(".", ",") for x in X[:, 0])
    message = refusal(LogisticRegression(), pd.read_csv(io.StringIO(text), sep=";"))
    assert "decimal=" in message and "OneHotEncoder" not in message
    assert LogisticRegression().fit(pd.read_csv(io.StringIO(text), sep=";", decimal=","), t)


def test_categories_with_numbers_for_names():
    table = pd.DataFrame({"region": pd.Categorical(np.resize([3, 17, 40], 120))})
    pipeline = advised_pipeline(refusal(LogisticRegression(), table), LogisticRegression())
    assert pipeline.fit(table, t)[-1].n_features_in_ == 2
    table["job"] = TABLE["job"]
    pipeline = advised_pipeline(refusal(LogisticRegression(), table), LogisticRegression())
    assert pipeline.fit(table, t)[-1].n_features_in_ == 3


@pytest.mark.parametrize("model", [LogisticRegression(), GaussianClassifier(missing="marginalize")])
def test_a_missing_value(model):
    holed = np.where(np.eye(120, 3), np.nan, X)
    assert advised(refusal(model, holed), "NaiveBayes(").fit(holed, t).score(holed, t) > 0.6


@pytest.mark.parametrize("container", [list, np.array, pd.Series])
def test_one_column_given_as_a_vector(container):
    x = container(X[:, 0])
    assert "numpy.array(X).reshape(-1, 1)" in refusal(LogisticRegression(), x)
    assert LogisticRegression().fit(np.array(x).reshape(-1, 1), t).n_features_in_ == 1


@pytest.mark.parametrize(
    "rows", [TABLE[["x"]].to_dict("records"), pd.Series(list(X)), TABLE[["x"]].to_records(False)]
)
def test_rows_that_are_no_table_yet(rows):
    table = advised(refusal(LogisticRegression(), rows), "pandas.DataFrame", X=rows)
    assert LogisticRegression().fit(table, t).converged_


def test_more_than_two_classes():
    X, t = overlapping(K=3)
    wrapper = advised(refusal(LogisticRegression(alpha=2.0), X, t), "OneVsRest(")
    assert [model.alpha for model in wrapper.fit(X, t).estimators_] == [2.0] * 3


def test_labels_that_differ_in_case_or_spaces():
    y = pd.Series(np.array(["Not sold", "sold"])[t])
    y[:2] = "not  sold", "Sold "
    assert "str.lower() and str.replace(' ', '')" in refusal(GaussianClassifier(), X, y)
    assert len(GaussianClassifier().fit(X, y.str.lower().str.replace(" ", "")).classes_) == 2


def test_sparse_counts():
    counts = sparse.csr_array(np.floor(np.abs(X)))
    assert "features='multinomial' for counts" in refusal(NaiveBayes(), counts)
    assert NaiveBayes(features="multinomial").fit(counts, t).n_features_in_ == 3
    assert "pass X > 0" in refusal(NaiveBayes(features="bernoulli"), counts)
    assert NaiveBayes(features="bernoulli").fit(counts > 0, t).n_features_in_ == 3


def test_too_many_columns_for_least_squares():
    wide = np.random.default_rng(0).normal(size=(8, 10_001))
    model = advised(refusal(prml4.LeastSquaresClassifier(), wide, t[:8]), "SoftmaxRegression(")
    assert model.fit(wide, t[:8]).converged_


def test_an_unseen_category():
    model = NaiveBayes(features="categorical").fit(TABLE[["town", "job"]], t)
    with pytest.raises(ValueError, match="make it NaN and set missing='marginalize'"):
        model.predict([["z", "p"]])
    assert len(model.set_params(missing="marginalize").predict([[np.nan, "p"]])) == 1


@pytest.mark.parametrize("model", [GaussianClassifier(shared=False), NaiveBayes()])
def test_pixels_that_are_constant_in_a_class(model):
    digits = datasets.load_digits()
    assert "Set or raise ridge" in refusal(model, digits.X, digits.y)
    assert model.set_params(ridge=0.1).fit(digits.X, digits.y).score(digits.X, digits.y) > 0.9


def test_a_class_of_one_row():
    y = np.append(2, t[1:])
    model = GaussianClassifier(shared=False, unbiased=True)
    assert "unbiased=False and a ridge" in refusal(model, X, y)
    assert len(model.set_params(unbiased=False, ridge=0.1).fit(X, y).classes_) == 3


def test_classes_too_far_apart_for_fisher():
    X, t = overlapping(K=3)
    X[t == 2, 0] += 1e12
    message = refusal(prml4.FisherDiscriminant(), X, t)
    assert "n_components=1, or use GaussianClassifier" in message
    for model in prml4.FisherDiscriminant(n_components=1), GaussianClassifier():
        assert (model.fit(X, t).predict(X[t == 2]) == 2).all()
