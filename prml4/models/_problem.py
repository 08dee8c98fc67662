"""An error function in the coordinates where it is minimised, and the way back to the user's."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._validation import Training
from ..core._arrays import Array, Matrix, Vector, inverse_condition, inverse_root
from ..core._frame import Frame
from ..core._large import fast_newton
from ..core.objectives import _RowSum
from ..core.optimize import Result


@dataclass
class Problem:
    """`contrasts` (K, K - 1) make a weight vector for each class, where the model has those."""

    objective: _RowSum
    frame: Frame
    data: Training
    contrasts: Matrix | None = None
    noisy: bool = False

    def __post_init__(self) -> None:
        self.objective._use_frame(self.frame)

    @property
    def has_prior(self) -> bool:
        return self.objective._prior is not None

    def newton(self, w0: Array, **settings: Any) -> Result:
        """Minimise from the user's weights w0."""
        # An error this small leaves no row on the wrong side, so the weights would only grow.
        lightest = 1.0 if self.data.counts is None else self.data.counts.min()
        low_enough = -np.inf if self.has_prior else 1e-6 * lightest
        return fast_newton(self.objective, self.from_user(w0), low_enough=low_enough, **settings)

    def by_class(self, v: Array) -> Array:
        """Weights (..., K, M) in the frame, from vectors v along the last axis."""
        contrasts = np.array([[0.0], [1.0]]) if self.contrasts is None else self.contrasts
        W = contrasts @ v.reshape(*v.shape[:-1], contrasts.shape[1], -1)
        return W if self.has_prior else W - W[..., :1, :]

    def to_user(self, v: Array) -> Array:
        return self.frame.to_user(v if self.contrasts is None else self.by_class(v))

    def from_user(self, w: Array) -> Vector:
        v = self.frame.from_user(w)
        return v if self.contrasts is None else (self.contrasts.T @ v).ravel()

    def standard_errors(self, information: Matrix) -> Array:
        """Roots of the diagonal of the inverse Hessian, and NaN for a weight that was fixed."""
        if not inverse_condition(information) > 1e-14:
            return np.nan * self.to_user(information[0])
        root = inverse_root(information)
        errors = np.linalg.norm(self.to_user(root.T), axis=0)
        return np.where(errors > 0, errors, np.nan)
