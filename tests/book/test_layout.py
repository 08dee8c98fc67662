"""Every page of the built site can be read in full: on a desktop, on a phone and on paper."""

import pytest
from browsing import DESKTOP, LONGEST, PAGES, PHONE, SETTLE, first_page_with, visit
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

A4 = {"width": 718, "height": 1046}  # within margins of a centimetre
# The pages of source code differ only in their text.
DISTINCT_PAGES = [name for name in PAGES if not name.startswith("source/")] + ["source/plot.html"]

SHOW_ALL = """() => {
    document.querySelectorAll('article details:not(.hide, .enlarge)').forEach(e => e.open = true);
}"""
TYPESETTING_FAULTS = r"""() => {
    const all = selector => [...document.querySelectorAll(selector)];
    const prose = document.querySelector('article, main').cloneNode(true);
    prose.querySelectorAll('pre, code, .math, script, style').forEach(e => e.remove());
    return [
        ...all('.math:not(:has(mjx-container + .spoken > math))')
            .map(e => `not typeset: ${e.textContent}`),
        ...all('[id^=eq-4-]').filter(e => !e.parentElement.querySelector(`#${e.id} ~ div.math`)
            .textContent.includes(`(4.${e.id.slice(5)})`)).map(e => `no number: ${e.id}`),
        ...all('mjx-c').filter(e => getComputedStyle(e, '::before').content == 'none')
            .map(e => `no style: ${e.className}`),
        ...all('span.math').filter(e => /^[.,;:)]/.test(e.nextSibling?.data ?? ''))
            .map(e => `loose punctuation: ${e.textContent}`),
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
        (e, box) => box.right > width + 1 && !e.parentElement.closest('.goes-on'));
    report('number over its formula', '.equation-number', (e, box) => {
        const formula = e.previousSibling.getBoundingClientRect();
        return box.left < formula.right - 1 && box.top < formula.bottom - 1;
    });
    report('not wrapped', '.output.stream pre:not(:has(.unbroken))', overflows);
    report('not stacked', '.pst-scrollable-table-container', overflows);
    report('tiny', '.output pre', e => medium == 'screen' && !e.closest('.highlight-python')
        && parseFloat(getComputedStyle(e).fontSize) < 12);
    if (medium == 'print') {
        report('clipped', boxes, overflows);
    } else {
        report('wrong cue', boxes, e => overflows(e) != e.matches('.goes-on'));
        report('small for good', 'img.prml4-figure', (e, box) =>
            box.width < 0.79 * Math.min(e.getAttribute('width'), 960)
            && !e.parentElement.nextElementSibling.checkVisibility());
    }
    return faults;
}"""
BROKEN_NUMBERS = r"""() => [...document.querySelectorAll('.output.stream pre')].flatMap(pre => {
    const texts = document.createTreeWalker(pre, NodeFilter.SHOW_TEXT), broken = [];
    while (texts.nextNode()) {
        for (const number of texts.currentNode.data.matchAll(/-?\d[\d.]*(e[-+]\d+)?/g)) {
            const range = new Range();
            range.setStart(texts.currentNode, number.index);
            range.setEnd(texts.currentNode, number.index + number[0].length);
            if (range.getClientRects().length > 1) broken.push(number[0]);
        }
    }
    return broken;
})"""


def layout_faults(page, size, medium="screen"):
    page.set_viewport_size(size)
    page.evaluate(SETTLE)
    return page.evaluate(LAYOUT_FAULTS, medium)


@pytest.mark.parametrize("name", DISTINCT_PAGES)
def test_page_is_typeset_and_fits_desktop_phone_and_paper(page, name):
    visit(page, name)
    page.add_style_tag(content="* { transition: none !important }")
    page.evaluate(SHOW_ALL)
    assert page.evaluate(TYPESETTING_FAULTS) == []
    assert layout_faults(page, DESKTOP) == []
    assert layout_faults(page, PHONE) == []
    assert page.evaluate(BROKEN_NUMBERS) == []
    page.emulate_media(media="print")
    assert layout_faults(page, A4, "print") == []


def test_firefox_fits_a_phone(firefox_tab, origin):
    for name in "chapters/4_5_bayesian_logistic_regression.html", "reference/equations.html":
        visit(firefox_tab, origin + name)
        firefox_tab.evaluate(SHOW_ALL)
        assert firefox_tab.evaluate(TYPESETTING_FAULTS) == []
        assert layout_faults(firefox_tab, PHONE) == []


def test_the_equation_index_is_a_table_on_a_desktop(page):
    visit(page, "reference/equations.html")
    assert (
        page.locator(".equation-index thead:visible").count() == page.locator("table").count() > 5
    )


def test_a_phone_shows_each_correction_of_the_errata_whole(page):
    page.set_viewport_size(PHONE)
    visit(page, "chapters/errata.html")
    assert page.locator("div.math").count() > 10
    assert page.locator(".math.goes-on, .formula.goes-on").all_text_contents() == []


def test_a_chapter_reads_with_scripts_off(browser, site):
    with browser.new_context(viewport=PHONE, java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"{site}{LONGEST}#eq-4-97")
        expect(page.locator(":target + div.math mjx-math")).to_be_in_viewport(ratio=0.5)
        assert page.evaluate(TYPESETTING_FAULTS) == []
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        expect(page.locator(".live-figure img").first).to_be_visible()
        picture = page.locator(".picture:has(.enlarge:visible)").first
        picture.locator("summary").press("Enter")
        assert picture.locator("img").bounding_box()["width"] > PHONE["width"]


def test_a_long_page_first_loads_only_the_pictures_near_the_screen(page):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    visit(page, LONGEST)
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
    slider.get_by_text("Fit to the screen").click()
    assert image.bounding_box()["width"] <= PHONE["width"]


def test_printing_is_light_whole_and_leaves_the_page_as_it_was(page):
    state = """() => [document.documentElement.dataset.theme,
        document.querySelectorAll('article details:not(.hide, .enlarge, [open])').length > 0]"""
    page.emulate_media(color_scheme="dark")
    visit(page, "chapters/exercises/4_4_exercises.html")
    assert page.evaluate(state) == ["dark", True]
    page.evaluate(f"addEventListener('beforeprint', () => window.printed = ({state})())")
    page.pdf(format="A4")
    assert page.evaluate("printed") == ["light", False]
    assert page.evaluate(state) == ["dark", True]
