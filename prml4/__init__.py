"""Linear models for classification, as in chapter 4 of Bishop's PRML."""

from importlib import import_module
from typing import Any

from ._exceptions import ConvergenceWarning, RankWarning, SeparationWarning
from .basis import GaussianBasis, PolynomialBasis
from .core.derivatives import check_gradient
from .core.laplace import laplace_approximation
from .models._bayesian import BayesianLogisticRegression
from .models._bayesian_probit import BayesianProbitRegression
from .models._bayesian_softmax import BayesianSoftmaxRegression
from .models._binary import LogisticRegression, ProbitRegression
from .models._fisher import FisherDiscriminant
from .models._gaussian import GaussianClassifier
from .models._least_squares import LeastSquaresClassifier
from .models._naive_bayes import NaiveBayes
from .models._perceptron import Perceptron
from .models._report import likelihood_ratio_test
from .models._softmax import SoftmaxRegression
from .models._voting import OneVsOne, OneVsRest

__all__ = [
    "BayesianLogisticRegression",
    "BayesianProbitRegression",
    "BayesianSoftmaxRegression",
    "ConvergenceWarning",
    "FisherDiscriminant",
    "GaussianBasis",
    "GaussianClassifier",
    "LeastSquaresClassifier",
    "LogisticRegression",
    "NaiveBayes",
    "OneVsOne",
    "OneVsRest",
    "Perceptron",
    "PolynomialBasis",
    "ProbitRegression",
    "RankWarning",
    "SeparationWarning",
    "SoftmaxRegression",
    "check_gradient",
    "laplace_approximation",
    "likelihood_ratio_test",
]


def __getattr__(name: str) -> Any:
    # These load on first use, so that a program which only fits never waits for Matplotlib.
    if name in ("book", "datasets", "marking", "metrics", "plot"):
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
