"""What a citation shows in place: the equation, its name, and links to its check and its code."""

import json
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from equation_index import check_place, computing_lines, equation_names
from equations import anchor
from formulas import formula_box
from source_pages import line_name, line_url
from sphinx.application import Sphinx


def links(app: Sphinx, page: str, number: str) -> Iterator[tuple[str, str]]:
    """The text of each link, and its address from the root of the site."""
    yield "Derivation", f"{app.builder.get_target_uri(page)}#{anchor(number)}"
    if check := check_place(number, app.env):
        check_page, name = check
        yield "Check", f"{app.builder.get_target_uri(check_page)}#{name}"
    for line in computing_lines().get(number, []):
        yield line_name(*line), line_url(*line)


def write_previews(app: Sphinx) -> list[Any]:
    names = equation_names(app)
    previews = {}
    for page, facts in app.env.metadata.items():
        for number, tex in facts.get("equations", {}).items():
            ways = (f'<a href="{url}">{text}</a>' for text, url in links(app, page, number))
            previews[f"#{anchor(number)}"] = (
                f"<strong>{escape(names.get(number, ''))}</strong>"
                f'<div class="math">{formula_box(tex)}<span>({number})</span></div>'
                f"<nav>{' '.join(ways)}</nav>"
            )
    # A script, since a page opened from a file may not fetch JSON.
    script = Path(app.outdir, "_static", "equations.js")
    script.write_text(f"const EQUATIONS = {json.dumps(previews, sort_keys=True)};", "utf-8")
    return []  # and no pages


def add_scripts(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: nodes.document | None
) -> None:
    if "#eq-4-" in context.get("body", ""):
        for script in "equations.js", "preview.js":
            app.add_js_file(script, loading_method="defer")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("html-collect-pages", write_previews)
    app.connect("html-page-context", add_scripts)
    return {"parallel_read_safe": True}
