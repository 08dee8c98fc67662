"""The search page and its data. Sphinx's own search finds only whole pages, and no numbers."""

import csv
import json
import re
from collections.abc import Iterator
from pathlib import Path

from docutils.utils.math import tex2unichar
from places import MATH, Place, book_places
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.search import IndexBuilder

SYMBOLS = tex2unichar.mathalpha | tex2unichar.mathbin | tex2unichar.mathrel | tex2unichar.mathord
TYPEFACE = re.compile(r"\\(?:math[a-z]+|boldsymbol|text|operatorname)\{([^{}]*)\}")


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


def drop_sphinx_index(app: Sphinx) -> None:
    if isinstance(app.builder, StandaloneHTMLBuilder):
        app.builder.search = False
        # Its stemmer and stop words are still of use, in language_data.js.
        app.config.html_context |= IndexBuilder(app.env, "en", {}, "").context_for_searchtool()


def write_search(app: Sphinx) -> Iterator[tuple[str, dict[str, str], str]]:
    names = {}
    for table in Path(app.srcdir).glob("chapters/equations.csv"):
        rows = csv.DictReader(table.read_text(encoding="utf-8").splitlines())
        names = {row["number"]: row["name"] for row in rows}
    places = [
        {
            "kind": place.kind,
            "number": place.number,
            "title": MATH.sub(plain_formula, result_title(place, names)),
            "page": app.env.titles[page].astext(),
            "url": f"{app.builder.get_target_uri(page)}#{place.anchor}",
            "text": MATH.sub(plain_formula, place.text),
        }
        for page, on_page in book_places(app.env)
        for place in on_page
    ]
    # A script, since a page opened from a file may not fetch JSON.
    script = Path(app.outdir, "_static", "places.js")
    script.write_text(f"const PLACES = {json.dumps(places)};", encoding="utf-8")
    yield "search", {"title": "Search"}, "search.html"


def setup(app: Sphinx) -> dict[str, bool]:
    app.setup_extension("places")
    app.connect("builder-inited", drop_sphinx_index)
    app.connect("html-collect-pages", write_search)
    return {"parallel_read_safe": True}
