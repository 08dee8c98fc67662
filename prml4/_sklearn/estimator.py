"""scikit-learn's estimator protocol, without scikit-learn."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Hashable, Iterable
from functools import cache
from typing import Any, TypeAlias, TypeVar

import numpy as np

from .._exceptions import NotFittedError, listing, scikit_learn_class
from .._input import Accepts, Cells, Names, Table, TableLike, in_order, read_table
from ..core._arrays import Array
from .fitted import derived

Self = TypeVar("Self", bound="Estimator")
State: TypeAlias = dict[str, Any]
Migration: TypeAlias = Callable[[State, int], None]

FORMAT = 4  # of the pickles written today. Format 1 stored no number
# For each earlier format, what brings each class's state from it to today's. `_pickles` fills it.
MIGRATIONS: dict[int, dict[type, Migration]] = {}


class Estimator:
    """Parameters are the constructor's keywords. What `fit` learns ends in an underscore."""

    n_features_in_: int
    _columns: list[Hashable] | None = None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments. With `deep`, those of a wrapped estimator too."""
        params = {name: getattr(self, name) for name in _defaults(self)}
        for name, value in list(params.items()):
            if deep and hasattr(value, "get_params") and not isinstance(value, type):
                params.update({f"{name}__{key}": v for key, v in value.get_params().items()})
        return params

    def set_params(self: Self, **params: object) -> Self:
        """Change arguments of the constructor, for the next fit."""
        known = list(_defaults(self))
        unknown = [key for key in params if key.partition("__")[0] not in known]
        if unknown:
            raise ValueError(
                f"{type(self).__name__} has no parameter {listing(unknown)}. It has {known}."
            )
        for key in sorted(params, key=len):  # a wrapped estimator before its own parameters
            name, _, inner = key.partition("__")
            if not inner:
                setattr(self, name, params[key])
            elif hasattr(getattr(self, name), "set_params"):
                getattr(self, name).set_params(**{inner: params[key]})
            else:
                raise ValueError(f"{key!r} cannot be set while {name} is {getattr(self, name)!r}.")
        return self

    def __repr__(self) -> str:
        given = {name: _shown(value) for name, value in self.get_params(deep=False).items()}
        changed = [f"{k}={v}" for k, v in given.items() if v != _shown(_defaults(self)[k])]
        return f"{type(self).__name__}({', '.join(changed)})"

    # By default a copy would go through `__getstate__`, and lose what that keeps out of pickles.
    def __copy__(self: Self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self: Self, memo: dict[int, object]) -> Self:
        twin = memo[id(self)] = object.__new__(type(self))
        vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin

    def __getstate__(self) -> State:
        return {**vars(self), "_format": FORMAT}

    def __setstate__(self, state: State) -> None:
        # A parameter that is newer than the pickle takes its default.
        added = {k: v for k, v in _defaults(self).items() if v is not inspect.Parameter.empty}
        state = added | state
        stored_format = state.pop("_format", 1)
        if stored_format < FORMAT and "n_features_in_" in state:
            state.pop("feature_names_in_", None)
            for cls in type(self).__mro__:  # a class's migration runs before those of its bases
                if cls in MIGRATIONS[stored_format]:
                    MIGRATIONS[stored_format][cls](state, stored_format)
        vars(self).update(state)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags, TransformerTags

        tags = Tags(estimator_type=None, target_tags=TargetTags(required=False))
        tags.transformer_tags = TransformerTags() if hasattr(self, "transform") else None
        tags.input_tags.allow_nan = self._accepts.missing
        tags.input_tags.sparse = self._accepts.sparse
        return tags

    @derived
    def feature_names_in_(self) -> Array:
        """The names of the columns (D,), if the fit had a table that names them all with text."""
        if self._columns is None or not all(isinstance(name, str) for name in self._columns):
            raise AttributeError("feature_names_in_ needs a fit to columns with names of text.")
        return np.array(self._columns, dtype=object)

    @property
    def _accepts(self) -> Accepts:
        """What this model takes beyond dense, finite numbers."""
        return Accepts()

    def _require_fitted(self) -> None:
        if not hasattr(self, "n_features_in_"):
            error = scikit_learn_class("NotFittedError", NotFittedError)
            raise error(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def _read(self, X: TableLike) -> Table:
        """New inputs, checked against those of the fit."""
        self._require_fitted()
        table = read_table(X, self._accepts)
        require_same_columns(self, table)
        return table


def remember_columns(model: Estimator, table: Table | Cells) -> None:
    """Store the number and names of the columns. From here on the model counts as fitted."""
    model.n_features_in_ = table.shape[1]
    model._columns = table.names


def column_labels(model: Estimator) -> Names:
    """The names of the columns of the fit or, if they had none, their numbers."""
    return model._columns or range(model.n_features_in_)


def feature_names(model: Estimator, given: Iterable[object] | None = None) -> list[str]:
    """The names given, or else those of the fit, or else x0, x1, ..."""
    model._require_fitted()
    D = model.n_features_in_
    own = [*map(str, model._columns)] if model._columns else [f"x{j}" for j in range(D)]
    if given is None:
        return own
    names = [*map(str, in_order(given, "feature_names", own))]
    if len(names) != D:
        raise ValueError(f"Give {D} feature names, not {len(names)}.")
    if model._columns and names != own and sorted(names) == sorted(own):
        raise ValueError(f"feature_names must keep the order of the fit, {listing(own)}.")
    return names


def require_same_columns(model: Estimator, table: Table | Cells) -> None:
    seen = model._columns
    if seen is not None and table.names is not None and table.names != seen:
        absent = [name for name in seen if name not in table.names]
        new = [name for name in table.names if name not in seen]
        faults = [f"{listing(v)} {k}" for k, v in (("missing", absent), ("new", new)) if v]
        raise ValueError(
            "The feature names should match those that were passed during fit, but X has "
            f"columns {' and '.join(faults) or 'in another order'}. Select {listing(seen)}."
        )
    if table.shape[1] != model.n_features_in_:
        raise ValueError(
            f"X has {table.shape[1]} features, but {type(model).__name__} is expecting "
            f"{model.n_features_in_} features as input."
        )


def _shown(value: object) -> str:
    """A function goes by its name, as its repr holds an address that differs from run to run."""
    return value.__name__ if inspect.isfunction(value) else repr(value)


def _defaults(model: object) -> dict[str, Any]:
    cls: type = type(model)
    return _defaults_of_class(cls)


@cache
def _defaults_of_class(cls: type) -> dict[str, Any]:
    return {name: p.default for name, p in inspect.signature(cls).parameters.items()}
