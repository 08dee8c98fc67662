"""Section 4.3.4."""

import numpy as np
from scipy.linalg import helmert

from .._validation import Training
from ..core._arrays import Matrix
from ..core._frame import Frame
from ..core.objectives import SoftmaxObjective, _SumToZero
from ._discriminative import Discriminative
from ._problem import Problem


class SoftmaxRegression(Discriminative):
    """p(class k | x) proportional to exp(w_k0 + w_k^T x), for any number of classes.

    Its parameters and attributes are those of `LogisticRegression`, without label noise.

    Attributes
    ----------
    weights_ : (K, D + 1), biases first. Row 0 is zero; under a prior, the rows sum to zero
    coef_, intercept_ : (K, D) and (K,); for two classes, one row holding the difference
    standard_errors_ : (K, D + 1), with NaN for a row that is fixed at zero

    Examples
    --------
    >>> from prml4.datasets import load_iris
    >>> iris = load_iris()
    >>> round(SoftmaxRegression(alpha=1.0).fit(iris.X, iris.y).score(iris.X, iris.y), 3)
    0.973
    """

    _most_curvature = 1 / 2

    def _weights_shape(self) -> tuple[int, ...]:
        return len(self.classes_), self.n_features_in_ + 1

    def _plain_objective(self, Phi: Matrix, data: Training) -> SoftmaxObjective:
        prior = self._prior(data.X.shape[1])
        return SoftmaxObjective(Phi, _one_of_k(data), prior=prior, sample_weight=data.counts)

    def _problem(self, data: Training, frame: Frame) -> Problem:
        prior, contrasts = self._prior(frame.D), helmert(len(data.classes)).T
        objective = _SumToZero(data.X, _one_of_k(data), prior=prior, sample_weight=data.counts)
        objective._use_contrasts(contrasts)
        return Problem(objective, frame, data, contrasts)


def _one_of_k(data: Training) -> Matrix:
    return (np.arange(len(data.classes))[:, None] == data.t).T  # (4.1)
