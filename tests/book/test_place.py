"""The reader keeps their place: nothing moves, links land, and Back returns to the same line."""

import pytest
from browsing import DESKTOP, LONGEST, PHONE, SETTLE, until, visit

pytestmark = pytest.mark.browser

SIZES = pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
BAYESIAN = "chapters/4_5_bayesian_logistic_regression.html"
# On a first visit, before any script at the page's end has run, or any font or picture has come.
NOTE_ARRIVALS = """
    localStorage.clear();
    window.arrivals = new Map();
    window.depth = block => block.getBoundingClientRect().top + scrollY;
    new MutationObserver(() => {
        const last = [...document.querySelectorAll('article :is(h2, section > p)')].at(-1);
        if (last && !arrivals.has(last)) arrivals.set(last, depth(last));
    }).observe(document, {childList: true, subtree: true});
"""
LOAD_PICTURES = """() => Promise.all([...document.querySelectorAll('article img')]
    .map(image => { image.loading = 'eager'; return image.decode() }))"""
MOVES = "[...arrivals].map(([block, first]) => Math.abs(depth(block) - first))"
# The reader opens every other fold, and reads on to a citation far down the page.
READ_ON = """([selector, share]) => new Promise(done => {
    const folds = [...document.querySelectorAll('article details')].filter((_, n) => n % 2);
    folds.forEach(fold => fold.open = true);
    const all = [...document.querySelectorAll('article a')];
    const links = all.filter(link => link.matches(selector) && link.checkVisibility());
    const link = links[Math.floor(share * links.length)];
    link.scrollIntoView({block: 'center'});
    done([all.indexOf(link), link.href]);
})"""
VIEW = """n => document.readyState == 'complete' && {
    url: location.href,
    top: document.querySelectorAll('article a')[n]?.getBoundingClientRect().top,
    open: [...document.querySelectorAll('article details')].map(fold => +fold.open).join(''),
}"""
FOLLOW = "n => { setTimeout(() => document.querySelectorAll('article a')[n].click()) }"


def view(tab, link):
    """What the reader sees, or None while one page gives way to another."""
    try:
        return tab.evaluate(VIEW, link)
    except Exception:
        return None


def assert_returns(tab, link, left):
    def is_as_left(now):
        return now and now | {"top": pytest.approx(now.get("top"), abs=2)} == left

    until(lambda: view(tab, link), is_as_left)
    tab.evaluate(SETTLE)
    assert is_as_left(view(tab, link))


@SIZES
@pytest.mark.parametrize(
    "name", ["index.html", BAYESIAN, "reference/equations.html", "chapters/errata.html"]
)
def test_nothing_moves_once_it_has_arrived(page, name, size):
    page.set_viewport_size(size)
    page.add_init_script(NOTE_ARRIVALS)
    visit(page, name)
    page.evaluate(LOAD_PICTURES)
    page.evaluate(SETTLE)
    assert max(page.evaluate(MOVES)) <= 1


@pytest.mark.parametrize(
    ("name", "citation", "size"),
    [
        (BAYESIAN, "[href*='.html#eq-']", DESKTOP),
        (BAYESIAN, "[href*='.html#eq-']", PHONE),
        (BAYESIAN, "[href^='#eq-']", PHONE),
        ("reference/equations.html", "[href*='#eq-']", PHONE),
    ],
    ids=["another page", "another page, on a phone", "the same page", "the index"],
)
def test_back_and_reload_return_to_the_line_and_the_folds(
    either_browser, site, name, citation, size
):
    tab = either_browser
    tab.set_viewport_size(size)
    visit(tab, site + name)
    link, address = tab.evaluate(READ_ON, [citation, 0.8])
    tab.evaluate(SETTLE)
    left = view(tab, link)

    tab.evaluate(FOLLOW, link)
    until(lambda: view(tab, link), lambda now: now and now["url"] == address)
    tab.evaluate("() => document.querySelectorAll('details').forEach(fold => fold.open = true)")
    tab.evaluate(SETTLE)
    tab.go_back()
    assert_returns(tab, link, left)
    tab.reload()
    assert_returns(tab, link, left)


@SIZES
def test_links_land_just_under_the_header(either_browser, site, size):
    tab = either_browser
    tab.set_viewport_size(size)
    for name, landing in [
        ("chapters/errata.html#slip-4-71", "tr:target"),
        (f"{LONGEST}#eq-4-110", ":target + div.math"),
        (f"{LONGEST}#eq-4-97", ":target + div.math"),
    ]:
        visit(tab, site + name)
        top = tab.evaluate("s => document.querySelector(s).getBoundingClientRect().top", landing)
        assert 56 <= top < 130, name
