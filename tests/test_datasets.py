import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import datasets as peer
from sklearn.linear_model import LogisticRegression

from prml4 import datasets

FILES = [
    (datasets.load_iris, "species", (150, 4), 0, "Fisher"),
    (datasets.load_default, "default", (10_000, 3), 0, "simulated"),
    (datasets.load_challenger, "o_ring_failure", (23, 1), 0, "Dalal"),
    (datasets.load_penguins, "species", (344, 4), 8, "Gorman"),
    (datasets.load_house_votes, "Class", (435, 16), 392, "Schlimmer"),
    (datasets.load_digits, "digit", (1797, 64), 0, "Alpaydin"),
    (datasets.load_federalist, "author", (85, 306), 0, "Mosteller"),
]


@pytest.mark.parametrize(("load", "target", "shape", "n_missing", "credit"), FILES)
def test_a_data_set_is_what_pandas_reads_and_is_credited(load, target, shape, n_missing, credit):
    data = load()
    table = pd.read_csv(data.path, true_values=["y"], false_values=["n"])
    if "student" in table:
        table["student"] = table["student"] == "Yes"
    assert (data.X.shape, data.X.dtype, np.isnan(data.X).sum()) == (shape, float, n_missing)
    assert_allclose(data.X, table[data.feature_names].astype(float), rtol=1e-12)
    assert data.y.tolist() == table[target].tolist()
    assert credit in data.description
    assert f"{data.path.name} ({shape[0]:,} rows)" in data.path.with_name("NOTICE").read_text()


def test_iris_and_digits_agree_with_scikit_learn():
    assert_array_equal(datasets.load_iris().X, peer.load_iris().data)
    assert_array_equal(datasets.load_digits().X, peer.load_digits().data)
    assert_array_equal(datasets.load_digits().y, peer.load_digits().target)


def test_the_federalist_papers_are_in_order_and_hold_word_counts_alone():
    data = datasets.load_federalist()
    table = pd.read_csv(data.path)
    assert table["paper"].tolist() == list(range(1, 86))
    assert (np.flatnonzero(data.y == "disputed") + 1).tolist() == [*range(49, 59), 62, 63]
    assert [np.sum(data.y == author) for author in ("Hamilton", "Madison")] == [51, 14]
    assert set(table) - set(data.feature_names) == {"paper", "author", "n_words"}
    assert (data.X.sum(axis=1) < table["n_words"]).all()


def test_columns_come_in_the_order_asked():
    data = datasets.load_default()
    assert data.feature_names == ["balance", "income", "student"]
    assert_array_equal(data.columns("student", "balance"), data.X[:, [2, 0]])
    assert data.columns("income").shape == (10_000, 1)
    with pytest.raises(ValueError, match="No column 'Income'.*'income'"):
        data.columns("Income")


def test_changing_a_data_set_does_not_change_the_next():
    datasets.load_iris().X[:] = 0
    assert datasets.load_iris().X[0, 0] == 5.1


TILTED = [[2.0, -0.9], [-0.9, 0.5]]


@pytest.mark.parametrize(
    ("given", "expected"),
    [(0.25, [np.eye(2) / 4] * 2), (TILTED, [TILTED] * 2), ([np.eye(2), TILTED],) * 2],
)
def test_gaussian_classes_have_the_moments_asked_for(given, expected):
    means = [[0, 1], [5, -2]]
    X, y = datasets.make_gaussian_classes(means, given, [40_000, 60_000])
    assert np.bincount(y).tolist() == [40_000, 60_000]
    for k in range(2):
        assert_allclose(X[y == k].mean(axis=0), means[k], atol=0.03)
        assert_allclose(np.cov(X[y == k].T), expected[k], atol=0.05)


def test_arcs_are_half_circles_plus_noise():
    X, y = datasets.make_arcs(4000, noise=0)
    assert np.bincount(y).tolist() == [2000, 2000]
    for offsets in (X[y == 0] + [0.5, 0.25], [0.5, 0.25] - X[y == 1]):
        assert_allclose(np.hypot(*offsets.T), 1)
        assert offsets[:, 1].min() >= 0
    assert_allclose((datasets.make_arcs(4000, noise=0.3)[0] - X).std(axis=0), 0.3, rtol=0.05)


def test_a_logistic_fit_recovers_the_weights_of_logistic_data():
    fit = LogisticRegression().fit(*datasets.make_logistic([-1, 2, -0.5], 50_000))
    assert_allclose([*fit.intercept_, *fit.coef_[0]], [-1, 2, -0.5], atol=0.06)


