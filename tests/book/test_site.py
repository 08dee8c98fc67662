"""What a reader does on the built site: follow links, unfold, slide, copy and use the keyboard."""

import doctest
import re
from urllib.parse import urlsplit

import pytest
from browsing import (
    NOTEBOOK_PAGES,
    PAGES,
    PHONE,
    SETTLE,
    SITE,
    attribute_values,
    destination,
    document,
    first_page_with,
    visit,
)
from contents import ROOT
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

EXERCISES = "chapters/exercises/4_4_exercises.html"


def test_links_and_anchors_resolve():
    broken = []
    for name in PAGES:
        for address in attribute_values(name, "href"):
            if not urlsplit(address).scheme:
                file, anchor = destination(name, address)
                exists = (SITE / file).is_file()
                if not exists or (anchor and anchor not in attribute_values(file, "id")):
                    broken.append((name, address))
    assert broken == []


def test_every_picture_is_a_file_and_every_slider_has_different_ones():
    for name in NOTEBOOK_PAGES:
        sliders = [box["data-frames"].split() for box in document(name).select(".prml4-slider")]
        assert all(frames[0] != frames[-1] for frames in sliders), name
        stills = [image["src"] for image in document(name).select("article img")]
        for url in sum(sliders, stills):
            assert (SITE / destination(name, url)[0]).is_file(), name


def test_a_slider_changes_its_picture_by_keyboard(page):
    name = first_page_with(".prml4-slider")
    visit(page, name)
    slider = page.locator(".prml4-slider").first
    views = set()
    for key in "End", "Home", "ArrowRight":
        slider.get_by_role("slider").press(key)
        slider.locator("img").evaluate("image => image.decode()")
        picture = slider.locator("img").get_attribute("src")
        views |= {picture, slider.locator("output").inner_text()}
    assert len(views) == 6
    assert page.url.endswith(name), "the theme took the arrow key and turned the page"


def test_a_solution_unfolds_with_the_cell_that_confirms_it(page):
    visit(page, EXERCISES)
    solution = page.locator("details", has=page.get_by_text("Solution", exact=True)).first
    formula = solution.locator("mjx-container").first
    confirmation = solution.locator(".cell_output").first
    expect(confirmation).to_be_hidden()
    solution.locator("summary").first.click()
    expect(confirmation).to_be_visible()
    expect(formula).to_be_visible()


def test_no_page_shows_a_title_that_is_meant_for_colab():
    assert "# @title" in (ROOT / EXERCISES).with_suffix(".ipynb").read_text("utf-8")
    assert [name for name in NOTEBOOK_PAGES if "@title" in (SITE / name).read_text("utf-8")] == []


def test_a_first_visit_has_a_valid_theme(phone, origin):
    messages = []
    phone.on("console", lambda message: messages.append(message))
    visit(phone, f"{origin}index.html")
    assert [message.text for message in messages if "theme" in message.text]
    assert [message.text for message in messages if "invalid" in message.text] == []


def test_a_link_to_a_row_of_the_errata_shows_the_names_of_its_columns(page):
    visit(page, "chapters/errata.html#slip-4-71")
    for name in "Printed", "Corrected":
        expect(page.locator("tr:target").get_by_text(name, exact=True)).to_be_in_viewport()


def test_a_link_to_a_folded_check_unfolds_it(page):
    name = first_page_with("details [id^=check-]")
    visit(page, f"{name}#{document(name).select_one('details [id^=check-]')['id']}")
    cell = page.locator(":target ~ .cell").first
    expect(cell).to_be_in_viewport()
    expect(cell).to_have_css("outline-style", "solid")


def test_folded_code_unfolds(page):
    visit(page, first_page_with("section > .tag_hide-input"))
    cell = page.locator("section > .tag_hide-input").first
    expect(cell.locator(".cell_input")).to_be_hidden()
    cell.locator("summary").first.press("Enter")
    expect(cell.locator(".cell_input")).to_be_visible()


def test_contents_closes_and_marks_the_chosen_section(page):
    page.set_viewport_size(PHONE)
    visit(page, "chapters/4_5_bayesian_logistic_regression.html")
    links = page.locator(".page-toc a")
    for link in page.locator(".page-toc .toc-h2 > a").all()[::-2]:
        page.locator(".secondary-toggle").click()
        link.click()
        expect(page.locator("dialog[open]")).to_have_count(0)
        page.evaluate(SETTLE)
        expect(page.locator(":target > h2")).to_be_in_viewport()
        assert links.and_(page.locator(".active")).all_text_contents() == [link.text_content()]
    page.evaluate("document.querySelector('article h2').scrollIntoView()")
    expect(links.first).to_have_attribute("aria-current", "true")


def test_every_button_of_the_header_shows_its_focus(page):
    visit(page, "reference/notation.html")
    page.keyboard.press("Tab")
    buttons = page.locator(".bd-header-article button:visible").all()
    assert len(buttons) >= 3
    for button in buttons:
        button.focus()
        expect(button).to_have_css("outline-style", "solid")


def test_the_focus_stays_on_a_copy_button(page, site):
    visit(page, site + "docs/api.html")
    button = page.locator(".copybtn").nth(3)
    button.press("Enter")
    expect(button).to_be_focused()


def test_the_focus_returns_to_the_text_after_a_search_is_given_up(page, site):
    visit(page, site + EXERCISES)
    page.locator("article h2").nth(2).evaluate("heading => heading.scrollIntoView()")
    page.keyboard.press("Control+k")
    expect(page.locator("dialog[open] input")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("article :focus")).to_be_in_viewport()


def test_the_api_takes_no_description_for_a_type():
    entries = document("docs/api.html").select(".field-list p:has(> strong:first-child)")
    assert len(entries) > 100
    assert [entry.text for entry in entries if re.match(r"[\w*, ]+ \(", entry.text)] == []


def test_the_api_copies_runnable_examples_and_shows_whole_names(page):
    visit(page, "docs/api.html")
    copies = page.evaluate(
        """() => [...document.querySelectorAll('.highlight:has(.gp)')].map(example => {
            let copied;
            document.execCommand = () => copied = document.querySelector('body > textarea').value;
            example.querySelector('.copybtn').click();
            return [example.querySelector('pre').textContent, copied];
        })"""
    )
    assert len(copies) > 20
    for shown, copied in copies:
        code = "".join(example.source for example in doctest.DocTestParser().get_examples(shown))
        assert [*filter(None, copied.splitlines())] == [*filter(None, code.splitlines())]
    cut_off = """() => {
        document.querySelectorAll('.page-toc li').forEach(entry => entry.classList.add('active'));
        const edge = document.querySelector('.bd-sidebar-secondary').getBoundingClientRect().right;
        return [...document.querySelectorAll('.page-toc code span')]
            .filter(name => name.getBoundingClientRect().right > edge)
            .map(name => name.textContent);
    }"""
    assert page.evaluate(cut_off) == []


def test_api_keeps_underscores_and_straight_quotes():
    api = document("docs/api.html")
    fields = [field for field in api("dt") if field.text == "Attributes:"]
    names = [name.text for field in fields for name in field.find_next("dd")("strong")]
    assert "weights_" in names and "coef" not in names
    assert '"newton"' in api.text and not set("“”‘’") & set(api.article.text)
