"""A search gives first the thing that was asked for, and the indexes lead to all that they list."""

import re

import pytest
from browsing import anchors, attribute_values, destination, document
from contents import EQUATIONS, NEED_A_CHECK, NOTEBOOKS, sources

pytestmark = pytest.mark.browser

FIRST_RESULTS = {
    "exercise 4.14": "4_3_exercises.html#exercise-4-14",
    "Ex. 4.1": "4_1_exercises.html#exercise-4-1",
    "figure 4.6": "4_1_discriminant_functions.html#figure-4-6",
    "equation 4.110": "4_3_discriminative_models.html#eq-4-110",
    "4.97": "#eq-4-97",
    "(4.3)": "#eq-4-3",
    "4.3": "4_3_discriminative_models.html#probabilistic-discriminative-models",
    "4.3.2": "4_3_discriminative_models.html#logistic-regression",
    "NaiveBayes": "api.html#prml4.NaiveBayes",
    "standard errors": "api.html#prml4.",
    "IRLS": "4_3_discriminative_models.html#iterative-reweighted-least-squares",
}


def results(page, query):
    """Each result's title and address."""
    return page.evaluate(
        """query => Search.results(query).flatMap(part => [...part.querySelectorAll('a')])
            .map(link => [link.textContent, link.getAttribute('href')])""",
        query,
    )


def target(page_name, link):
    file, anchor = destination(page_name, link["href"])
    return anchors(file)[anchor]


def prose():
    return "\n".join(text for path in NOTEBOOKS for text in sources(path, "markdown"))


def test_a_search_typed_on_a_page_leads_to_its_target(page):
    page.goto("notation.html")
    page.keyboard.press("Control+k")
    page.keyboard.type("figure 4.14\n")
    page.locator("#search-results a").first.click()
    page.wait_for_url("**/4_4_laplace_approximation.html#figure-4-14")


def test_search_gives_the_target_first(page):
    page.goto("search.html")
    first = {query: results(page, query)[0][1] for query in FIRST_RESULTS}
    assert {query: url for query, url in first.items() if FIRST_RESULTS[query] not in url} == {}
    titles = [title.partition(":")[0] for title, _ in results(page, "4.14")[:3]]
    assert sorted(titles) == ["Equation (4.14)", "Exercise 4.14", "Figure 4.14"]
    assert any("api.html#prml4." in url for _, url in results(page, "missing inputs")[:4])
    assert results(page, "zebra crossing") == results(page, "") == results(page, "(*") == []


def test_a_pasted_message_finds_the_heading_that_quotes_it(page):
    page.goto("search.html")
    headings = [h.text.rstrip("#") for h in document("docs/errors.html").select("article h3, h4")]
    quoted = [heading for heading in headings if re.search(r"\w+ \w+ \w+", heading)]
    assert quoted
    for heading in quoted:
        message = f"ValueError: {heading.replace('…', '17')}. See the logistic sigmoid."
        title, url = results(page, message)[0]
        assert title == heading and url.startswith("docs/errors.html#")


def test_a_query_stays_text(page):
    page.goto("search.html?q=<b id=injected>sigmoid</b>")
    assert page.locator("#injected").count() == 0
    assert page.locator("main input[name=q]").input_value() == "<b id=injected>sigmoid</b>"


def test_every_place_that_search_can_give_exists(page):
    page.goto("search.html")
    places = [url.split("#") for url in page.evaluate("PLACES.map(place => place.url)")]
    assert len(places) > len(EQUATIONS)
    assert [(file, name) for file, name in places if name not in attribute_values(file, "id")] == []


def test_equation_index_leads_to_each_formula_its_check_and_its_code():
    index = "equations.html"
    rows = [row("td") for row in document(index).select(".equation-index tbody tr")]
    assert [row[0].text for row in rows] == [f"({number})" for number in EQUATIONS]
    for number, (formula, _, _, check, code) in zip(EQUATIONS, rows, strict=True):
        assert rf"\tag{{{number}}}" in target(index, formula.a).find_next(class_="math").text
        assert check.a or number not in NEED_A_CHECK, number
        if check.a:
            assert f'"{number}"' in target(index, check.a).find_next(class_="cell_input").text
        for link in code("a"):
            assert f"({number})" in target(index, link).text
    assert any(row[-1].a for row in rows)


def test_figure_index_leads_to_every_captioned_figure():
    entries = document("figures.html").select(".place-index li")
    assert len(entries) == len(re.findall(r"(?m)^\*\*Figure( 4\.\d+)?\.\*\*", prose()))
    for entry in entries:
        picture = target("figures.html", entry.a).find_next("img")
        assert " ".join(picture["alt"].split()) in " ".join(entry.text.split())


def test_exercise_index_leads_to_every_exercise_and_problem():
    links = [entry.a for entry in document("exercises.html").select(".place-index li")]
    assert len(links) == len(re.findall(r"(?m)^#+ (Exercise|Problem) \d+\.\d", prose()))
    for link in links:
        assert target("exercises.html", link).text.strip().startswith(link.text)
