"""On a phone of 390 pixels, a first reading needs no swipe, and nothing covers or confuses it."""

import pytest
from browsing import NOTEBOOK_PAGES, PHONE, SETTLE, first_page_with, visit

pytestmark = pytest.mark.browser

# Answers are opened, and code is not. The algebra within a fold may be wide.
FAULTS = r"""() => {
    document.querySelector('#going-further')?.remove();
    const all = selector => [...document.querySelectorAll(`article :is(${selector})`)];
    const folds = all('details:not(.hide, .enlarge)');
    folds.forEach(fold => fold.open = true);
    const results = all('.output pre, .output.text_html, .pst-scrollable-table-container')
        .filter(e => !e.closest('.highlight-python'));
    const formulas = all('.formula, .math.long').filter(e => !e.closest('details'));
    const faults = [...results, ...formulas]
        .filter(e => e.scrollWidth > e.clientWidth + 1)
        .map(e => `needs a swipe: ${e.closest('.math')?.textContent.slice(-50) ?? e.textContent}`);

    for (const block of all('.output pre, .prml4-given, .prml4-working')) {
        const texts = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
        while (!block.closest('.highlight-python') && texts.nextNode()) {
            for (const row of texts.currentNode.data.matchAll(/\S.*\S {2,}\S.* {2,}\S.*/g)) {
                const range = new Range();
                range.setStart(texts.currentNode, row.index);
                range.setEnd(texts.currentNode, row.index + row[0].length);
                const lines = new Set([...range.getClientRects()].map(box => box.top));
                if (lines.size > 1) faults.push(`broken in two: ${row[0]}`);
            }
        }
    }
    return faults;
}"""
NAMES_BESIDE_THEIR_VALUES = """names => names.filter(name => {
    const value = new Range();
    value.selectNodeContents(name.parentElement);
    value.setStartAfter(name);
    return value.getBoundingClientRect().top < name.getBoundingClientRect().bottom - 5;
}).map(name => name.parentElement.textContent)"""


@pytest.mark.parametrize("name", [*NOTEBOOK_PAGES, "index.html", "reference/summary.html"])
def test_no_result_or_formula_on_a_main_path_needs_a_swipe(page, name):
    page.set_viewport_size(PHONE)
    visit(page, name)
    faults = page.evaluate(FAULTS)
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("lab", ["6_federalist_papers", "2_challenger"], ids=["prose", "result"])
def test_a_card_has_each_name_above_its_value(page, lab):
    page.set_viewport_size(PHONE)
    visit(page, f"chapters/labs/{lab}.html")
    names = page.locator(".column-name:visible")
    assert names.count() > 5
    assert names.evaluate_all(NAMES_BESIDE_THEIR_VALUES) == []


def test_back_to_top_covers_no_text_and_no_other_button(page):
    page.set_viewport_size(PHONE)
    visit(page, first_page_with(".live-figure"))
    for depth in 3000, 2000:  # it comes when the reader scrolls back
        page.evaluate("top => scrollTo({top, behavior: 'instant'})", depth)
        page.evaluate(SETTLE)
    button = page.get_by_role("button", name="Back to top")
    box, header = button.bounding_box(), page.locator(".bd-header-article").bounding_box()
    assert box["y"] + box["height"] <= header["y"] + header["height"]
    for other in page.locator(".bd-header-article button:visible").all():
        other.click(trial=True)
    button.click()
    page.wait_for_function("scrollY == 0")
