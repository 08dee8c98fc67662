"""In a book of one page: what the build makes of prints, answers, drills and exam papers."""

import json
import re

import pytest
from bs4 import BeautifulSoup
from contents import CHAPTERS, outputs
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from small_book import build_book

PIECES = ["means   gap 3.14  ", "errors 39\n\n", "Fisher  gap 1.84  errors  8\n"]
DRILL = next(
    output
    for output in outputs(CHAPTERS / "practice/4_0_practice.ipynb")
    if "prml4-drill" in output.get("data", {}).get("text/html", "")
)


def fold(summary, text, opening="<details>"):
    return f"{opening}<summary>{summary}</summary>\n\n{text}\n\n</details>"


def prose(*paragraphs):
    return new_markdown_cell("\n\n".join(paragraphs))


def paper_question(number):
    return prose(
        f"## Question P1.{number}: a title",
        f'Asked{number}. <span class="marks" style="float:right">[3]</span>',
        fold("Marking scheme", f"Secret{number}.", '<details class="scheme">'),
    )


CELLS = [
    prose("# Page", fold("Answer", "Secret."), fold("Why", "Derived."), "After."),
    new_code_cell("compare()", outputs=[new_output("stream", text=text) for text in PIECES]),
    prose("## Drill 4.0a: a title", "Drilled."),
    new_code_cell("ask()", outputs=[DRILL], metadata={"tags": ["hide-input"]}),
    prose("## Question 4.0a: a title", "Which?", fold("This", f"{fold('More', 'x')}\n\nSecret.")),
    paper_question(1),
    paper_question(2),
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    build_book(folder, CELLS)
    return folder / "_build/html"


def test_text_that_a_kernel_sent_in_pieces_is_shown_as_it_was_printed(built):
    page = BeautifulSoup((built / "chapters/page.html").read_text("utf-8"), "html.parser")
    assert [block.text for block in page.select(".output.stream pre")] == ["".join(PIECES)]


def test_the_search_has_each_question_and_derivation_and_no_answer(built):
    script = (built / "_static/places.js").read_text("utf-8")
    places = json.loads(re.search(r"const PLACES = (.*);", script)[1])
    assert [(place["kind"], place["number"], place["text"].split()) for place in places] == [
        ("section", "", ["Derived.", "After."]),
        ("drill", "4.0a", ["Drilled."]),
        ("question", "4.0a", ["Which?"]),
        ("question", "P1.1", ["Asked1."]),
        ("question", "P1.2", ["Asked2."]),
    ]


def test_latex_has_a_drill_with_its_working_and_a_paper_before_its_schemes(tmp_path):
    build_book(tmp_path, CELLS, builder="latex")
    source = next(tmp_path.glob("_build/latex/*.tex")).read_text("utf-8")
    drill = source[source.index("Drilled.") : source.index("Which?")]
    lines = DRILL.data["text/plain"].splitlines()
    assert "Working" in lines
    for line in lines:
        assert all(word in drill for word in re.findall(r"\w+", line)), line
    assert "New numbers" not in drill and "ask" not in drill
    order = ["Asked1", "Asked2", r"\clearpage", "Secret1", "Secret2"]
    assert re.search(".*".join(map(re.escape, order)), source, re.S)
