"""The search page and its data. Sphinx's own search finds only whole pages, and no numbers."""

import json
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator
from configparser import ConfigParser
from fnmatch import fnmatch
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from docutils import nodes
from docutils.utils.math import tex2unichar
from equation_index import equation_names
from places import MATH, Place, book_places
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.util import logging

LUNR = Path(str(files("mkdocs")), "contrib", "search", "templates", "search", "lunr.js")
SYMBOLS = tex2unichar.mathalpha | tex2unichar.mathbin | tex2unichar.mathrel | tex2unichar.mathord
TYPEFACE = re.compile(r"\\(?:math[a-z]+|boldsymbol|text|operatorname)\{([^{}]*)\}")
OTHER_NAMES = re.compile(r"Also called:\s+(.*)", re.S)
GLOSSARY = "reference/glossary"
THESAURUS = Path(__file__).with_name("search_thesaurus.txt")
TOPICS = Path(__file__).with_name("search_topics.ini")

# The place that teaches an idea comes before those that use it. A page takes its first match.
PAGE_WEIGHTS = {
    "chapters/4_*": 1.0,
    "chapters/beyond/*": 0.85,
    "chapters/labs/*": 0.85,
    "docs/api": 0.8,
    "index": 0.8,
    "chapters/*": 0.65,
    "docs/errors": 0.65,
    "reference/*": 0.65,
    "*": 0.5,
}
KIND_WEIGHTS = {"section": 1.0, "exercise": 0.9, "problem": 0.8, "drill": 0.7, "question": 0.7}
OTHER_KINDS = 0.55  # equations, figures, and entries of the API
ROUTINE, ROUTINE_WEIGHT = 4, 0.5  # a heading on so many pages, such as Takeaways, is no topic


class Term(NamedTuple):
    """An entry of the glossary."""

    names: list[str]  # the book's own comes first
    definition: str
    url: str  # of the place that teaches it


def plain_formula(formula: re.Match[str]) -> str:
    """A formula in Unicode, or an ellipsis if it needs more than symbols in a row."""
    tex = TYPEFACE.sub(r"{\1}", formula[1])
    tex = re.sub(r"\\([a-zA-Z]+)", lambda command: SYMBOLS.get(command[1], command[0]), tex)
    return "…" if "\\" in tex else re.sub(r"\{(.)\}", r"\1", tex)


def result_title(place: Place, equation_names: dict[str, str]) -> str:
    if place.kind == "equation":
        return f"Equation ({place.number}): {equation_names.get(place.number, place.title)}"
    if place.kind == "figure":
        return f"Figure {place.number}".strip() + f": {place.title}"
    return place.title


def weight(page: str, place: Place, headings: Counter[str]) -> float:
    of_page = next(value for pattern, value in PAGE_WEIGHTS.items() if fnmatch(page, pattern))
    of_heading = ROUTINE_WEIGHT if headings[place.title] >= ROUTINE else 1
    return round(of_page * of_heading * KIND_WEIGHTS.get(place.kind, OTHER_KINDS), 2)


def glossary(app: Sphinx) -> Iterator[Term]:
    if GLOSSARY not in app.env.found_docs:
        return
    _, *entries = app.env.get_and_resolve_doctree(GLOSSARY, app.builder).findall(nodes.section)
    texts = {place.anchor: place.text for place in app.env.metadata[GLOSSARY]["places"]}
    for entry in entries:
        others = OTHER_NAMES.search(entry.astext())
        names = [entry[0].astext(), *(re.split(r",\s+", others[1]) if others else [])]
        definition = MATH.sub(plain_formula, texts[entry["ids"][0]].splitlines()[0])
        links = (link.get("refuri", "") for link in entry.findall(nodes.reference))
        taught_at = next(url for url in links if "#eq-" not in url)
        yield Term(names, definition, taught_at.removeprefix("../"))


def thesaurus() -> Iterator[list[str]]:
    """Words of the book, each followed by what a reader might type in its place."""
    for line in THESAURUS.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            yield re.split(r"[:,] ", line)


def listed_topics(book: dict[str, list[Place]]) -> dict[tuple[str, str], list[str]]:
    """The topics of sections, by page and anchor."""
    listing = ConfigParser(delimiters=["="])
    listing.read(TOPICS, encoding="utf-8")
    topics = {}
    for page in book.keys() & listing.keys():
        sections = (place for place in book[page] if place.kind == "section")
        anchors = {nodes.make_id(place.title): place.anchor for place in sections}
        for heading, line in listing[page].items():
            if nodes.make_id(heading) in anchors:
                topics[page, anchors[nodes.make_id(heading)]] = line.split(", ")
            else:
                message = f"{TOPICS.name} has the heading '{heading}', which this page lacks"
                logging.getLogger(__name__).warning(message, location=page)
    return topics


def drop_sphinx_index(app: Sphinx) -> None:
    if isinstance(app.builder, StandaloneHTMLBuilder):
        app.builder.search = False


def drop_sphinx_highlights(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: nodes.document | None
) -> None:
    """That script serves Sphinx's search, and wipes what folds.js keeps in the history."""
    scripts = context["script_files"]
    scripts[:] = [script for script in scripts if "sphinx_highlight" not in str(script.filename)]


def searchable_places(app: Sphinx, terms: list[Term]) -> Iterator[dict[str, object]]:
    equations = equation_names(app)
    taught_at = defaultdict(list)
    for term in terms:
        taught_at[term.url].append({"names": term.names, "definition": term.definition})
    book = dict(book_places(app.env))
    if GLOSSARY in book:
        book[GLOSSARY] = book[GLOSSARY][:1]  # an entry is found as the place that teaches it
    topics = listed_topics(book)
    headings = Counter(p.title for on_page in book.values() for p in on_page if p.kind == "section")
    for page, on_page in book.items():
        file = app.builder.get_target_uri(page)
        formulas = defaultdict(list)
        for place in on_page:
            if place.kind == "equation" and place.number in equations:
                formulas[place.title].append(equations[place.number])
        for place in on_page:
            url = f"{file}#{place.anchor}"
            yield {
                "kind": place.kind,
                "number": place.number,
                "url": url,
                "weight": weight(page, place, headings),
                "title": MATH.sub(plain_formula, result_title(place, equations)),
                "teaches": taught_at[url],
                "topics": topics.get((page, place.anchor), []),
                "formulas": formulas[place.title] if place.kind == "section" else [],
                "page": app.env.titles[page].astext(),
                "under": place.under and f"{file}#{place.under}",
                "text": MATH.sub(plain_formula, place.text),
                "code": place.code,
            }


def write_search(app: Sphinx) -> Iterator[tuple[str, dict[str, str], str]]:
    terms = list(glossary(app))
    places = list(searchable_places(app, terms))
    synonyms = [*(term.names for term in terms), *thesaurus()]
    # A script, since a page opened from a file may not fetch JSON.
    script = f"const PLACES = {json.dumps(places)};\nconst SYNONYMS = {json.dumps(synonyms)};"
    Path(app.outdir, "_static", "places.js").write_text(script, encoding="utf-8")
    shutil.copy(LUNR, Path(app.outdir, "_static"))
    yield "search", {"title": "Search"}, "search.html"


def setup(app: Sphinx) -> dict[str, bool]:
    app.setup_extension("places")
    app.connect("builder-inited", drop_sphinx_index)
    app.connect("html-page-context", drop_sphinx_highlights)
    app.connect("html-collect-pages", write_search)
    return {"parallel_read_safe": True}
