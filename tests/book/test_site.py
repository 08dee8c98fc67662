"""The built site, served on loopback and read in Chromium. `make browser-test` builds it first."""

from urllib.parse import urlsplit

import pytest
from browsing import (
    DESKTOP,
    NOTEBOOK_PAGES,
    PAGES,
    PHONE,
    SITE,
    anchors,
    destination,
    document,
    first_page_with,
    visit,
)
from contents import EQUATIONS, NEED_A_CHECK
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

UNRENDERED = """() => [...document.querySelectorAll('.math')]
    .filter(e => !e.querySelector('mjx-container')).map(e => e.textContent)"""
# MathJax shows an unknown macro in red, and does not count it as an error.
MATH_ERRORS = """() => [...document.querySelectorAll('mjx-merror, [mathcolor=red]')]
    .map(e => e.closest('mjx-container').textContent)"""
STRAY_TEX = r"""() => {
    const article = document.querySelector('article, main').cloneNode(true);
    article.querySelectorAll('pre, code, .math, script, style').forEach(e => e.remove());
    return article.textContent.match(/.{0,30}(\$\$|\$[^\s\d]|\\[a-zA-Z]{2}).{0,30}/g) ?? [];
}"""
OVERLAPPING_TAGS = """() => [...document.querySelectorAll('mjx-labels')].filter(labels => {
    const formula = labels.parentElement.querySelector('mjx-itable').getBoundingClientRect();
    const tag = labels.querySelector('mjx-mtd').getBoundingClientRect();
    return tag.left < formula.right && tag.top < formula.bottom - 1;
}).map(labels => labels.closest('mjx-container').textContent)"""
# The theme clips what sticks out, so a page that does not scroll may still hide something.
CUT_OFF = """() => {
    const scrolls = e => e.matches('article *') && (
        e.parentElement.matches('article *')
        && getComputedStyle(e.parentElement).overflowX == 'auto'
        || scrolls(e.parentElement));
    return [...document.querySelectorAll('article :is(p, img, table, pre, dt, mjx-math, code, a)')]
        .filter(e => e.getBoundingClientRect().right > innerWidth + 1 && !scrolls(e))
        .map(e => e.parentElement.textContent.slice(0, 80));
}"""
SIDEWAYS = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


@pytest.mark.parametrize("name", PAGES)
def test_page_renders_its_mathematics_and_fits_the_screen(page, name):
    visit(page, name)
    page.evaluate("document.querySelectorAll('article details').forEach(e => e.open = true)")
    assert page.evaluate(UNRENDERED) == []
    assert page.evaluate(MATH_ERRORS) == []
    assert page.evaluate(STRAY_TEX) == []
    tags = [anchor for anchor in anchors(name) if anchor.startswith("eq-4-")]
    assert page.locator("mjx-labels").count() >= len(tags)
    for screen in DESKTOP, PHONE:
        page.set_viewport_size(screen)
        page.wait_for_function("document.getAnimations().every(a => a.playState != 'running')")
        assert page.evaluate(SIDEWAYS) == 0
        assert page.evaluate(CUT_OFF) == []
        assert page.evaluate(OVERLAPPING_TAGS) == []


@pytest.mark.parametrize("name", PAGES)
def test_links_and_anchors_resolve(name):
    broken = []
    for link in document(name).select("a[href]"):
        if not urlsplit(link["href"]).scheme:
            file, anchor = destination(name, link)
            if not (SITE / file).is_file() or (anchor and anchor not in anchors(file)):
                broken.append(link["href"])
    assert broken == []


def test_every_slider_changes_its_picture_by_keyboard(page):
    moved = 0
    for name in NOTEBOOK_PAGES:
        if document(name).select_one(".prml4-slider"):
            visit(page, name)
            for slider in page.locator(".prml4-slider").all():
                views = {}
                for key in "End", "Home", "ArrowRight":
                    slider.get_by_role("slider").press(key)
                    slider.locator("img").evaluate("image => image.decode()")
                    picture = slider.locator("img").get_attribute("src")
                    views[key] = hash(picture), slider.locator("output").inner_text()
                assert views["Home"][0] != views["End"][0], name
                assert views["Home"][1] != views["ArrowRight"][1], name
                assert page.url.endswith(name), "the theme took the arrow key and turned the page"
                moved += 1
    assert moved >= 8


def test_a_solution_unfolds(page):
    visit(page, "chapters/exercises/4_4_exercises.html")
    solution = page.locator("details", has=page.get_by_text("Solution", exact=True)).first
    formula = solution.locator("mjx-container").first
    expect(formula).to_be_hidden()
    solution.locator("summary").click()
    expect(formula).to_be_visible()


def test_folded_code_unfolds(page):
    visit(page, first_page_with(".tag_hide-input"))
    cell = page.locator(".tag_hide-input").first
    expect(cell.locator(".cell_input")).to_be_hidden()
    cell.locator("summary").press("Enter")
    expect(cell.locator(".cell_input")).to_be_visible()


@pytest.mark.parametrize(("query", "anchor"), [("IRLS", ""), ("4.97", "#eq-4-97")])
def test_search_finds_section_4_3(page, query, anchor):
    visit(page, f"search.html?q={query}")
    link = f"#search-results a[href*='4_3_discriminative_models.html{anchor}']"
    expect(page.locator(link).first).to_be_visible(timeout=30_000)


def test_equation_index_leads_to_each_formula_its_check_and_its_code():
    def target(link):
        file, anchor = destination("equations.html", link)
        return anchors(file)[anchor]

    rows = [row("td") for row in document("equations.html").select(".equation-index tbody tr")]
    assert [row[0].text for row in rows] == [f"({number})" for number in EQUATIONS]
    for number, (formula, _, _, check, code) in zip(EQUATIONS, rows, strict=True):
        assert rf"\tag{{{number}}}" in target(formula.a).find_next(class_="math").text
        assert check.a or number not in NEED_A_CHECK, number
        if check.a:
            assert f'"{number}"' in target(check.a).find_next(class_="cell_input").text
        for link in code("a"):
            assert f"({number})" in target(link).text
    assert any(row[-1].a for row in rows)


def test_api_names_fitted_attributes_in_full():
    fields = [field for field in document("docs/api.html")("dt") if field.text == "Attributes:"]
    names = [name.text for field in fields for name in field.find_next("dd")("strong")]
    assert "weights_" in names and "coef" not in names


def test_a_citation_in_prose_scrolls_to_its_equation(page):
    visit(page, "chapters/4_3_discriminative_models.html")
    page.locator("article p a[href$='#eq-4-97']:visible").last.click()
    expect(page.locator("#eq-4-97 ~ div.math").first).to_be_in_viewport(timeout=30_000)
