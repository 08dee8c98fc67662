"""A citation shows its equation in place, by mouse, keyboard and finger."""

import pytest
from browsing import LONGEST, PHONE, anchors, destination, visit
from contents import EQUATIONS, NEED_A_CHECK
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

CITING = "chapters/4_5_bayesian_logistic_regression.html"
DERIVATION = "**/4_3_discriminative_models.html#eq-4-97"
EVERY_PREVIEW = """() => [...document.querySelectorAll('td:first-child a')].map(link => {
    link.focus();
    const box = document.querySelector('.equation-preview');
    const {left, right, top, bottom} = box.getBoundingClientRect();
    return {
        fits: left >= 0 && right <= innerWidth && top >= 0 && bottom <= innerHeight,
        text: box.textContent,
        links: [...box.querySelectorAll('a')].map(way => [way.text, way.getAttribute('href')]),
    };
})"""


def citation_and_box(page, site):
    visit(page, site + CITING)
    citation = page.locator("article p > a[href$='#eq-4-97']:visible").first
    return citation, page.locator(".equation-preview")


def test_hover_shows_the_equation_and_a_click_still_follows(page, site):
    citation, box = citation_and_box(page, site)
    citation.hover()
    expect(box).to_contain_text(EQUATIONS["4.97"]["name"])
    expect(box.locator("mjx-math")).to_be_in_viewport(ratio=0.99)
    page.mouse.move(0, 0)
    expect(box).to_be_hidden()
    citation.hover()
    expect(box).to_be_visible()
    citation.click()
    page.wait_for_url(DERIVATION)


def test_the_pointer_can_reach_the_line_of_code(page, site):
    citation, box = citation_and_box(page, site)
    citation.hover()
    box.get_by_role("link", name=".py:").first.click()
    expect(page.locator(".source-listing :target")).to_contain_text("(4.97)")


def test_the_keyboard_opens_enters_and_closes_it(page, site):
    citation, box = citation_and_box(page, site)
    citation.focus()
    expect(box).to_be_visible()
    page.keyboard.press("Tab")
    expect(box.get_by_role("link", name="Derivation")).to_be_focused()
    page.keyboard.press("Escape")
    expect(box).to_be_hidden()
    expect(citation).to_be_focused()
    page.keyboard.press("Enter")
    page.wait_for_url(DERIVATION)


def test_a_first_tap_shows_and_a_second_follows(phone, site):
    citation, box = citation_and_box(phone, site)
    citation.tap()
    expect(box).to_be_in_viewport(ratio=0.99)
    phone.locator("article h1").tap()
    expect(box).to_be_hidden()
    citation.tap()
    expect(box).to_be_visible()
    assert phone.url.endswith(CITING)
    citation.tap()
    phone.wait_for_url(DERIVATION)


def test_every_equation_has_a_preview_that_fits_a_phone_and_whose_links_resolve(page):
    page.set_viewport_size(PHONE)
    visit(page, "reference/equations.html")
    for (number, row), shown in zip(EQUATIONS.items(), page.evaluate(EVERY_PREVIEW), strict=True):
        assert shown["fits"], number
        assert shown["text"].startswith(row["name"]) and f"({number})" in shown["text"]
        assert "Check" in dict(shown["links"]) or number not in NEED_A_CHECK
        for _, address in shown["links"]:
            file, anchor = destination("reference/equations.html", address)
            assert anchor in anchors(file)


@pytest.mark.parametrize("way", ["hover", "focus", "tap"])
def test_an_equation_s_own_number_leads_to_its_check_and_its_code(phone, origin, way):
    visit(phone, f"{origin}{LONGEST}#eq-4-97")
    getattr(phone.locator("#eq-4-97 + .math .equation-number"), way)()
    box = phone.locator(".equation-preview")
    expect(box).to_be_in_viewport(ratio=0.99)
    check, *code = box.get_by_role("link").all()
    assert code and all(".py:" in line.inner_text() for line in code)
    check.click()
    expect(phone.locator("#check-4-97:target ~ .cell").first).to_be_in_viewport()
