"""Results that others printed for the package's data sets."""

import json
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from prml4 import (
    FisherDiscriminant,
    GaussianClassifier,
    LogisticRegression,
    NaiveBayes,
    datasets,
    metrics,
)
from prml4.core.moments import class_moments

ENTRIES = json.loads((Path(__file__).parent / "data" / "published.json").read_text("utf-8"))

# Printed numbers that are off by more than their rounding, with the gap in units of the last
# digit. Each entry's `note` gives the reason.
GAPS = {
    ("default_logit_balance", "24.9"): 0.6,
    ("default_logit_balance", "0.00576"): 0.8,
    ("default_logit_full", "0.2362"): 0.6,
    ("iris_fisher_1936", "-0.0311511"): 4,
    ("iris_fisher_1936", "-0.1839075"): 3,
    ("iris_fisher_1936", "0.2221044"): 4,
    ("iris_fisher_1936", "0.3147370"): 7,
    ("iris_fisher_1936", "5.9037"): 1.1,
    ("iris_fisher_1936", "-7.1299"): 0.9,
    ("iris_fisher_1936", "-10.1036"): 0.7,
}

credit, iris = datasets.load_default(), datasets.load_iris()


def logistic(X, y, new):
    model = LogisticRegression().fit(X, y)
    null = -2 * sum(n * np.log(n / len(y)) for n in np.unique(y, return_counts=True)[1])
    return {
        "coef": model.weights_,
        "se": model.standard_errors_,
        "z": model.weights_ / model.standard_errors_,
        "probability": model.predict_proba(new)[:, 1],
        "deviance, null deviance": [-2 * model.log_likelihood_, null],
    }


def confusion(model, X, y, threshold):
    predicted, true = model.fit(X, y).predict_proba(X)[:, 1] > threshold, y == model.classes_[1]
    return np.bincount(2 * predicted + true)


def on_credit(model):
    X, y = credit.columns("balance", "student"), credit.y
    found = {f"confusion at {p}": confusion(model, X, y, p) for p in (0.5, 0.2)}
    return {**found, "AUC": [metrics.roc_auc(y, model.decision_function(X))]}


def fisher_1936():
    X, t = iris.X[:100], np.repeat([0, 1], 50)
    model = FisherDiscriminant().fit(X, t)
    u, S_W = model.directions_[:, 0], class_moments(X, t).within_class_scatter
    w = u * (u @ (model.means_[1] - model.means_[0])) / (u @ S_W @ u)  # Fisher's own length
    return {"w": w, "w / w[0]": w / w[0]}


def mass_lda():
    model = FisherDiscriminant().fit(iris.X, iris.y)
    pooled = GaussianClassifier(unbiased=True).fit(iris.X, iris.y).covariances_[0]
    first, second = (np.sign(w[0]) * w / np.sqrt(w @ pooled @ w) for w in model.directions_.T)
    shares = model.criterion_ / model.criterion_.sum()
    return {"LD1": first, "LD2": second, "proportion of trace": shares}


def house_votes():
    house = datasets.load_house_votes()
    return {
        f"confusion, {name} smoothing": confusion(
            NaiveBayes(features="bernoulli", smoothing=s, missing="marginalize"),
            house.X,
            house.y,
            0.5,
        )
        for name, s in (("no", 0), ("add-3", 3))
    }


def challenger():
    flights = datasets.load_challenger()
    return logistic(flights.X, flights.y, flights.X)


OURS = {
    "default_logit_balance": lambda: logistic(
        credit.columns("balance"), credit.y, [[1000], [2000]]
    ),
    "default_logit_student": lambda: logistic(credit.columns("student"), credit.y, [[1], [0]]),
    "default_logit_full": lambda: logistic(
        credit.columns("balance", "income", "student") / [1, 1000, 1],
        credit.y,
        [[1500, 40, 1], [1500, 40, 0]],
    ),
    "default_lda": lambda: on_credit(GaussianClassifier(unbiased=True)),
    "default_nb_2_inputs": lambda: on_credit(
        NaiveBayes(features=["gaussian", "bernoulli"], smoothing=0)
    ),
    "iris_fisher_1936": fisher_1936,
    "iris_mass_lda": mass_lda,
    "challenger_logit": challenger,
    "housevotes_nb": house_votes,
}


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["id"])
def test_published_result_is_reproduced(entry):
    found = OURS[entry["id"]]()
    for check in entry["checks"]:
        ours = found[check["quantity"]]
        assert_allclose(ours, check["reproduced"], rtol=1e-8, err_msg=check["quantity"])
        for value, printed in zip(ours, check["printed"], strict=True):
            last_digit = 10.0 ** Decimal(printed).as_tuple().exponent
            allowed = GAPS.get((entry["id"], printed), 0.5) * last_digit
            assert abs(value - float(printed)) <= allowed, (check["quantity"], printed)
