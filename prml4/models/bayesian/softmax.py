"""Section 4.5 for the model of section 4.3.4."""

from __future__ import annotations

from ..._solvers.families import Softmax
from .base import Bayesian


class BayesianSoftmaxRegression(Bayesian):
    """Softmax regression with the same Gaussian prior on each class's weights.

    The parameters and attributes are those of `BayesianLogisticRegression`, but for these.

    Parameters
    ----------
    inference : any but "variational"
    predictive : "monte_carlo" or None, whose standard error is at most 0.5 / sqrt(n_samples), or
        "map"
    prior_mean : (D + 1,) for every class, or (K, D + 1)
    penalize_bias : False gives the differences between the biases a flat prior. No data bear on
        their sum, so sum / sqrt(K) gets the prior N(0, 1)

    Attributes
    ----------
    weights_, standard_errors_ : (K, D + 1). What all the classes share keeps its prior, which
        widens each standard error and interval. `summary` shows differences, which are free of it
    posterior_, prior_ : over ``weights_.ravel()``

    Examples
    --------
    >>> from prml4 import BayesianSoftmaxRegression
    >>> model = BayesianSoftmaxRegression(alpha=1.0).fit([[-2], [0], [2]], ["low", "mid", "top"])
    >>> [round(float(model.predict_proba([[4]], how)[0, 2]), 1) for how in ("map", None)]
    [0.9, 0.7]
    """

    def _family(self) -> Softmax:
        return Softmax(len(self.classes_))
