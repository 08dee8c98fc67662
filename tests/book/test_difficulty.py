"""Each exercise and problem says how hard it is, and each page of them has a place to start."""

import re

import pytest
from contents import CHAPTERS, sources

pytestmark = pytest.mark.parametrize(
    "path", sorted(CHAPTERS.glob("exercises/*.ipynb")), ids=lambda path: path.stem
)


def marks(path):
    """The first line under the heading of each exercise and problem."""
    text = "\n\n".join(sources(path, "markdown"))
    return dict(re.findall(r"(?m)^## ((?:Exercise|Problem) .*)\n+(.*)", text))


def test_each_question_starts_with_its_difficulty(path):
    for heading, mark in marks(path).items():
        assert mark in {"*Routine.*", "*Harder.*", "*Hard.*"}, heading


def test_each_page_has_routine_questions_and_harder_ones(path):
    assert {"*Routine.*", "*Harder.*"} <= set(marks(path).values())


def test_each_page_leads_to_the_practice_of_its_section(path):
    practice = f"../practice/{path.name.replace('exercises', 'practice')}"
    assert f"]({practice})" in sources(path, "markdown")[0]
    assert (path.parent / practice).exists()
