"""Each section has a page of drills and quick questions, in one form."""

import html
import json
import re
from collections import Counter
from string import ascii_lowercase, ascii_uppercase

import pytest
from contents import PRACTICE, SECTIONS, cells

FOLD = re.compile(r"(?s)<details>\s*<summary>(.*?)</summary>\s*(.*?)</details>")
LINK = re.compile(r"\]\((?:\.\./|#|4_)")

each_page = pytest.mark.parametrize("path", PRACTICE, ids=lambda path: path.stem)


def items(path, kind):
    """Each "Drill" or "Question" of a page by its number, with its text and its code cells."""
    found, number = {}, None
    for cell in cells(path):
        if cell.cell_type == "code":
            if number:
                found[number][1].append(cell)
            continue
        for piece in re.split(r"(?m)^(?=#+ )", cell.source):
            if piece.startswith("#"):
                heading = re.match(rf"###? {kind} (4\.\d[a-z]): \S", piece)
                number = heading and heading[1]
                assert number not in found
            if number:
                text, code = found.get(number, ("", []))
                found[number] = text + piece, code
    return found


def shown(code):
    outputs = (output for cell in code for output in cell.outputs)
    return "".join(output.get("data", {}).get("text/html", "") for output in outputs)


def options(text):
    return [(summary, body) for summary, body in FOLD.findall(text) if summary != "Answer"]


def test_each_section_has_a_page_and_there_are_thirty_drills():
    assert [path.name[:3] for path in PRACTICE] == [path.name[:3] for path in SECTIONS]
    assert sum(len(items(path, "Drill")) for path in PRACTICE) >= 30


@each_page
@pytest.mark.parametrize(("kind", "fewest"), [("Drill", 2), ("Question", 7)])
def test_page_has_enough_of_each_kind_lettered_in_order(path, kind, fewest):
    numbers = list(items(path, kind))
    section = path.name[:3].replace("_", ".")
    assert len(numbers) >= fewest
    assert numbers == [section + letter for letter in ascii_lowercase[: len(numbers)]]


@each_page
def test_each_drill_folds_its_code_and_has_many_sets_that_know_two_slips(path):
    for number, (_, code) in items(path, "Drill").items():
        assert all(cell.metadata.tags == ["hide-input"] for cell in code), number
        (stored,) = re.findall("data-sets='(.*?)'", shown(code))
        sets = json.loads(html.unescape(stored))
        assert len(sets) >= 12, number
        assert len({tuple(numbers["shown"]) for numbers in sets}) >= 3, number
        assert min(len(numbers["slips"]) for numbers in sets) >= 2, number


@each_page
def test_one_option_is_right_and_each_wrong_one_links_to_its_lesson(path):
    for number, (text, _) in items(path, "Question").items():
        folds = options(text)
        if not folds:
            assert [summary for summary, _ in FOLD.findall(text)] == ["Answer"], number
            continue
        letters = [f"{letter}. " for letter in ascii_uppercase[: len(folds)]]
        assert [summary[:3] for summary, _ in folds] == letters, number
        assert not any("$" in summary for summary, _ in folds), "a summary is not typeset"
        wrong = [body for _, body in folds if not body.startswith("**Right.** ")]
        assert len(wrong) == len(folds) - 1 >= 1, number
        assert all(body.startswith("**No.** ") and LINK.search(body) for body in wrong), number


@each_page
def test_the_right_option_does_not_keep_to_one_place(path):
    places = Counter(
        summary[0]
        for text, _ in items(path, "Question").values()
        for summary, body in options(text)
        if body.startswith("**Right.**")
    )
    assert len(places) >= 3 and max(places.values()) <= 0.6 * places.total()


@each_page
def test_a_sketch_is_answered_by_a_figure_that_is_folded(path):
    for number, (text, code) in items(path, "Question").items():
        assert all("hide-cell" in cell.metadata.tags for cell in code), number
        if re.search(r"\bSketch\b", FOLD.sub("", text)):
            assert "<img" in shown(code), number
