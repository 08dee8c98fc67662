"""Every kind of table is read as the same numbers, with its names and each column's precision."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import prml4
from prml4._input import Accepts, read_cells, read_table, read_training

DOUBLE, SINGLE, HALF = 2.0**-49, 2.0**-23, 2.0**-10
COLUMNS = {
    "time": 1.7e9 + np.arange(4.0),
    "mass": np.float32([1, 2, np.nan, 4]),
    "span": np.float16([3, 1, 2, 0]),
    "legs": np.array([2, 4, 4, 6]),
}
FRAME = pd.DataFrame(COLUMNS)
KINDS = {
    "pandas": lambda frame: frame,
    "nullable": lambda frame: frame.astype({"mass": "Float32", "legs": "Int64"}),
    "arrow": lambda frame: pytest.importorskip("pyarrow").table(frame),
    "arrow in pandas": lambda frame: KINDS["arrow"](frame).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": lambda frame: pytest.importorskip("polars").from_arrow(KINDS["arrow"](frame)),
}
each_kind = pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)


@each_kind
def test_each_column_keeps_its_name_and_its_own_precision(kind):
    table = read_table(kind(FRAME), Accepts(missing=True))
    assert table.names == list(COLUMNS)
    assert table.resolution.tolist() == [DOUBLE, SINGLE, HALF, DOUBLE]
    assert_array_equal(table.X, np.column_stack(list(COLUMNS.values())))
    with pytest.raises(ValueError, match=r"NaN\) in column 'mass', row 2"):
        read_table(kind(FRAME))


@pytest.mark.parametrize("make", [np.array, np.ma.array, pd.DataFrame, sparse.csr_matrix])
def test_a_table_of_one_dtype_has_that_precision(make):
    table = read_table(make(np.eye(2, dtype=np.float32)), Accepts(sparse=True))
    assert table.resolution.tolist() == [SINGLE, SINGLE]


@pytest.mark.parametrize("Model", [prml4.LogisticRegression, prml4.NaiveBayes])
def test_a_float32_column_takes_no_digits_from_a_timestamp_beside_it(Model):
    rng = np.random.default_rng(0)
    seconds = rng.uniform(0, 300, 200)
    y = seconds + 30 * rng.logistic(size=200) > 150
    X = pd.DataFrame({"time": 1.7e9 + seconds, "v": np.float32(rng.normal(size=200))})
    assert Model().fit(X, y).score(X, y) == Model().fit(X.astype(float), y).score(X, y) > 0.8


@each_kind
def test_text_is_at_hand_until_it_is_recoded(kind):
    cells = read_cells(kind(FRAME.assign(coat=pd.Categorical(["fur", None, "down", "fur"]))))
    assert cells.columns[4][[0, 2]].tolist() == ["fur", "down"]
    assert pd.isna(cells.columns[4][1])
    with pytest.raises(ValueError, match="text in column 'coat', row 0"):
        read_table(cells)
    table = read_table(cells.recoded({4: np.arange(4)}), Accepts(missing=True))
    assert table.X[:, 4].tolist() == [0, 1, 2, 3] and not table.categorical


@pytest.mark.parametrize("kind", ["pandas", "arrow"])
def test_categories_with_numbers_for_names_are_not_fitted_as_quantities_in_silence(kind):
    X = KINDS[kind](pd.DataFrame({"region": pd.Categorical([3, 17, 40] * 4)}))
    with pytest.warns(UserWarning, match="categories in column 'region'.*OneHotEncoder"):
        prml4.LogisticRegression().fit(X, [0, 1] * 6)


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil", "dok", "dia", "bsr"])
def test_sparse_input_stays_sparse(form):
    dense = np.array([[0, 2], [0, 0], [1, 3]])
    data = read_training(
        sparse.coo_matrix(dense).asformat(form), [0, 0, 1], [1, 0, 1], Accepts(sparse=True)
    )
    assert data.X.format == "csr" and data.X.dtype == float
    assert_array_equal(data.X.toarray(), dense[[0, 2]])


def test_repeated_entries_are_summed_in_a_copy():
    X = sparse.csr_array(([1.0, 5.0, 2.0], [1, 0, 1], [0, 3]))
    assert sorted(read_table(X, Accepts(sparse=True)).X.data) == [3, 5]
    assert (X.data.tolist(), X.indices.tolist(), X.indptr.tolist()) == (
        [1, 5, 2],
        [1, 0, 1],
        [0, 3],
    )


@pytest.mark.parametrize("value", [np.nan, np.inf, -1.0])
def test_a_bad_cell_is_named_in_a_table_too_large_to_make_dense(value):
    X = sparse.coo_array(([1, value], ([0, 70_000], [5, 9])), shape=(10**5, 10**6))
    with pytest.raises(ValueError, match="in column 9, row 70000"):
        read_table(X, Accepts(True, True)).refuse_where(lambda x: x < 0, "", np.array([5, 9]))


def test_sparse_input_is_refused_with_the_remedy_given():
    with pytest.raises(TypeError, match="Sparse input is not supported. Do this."):
        read_table(sparse.eye(2), Accepts(sparse_remedy="Do this."))
