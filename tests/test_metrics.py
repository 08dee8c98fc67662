import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import log_softmax
from sklearn import metrics as peer
from sklearn.calibration import calibration_curve

from prml4 import metrics


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def scored(rng):
    """Labels, and probabilities with many ties."""
    p = rng.integers(0, 17, 500) / 16
    return np.where(rng.random(500) < p, "yes", "no"), p


@pytest.mark.parametrize("names", [["b", "a", "c"], [-1, 7, 3], [True, False], [2.0, 1.0]])
@pytest.mark.parametrize("container", [list, np.array, pd.Series, pd.Categorical, pd.array])
def test_confusion_matrix_agrees_with_scikit_learn(rng, names, container):
    y, predicted = rng.choice(names, (2, 100))
    ours = metrics.confusion_matrix(container(y), container(predicted))
    assert_array_equal(ours.counts, peer.confusion_matrix(y, predicted))
    assert ours.classes == sorted(names)


def test_confusion_matrix_follows_the_classes_given():
    ours = metrics.confusion_matrix(["a", "a", "b"], ["a", "b", "b"], ["b", "z", "a"])
    assert ours.counts.tolist() == [[1, 0, 0], [0, 0, 0], [1, 0, 1]]


def test_confusion_matrix_reads_as_text_and_as_escaped_html():
    ours = metrics.confusion_matrix(["<b>"] * 1000 + ["a"], ["a"] * 1001)
    assert str(ours).splitlines() == [
        "      predicted",
        "true  <b>     a",
        "<b>     0  1000",
        "a       0     1",
    ]
    html = ours._repr_html_()
    assert "<b>" not in html
    assert '<th scope="row">&lt;b&gt;</th><td>0</td><td>1000</td>' in html
    assert ">predicted<" in html and ">true<" in html


@pytest.mark.parametrize("positive", [None, "no"])
def test_roc_agrees_with_scikit_learn_under_ties(scored, positive):
    y, p = scored
    t = y == (positive or "yes")
    ours = metrics.roc_curve(y, p, positive=positive)
    assert_allclose(ours, peer.roc_curve(t, p, drop_intermediate=False))
    assert_allclose(metrics.roc_auc(y, p, positive=positive), peer.roc_auc_score(t, p))


def test_auc_is_the_share_of_pairs_in_the_right_order(scored):
    y, p = scored
    gaps = p[y == "yes", None] - p[y == "no"]
    assert_allclose(metrics.roc_auc(y, p), np.mean((np.sign(gaps) + 1) / 2))
    assert metrics.roc_auc(y, np.zeros(len(y))) == 0.5
    assert metrics.roc_auc([0, 0, 1, 1], [-np.inf, np.inf, np.inf, np.inf]) == 0.75


def test_mean_log_probability_is_minus_the_log_loss(rng):
    y, log_p = rng.choice(["a", "b", "c"], 50), log_softmax(rng.normal(size=(50, 3)), axis=1)
    expected = -peer.log_loss(y, np.exp(log_p))
    assert_allclose(metrics.mean_log_probability(y, log_p), expected)
    assert_allclose(metrics.mean_log_probability(y, log_p[:, ::-1], ["c", "b", "a"]), expected)


@pytest.mark.parametrize("tail", [-5000.0, -np.inf])
def test_mean_log_probability_does_not_clip(tail):
    assert metrics.mean_log_probability([1], [[0, tail]], [0, 1]) == tail
    assert metrics.mean_log_probability([0], [[0, tail]], [0, 1]) == 0


@pytest.mark.parametrize("n_bins", [1, 4, 64])
def test_reliability_agrees_with_scikit_learn_on_edges_and_empty_bins(scored, n_bins):
    y, p = scored
    ours = metrics.reliability_curve(y, p, n_bins)
    theirs = calibration_curve(y == "yes", p, n_bins=n_bins, strategy="uniform")
    assert_allclose((ours.observed, ours.predicted), theirs)
    assert_allclose(ours.counts @ ours.observed, np.sum(y == "yes"))


def test_no_decision_has_less_expected_loss(rng):
    p, loss = rng.dirichlet(np.ones(4), 50), rng.random((4, 4)) * (1 - np.eye(4))
    for row, decision in zip(p, metrics.minimum_loss_decisions(p, loss), strict=True):
        risks = [sum(row[k] * loss[k, j] for k in range(4)) for j in range(4)]
        assert risks[decision] == min(risks)


def test_a_miss_that_costs_four_false_alarms_moves_the_threshold_to_a_fifth():
    p = [[0.81, 0.19], [0.79, 0.21]]
    decisions = metrics.minimum_loss_decisions(p, [[0, 1], [4, 0]], ["No", "Yes"])
    assert decisions.tolist() == ["No", "Yes"]


@pytest.mark.parametrize(
    ("threshold", "expected"), [(0.4, [0, 1, 0]), (0.75, [None, None, 0]), (1, [None] * 3)]
)
def test_rejection_is_at_or_below_the_threshold(threshold, expected):
    decisions = metrics.reject_decisions([[0.5, 0.5], [0.25, 0.75], [1, 0]], threshold)
    assert decisions.tolist() == expected
    assert decisions.mask.tolist() == [label is None for label in expected]


