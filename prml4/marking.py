"""Marks the functions that students write for the programming tasks."""

import copy
import textwrap
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

__all__ = ["Marker"]

_Function = Callable[..., Any]
_RTOL = 1e-6  # loose enough for any sound order of arithmetic


class Marker:
    """Compares a student's function with a reference, and recognises common slips.

    Parameters
    ----------
    reference
        A function that is right. It returns a number, an array, or a tuple of them.
    cases
        The arguments to try, each under a description such as ``"classes of unequal size"``.
    slips
        Functions that are wrong, each under the advice for a student who gets its numbers.
    atol
        An entry may be off by this much, plus a millionth of the right value.

    Examples
    --------
    >>> marker = Marker(np.mean, {"two numbers": ([1, 3],)}, {"Divide by N.": np.sum})
    >>> print(marker.verdict(lambda x: x[0] + x[1]))
    ✗ Wrong for two numbers: the result is 4, but should be 2.
      Divide by N.
    """

    def __init__(
        self,
        reference: _Function,
        cases: Mapping[str, tuple[Any, ...]],
        slips: Mapping[str, _Function] | None = None,
        *,
        atol: float = 1e-9,
    ) -> None:
        if not cases:
            raise ValueError("A marker needs at least one case.")
        self._cases, self._atol = copy.deepcopy(dict(cases)), atol
        self._right = self._results(reference)
        for case, right in self._right.items():
            if not all(np.isfinite(part).all() for part in _parts(right)):
                raise ValueError(f"The reference is not finite for {case}.")
        self._slips = {advice: self._results(slip) for advice, slip in (slips or {}).items()}
        for advice, wrong in self._slips.items():
            if not any(self._fault(wrong[case], self._right[case]) for case in cases):
                raise ValueError(f"No case tells the reference from the slip {advice!r}.")

    def verdict(self, function: _Function) -> str:
        """A message that starts with ✓ if ``function`` is right in every case, or else with ✗.

        A function that raises ``NotImplementedError`` is "Not written yet". Any other exception
        passes through, since its traceback is the best help.
        """
        for case, arguments in self._cases.items():
            given = copy.deepcopy(arguments)
            try:
                result = _call(function, given)
            except NotImplementedError:
                return "Not written yet. Fill in the function, run its cell, then run this one."
            if fault := self._fault(result, self._right[case]):
                lines = [f"✗ Wrong for {case}: {fault}.", *self._advice(result, case)]
                return "\n  ".join(part for line in lines for part in textwrap.wrap(line, 78))
            if not all(map(np.array_equal, given, arguments)):
                return "✗ The function changes its arguments. Write x = x + ..., not x += ..."
        return f"✓ Right in every case ({len(self._cases)} tried)."

    def _results(self, function: _Function) -> dict[str, Any]:
        return {case: _call(function, args) for case, args in copy.deepcopy(self._cases).items()}

    def _advice(self, result: Any, case: str) -> list[str]:
        return [text for text, wrong in self._slips.items() if not self._fault(result, wrong[case])]

    def _fault(self, result: Any, right: Any) -> str | None:
        """The first way in which a result differs from the right one, in words."""
        if result is None:
            return "the result is None, so a return statement may be missing"
        if not isinstance(right, tuple):
            return _difference("the result", result, right, self._atol)
        if not isinstance(result, tuple | list) or len(result) != len(right):
            return f"the result should be a tuple of {len(right)} values"
        for i, part in enumerate(right):
            if fault := _difference(f"returned value {i + 1}", result[i], part, self._atol):
                return fault
        return None


def _call(function: _Function, arguments: tuple[Any, ...]) -> Any:
    with np.errstate(all="ignore"):  # an overflow shows in the result, where it gets advice
        return function(*arguments)


def _parts(result: Any) -> tuple[Any, ...]:
    return result if isinstance(result, tuple) else (result,)


def _difference(name: str, value: Any, right: Any, atol: float) -> str | None:
    try:
        value = np.asarray(value, dtype=float)
    except (TypeError, ValueError):
        return f"{name} is not a number or an array of numbers"
    right = np.asarray(right, dtype=float)
    if value.shape != right.shape:
        return f"{name} has shape {value.shape}, but should have shape {right.shape}"
    # NaN must match NaN for an overflowing slip to be recognised. The reference has none.
    close = np.isclose(value, right, rtol=_RTOL, atol=atol, equal_nan=True)
    if close.all():
        return None
    first = np.unravel_index(close.argmin(), close.shape)
    entry = f"entry {[int(i) for i in first]} of " if first else ""
    return f"{entry}{name} is {value[first] + 0:.7g}, but should be {right[first] + 0:.7g}"
