"""Write the file of pickles that tests/test_release.py opens, with the installed release.

docs/contributing.md has the command. It runs under the oldest NumPy, so every later one opens it.
"""

import pickle
import sys
from pathlib import Path

import links
import numpy as np

import prml4
from prml4._sklearn.estimator import FORMAT

METHODS = ["predict", "predict_proba", "decision_function", "transform", "predict_interval"]
ROWS_SEEN = 60
OF_TWO_CLASSES = [
    "Perceptron()",
    "Perceptron(record_updates=True)",
    "LogisticRegression()",
    "LogisticRegression(alpha='jeffreys')",
    "LogisticRegression(alpha=2.0, label_noise=0.02)",
    "LogisticRegression(alpha=1.0, solver='lbfgs')",
    "ProbitRegression()",
    "BinaryRegression(likelihood=cauchit)",
    "BayesianLogisticRegression()",
    "BayesianLogisticRegression(inference='laplace')",
    "BayesianLogisticRegression(alpha='evidence', penalize_bias=False)",
    "BayesianLogisticRegression(alpha=1.0, inference='variational')",
    "BayesianLogisticRegression(inference='sampling', n_samples=2000)",
    "BayesianProbitRegression(inference='laplace')",
    "BayesianBinaryRegression(inference='laplace', likelihood=cloglog)",
    "GaussianBasis()",
    "PolynomialBasis(degree=3)",
]
OF_THREE_CLASSES = [
    "LeastSquaresClassifier()",
    "FisherDiscriminant()",
    "GaussianClassifier()",
    "GaussianClassifier(shared=False)",
    "NaiveBayes()",
    "SoftmaxRegression()",
    "BayesianSoftmaxRegression(inference='laplace')",
    "BayesianSoftmaxRegression(inference='sampling', n_samples=2000)",
    "OneVsOne()",
    "OneVsRest(estimator=BayesianLogisticRegression(alpha=1.0))",
]
IN_TWO_BATCHES = [
    "BayesianLogisticRegression(inference='laplace')",
    "BayesianSoftmaxRegression(alpha=1.0)",
]


def make(name):
    return eval(name, vars(prml4) | vars(links))


def seen(model, X):
    """The model's answers on nine rows, and its attributes that are numbers."""
    values = {name: getattr(model, name)(X[:9]) for name in METHODS if hasattr(model, name)}
    if hasattr(model, "weight_intervals"):
        values["weight_intervals"] = model.weight_intervals()
    for name in dir(model):
        if name.endswith("_") and not name.startswith("_") and hasattr(model, name):
            value = getattr(model, name)
            values[name] = value if isinstance(value, np.ndarray | float) else None
    return {name: np.asarray(value).tolist() for name, value in values.items()}


def case(name, model, X, y):
    stored = pickle.dumps(model, protocol=4)
    return {
        "name": name,
        "pickle": stored,
        "X": X.tolist(),
        "y": y.tolist(),
        "seen": seen(model, X),
    }


def cases():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(90, 2)) * [1, 3]
    three = np.array(["a", "b", "c"])[
        (X @ [[1, 0, -1], [0, 0.3, 0]] + rng.gumbel(size=(90, 3))).argmax(axis=1)
    ]
    for name in OF_TWO_CLASSES:
        y = X[:, 0] > 0 if name.startswith("Perceptron") else three == "c"
        yield case(name, make(name).fit(X, y), X, y)
    for name in OF_THREE_CLASSES:
        yield case(name, make(name).fit(X, three), X, three)
    for name, y in zip(IN_TWO_BATCHES, [three == "c", three], strict=True):
        model = make(name)
        for rows in np.array_split(np.arange(ROWS_SEEN), 2):
            model.partial_fit(X[rows], y[rows])
        stream = case(name, model, X, y)
        model.partial_fit(X[ROWS_SEEN:], y[ROWS_SEEN:])
        yield stream | {"after_rows_60_on": model.weights_.tolist()}


if __name__ == "__main__":
    unfitted = pickle.dumps(prml4.BayesianLogisticRegression(alpha=2.0), protocol=4)
    stored = {"fitted": list(cases()), "unfitted": unfitted}
    Path(sys.argv[1], f"format_{FORMAT}.pickle").write_bytes(pickle.dumps(stored, protocol=4))
