"""A search gives first the thing that was asked for."""

import re
from pathlib import Path

import pytest
from browsing import attribute_values, document
from contents import EQUATIONS
from score_search import misses, read_questions, results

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
    "cross entropy": "4_3_discriminative_models.html#what-a-prediction-costs",
    "how does IRLS work": "4_3_discriminative_models.html#",
    "probit vs logit": "4_3_discriminative_models.html#probit-or-logit",
    "how do I install": "index.html#install",
    "MCMC": "3_sampling.html#",
    "weight decay": "4_3_discriminative_models.html#",
    "LDA": "4_2_generative_models.html#continuous-inputs",
    "multicollinearity": "#no-minimum-or-many",
    "derivative of the sigmoid": "#the-likelihood-and-its-gradient",
    "gradient of logistic regression": "#the-likelihood-and-its-gradient",
    "why is the boundary linear when covariances are shared": "generative_models.html#two-classes",
    "weights diverge": "#separable-classes",
    "summary": "reference/summary.html#",
    "revision": "reference/summary.html#",
    "problem 4.14": "#exercise-4-14",
    "exercise 14": "#exercise-4-14",
    "eq 97": "#eq-4-97",
    "unexpected keyword argument 'C'": "errors.html#got-an-unexpected-keyword-argument-c",
    "drill 4.3a": "4_3_practice.html#drill-4-3a",
    "question 4.3a": "4_3_practice.html#question-4-3a",
    "problem 4.3a": "4_3_exercises.html#problem-4-3a",
    "4.3A": "#problem-4-3a",
    "4.3a": "#drill-4-3a",
    "question P1.3": "paper_1.html#question-p1-3",
    "paper 2": "paper_2.html#paper-2",
    "lab 5": "5_your_own_data.html#lab-5",
    "practice for section 4.3": "4_3_practice.html#practice-for-4-3",
    "4.3 exercises": "4_3_exercises.html#exercises-for-4-3",
    "odds ratio drill": "#drill-4-3b",
}
# Each is a letter or two from another word of the book, such as "below", "explore" or "balanced".
RIGHTLY_SPELT = {
    "why do my weights blow up": "4_3_discriminative_models.html#separable-classes",
    "weights explode": "4_3_discriminative_models.html#separable-classes",
    "collinear columns": "#no-minimum-or-many",
    "imbalanced classes": "#rates-from-a-confusion-matrix",
    "cheat sheet": "reference/summary.html#",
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


def test_nine_questions_in_ten_find_their_place_among_the_first_three(page):
    page.goto("search.html")
    questions = read_questions(Path(__file__).with_name("questions.txt"))
    missed = misses(page, questions)
    assert len(questions) >= 50
    assert len(missed) <= len(questions) / 10, missed


def test_a_typo_is_forgiven(page):
    page.goto("search.html")
    for typed, meant in MISSPELT.items():
        assert results(page, typed) == results(page, meant) != [], typed


def test_a_typo_among_other_words_is_forgiven_and_reported(page):
    page.goto("search.html?q=perceptorn update rule")
    assert "perceptron" in page.locator("#search-results li a").first.text_content()
    assert "No page has “perceptorn”" in page.locator("#search-results [role=status]").inner_text()


def test_rightly_spelt_words_are_searched_for_as_typed(page):
    for query, place in RIGHTLY_SPELT.items():
        page.goto(f"search.html?q={query}")
        status = page.locator("#search-results [role=status]").inner_text()
        assert status == f"The best matches for “{query}”:"
        assert place in results(page, query)[0][1], query


def test_a_doubtful_guess_is_offered_and_changes_no_result(page):
    page.goto("search.html?q=profit threshold")
    assert results(page, "profit threshold") == results(page, "xylophone threshold") != []
    page.locator("#search-results [role=status] a").click()
    page.wait_for_url("**/search.html?q=probit%20threshold")


def test_a_term_of_the_glossary_leads_to_where_it_is_taught_with_its_definition(page):
    page.goto("search.html")
    taught = page.evaluate(
        "PLACES.flatMap(place => place.teaches.map(term => [term.names, place.url]))"
    )
    assert len(taught) == len(document("reference/glossary.html").select("article h2"))
    lost = page.evaluate(
        """taught => taught.flatMap(([names, url]) => names.filter(
            name => !Search.find(name).places.slice(0, 3).some(place => place.url === url)))""",
        taught,
    )
    assert lost == []
    page.goto("search.html?q=multicollinearity")
    assert page.locator("#search-results li p").first.inner_text().startswith("Collinearity: One")


def test_questions_stand_behind_the_places_that_teach(page):
    page.goto("search.html")
    for query in "odds ratio", "Newton step", "reject option", "Occam factor", "softmax gradient":
        urls = [url for _, url in results(page, query)]
        assert urls[0].startswith("chapters/4_"), query
        assert any("/practice/" in url for url in urls), query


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
