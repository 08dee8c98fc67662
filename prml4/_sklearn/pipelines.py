"""What scikit-learn's pipelines ask of a step. scikit-learn is imported only once they do."""

from __future__ import annotations

import copy
import inspect
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Any, Literal, TypeVar

from .._exceptions import listing
from .._input import TableLike, row_index
from ..core._arrays import Array, Matrix
from .estimator import Estimator, feature_names

SomeTransformer = TypeVar("SomeTransformer", bound="Transformer")
Model = TypeVar("Model", bound=Estimator)

OUTPUTS = ("default", "pandas", "polars")


class Transformer(Estimator):
    """The base of the estimators that have `transform`, with scikit-learn's `set_output`.

    A subclass ends `transform` with `_output`, and names its outputs from `_input_names`.
    """

    def get_feature_names_out(self, input_features: Iterable[str] | None = None) -> Array:
        raise NotImplementedError

    def set_output(
        self: SomeTransformer, *, transform: Literal["default", "pandas", "polars"] | None = None
    ) -> SomeTransformer:
        """Have `transform` return an array, or a DataFrame of pandas or polars."""
        if transform is not None:
            if transform not in OUTPUTS:
                raise ValueError(f"transform must be one of {listing(OUTPUTS)}, not {transform!r}.")
            self._sklearn_output_config = {"transform": transform}  # the name that clone copies
        return self

    def _output(self, values: Matrix, X: TableLike) -> Any:
        """The values made from X, in the container that was asked for."""
        config = sys.modules["sklearn"].get_config() if sys.modules.get("sklearn") else {}
        own = getattr(self, "_sklearn_output_config", {})
        library = own.get("transform", config.get("transform_output", "default"))
        if library == "default":
            return values
        DataFrame, names = import_module(library).DataFrame, self.get_feature_names_out().tolist()
        if library == "polars":
            return DataFrame(values, schema=names, orient="row")
        return DataFrame(values, index=row_index(X), columns=names, copy=False)

    def _input_names(self, input_features: Iterable[str] | None) -> list[str]:
        own = feature_names(self)
        names = own if input_features is None else [*map(str, input_features)]
        if hasattr(self, "feature_names_in_") and names != own:
            raise ValueError(f"input_features is not equal to feature_names_in_, {listing(own)}.")
        if len(names) != len(own):
            raise ValueError(
                f"input_features should have length equal to number of features ({len(own)}), "
                f"got {len(names)}."
            )
        return names


def metadata_routing(model: Estimator) -> Any:
    """Which arguments beside X and y a pipeline is to pass on to the model."""
    from sklearn.utils.metadata_routing import MetadataRequest

    if hasattr(model, "_metadata_request"):  # the name that clone copies
        return copy.deepcopy(model._metadata_request)
    routing = MetadataRequest(owner=type(model).__name__)
    for method in "fit", "partial_fit", "score":
        if hasattr(model, method):
            for name in list(inspect.signature(getattr(model, method)).parameters)[2:]:
                getattr(routing, method).add_request(param=name, alias=None)
    return routing


def request(model: Model, method: str, requests: dict[str, bool | str | None]) -> Model:
    """Record which of a method's arguments the model asks for, and return the model."""
    routing = metadata_routing(model)
    for name, alias in requests.items():
        if name not in getattr(routing, method).requests:
            raise TypeError(f"{type(model).__name__}.{method} takes no argument {name!r}.")
        getattr(routing, method).add_request(param=name, alias=alias)
    vars(model)["_metadata_request"] = routing
    return model
