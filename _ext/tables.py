"""Tables whose rows can be linked to, and which become a block for each row on a narrow screen."""

import re
from collections.abc import Iterator

from bs4 import BeautifulSoup, Tag
from docutils import nodes
from formulas import typeset
from outputs import html, needing_room
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform

SPAN = re.compile(r'<span id="([\w-]+)">')
RESULT_TABLE = re.compile(r'<table\b[^>]*\bclass="dataframe".*?</table>', re.S)
# In ems.
LETTER = 0.58
CELL_PADDING = 1.1
NARROWEST_PROSE = 6
SMALL_TYPE = 0.875  # of the equation index and of results, as in book.css


def anchor_rows(app: Sphinx, page: nodes.document) -> None:
    """Let a link lead to a row that holds ``<span id="name"></span>``.

    MyST links only to headings, and its own syntax for other targets would show in JupyterLab.
    """
    for row in page.findall(nodes.row):
        for opening in list(row.findall(nodes.raw)):
            if match := SPAN.fullmatch(opening.astext()):
                name, place = match[1], opening.parent.index(opening)
                opening.parent[place : place + 2] = [nodes.target(ids=[name])]  # and its </span>
                slugs = app.env.metadata[app.env.docname].setdefault("myst_slugs", {})
                slugs[name] = opening.line, name, name


def word_widths(node: nodes.Node) -> Iterator[float]:
    """The width of each piece that a line cannot break."""
    if isinstance(node, nodes.math):
        yield typeset(node.astext(), display=False).width
    elif isinstance(node, nodes.Text):
        yield from (LETTER * (len(word) + 1) for word in node.split())
    elif not isinstance(node, nodes.raw):
        for child in node.children:
            yield from word_widths(child)


def cell_width(cell: nodes.Node) -> float:
    """The least in which it reads well. A short cell may take two lines."""
    words = list(word_widths(cell))
    return CELL_PADDING + max([*words, min(sum(words) / 2, NARROWEST_PROSE)])


def name_columns(head: nodes.row, row: nodes.row) -> None:
    """A stacked table hides its head, so each cell after the first starts with its name."""
    for name, cell in list(zip(head.children, row.children, strict=True))[1:]:
        if name.astext().strip() and cell.astext().strip():
            words = name.children[0].deepcopy().children
            line = next(cell.findall(nodes.paragraph))
            line.insert(0, nodes.inline("", "", *words, classes=["column-name"]))


class FitTables(SphinxPostTransform):
    default_priority = 250  # after the indexes are filled
    formats = ("html",)

    def run(self, **kwargs: object) -> None:
        for table in list(self.document.findall(nodes.table)):
            head, *rows = table.findall(nodes.row)
            columns = zip(*(row.children for row in [head, *rows]), strict=True)
            width = sum(max(map(cell_width, column)) for column in columns)
            if "equation-index" in table["classes"]:
                width *= SMALL_TYPE
            for row in rows:
                name_columns(head, row)
                for target in row.findall(nodes.target):  # a link lands on the row's top
                    row["ids"], target["ids"] = row["ids"] + target["ids"], []
            place = table.parent.index(table)
            opening = html(needing_room("stackable", width))
            table.parent[place : place + 1] = [opening, table, html("</div>")]


def stackable_result(markup: re.Match[str]) -> str:
    """The same for a table that a cell displays, such as a model's summary."""
    table = BeautifulSoup(markup[0], "html.parser")
    head = table.select("thead tr")[-1].select("th")
    rows = [row.select("th, td") for row in table.select("tbody tr")]
    columns = list(zip(head, *rows, strict=True))
    width = sum(max(cell_width(nodes.Text(cell.text)) for cell in column) for column in columns)
    for name, *cells in columns[1:]:
        for cell in cells:
            label = Tag(name="span", attrs={"class": "column-name"})
            label.string = name.text
            cell.insert(0, label)
    return f"{needing_room('stackable', SMALL_TYPE * width)}{table}</div>"


class FitResultTables(SphinxPostTransform):
    default_priority = 250
    formats = ("html",)

    def run(self, **kwargs: object) -> None:
        for raw in self.document.findall(nodes.raw):
            raw[:] = [nodes.Text(RESULT_TABLE.sub(stackable_result, raw.astext()))]


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-read", anchor_rows)
    app.add_post_transform(FitTables)
    app.add_post_transform(FitResultTables)
    return {"parallel_read_safe": True}
