"""Let a link lead to a table's row, which holds ``<span id="name"></span>``.

MyST links only to headings, and its own syntax for other targets would show in JupyterLab.
"""

import re

from docutils import nodes
from sphinx.application import Sphinx

SPAN = re.compile(r'<span id="([\w-]+)">')


def anchor_rows(app: Sphinx, page: nodes.document) -> None:
    for row in page.findall(nodes.row):
        for opening in list(row.findall(nodes.raw)):
            if match := SPAN.fullmatch(opening.astext()):
                name, place = match[1], opening.parent.index(opening)
                opening.parent[place : place + 2] = [nodes.target(ids=[name])]  # and its </span>
                slugs = app.env.metadata[app.env.docname].setdefault("myst_slugs", {})
                slugs[name] = opening.line, name, name


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-read", anchor_rows)
    return {"parallel_read_safe": True}
