"""Whatever holds a column, its values arrive unchanged, or are refused for what they are."""

import datetime

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import prml4
from prml4 import LogisticRegression, NaiveBayes, datasets, metrics
from prml4._input import as_array

pa, pl = pytest.importorskip("pyarrow"), pytest.importorskip("polars")

X, t = datasets.make_logistic([0, 2], 60)
WORDS = np.array(["left", "stayed"])[t].tolist()
IDS = [900_100_200_300_400_000 + n % 3 for n in range(60)]
THIRDS = np.arange(60) % 3


def arrow_categories(values):
    return pa.array(values).dictionary_encode()


COLUMNS = {
    "list": list,
    "objects": lambda values: np.array(values, dtype=object),
    "masked": lambda values: np.ma.array(
        [values[0] if v is None else v for v in values], mask=[v is None for v in values]
    ),
    "pandas": lambda values: pd.Series(pd.array(values)),
    "pandas categories": lambda values: pd.Series(pd.array(values)).astype("category"),
    "Arrow": pa.array,
    "Arrow categories": arrow_categories,
    "chunks of categories": lambda values: pa.chunked_array([arrow_categories(values)]),
    "Arrow categories in pandas": lambda values: pd.Series(
        pd.arrays.ArrowExtensionArray(arrow_categories(values))
    ),
    "polars": pl.Series,
}
each_column = pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)


def holed(values):
    return [None if n == 7 else value for n, value in enumerate(values)]


def table_of(column):
    """The column in its own library's table, beside one of fractions."""
    columns = {"shop": column, "x": X[:, 0]}
    if isinstance(column, pd.Series):
        return pd.DataFrame(columns)
    if isinstance(column, pl.Series):
        return pl.DataFrame(columns)
    if isinstance(column, pa.Array | pa.ChunkedArray):
        return pa.table(columns)
    cells = column if isinstance(column, list) else column.tolist()
    return list(zip(cells, X[:, 0], strict=True))


@each_column
@pytest.mark.parametrize("labels", [WORDS, t.tolist()], ids=["text", "numbers"])
@pytest.mark.parametrize(
    "use",
    [
        lambda y: LogisticRegression().fit(X, y),
        lambda y: prml4.OneVsOne().fit(X, y),
        lambda y: prml4.BayesianLogisticRegression(alpha=1.0).partial_fit(X, y),
        lambda y: LogisticRegression().fit(X, t).score(X, y),
        lambda y: metrics.confusion_matrix(y, t),
        lambda y: metrics.confusion_matrix(t, y),
        lambda y: metrics.roc_auc(y, X[:, 0]),
        lambda y: metrics.mean_log_probability(y, np.log(np.full((60, 2), 0.5))),
        lambda y: datasets.train_test_split(X, y),
    ],
)
def test_a_missing_label_is_never_given_a_class(use, labels, column):
    with pytest.raises(ValueError, match="missing label.* row 7"):
        use(column(holed(labels)))


def test_a_missing_label_is_seen_in_a_table_of_one_column():
    y = pa.table({"y": arrow_categories(holed(WORDS))})
    with pytest.warns(UserWarning, match="column-vector"), pytest.raises(ValueError, match="row 7"):
        LogisticRegression().fit(X, y)


@each_column
def test_a_missing_number_is_never_given_a_value(column):
    numbers = column(holed((1 + THIRDS).tolist()))
    with pytest.raises(ValueError, match="sample_weight has NaN .* 7"):
        LogisticRegression().fit(X, t, numbers)
    with pytest.raises(ValueError, match="scores has .* NaN in row 7"):
        metrics.roc_auc(t, numbers)
    with pytest.raises(ValueError, match="missing value.* row 7"):
        LogisticRegression().fit(table_of(numbers), t)


@each_column
@pytest.mark.parametrize("ids", [IDS, holed(IDS)], ids=["whole", "holed"])
def test_long_ids_stay_apart_as_categories(ids, column):
    table = table_of(column(ids))
    model = NaiveBayes(features=["categorical", "gaussian"], missing="marginalize")
    assert model.fit(table, THIRDS).categories_[0].tolist() == IDS[:3]
    assert np.delete(model.predict(table) == THIRDS, 7).all()
    assert set(model.sample(50, random_state=0)[0][:, 0]) == set(IDS)


@each_column
def test_long_ids_stay_apart_as_labels_and_as_scores(column):
    assert prml4.GaussianClassifier().fit(X, column(IDS)).classes_.tolist() == IDS[:3]
    assert metrics.roc_auc(THIRDS == 2, column(IDS)) == 1


def test_long_ids_that_came_as_floats_are_refused():
    with pytest.raises(ValueError, match="column 'shop'.*may have merged"):
        NaiveBayes(features="categorical").fit(pd.DataFrame({"shop": IDS}, dtype=float), THIRDS)


@pytest.mark.skipif(np.__version__ < "2", reason="NumPy 2 brought StringDType")
def test_numpys_strings_are_text_and_may_be_missing():
    text = np.dtypes.StringDType(na_object=None)
    rows, y = np.array(holed(WORDS), text)[:, None], np.array(WORDS, text)
    model = NaiveBayes(features="categorical", missing="marginalize").fit(rows, y)
    assert model.categories_[0].tolist() == model.classes_.tolist() == ["left", "stayed"]
    with pytest.raises(ValueError, match="missing label.* row 7"):
        model.score(rows, rows[:, 0])


