"""The classes that have moved or been renamed. A pickle names each class by its module."""

import sys
from types import ModuleType, SimpleNamespace

from ..models.bayesian.binary import BayesianLogisticRegression, BayesianProbitRegression
from ..models.bayesian.diagnostics import Diagnostics
from ..models.bayesian.softmax import BayesianSoftmaxRegression
from ..models.discriminants.fisher import FisherDiscriminant
from ..models.discriminants.least_squares import LeastSquaresClassifier
from ..models.discriminants.perceptron import Perceptron, Updates
from ..models.discriminants.voting import OneVsOne, OneVsRest
from ..models.generative.gaussian_classifier import GaussianClassifier
from ..models.generative.gaussians import Planes
from ..models.generative.naive_bayes import NaiveBayes
from ..models.regression.binary import LogisticRegression, ProbitRegression
from ..models.regression.softmax import SoftmaxRegression

# For each old module, the class that opens each name in it. A SimpleNamespace takes the
# attributes of a class that is gone, for a migration to read.
_MOVED: dict[str, dict[str, type]] = {
    "core._families": dict.fromkeys(
        ["GaussianColumns", "BernoulliColumns", "PoissonColumns", "CategoricalColumn"],
        SimpleNamespace,
    ),
    "_fitting.planes": {"Planes": Planes},
    "_fitting.priors": {"CommonVector": SimpleNamespace},
    "models.bayesian.laplace": {"Findings": Diagnostics},
    "models._bayesian": {"BayesianLogisticRegression": BayesianLogisticRegression},
    "models._bayesian_probit": {"BayesianProbitRegression": BayesianProbitRegression},
    "models._bayesian_softmax": {"BayesianSoftmaxRegression": BayesianSoftmaxRegression},
    "models._binary": {
        "LogisticRegression": LogisticRegression,
        "ProbitRegression": ProbitRegression,
    },
    "models._fisher": {"FisherDiscriminant": FisherDiscriminant},
    "models._gaussian": {"GaussianClassifier": GaussianClassifier},
    "models._least_squares": {"LeastSquaresClassifier": LeastSquaresClassifier},
    "models._naive_bayes": {"NaiveBayes": NaiveBayes},
    "models._perceptron": {"Perceptron": Perceptron, "Updates": Updates},
    "models._softmax": {"SoftmaxRegression": SoftmaxRegression},
    "models._voting": {"OneVsOne": OneVsOne, "OneVsRest": OneVsRest},
}


def forward_old_modules() -> None:
    """Make each old name importable, in its module or in a stand-in for one that is gone."""
    for name, classes in _MOVED.items():
        module = sys.modules.setdefault(f"prml4.{name}", ModuleType(f"prml4.{name}"))
        vars(module).update(classes)
