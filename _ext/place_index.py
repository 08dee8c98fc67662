"""The `place-index` directive: a list of the book's figures, or of its questions, page by page."""

import re

from docutils import nodes
from places import MATH, Place, book_places
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.docutils import SphinxDirective
from sphinx.util.nodes import make_refnode

DIFFICULTY = re.compile(r"(Routine|Harder|Hard)\.")
TITLE_IS_ENOUGH = ("drill", "question")


class PendingIndex(nodes.Invisible, nodes.Element):
    """Stands for an index until every page has been read."""


class PlaceIndex(SphinxDirective):
    required_arguments = 1  # the kinds of place, such as "exercise problem"
    final_argument_whitespace = True

    def run(self) -> list[nodes.Node]:
        self.env.note_reread()  # any page may have changed it
        return [PendingIndex("", kinds=self.arguments[0].split())]


def with_formulas(text: str) -> list[nodes.Node]:
    pieces = enumerate(MATH.split(text))
    return [nodes.math(text=piece) if i % 2 else nodes.Text(piece) for i, piece in pieces]


def opening(place: Place) -> list[nodes.Node]:
    """Its first paragraph, which may start with how hard it is."""
    text = place.text.partition("\n")[0]
    text += "" if text.endswith((".", "?")) else " …"
    if mark := DIFFICULTY.match(text):
        return [nodes.emphasis(text=mark[0]), *with_formulas(text[mark.end() :])]
    return with_formulas(text)


class FillIndexes(SphinxPostTransform):
    default_priority = 15  # before citations become links

    def run(self, **kwargs: object) -> None:
        for index in list(self.document.findall(PendingIndex)):
            parts: list[nodes.Node] = []
            for page, places in book_places(self.env):
                if items := [self.item(page, p) for p in places if p.kind in index["kinds"]]:
                    parts.append(nodes.rubric(text=self.env.titles[page].astext()))
                    parts.append(nodes.bullet_list("", *items, classes=["place-index"]))
            index.replace_self(parts)

    def item(self, page: str, place: Place) -> nodes.list_item:
        numbered_figure = place.kind == "figure" and place.number
        name = with_formulas(f"Figure {place.number}" if numbered_figure else place.title)
        is_bold = place.number and place.kind not in TITLE_IS_ENOUGH
        label = (nodes.strong if is_bold else nodes.inline)("", "", *name)
        link = make_refnode(self.app.builder, self.env.docname, page, place.anchor, label)
        line = nodes.paragraph("", "", link)
        if place.kind not in TITLE_IS_ENOUGH:
            line += [nodes.Text(". "), *opening(place)]
        return nodes.list_item("", line)


def setup(app: Sphinx) -> dict[str, bool]:
    app.setup_extension("places")
    app.add_directive("place-index", PlaceIndex)
    app.add_post_transform(FillIndexes)
    return {"parallel_read_safe": True}
