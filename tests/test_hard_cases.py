"""Small hard inputs. The field `why` of each says where its right answer comes from."""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import prml4

CASES = sorted((Path(__file__).parent / "data" / "cases").glob("*.json"))
MODELS = {
    "logistic": prml4.LogisticRegression,
    "probit": prml4.ProbitRegression,
    "softmax": prml4.SoftmaxRegression,
    "bayes_logistic": prml4.BayesianLogisticRegression,
    "lda": prml4.GaussianClassifier,
    "qda": lambda: prml4.GaussianClassifier(shared=False),
    "gaussian_nb": prml4.NaiveBayes,
    "categorical_nb": lambda alpha: prml4.NaiveBayes(features="categorical", smoothing=alpha),
    "least_squares": prml4.LeastSquaresClassifier,
    "fisher": prml4.FisherDiscriminant,
    "perceptron": prml4.Perceptron,
}
WARNINGS = {
    "separation": prml4.SeparationWarning,
    "rank": prml4.RankWarning,
    "not_converged": prml4.ConvergenceWarning,
}
REFUSALS = {
    "singular_covariance": "singular.*ridge",
    "zero_variance": "no variance.*ridge",
    "unseen_category": "column 0.*categories",
    "labels": "continuous",
    "one_class": "only one class",
    "non_finite": "NaN",
    "column_names": "another order",
    "weights": "negative",
}
METHODS = {"proba": "predict_proba", "log_proba": "predict_log_proba"}


def table(rows, columns):
    X = np.array(rows, dtype=float)
    return X if columns is None else pd.DataFrame(X, columns=columns)


def answers(case):
    """Fit, and pair each of our results with the right one."""
    options, expected = dict(case["options"]), case["expected"]
    X = table(case["X"], options.pop("columns", None))
    test_columns, counts = options.pop("test_columns", None), options.pop("sample_weight", None)
    model = MODELS[case["model"]](**options)
    model.fit(X, case["t"], **({} if counts is None else {"sample_weight": counts}))
    check = expected.get("check")
    if check is None:
        return []
    if check == "direction":
        w = model.directions_[:, 0]
        return [(w * np.sign(w @ expected[check]), expected[check])]
    X_test = table(case["X_test"], test_columns)
    if check == "finite":
        return [(model.predict_proba(X_test).sum(axis=1), 1.0)]
    pairs = [(getattr(model, METHODS.get(check, check))(X_test), expected[check])]
    if "se" in expected:
        pairs.append((model.standard_errors_ / expected["se"], 1.0))
    if "log_evidence_laplace" in expected:
        pairs.append((model.log_evidence_, expected["log_evidence_laplace"]))
        pairs.append(
            (model.predict_proba(X_test, "quadrature")[:, 1], expected["proba_by_quadrature"])
        )
    return pairs


def test_all_the_cases_are_found():
    assert len(CASES) == 40


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_case_gets_the_right_numbers_or_names_the_cause(path):
    case = json.loads(path.read_text(encoding="utf-8"))
    expected = case["expected"]
    kind = None if expected["outcome"] == "numbers" else expected["message_kind"]
    if kind in REFUSALS:
        with pytest.raises(ValueError, match=REFUSALS[kind]):
            answers(case)
        return
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        pairs = answers(case)
    due = [prml4.RankWarning] * (len(case["X"]) <= len(case["X"][0]))
    assert [warning.category for warning in caught] == due + ([WARNINGS[kind]] if kind else [])
    assert pairs or kind
    for ours, right in pairs:
        assert (
            np.max(np.abs(ours - np.array(right)) / np.maximum(1, np.abs(right)))
            <= expected["tolerance"]
        )