EVEN = [[0.5, 0.5], [0.5, 0.5]]


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("confusion_matrix", ([0, 1], [0]), "2 labels, but predicted has 1"),
        ("confusion_matrix", ([], []), "non-empty"),
        ("confusion_matrix", (["a", np.nan], ["a", "a"]), "missing.*row 1"),
        ("confusion_matrix", (pd.array([1, None]), [1, 1]), "missing.*row 1"),
        ("confusion_matrix", ([0, 1], np.ma.array([0, 1], mask=[0, 1])), "rejected.*row 1"),
        ("confusion_matrix", ([0, 1], ["0", "1"]), "mix the types"),
        ("confusion_matrix", ([0, 1], [0.2, 0.9]), "class labels.*0.2"),
        ("confusion_matrix", ([0, 1], [0, 2], [0, 1]), "Label 2 is not among"),
        ("confusion_matrix", ([0, 1], [0, 1], [0, 1, 1]), "distinct"),
        ("roc_curve", ([1, 1], [0, 1]), "one class"),
        ("roc_curve", ([0, 1, 2], [0, 1, 2]), "3 classes"),
        ("roc_curve", ([0, 1], [0, np.nan]), "NaN in row 1"),
        ("roc_curve", ([0, 1], np.ma.array([0, 9], mask=[0, 1])), "masked value or NaN in row 1"),
        ("roc_curve", ([0, 1], pd.array([0, None])), "NaN in row 1"),
        ("roc_curve", ([0, 1], [0, 1j]), "Complex"),
        ("reliability_curve", ([0, 1], np.ma.array([0, 1], mask=[0, 1])), "masked"),
        ("reject_decisions", (np.ma.array(EVEN, mask=[[0, 0], [0, 1]]), 0.5), "row 1 has nan"),
        ("mean_log_probability", ([0, 1], np.ma.array(np.log(EVEN), mask=np.eye(2))), "row 0"),
        ("minimum_loss_decisions", (EVEN, np.ma.array(EVEN, mask=np.eye(2))), "finite"),
        ("roc_curve", ([0, 1], EVEN), r"\[:, 1\]"),
        ("mean_log_probability", ([0, 1], EVEN), "predict_log_proba"),
        ("mean_log_probability", ([0, 0], np.log(EVEN)), "pass classes"),
        ("mean_log_probability", ([0, 1], [[-1, -1]] * 2), "sums to"),
        ("mean_log_probability", ([0, 1], [[0, np.nan]] * 2), "row 0 has nan"),
        ("reliability_curve", ([0, 1], [0.5, 1.5]), "row 1 has 1.5"),
        ("reliability_curve", ([0, 1], [0, 1], 0), "n_bins"),
        ("minimum_loss_decisions", (EVEN, [0, 1]), "2 x 2"),
        ("minimum_loss_decisions", (EVEN, [[0, np.inf], [1, 0]]), "finite"),
        ("minimum_loss_decisions", ([[-0.5, 1.5]], np.eye(2)), "row 0 has -0.5"),
        ("reject_decisions", ([0.5, 0.5], 0.5), "a column for each class"),
        ("reject_decisions", (EVEN, 80), "threshold"),
        ("reject_decisions", (EVEN, 0.5, [0, 1, 2]), "3 classes"),
    ],
)
def test_bad_input_is_refused_with_its_cause(name, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(metrics, name)(*arguments)


@pytest.mark.parametrize(("positive", "message"), [("a", "one class"), ("b", "one class")])
def test_a_roc_needs_positives_and_negatives(positive, message):
    with pytest.raises(ValueError, match=message):
        metrics.roc_curve(["a", "a"], [0, 1], positive=positive)


@pytest.mark.parametrize(
    ("offset", "dtype"),
    [(17 * 10**17, np.int64), (2**63, np.uint64), (0, np.uint8), (10**30, object)],
)
def test_whole_scores_are_ranked_exactly(offset, dtype):
    scores = np.array([offset + n for n in (0, 2, 1, 3)], dtype)
    assert metrics.roc_auc([0, 1, 0, 1], scores) == 1


def test_a_fold_of_negatives_has_a_reliability_curve():
    curve = metrics.reliability_curve(["no", "no"], [0.05, 0.25], positive="yes")
    assert curve.observed.tolist() == [0, 0]


@pytest.mark.parametrize(("y", "positive"), [(["no", "yes"], "Yes"), (["0", "0"], 1)])
def test_a_misspelt_positive_class_is_refused(y, positive):
    with pytest.raises(ValueError, match="not among the classes"):
        metrics.reliability_curve(y, [0.05, 0.25], positive=positive)


def test_labels_may_be_dates():
    days = pd.Series(np.array(["2020-01-02", "2020-01-01"], "datetime64[ns]"))
    assert metrics.confusion_matrix(days, days).classes == sorted(days)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_a_probability_on_an_edge_goes_to_the_lower_bin_in_every_precision(dtype):
    p = (np.arange(1, 11) / 10).astype(dtype)
    curve = metrics.reliability_curve(np.arange(10) % 2, p)
    assert curve.counts.tolist() == [1] * 10


@pytest.mark.parametrize("threshold", [0.8, np.float64(0.8)])
def test_a_float32_probability_at_the_threshold_is_rejected(threshold):
    p = np.array([[0.8, 0.2], [0.9, 0.1]], dtype=np.float32)
    assert metrics.reject_decisions(p, threshold).tolist() == [None, 0]
