"""Give each page the scripts of its own live figures, and other pages none."""

import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config

FIGURE = re.compile(r'<div class="live-figure" data-figure="(\w+)"')
SHARED = ["maths", "panel", "points", "widget"]  # each uses those before it


def withhold_files(app: Sphinx, config: Config) -> None:
    """Jupyter Book would put every script and style sheet below _static on every page."""
    for option in "html_js_files", "html_css_files":
        config[option] = [file for file in config[option] if not str(file).startswith("live/")]


def add_files(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: nodes.document | None
) -> None:
    if names := sorted(set(FIGURE.findall(context.get("body", "")))):
        app.add_css_file("live/live.css")
        for script in [*SHARED, *(f"figures/{name}" for name in names)]:
            app.add_js_file(f"live/{script}.js", loading_method="defer")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("config-inited", withhold_files)
    app.connect("html-page-context", add_files)
    return {"parallel_read_safe": True}