@pytest.mark.parametrize(
    "draw",
    [
        lambda **seed: datasets.make_gaussian_classes([[0], [1]], 1, 5, **seed),
        datasets.make_arcs,
        lambda **seed: datasets.make_logistic([0, 1], **seed),
        lambda **seed: datasets.train_test_split(np.arange(40), np.arange(40) % 2, **seed),
    ],
)
def test_the_seed_decides_the_draw(draw):
    assert_array_equal(draw()[0], draw()[0])
    assert_array_equal(draw(random_state=3)[0], draw(random_state=np.random.default_rng(3))[0])
    assert not np.array_equal(draw()[0], draw(random_state=3)[0])


def test_a_split_keeps_every_row_with_its_label_and_each_class_in_proportion():
    y = np.repeat(["a", "b", "c"], [80, 12, 8])
    train, test, y_train, y_test = datasets.train_test_split(np.arange(100), pd.Series(y))
    assert sorted([*train, *test]) == list(range(100))
    assert_array_equal(y[train], y_train)
    assert_array_equal(y[test], y_test)
    assert np.unique(y_test, return_counts=True)[1].tolist() == [20, 3, 2]
    assert y_train.tolist() != sorted(y_train)


COLUMNS = {"row": list(range(12)), "town": ["north", None, "south"] * 4, "kind": list("ab") * 6}
POLARS = pl.DataFrame(COLUMNS).with_columns(pl.col("kind").cast(pl.Categorical))
TABLES = {
    "pandas": pd.DataFrame(COLUMNS, index=range(50, 38, -1)).astype({"kind": "category"}),
    "polars": POLARS,
    "Arrow": pa.table(COLUMNS),
    "Arrow's batch": pa.RecordBatch.from_pydict(COLUMNS),
    "Arrow from polars": pa.table(POLARS),
}
ROWS = datasets.train_test_split(np.arange(12), COLUMNS["kind"])[:2]


@pytest.mark.parametrize("name", TABLES)
def test_a_split_keeps_a_tables_kind_names_and_types(name):
    table = TABLES[name]
    parts = datasets.train_test_split(table, table["kind"])
    for rows, X, y in zip(ROWS, parts[:2], parts[2:], strict=True):
        assert (type(X), type(y)) == (type(table), type(table["kind"]))
        if name == "pandas":
            assert X.equals(table.iloc[rows]) and y.equals(X["kind"])
        else:
            assert X.schema == table.schema
            assert pa.table(X).to_pydict() == {k: [v[n] for n in rows] for k, v in COLUMNS.items()}
            assert_array_equal(y, X["kind"])


@pytest.mark.parametrize(
    "container", [np.array, np.ma.array, np.ndarray.tolist, sparse.csr_array, sparse.csr_matrix]
)
def test_a_split_keeps_other_containers(container):
    numbers, y = np.arange(24).reshape(12, 2), pd.DataFrame({"kind": COLUMNS["kind"]})
    train, _, y_train, _ = datasets.train_test_split(container(numbers), y)
    assert type(train) is type(container(numbers))
    assert_array_equal(train.toarray() if sparse.issparse(train) else train, numbers[ROWS[0]])
    assert y_train.equals(y.iloc[ROWS[0]])


def split(y, **options):
    return datasets.train_test_split(np.zeros((4, 1)), y, **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: datasets.make_gaussian_classes([0, 1], 1, 5), "one row per class"),
        (lambda: datasets.make_gaussian_classes([[0], [1]], 1, [5]), "counts"),
        (lambda: datasets.make_gaussian_classes([[0], [1]], 1, 2.5), "counts"),
        (lambda: datasets.make_gaussian_classes([[0, 0]], [1, 1], 5), r"\(2, 2\)"),
        (lambda: datasets.make_gaussian_classes([[0, 0]], [[1, 2], [2, 1]], 5), "definite"),
        (lambda: datasets.make_gaussian_classes([[0, 0]], [[1, 2], [0, 1]], 5), "symmetric"),
        (lambda: datasets.make_arcs(noise=-1), "noise"),
        (lambda: datasets.make_logistic([1]), "a bias, then"),
        (lambda: split([0, 1]), "one label per row"),
        (lambda: split([0, 0, 1, 1], test_size=2), "test_size"),
        (lambda: split([0, 0, 0, 1]), "Class 1 has too few rows"),
        (lambda: split([0, 0, 0, np.nan]), "missing label"),
        (lambda: split(pd.Series(["a", "a", "a", None], dtype="string")), "missing label"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
