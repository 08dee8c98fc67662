"""The search page and its data. Sphinx's own search finds only whole pages, and no numbers."""

import json
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator
from fnmatch import fnmatch
from importlib.resources import files
from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.utils.math import tex2unichar
from equation_index import equation_names
from places import MATH, Place, book_places
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder

LUNR = Path(str(files("mkdocs")), "contrib", "search", "templates", "search", "lunr.js")
SYMBOLS = tex2unichar.mathalpha | tex2unichar.mathbin | tex2unichar.mathrel | tex2unichar.mathord
TYPEFACE = re.compile(r"\\(?:math[a-z]+|boldsymbol|text|operatorname)\{([^{}]*)\}")
OTHER_NAMES = re.compile(r"Also called:\s+(.*)", re.S)

# The place that teaches an idea comes before those that use it. A page takes its first match.
PAGE_WEIGHTS = {
    "chapters/4_*": 1.0,
    "chapters/beyond/*": 0.9,
    "chapters/labs/*": 0.8,
    "docs/api": 0.8,
    "index": 0.8,
    "chapters/*": 0.7,
    "*": 0.5,
}
KIND_WEIGHTS = {"section": 1.0, "exercise": 1.0, "problem": 0.8, "equation": 0.7}
OTHER_KINDS = 0.5  # figures, and entries of the API
ROUTINE, ROUTINE_WEIGHT = 4, 0.5  # a heading on so many pages, such as Takeaways, is no topic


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


def glossary(app: Sphinx) -> Iterator[tuple[list[str], str]]:
    """Each term followed by its other names, and the address of the place that teaches it."""
    if "reference/glossary" not in app.env.found_docs:
        return
    _, *entries = app.env.get_and_resolve_doctree("reference/glossary", app.builder).findall(
        nodes.section
    )
    for entry in entries:
        others = OTHER_NAMES.search(entry.astext())
        names = [entry[0].astext(), *(re.split(r",\s+", others[1]) if others else [])]
        links = (link.get("refuri", "") for link in entry.findall(nodes.reference))
        yield names, next((url for url in links if "#eq-" not in url), "")


def drop_sphinx_index(app: Sphinx) -> None:
    if isinstance(app.builder, StandaloneHTMLBuilder):
        app.builder.search = False


def drop_sphinx_highlights(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: nodes.document | None
) -> None:
    """That script serves Sphinx's search, and wipes what folds.js keeps in the history."""
    scripts = context["script_files"]
    scripts[:] = [script for script in scripts if "sphinx_highlight" not in str(script.filename)]


def write_search(app: Sphinx) -> Iterator[tuple[str, dict[str, str], str]]:
    equations = equation_names(app)
    synonyms = []
    taught_at: dict[str, list[str]] = defaultdict(list)
    for names, url in glossary(app):
        synonyms.append(names)
        taught_at[url] += names
    book = dict(book_places(app.env))
    headings = Counter(p.title for on_page in book.values() for p in on_page if p.kind == "section")
    places = []
    for page, on_page in book.items():
        file = app.builder.get_target_uri(page)
        for place in on_page:
            url = f"{file}#{place.anchor}"
            places.append(
                {
                    "kind": place.kind,
                    "number": place.number,
                    "url": url,
                    "weight": weight(page, place, headings),
                    "title": MATH.sub(plain_formula, result_title(place, equations)),
                    "teaches": taught_at[url],
                    "page": app.env.titles[page].astext(),
                    "under": place.under and f"{file}#{place.under}",
                    "text": MATH.sub(plain_formula, place.text),
                    "code": place.code,
                }
            )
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
