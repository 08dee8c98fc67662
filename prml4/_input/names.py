"""Arguments and assigned attributes that name their classes or columns, matched by those names."""

from collections.abc import Collection, Hashable, Mapping
from typing import Any, TypeAlias

from .._exceptions import listing
from ..core._arrays import Array
from .arrays import as_array, read_array
from .cells import column_names

Names: TypeAlias = Collection[Hashable]


def read_named(values: object, name: str, *axes: Names) -> Array:
    """Finite numbers, with an entry for each of the names along each axis, in their order."""
    return read_array(in_order(values, name, *axes), name, tuple(map(len, axes)))


def in_order(values: Any, name: str, *axes: Names | None) -> Any:
    """A dict, a Series or a table as an array, with each axis in the order of the names for it.

    An axis whose names are None keeps its order, and values with no labels come back as they are.
    """
    if isinstance(values, list | tuple) and len(axes) > 1:  # each part may have labels of its own
        return [in_order(part, name, *axes[1:]) for part in values]
    labels = _labels_by_axis(values)
    if len(labels) != len(axes):
        return values
    is_dict = isinstance(values, Mapping)
    array = as_array(list(values.values()) if is_dict else values, name)
    matched = []
    for axis, (given, wanted) in enumerate(zip(labels, axes, strict=True)):
        if given is None or wanted is None:
            continue
        places = _places(list(given), list(wanted))
        if places is not None:
            array = array.take(places, axis)
            matched.append(places)
        elif is_dict or not _is_numbering(given):
            raise ValueError(
                f"{name} has the labels {listing(given)}, which do not match {listing(wanted)}. "
                "Give each of those once, in any order."
            )
    is_square = len(axes) == 2 and axes[0] is axes[1]
    if is_square and len(matched) == 1 and matched[0] != sorted(matched[0]):
        raise ValueError(
            f"{name} has labels on one side only, so the order of the other is unclear. Label "
            "both its rows and its columns, or give a plain array in the model's order."
        )
    return array


def names_along(values: object, axis: int) -> list[Hashable] | None:
    """The labels of the first (0) or last (-1) axis, or None unless the user has given it any."""
    labels = (_labels_by_axis(values) or [None])[axis]
    return None if labels is None or _is_numbering(labels) else list(labels)


def _is_numbering(labels: Names) -> bool:
    """Whether these are the labels that pandas or polars gives when the user has given none."""
    return all(label in (n, f"column_{n}") for n, label in enumerate(labels))


def _labels_by_axis(values: Any) -> list[Names | None]:
    if isinstance(values, Mapping):
        return [values.keys()]
    if hasattr(values, "iloc"):  # pandas
        return values.axes
    columns = column_names(values)  # polars and Arrow have no names for rows
    return [] if columns is None else [None, columns]


def _places(given: list[Hashable], wanted: list[Hashable]) -> list[int] | None:
    """Where each wanted name is among those given, or None unless they pair off."""
    if given == wanted:  # which settles it even if a name occurs twice
        return list(range(len(given)))
    # The header of a file, or of a polars table, spells the class 1 as "1".
    place = {key: n for n, label in enumerate(given) for key in (str(label), label)}
    places = [place.get(label, place.get(str(label), -1)) for label in wanted]
    return places if sorted(places) == list(range(len(given))) else None
