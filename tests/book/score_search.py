"""Score the built site's search on a file of questions, in the form of questions.txt.

python tests/book/score_search.py FILE
"""

import shutil
import sys
from pathlib import Path

from browsing import SITE
from playwright.sync_api import sync_playwright


def results(page, query):
    """Each result's title and address."""
    return page.evaluate(
        """query => [...Search.results(query).at(-1).querySelectorAll('a')]
            .map(link => [link.textContent, link.getAttribute('href')])""",
        query,
    )


def read_questions(path):
    """Each query, followed by its right places."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.split(" | ") for line in lines if line and not line.startswith("#")]


def is_place(place, title, url):
    page_name, heading = place.split("#")
    return page_name in url and title.replace(" ", "-").startswith(heading)


def misses(page, questions):
    """The queries that have no right place among their first three results, with those three."""
    missed = {}
    for query, *places in questions:
        first = results(page, query)[:3]
        if not any(is_place(place, *found) for found in first for place in places):
            missed[query] = first
    return missed


def main(path):
    questions = read_questions(path)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((SITE / "search.html").as_uri())
        missed = misses(page, questions)
    for query, first in missed.items():
        print(query, *(f"    {title}  ({url})" for title, url in first), sep="\n")
    print(f"{len(questions) - len(missed)} of {len(questions)} have their place in the first three")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
