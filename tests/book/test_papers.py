"""A paper's marks add up, its schemes are confirmed, and it prints without them."""

import ast
import re

import pytest
from browsing import visit
from contents import CHAPTERS, cells

from tools.questions import ANSWER, MARKS, split_at_headings, tags

PAPERS = sorted(CHAPTERS.glob("practice/paper_*.ipynb"))
QUESTIONS = {
    group[0].source.split(":")[0].removeprefix("## Question "): group
    for path in PAPERS
    for group in split_at_headings(cells(path))[1:]
}
MARK = re.compile(r'<span class="marks"[^>]*>\[(\d+)\]</span>')
DECIMAL = re.compile(r"\d+\.\d+")
REFERENCE = re.compile(r"\[[^][]*\]\([^)]*\)|\(4\.\d+\)")  # a link, or an equation's number

each_paper = pytest.mark.parametrize("path", PAPERS, ids=lambda path: path.stem)
each_question = pytest.mark.parametrize("name", QUESTIONS)


def question_and_scheme(name):
    question, scheme, rest = ANSWER.split(QUESTIONS[name][0].source)
    assert not rest.strip()
    return question, scheme


def marks_by_part(text):
    _, *pieces = re.split(r"(?m)^\*\*\(([a-z])\)\*\*", text)
    parts = zip(pieces[::2], pieces[1::2], strict=True)
    return {letter: sum(map(int, MARK.findall(part))) for letter, part in parts}


@each_paper
def test_the_questions_add_up_to_the_papers_total(path):
    opening, *groups = split_at_headings(cells(path))
    total = re.search(r"90 minutes, (\d+) marks", opening[0].source)[1]
    assert sum(int(MARKS.search(group[0].source)[1]) for group in groups) == int(total)


@each_question
def test_the_steps_add_up_to_each_part_and_the_parts_to_the_question(name):
    question, scheme = question_and_scheme(name)
    assert marks_by_part(scheme) == marks_by_part(question)
    assert sum(marks_by_part(question).values()) == int(MARKS.search(question)[1])
    assert all(MARK.search(step) for step in re.findall("(?m)^- .*", scheme))


@each_question
def test_each_decimal_that_a_scheme_works_out_is_confirmed_by_its_cell(name):
    question, scheme = question_and_scheme(name)
    calls = [
        node
        for node in ast.walk(ast.parse(QUESTIONS[name][-1].source))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "confirm"
    ]
    confirmed = DECIMAL.findall(" ".join(map(ast.unparse, calls)))
    known = set(map(float, confirmed + DECIMAL.findall(question)))
    assert calls and set(map(float, DECIMAL.findall(REFERENCE.sub("", scheme)))) <= known


@each_question
def test_a_questions_cells_and_their_outputs_are_folded(name):
    for cell in QUESTIONS[name][1:]:
        assert "hide-cell" in tags(cell)
        assert cell.metadata.jupyter == {"source_hidden": True, "outputs_hidden": True}


@pytest.mark.browser
@each_paper
def test_a_paper_prints_only_the_schemes_that_are_open(page, path):
    visit(page, f"chapters/practice/{path.stem}.html")
    schemes = page.locator("article details.scheme")
    assert schemes.count() == len(split_at_headings(cells(path))) - 1
    assert page.locator("article img").count() == schemes.locator("img").count() > 0

    page.evaluate("""addEventListener('beforeprint', () => {
        window.printed = document.querySelectorAll('article details.scheme[open]').length;
    })""")
    closed = page.pdf(format="A4")
    assert page.evaluate("printed") == 0
    assert b"/Subtype /Image" not in closed

    schemes.first.get_by_text("Marking scheme").click()
    opened = page.pdf(format="A4")
    assert page.evaluate("printed") == 1
    assert b"/Subtype /Image" in opened  # the first scheme has a sketch

    page.emulate_media(media="print")
    assert [scheme.is_visible() for scheme in schemes.all()].count(True) == 1
