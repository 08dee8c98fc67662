"""Every page of the built site can be read in full: on a desktop, on a phone and on paper."""

import firefox
import pytest
from browsing import DESKTOP, PAGES, PHONE, SETTLE, SITE, first_page_with, visit
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

LONGEST = "chapters/4_3_discriminative_models.html"
A4 = {"width": 718, "height": 1046}  # within margins of a centimetre
# The pages of source code differ only in their text.
DISTINCT_PAGES = [name for name in PAGES if not name.startswith("source/")] + ["source/plot.html"]

SHOW_ALL = """() => {
    document.querySelectorAll('article details:not(.hide)').forEach(e => e.open = true);
    Mathematics.typesetAll();
}"""
TYPESETTING_FAULTS = r"""() => {
    const all = selector => [...document.querySelectorAll(selector)];
    const prose = document.querySelector('article, main').cloneNode(true);
    prose.querySelectorAll('pre, code, .math, script, style').forEach(e => e.remove());
    return [
        ...all('.math:not(:has(mjx-container))').map(e => `not typeset: ${e.textContent}`),
        ...all('[id^=eq-4-]').filter(e => !e.parentElement.querySelector(`#${e.id} ~ div.math`)
            .textContent.includes(`(4.${e.id.slice(5)})`)).map(e => `no number: ${e.id}`),
        // MathJax shows an unknown macro in red, and does not count it as an error.
        ...all('mjx-merror, [mathcolor=red]').map(e => `bad TeX: ${e.textContent}`),
        ...all('mjx-container').filter(e => e.tabIndex >= 0).map(e => `Tab stop: ${e.textContent}`),
        ...prose.textContent.match(/.{0,30}(\$\$|\$[^\s\d]|\\[a-zA-Z]{2}).{0,30}/g) ?? [],
    ];
}"""
# The theme clips what sticks out, so a page that does not scroll may still hide something.
LAYOUT_FAULTS = """medium => {
    const faults = [];
    const report = (fault, selector, test) => document
        .querySelectorAll(`article :is(${selector})`)
        .forEach(e => e.checkVisibility() && test(e, e.getBoundingClientRect())
            && faults.push(`${fault}: ${e.textContent.trim().slice(0, 80) || e.alt}`));
    const overflows = e => e.scrollWidth > e.clientWidth + 2;
    const width = document.documentElement.clientWidth;
    const boxes = 'pre, .formula, .long, .output, .pst-scrollable-table-container';

    if (document.documentElement.scrollWidth > width) faults.push('the page scrolls sideways');
    report('cut off', 'p, img, table, pre, dt, mjx-math, code, a, .equation-number',
        (e, box) => box.right > width + 1 && !e.parentElement.closest('.scrolls'));
    report('number over its formula', '.equation-number', (e, box) => {
        const formula = e.previousSibling.getBoundingClientRect();
        return box.left < formula.right - 1 && box.top < formula.bottom - 1;
    });
    report('not wrapped', '.output.stream pre, .pst-scrollable-table-container', overflows);
    if (medium == 'print') {
        report('clipped', boxes, overflows);
    } else {
        report('wrong cue', boxes, e => overflows(e) != e.matches('.goes-on'));
        report('small for good', 'img.prml4-figure', (e, box) =>
            box.width < 0.79 * Math.min(e.getAttribute('width'), 960)
            && !e.parentElement.nextSibling?.checkVisibility());
    }
    return faults;
}"""
LANDING = """() => {
    const formula = document.querySelector(':target + div.math');
    return [formula.getBoundingClientRect().top, !!formula.querySelector('mjx-container')];
}"""


@pytest.fixture(scope="module")
def firefox_tab(origin, tmp_path_factory):
    with firefox.open_tab(origin, tmp_path_factory.mktemp("profile")) as tab:
        yield tab


def layout_faults(page, size, medium="screen"):
    page.set_viewport_size(size)
    page.evaluate(SETTLE)
    return page.evaluate(LAYOUT_FAULTS, medium)


def assert_links_land(page):
    """From another page, and then within this one, to where nothing has been typeset yet."""
    page.set_viewport_size(PHONE)
    visit(page, f"{LONGEST}#eq-4-110")
    for number in "110", "97", "124":
        page.evaluate("anchor => { location.hash = anchor }", f"#eq-4-{number}")
        page.evaluate(SETTLE)
        top, is_typeset = page.evaluate(LANDING)
        assert is_typeset and 56 <= top < 130, number  # just under the header


@pytest.mark.parametrize("name", DISTINCT_PAGES)
def test_page_is_typeset_and_fits_desktop_phone_and_paper(page, name):
    visit(page, name)
    page.add_style_tag(content="* { transition: none !important }")
    page.evaluate(SHOW_ALL)
    assert page.evaluate(TYPESETTING_FAULTS) == []
    assert layout_faults(page, DESKTOP) == []
    assert layout_faults(page, PHONE) == []
    page.emulate_media(media="print")
    assert layout_faults(page, A4, "print") == []


def test_links_land_on_their_equation(page):
    assert_links_land(page)


def test_links_land_where_the_browser_does_not_hold_the_place(page):
    styles = (SITE / "_static/book.css").read_text(encoding="utf-8") + "* {overflow-anchor: none}"
    page.route("**/book.css*", lambda route: route.fulfill(content_type="text/css", body=styles))
    assert_links_land(page)


def test_firefox_lands_links_and_fits_a_phone(firefox_tab):
    assert_links_land(firefox_tab)
    for name in "chapters/4_5_bayesian_logistic_regression.html", "equations.html":
        visit(firefox_tab, name)
        firefox_tab.evaluate(SHOW_ALL)
        assert firefox_tab.evaluate(TYPESETTING_FAULTS) == []
        assert layout_faults(firefox_tab, PHONE) == []


def test_a_long_page_first_loads_only_what_is_near_the_screen(page):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    visit(page, LONGEST)
    assert page.locator("mjx-container").count() < page.locator(".math").count() / 4
    pictures = [url for url in fetched if url.endswith(".webp")]
    assert len(pictures) < page.locator("img.prml4-figure").count() / 2


def test_a_tap_enlarges_a_figure_and_its_slider_still_works(page):
    page.set_viewport_size(PHONE)
    visit(page, first_page_with(".prml4-slider"))
    slider = page.locator(".prml4-slider").first
    image = slider.locator("img")
    image.click()
    assert image.bounding_box()["width"] > 0.79 * int(image.get_attribute("width")) > PHONE["width"]
    still = image.get_attribute("src")
    slider.get_by_role("slider").press("End")
    expect(image).not_to_have_attribute("src", still)
    slider.get_by_role("button", name="Fit to the screen").click()
    assert image.bounding_box()["width"] <= PHONE["width"]


def test_printing_is_light_whole_and_leaves_the_page_as_it_was(page):
    state = """() => [document.documentElement.dataset.theme,
        document.querySelectorAll('article details:not(.hide, [open])').length > 0,
        document.querySelectorAll('.math:not(:has(mjx-container))').length > 0]"""
    page.emulate_media(color_scheme="dark")
    visit(page, "chapters/exercises/4_4_exercises.html")
    assert page.evaluate(state) == ["dark", True, True]
    page.evaluate(f"addEventListener('beforeprint', () => window.printed = ({state})())")
    page.pdf(format="A4")
    assert page.evaluate("printed") == ["light", False, False]
    assert page.evaluate(state) == ["dark", True, False]
