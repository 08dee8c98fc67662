"""Carry into the PDF what the notebooks hold as HTML: figures and the summaries of folds."""

from sphinx.application import Sphinx


def setup(app: Sphinx) -> dict[str, bool]:
    return {"parallel_read_safe": True}
