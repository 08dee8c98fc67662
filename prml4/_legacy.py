"""Opens pickles of earlier releases. tests/test_release.py holds this on stored files.

Nothing else in the package knows the old modules or the old private attributes.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

State: TypeAlias = dict[str, Any]

FORMAT = 2  # format 1 stored no number

# For each module that is gone, where its classes are now.
_MOVED: dict[str, dict[str, str]] = {
    "prml4.core._families": dict.fromkeys(
        ["GaussianColumns", "BernoulliColumns", "PoissonColumns", "CategoricalColumn"],
        "types.SimpleNamespace",
    ),
}


class OutdatedModel(ValueError, AttributeError):
    """What was asked of a stored model is something that its release did not compute."""


def upgrade(cls: type, state: State) -> State:
    """The attributes of a pickled estimator, as today's class holds them."""
    state = dict(state)
    if state.pop("_format", 1) == 1 and "n_features_in_" in state:
        for base in cls.__mro__:
            if base.__module__.startswith("prml4.") and base.__name__ in _MIGRATIONS:
                _MIGRATIONS[base.__name__](state)
    return state


def _linear(state: State) -> None:
    if "coef_" in state:
        weights = state.pop("weights_", np.zeros(0))
        state["_planes"] = np.column_stack([state.pop("intercept_"), state.pop("coef_")])
        state["_first"] = weights[0] if weights.shape[:-1] == (2,) else None


def _reporting(state: State) -> None:
    state["_prior"] = "gaussian" if state.pop("_has_prior") else None
    penalty, N = state["log_likelihood_"] - state["bic_"], state["_total"]
    state["_n_parameters"] = round(2 * penalty / np.log(N)) if N != 1 else np.nan


def _bayesian(state: State) -> None:
    state["_posterior"], state["_inference"] = state.pop("posterior_"), "laplace"
    state["_to_mode"] = np.r_[state.pop("intercept_"), state.pop("coef_")[0]]
    state["_to_mode"] -= state["_posterior"].mean
    state["_fitted_moments"] = np.array([state.pop("weights_"), state.pop("standard_errors_")])
    state["_flat_bias"], state["_trouble"] = False, None


def _one_vs_one(state: State) -> None:
    del state["_first"], state["_second"]


def _fisher(state: State) -> None:
    arrays = state["directions_"], state["means_"]
    state["_followed"] = [(a.dtype.str, a.shape, a.tobytes()) for a in arrays]
    state.update(_criterion=state.pop("criterion_"), _covariance=None, _gaussians=None)


def _gaussian(state: State) -> None:
    state["_shared"] = state.pop("_complete") is None
    state.pop("_stable", None)


def _naive_bayes(state: State) -> None:
    of, (first_columns, _) = state["_columns_of"], state.pop("_factors")[0]
    of["multinomial"] = np.arange(0)
    state["_kept"] = first_columns if len(of["gaussian"]) else of["gaussian"]
    state["_nu"] = 1 - state["means_"][:, of["bernoulli"]]


def _generative(state: State) -> None:
    state.pop("coef_", None)
    state.pop("intercept_", None)
    # The columns' precision was not stored. The coarser one keeps out what the fit left out.
    state["_resolution"] = np.full(state["n_features_in_"], 8 * np.finfo(float).eps)
    left_out = np.setdiff1d(range(state["n_features_in_"]), state["_kept"])
    state["_resolution"][left_out] = np.finfo(np.float32).eps


# Each changes a fitted model's state in place. A subclass's runs before those of its bases.
_MIGRATIONS: dict[str, Callable[[State], None]] = {
    "Linear": _linear,
    "Reporting": _reporting,
    "BayesianLogisticRegression": _bayesian,
    "OneVsOne": _one_vs_one,
    "FisherDiscriminant": _fisher,
    "GaussianClassifier": _gaussian,
    "NaiveBayes": _naive_bayes,
    "Generative": _generative,
}


class _Forwarding(ModuleType):
    def __getattr__(self, name: str) -> type:
        if name not in _MOVED[self.__name__]:
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        module, _, name = _MOVED[self.__name__][name].rpartition(".")
        return getattr(import_module(module), name)


sys.modules.update({name: _Forwarding(name) for name in _MOVED})
