"""A question that marks itself. Python works out every set, and the page only compares numbers."""

from __future__ import annotations

import html
import json
import math
from collections.abc import Callable, Mapping
from importlib import resources
from numbers import Integral, Real
from string import Template
from typing import Any, NamedTuple

import numpy as np

DRAWS_PER_SET = 500  # before giving up on a question whose sets are nearly all dropped
ROUNDING_ERROR = 1e-9
# The data-lm attribute stops JupyterLab from taking the keys.
INPUT = '<input type="text" autocomplete="off" spellcheck="false" data-lm-suppress-shortcuts>'


class NumberSet(NamedTuple):
    """One version of a question, as the page stores it. Its lists follow the answer boxes."""

    given: str
    working: str
    shown: list[str]  # the answers, rounded for the reader
    answers: list[float]
    tolerances: list[float]
    slips: dict[str, list[float | None]]  # None where a slip says nothing of that answer


def drill(
    question: Callable[[np.random.Generator], Mapping[str, Any] | None],
    *,
    decimals: int = 2,
    tolerance: float | None = None,
    sets: int = 20,
    seed: int = 0,
) -> None:
    """Display a question that marks the reader's answers and offers new numbers, with no kernel.

    Parameters
    ----------
    question
        Takes a random generator, and returns None to drop the numbers that it drew, or a dict.
        ``"given"`` and ``"working"`` are plain text. ``"answers"`` maps each box's label to its
        number, and an ``int`` must be typed exactly. The optional ``"slips"`` maps a piece of
        advice to the wrong answers, by label, that call for it. A set is dropped if it repeats
        another, or if a slip could be taken for the right answer or for another slip.
    decimals
        The decimal places that the reader is asked for.
    tolerance
        How far off an answer may be, to allow for rounding on the way. By default it is 1.5 in
        the last place.
    sets, seed
        How many sets of numbers to work out, and the generator's seed. Where scripts do not run,
        the reader gets the first set and its working.
    """
    from IPython.display import display

    if tolerance is None:
        tolerance = 1.5 / 10**decimals
    if sets < 1 or decimals < 0 or not 0.5 / 10**decimals <= tolerance < math.inf:
        raise ValueError("a drill needs a set, and a tolerance of at least half its last decimal")

    rng = np.random.default_rng(seed)
    found: dict[str, NumberSet] = {}
    labels: list[str] = []
    for _ in range(DRAWS_PER_SET * sets):
        drawn = question(rng)
        if drawn is None:
            continue
        if set(drawn) - {"slips"} != {"given", "answers", "working"}:
            raise ValueError(
                f"the question must return given, answers, working and any slips, not {list(drawn)}"
            )
        labels = labels or list(drawn["answers"])
        numbers = read_set(drawn, labels, decimals, tolerance)
        if slips_are_distinct(numbers):
            found.setdefault(numbers.given, numbers)
        if len(found) == sets:
            display(formats(list(found.values()), labels, decimals), raw=True)
            return
    raise ValueError(
        f"the question gave only {len(found)} of {sets} different sets in which each slip has an "
        "answer of its own. Draw from more numbers, or ask for fewer sets"
    )


def read_set(
    drawn: Mapping[str, Any], labels: list[str], decimals: int, tolerance: float
) -> NumberSet:
    """What the author's function returned, checked and put in the order of the boxes."""
    answers, slips = drawn["answers"], drawn.get("slips", {})
    if not labels or list(answers) != labels:
        raise ValueError(f"every set needs answers, with the same labels: {list(answers)}")
    for advice, wrong in slips.items():
        if not (isinstance(wrong, Mapping) and wrong and set(wrong) <= set(labels)):
            raise ValueError(f"the slip {advice!r} must give answers for some of {labels}")

    def stored(value: float | None) -> float | None:
        return None if value is None else rounded(value, decimals + 3)

    places = [0 if isinstance(value, Integral) else decimals for value in answers.values()]
    pairs = zip(answers.values(), places, strict=True)
    return NumberSet(
        given=drawn["given"],
        working=drawn["working"],
        shown=[f"{rounded(value, digits):.{digits}f}" for value, digits in pairs],
        answers=[rounded(value, decimals + 3) for value in answers.values()],
        tolerances=[0 if isinstance(value, Integral) else tolerance for value in answers.values()],
        slips={advice: [stored(slips[advice].get(label)) for label in labels] for advice in slips},
    )


def rounded(value: float, decimals: int) -> float:
    """The number rounded as by hand, with a half going away from zero on every machine."""
    if not (isinstance(value, Real) and math.isfinite(value)):
        raise ValueError(f"each answer and slip must be a finite number, not {value!r}")
    nudged = float(value) + math.copysign(ROUNDING_ERROR, value)
    return round(nudged, decimals) + 0.0  # adding zero turns -0.0 into 0.0


def slips_are_distinct(numbers: NumberSet) -> bool:
    """Whether no slip could be taken for the right answers, or for another slip."""

    def resembles(slip: list[float | None], typed: list[float]) -> bool:
        boxes = zip(slip, typed, numbers.tolerances, strict=True)
        return all(a is None or abs(a - b) <= 2 * room + ROUNDING_ERROR for a, b, room in boxes)

    slips = list(numbers.slips.values())
    for slip in slips:
        boxes = zip(slip, numbers.answers, strict=True)
        typed = [right if wrong is None else wrong for wrong, right in boxes]
        others = (other for other in slips if other is not slip)
        if resembles(slip, numbers.answers) or any(resembles(other, typed) for other in others):
            return False
    return True


def formats(sets: list[NumberSet], labels: list[str], decimals: int) -> dict[str, str]:
    """The drill as HTML, and its first set as the plain text that the PDF shows."""
    first, places = sets[0], f"{decimals} decimal place{'' if decimals == 1 else 's'}"
    digits = "Answer in whole numbers."
    if any(any(numbers.tolerances) for numbers in sets):
        digits = f"Give {places} or a fraction. Keep more digits on the way."
    boxes, answers, plain_answers = "", "", ""
    for label, shown in zip(labels, first.shown, strict=True):
        boxes += f"<label><span>{html.escape(label)}</span> {INPUT}</label>"
        answers += f'<div>{html.escape(label)}: <b class="prml4-answer">{shown}</b></div>'
        plain_answers += f"\n{label}: {shown}"
    template = resources.files("prml4").joinpath("_drill.html").read_text(encoding="utf-8")
    stored = json.dumps([numbers._asdict() for numbers in sets], ensure_ascii=False)
    markup = Template(template).substitute(
        sets=html.escape(stored, quote=False).replace("'", "&#39;"),
        given=html.escape(first.given),
        working=html.escape(first.working),
        digits=digits,
        boxes=boxes,
        answers=answers,
    )
    asked = "; ".join(labels)
    text = f"{first.given}\n\nFind: {asked}\n\nWorking\n{first.working}\n{plain_answers}"
    return {"text/html": markup, "text/plain": text}
