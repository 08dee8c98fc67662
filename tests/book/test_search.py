"""A search gives first the thing that was asked for."""

import re
from pathlib import Path

import pytest
from browsing import attribute_values, document
from contents import EQUATIONS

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
    "what does predict_proba return": ".predict_proba",
    "Bishop 4.110": "#eq-4-110",
    "exercise 4.14 solution": "#exercise-4-14",
    "standard errors": "#standard-errors",
    "cross entropy": "4_3_discriminative_models.html#the-likelihood-and-its-gradient",
    "how does IRLS work": "4_3_discriminative_models.html#",
    "probit vs logit": "4_3_discriminative_models.html#probit-or-logit",
    "how do I install": "index.html#install",
    "MCMC": "3_sampling.html#",
    "weight decay": "4_3_discriminative_models.html#",
}
MISSPELT = {
    "perceptorn": "perceptron",
    "baysian": "bayesian",
    "hesian": "hessian",
    "sigmiod": "sigmoid",
    "laplase": "laplace",
    "liklihood": "likelihood",
    "gausian": "gaussian",
    "discriminent": "discriminant",
    "sofmax": "softmax",
    "covarience": "covariance",
}


def results(page, query):
    """Each result's title and address."""
    return page.evaluate(
        """query => Search.results(query).flatMap(part => [...part.querySelectorAll('a')])
            .map(link => [link.textContent, link.getAttribute('href')])""",
        query,
    )


def is_place(place, title, url):
    """Whether a result is a place of questions.txt."""
    page_name, heading = place.split("#")
    return page_name in url and title.replace(" ", "-").startswith(heading)


def test_a_search_typed_on_a_page_leads_to_its_target(page, site):
    page.goto(site + "reference/notation.html")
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
    lesson, *others = (url for _, url in results(page, "missing inputs")[:3])
    assert "4_2_generative" in lesson and "docs/api.html#categories-and-missing-inputs" in others
    assert results(page, "zebra xylophone") == results(page, "") == results(page, "(*") == []


def test_nine_questions_in_ten_find_their_place_among_the_first_three(page, site):
    page.goto(site + "search.html")
    lines = Path(__file__).with_name("questions.txt").read_text(encoding="utf-8").splitlines()
    questions = [line.split(" | ") for line in lines if not line.startswith("#")]
    missed = [
        query
        for query, *places in questions
        if not any(is_place(p, *found) for found in results(page, query)[:3] for p in places)
    ]
    assert len(questions) >= 50
    assert len(missed) <= len(questions) / 10, missed


def test_a_typo_is_forgiven(page):
    page.goto("search.html")
    for typed, meant in MISSPELT.items():
        assert results(page, typed) == results(page, meant) != [], typed


def test_snippets_are_prose(page):
    for query in "fit predict", "np.array", "import":
        page.goto(f"search.html?q={query}")
        snippets = page.locator("#search-results li p").all_text_contents()
        assert any(snippets)
        assert [
            text for text in snippets if re.search(r">>>|^import |^from \S+ import", text)
        ] == []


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
