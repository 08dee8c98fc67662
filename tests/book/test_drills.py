"""Every drill gives the right verdict, and works by keyboard, by touch and on paper."""

import pytest
from browsing import SITE, visit
from contents import PRACTICE, outputs
from playwright.sync_api import expect

from prml4.book import drill

pytestmark = pytest.mark.browser

FIRST_PAGE = "chapters/practice/4_0_practice.html"

# The right answers are read from the working, as a reader would. The loop runs inside the page,
# since there are thousands of attempts.
ANSWER_EVERY_SET = """(original) => {
    const box = original.cloneNode(true); // outside the page, a click costs no layout
    const all = (selector) => [...box.querySelectorAll(selector)];
    const text = (selector) => box.querySelector(selector).textContent;
    const press = (name) => all("button").find((button) => button.textContent === name).click();
    function attempt(typed) {
        all("input[type=text]").forEach((input, n) => (input.value = typed[n]));
        press("Check");
        return text("[role=status]");
    }
    return JSON.parse(box.dataset.sets).map((set) => {
        const right = all(".prml4-answer").map((answer) => answer.textContent);
        const places = right.map((answer) => answer.split(".")[1]?.length);
        const withBox = (n, typed) => right.map((answer, m) => (m === n ? typed : answer));
        const justWrong = (n, sign) => set.answers[n] + sign * (1.1 * set.tolerances[n] || 1);
        const eitherSide = (n) => [1, -1].map((sign) => withBox(n, justWrong(n, sign)));
        const rounded = (value, n) => (places[n] ? value?.toFixed(places[n]) : value);
        const slipped = (slip) => slip.map((value, n) => rounded(value, n) ?? right[n]);
        const result = {
            shown: text(".prml4-given") === set.given && text(".prml4-working") === set.working,
            right: attempt(right),
            wrong: right.flatMap((_, n) => eitherSide(n).map(attempt)),
            blank: right.map((_, n) => attempt(withBox(n, ""))),
            slips: Object.keys(set.slips).map((tip) => [tip, attempt(slipped(set.slips[tip]))]),
        };
        press("New numbers");
        return result;
    });
}"""


@pytest.mark.parametrize("path", PRACTICE, ids=lambda path: path.stem)
def test_every_set_is_marked_when_right_wrong_blank_and_with_each_slip(page, path):
    visit(page, f"chapters/practice/{path.stem}.html")
    boxes = page.locator(".prml4-drill").all()
    in_notebook = sum('class="prml4-drill' in str(output) for output in outputs(path))
    assert len(boxes) == in_notebook > 0
    for box in boxes:
        for result in box.evaluate(ANSWER_EVERY_SET):
            assert result["shown"] and result["right"] == "✓ Right.", result
            assert all(verdict[0] == "✗" for verdict in result["wrong"]), result
            assert all("is empty" in verdict for verdict in result["blank"]), result
            for advice, verdict in result["slips"]:
                assert verdict[0] == "✗" and "✓" not in verdict and verdict.endswith(advice), result


@pytest.fixture
def own_drill(page, monkeypatch):
    """Put a teacher's drill of one set on an empty page, and get a function that answers it."""
    monkeypatch.setattr(
        "IPython.display.display", lambda bundle, raw: page.set_content(bundle["text/html"])
    )

    def answer(typed):
        page.get_by_role("textbox").fill(typed)
        page.keyboard.press("Enter")
        return page.get_by_role("status").text_content()

    def show(**question):
        drill(lambda rng: {"given": "", "working": "", **question}, sets=1)
        return answer

    return show


@pytest.mark.parametrize(
    ("value", "right", "wrong"),
    [
        (0.25, ["0.25", "0,25", "1/4", " .25 ", "+0.250", "0,5 / 2", "2.5e-1"], ["-0.25", "25"]),
        (-0.25, ["-0.25", "−0.25", "–1/4", "1/-4", "- 0,25"], ["0.25", "-0.27"]),
        (2 / 3, ["0.67", "0.66", "0.6667", "2/3"], ["0.7", "0.65"]),
        (1154, ["1154", "1,154", "1 154", "1154.0"], ["1155", "1154.01"]),
        (1.154, ["1,154"], ["1154"]),
    ],
)
def test_numbers_are_read_as_people_write_them(own_drill, value, right, wrong):
    answer = own_drill(answers={"x": value})
    assert [answer(typed)[0] for typed in right + wrong] == [*"✓" * len(right), *"✗" * len(wrong)]


def test_what_is_no_number_is_never_taken_for_zero(own_drill):
    answer = own_drill(answers={"x": 0.0})
    assert answer("0") == "✓ Right."
    for typed in "", "  ":
        assert "“x” is empty" in answer(typed)
    for typed in "zero", "0x", "0x0", "0/0", "1/0", "0/", "0/1/1", ".", "-", "0.0.0", "0 0", "0%":
        assert "“x” is not a number" in answer(typed), typed


def test_a_teachers_text_stays_text(page, own_drill):
    text = "<i>x</i> & 'y' \"z\" $a$ &lt;"
    answer = own_drill(given=text, working=text, answers={text: 1}, slips={text: {text: 2}})
    assert answer("2").count(text) == 2
    page.get_by_role("button", name="New numbers").click()
    for part in ".prml4-given", ".prml4-working", "label span":
        assert page.locator(part).text_content() == text
    assert page.locator("i").count() == 0


def test_a_drill_works_by_keyboard_alone(page, site):
    visit(page, site + FIRST_PAGE)
    box = page.locator(".prml4-drill").first
    field, status = box.get_by_role("textbox", name="fraud"), box.get_by_role("status")
    given = box.locator(".prml4-given").text_content()
    field.focus()
    page.keyboard.type(box.locator(".prml4-answer").text_content() + "\n")
    expect(status).to_have_text("✓ Right.")
    page.keyboard.press("ArrowLeft")  # which elsewhere turns the page
    page.keyboard.type("9")
    expect(status).to_be_empty()

    for key in "Tab", "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    expect(box.locator(".prml4-answer")).to_be_visible()
    for key in "Shift+Tab", "Enter":
        page.keyboard.press(key)
    expect(box.locator(".prml4-answer")).to_be_hidden()
    expect(box.locator(".prml4-given")).not_to_have_text(given)
    expect(field).to_have_value("")


def test_a_drill_fits_a_phone_and_works_by_touch(phone):
    visit(phone, (SITE / FIRST_PAGE).as_uri())
    box = phone.locator(".prml4-drill").first
    box.get_by_role("textbox").tap()
    phone.keyboard.insert_text(box.locator(".prml4-answer").text_content())
    box.get_by_role("button", name="Check").tap()
    expect(box.get_by_role("status")).to_have_text("✓ Right.")
    fit = "(boxes) => boxes.every((box) => box.scrollWidth <= box.clientWidth)"
    assert phone.locator(".prml4-drill").evaluate_all(fit)


def test_a_drill_works_in_firefox(firefox_tab):
    firefox_tab.goto((SITE / FIRST_PAGE).as_uri())
    script = f"() => ({ANSWER_EVERY_SET})(document.querySelector('.prml4-drill'))[0].right"
    assert firefox_tab.evaluate(script) == "✓ Right."


def test_with_no_script_and_on_paper_it_is_the_first_set_and_its_working(browser):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto((SITE / FIRST_PAGE).as_uri())
        box = page.locator(".prml4-drill").first
        assert "payments are frauds" in box.inner_text()
        assert "Check" not in box.inner_text()
        assert "Weight each likelihood" not in box.inner_text()
        page.emulate_media(media="print")
        assert "Weight each likelihood" in box.inner_text()
