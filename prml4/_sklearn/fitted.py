"""What a fit leaves on an estimator: attributes that are read-only, and nothing if it fails."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import attrgetter
from typing import Any, Generic, NoReturn, TypeVar

import numpy as np

Value = TypeVar("Value")


class derived(Generic[Value]):
    """A read-only property for a fitted attribute that follows from others.

    It needs a fitted model and refuses assignment, as do the entries of an array that it gives.
    """

    def __init__(self, read: Callable[[Any], Value]) -> None:
        self.read = read
        self.__doc__ = read.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, model: Any, owner: type | None = None) -> Value:
        if model is None:
            return self  # type: ignore[return-value]
        model._require_fitted()
        return read_only(self.read(model))

    def __set__(self, model: object, value: object) -> NoReturn:
        raise AttributeError(
            f"{self.name} follows from the rest of the fit, and cannot be assigned. "
            f"help({type(model).__name__}) says which attributes can."
        )


class from_result(derived[Value]):
    """A field of the model's ``_result``, as in ``converged_ = from_result[bool]("converged")``.

    Where an `optional` field is None, the model has no such attribute.
    """

    def __init__(self, field: str, *, optional: bool = False) -> None:
        of_model = attrgetter(f"_result.{field}")

        def read(model: object) -> Any:
            try:
                value = of_model(model)
            except AttributeError as error:
                raise no_record(model) from error
            if optional and value is None:
                raise AttributeError(f"This fit of {model!r} has no {self.name}.")
            return value

        super().__init__(read)


def no_record(model: object) -> AttributeError:
    """The error for a model whose weights come from no fit of ours."""
    return AttributeError(
        f"This {type(model).__name__} has no record of a fit, as its weights were only assigned. "
        "If it overrides learn, call super().learn there."
    )


def read_only(value: Any) -> Any:
    """A view of an array that cannot be written to. Anything else is returned as it is."""
    if isinstance(value, np.ndarray):
        value = value.view()
        value.flags.writeable = False
    return value


@contextmanager
def undone_on_failure(model: object) -> Iterator[None]:
    """Take back what the block assigns to the model, if it raises. Edits in place would stay."""
    before = dict(vars(model))
    try:
        yield
    except BaseException:
        model.__dict__ = before
        raise


@contextmanager
def refitting(model: object) -> Iterator[None]:
    """Forget the last fit, and bring it back if this one fails."""
    with undone_on_failure(model):
        state = vars(model)
        learned = state.pop("_learned", ())
        for name in list(state):
            if name in learned or name.endswith("_"):
                del state[name]
        kept = set(state)
        yield
        state["_learned"] = [name for name in state if name not in kept]