VECTORS = np.ones((60, 3))
DAYS = pd.date_range("2020-01-01", periods=60)
ODD_COLUMNS = [
    (pd.Series(list(VECTORS)), "several values"),
    (pl.Series(VECTORS), "several values"),
    (pl.Series(VECTORS.tolist()), "several values"),
    (pa.array(VECTORS.tolist()), "several values"),
    (pa.array([{"a": 1}] * 60), "several values"),
    (pd.Series(DAYS.as_unit("ns")), "dates or times"),
    (pd.Series(DAYS.tz_localize("UTC")), "dates or times"),
    (pd.Series(DAYS.to_period("D")), "dates or times"),
    (pd.Series(DAYS - DAYS[0]), "dates or times"),
    (pl.Series(DAYS.tz_localize("UTC")), "dates or times"),
    (pa.array([datetime.date(2020, 1, 1)] * 60), "dates or times"),
    ([np.timedelta64(n, "D") for n in range(60)], "dates or times"),
    (pd.Series(pd.cut(X[:, 0], 3)), "Interval"),
]


@pytest.mark.parametrize(("column", "kind"), ODD_COLUMNS)
def test_a_cell_that_is_no_number_is_called_what_it_is(column, kind):
    with pytest.raises((TypeError, ValueError), match=f"{kind}.* in column ('shop'|0), row 0"):
        LogisticRegression().fit(table_of(column), t)
    with pytest.raises(ValueError, match=f"sample_weight .*({kind}|shape)"):
        LogisticRegression().fit(X, t, column)
    with pytest.raises(ValueError, match="Unknown label type|one value a row|y has shape"):
        LogisticRegression().fit(X, column)


def test_a_vector_is_no_category():
    with pytest.raises(ValueError, match="'shop' of X must have one value a row"):
        NaiveBayes(features={"shop": "categorical"}).fit(table_of(pd.Series(list(VECTORS))), t)


@pytest.mark.parametrize("model", [LogisticRegression(), prml4.OneVsRest(), prml4.GaussianBasis()])
@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"x": X[:, 0]}, "of type dict"),
        ("table.csv", "of type str"),
        (iter(X), "of type .*iterator"),
        (datasets.load_iris(), "of type Dataset"),
        (pl.LazyFrame({"x": X[:, 0]}), "of type LazyFrame"),
        (np.rec.fromarrays([X[:, 0]], names="x"), "structured array"),
        ([{"x": x} for x in X[:, 0]], "one dict for each row"),
        (pd.Series(list(VECTORS)), "one ndarray for each row"),
    ],
)
def test_a_container_that_is_no_table_is_called_what_it_is(table, message, model):
    with pytest.raises(ValueError, match=message):
        model.fit(table, t)


@pytest.mark.parametrize(("dtype", "value"), [(bool, True), (np.uint8, 200), (np.int64, 3)])
@pytest.mark.parametrize(
    "model", [NaiveBayes(features="multinomial"), LogisticRegression(solver="lbfgs", alpha=1.0)]
)
def test_a_sparse_table_means_what_toarray_shows(model, dtype, value):
    columns = np.random.default_rng(0).integers(0, 4, 180)  # some twice in a row
    table = sparse.csr_matrix((np.full(180, value, dtype), columns, np.arange(0, 181, 3)))
    dense = table.toarray()
    expected = model.fit(dense, t).predict_proba(dense)
    assert_allclose(model.fit(table, t).predict_proba(table), expected, atol=1e-5)


def test_a_split_changes_no_value():
    rows = [[word, number] for word, number in zip(WORDS, IDS, strict=True)]
    for table in rows, pa.table({"shop": IDS, "x": X[:, 0]}).select(["x", "shop"]):
        assert set(as_array(datasets.train_test_split(table, t)[0], "X")[:, 1]) == set(IDS)


def test_decisions_keep_the_types_of_their_classes():
    decided = metrics.minimum_loss_decisions(np.eye(2), 1 - np.eye(2), [1, "other"])
    assert_array_equal(decided, np.array([1, "other"], dtype=object))


@pytest.mark.parametrize(
    "call",
    [
        lambda n: prml4.GaussianClassifier().fit(X, t).sample(n),
        lambda n: NaiveBayes().fit(X, t).sample(n),
        lambda n: prml4.laplace_approximation(lambda z: -(z**2), 1.0).sample(n),
        lambda n: datasets.make_arcs(n),
        lambda n: datasets.make_logistic([0, 1], n),
        lambda n: datasets.make_gaussian_classes([[0], [1]], 1, n),
        lambda n: metrics.reliability_curve([0, 1], [0.1, 0.9], n),
        lambda n: metrics.confusion_matrix(np.arange(10**5), np.arange(10**5)),
    ],
)
def test_a_count_that_would_exhaust_memory_is_refused(call):
    with pytest.raises(ValueError, match="limit|from 1 to"):
        call(10**12)


@pytest.mark.parametrize("kind", [pl.Categorical, pl.Enum(["s", "n", "b", "a"])])
def test_categories_that_reach_arrow_from_polars_keep_their_values_and_gaps(kind):
    columns = {"island": ["n", "n", "s", None, "s"], "kind": list("aabbb")}
    table = pa.table(pl.DataFrame(columns).cast(kind))
    model = prml4.NaiveBayes(features="categorical", missing="marginalize")
    model.fit(table.select(["island"]), table["kind"])
    assert (model.classes_.tolist(), model.categories_[0].tolist()) == (["a", "b"], ["n", "s"])
    assert model.category_probabilities_[0].tolist() == [[0.75, 0.25], [0.25, 0.75]]
