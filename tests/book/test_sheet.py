"""The revision sheet prints whole and legibly on the two sides of one leaf."""

import re

import pytest
from browsing import SETTLE, document, visit

pytestmark = pytest.mark.browser

SHEET = "reference/summary.html"
PIXELS_PER_POINT = 4 / 3
PRINTED_WIDTHS = {"A4": 710, "Letter": 732}  # in pixels, within the margins
SIZES = """() => [...document.querySelectorAll('article :is(p, .formula)')]
    .filter(e => e.checkVisibility()).map(e => parseFloat(getComputedStyle(e).fontSize))"""
# If anything stuck out, the browser would shrink the whole page to fit the paper.
TOO_WIDE = """() => [...document.querySelectorAll('html, article, .formula, .long')]
    .filter(e => e.scrollWidth > e.clientWidth + 2).map(e => e.textContent.slice(0, 80))"""


@pytest.mark.parametrize("paper", PRINTED_WIDTHS)
def test_it_prints_on_two_sides_at_nine_points(page, paper):
    visit(page, SHEET)
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 2
    page.emulate_media(media="print")
    page.set_viewport_size({"width": PRINTED_WIDTHS[paper], "height": 1000})
    page.evaluate(SETTLE)
    assert min(page.evaluate(SIZES)) >= 9 * PIXELS_PER_POINT
    assert page.evaluate(TOO_WIDE) == []


def test_each_cited_number_has_a_formula_beside_it():
    citations = document(SHEET).select("article a[href*='#eq-']")
    assert len(citations) > 20
    for citation in citations:
        paragraph = citation.find_parent("p")
        display = paragraph.css.match(":has(+ div.math)")
        assert display or paragraph.select("math"), citation.text
