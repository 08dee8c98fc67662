"""The indexes lead to all that they list."""

import re

import pytest
from browsing import anchors, destination, document
from contents import EQUATIONS, NEED_A_CHECK, NOTEBOOKS, sources

pytestmark = pytest.mark.browser


def target(page_name, link):
    file, anchor = destination(page_name, link["href"])
    return anchors(file)[anchor]


def prose():
    """The notebooks' text, less the answers."""
    text = "\n".join(text for path in NOTEBOOKS for text in sources(path, "markdown"))
    return re.sub(r"(?s)<summary>(Answer|Hint|Solution|Marking scheme).*?</details>", "", text)


def test_equation_index_leads_to_each_formula_its_check_and_its_code():
    index = "reference/equations.html"
    rows = [row("td") for row in document(index).select(".equation-index tbody tr")]
    assert [row[0].text for row in rows] == [f"({number})" for number in EQUATIONS]
    for number, (formula, _, _, check, code) in zip(EQUATIONS, rows, strict=True):
        assert f"({number})" in target(index, formula.a).find_next(class_="math").text
        assert check.a or number not in NEED_A_CHECK, number
        if check.a:
            assert f'"{number}"' in target(index, check.a).find_next(class_="cell_input").text
        for link in code("a"):
            assert f"({number})" in target(index, link).text
    assert any(row[-1].a for row in rows)


def test_figure_index_leads_to_every_captioned_figure():
    entries = document("reference/figures.html").select(".place-index li")
    assert len(entries) == len(re.findall(r"(?m)^\*\*Figure( 4\.\d+)?\.\*\*", prose()))
    for entry in entries:
        picture = target("reference/figures.html", entry.a).find_next("img")
        assert " ".join(picture["alt"].split()) in " ".join(entry.text.split())


def test_exercise_index_leads_to_every_question():
    links = [entry.a for entry in document("reference/exercises.html").select(".place-index li")]
    assert len(links) == len(
        re.findall(r"(?m)^#+ (Exercise|Problem|Drill|Question) P?\d+\.\d", prose())
    )
    for link in links:
        assert target("reference/exercises.html", link).text.strip().startswith(link.text)


def test_exercise_index_says_how_hard_each_exercise_is_and_who_judged_it():
    index = document("reference/exercises.html").select_one("#exercises-and-problems")
    assert "model-labelled" in index.text
    for entry in index.select(".place-index li"):
        assert entry.em.text in ("Routine.", "Harder.", "Hard.")
        assert entry.em.text == target("reference/exercises.html", entry.a).find_next("em").text
