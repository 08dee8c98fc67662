"""The `equation-index` directive: each equation with its derivation, its check and its code."""

import csv
import re
import tokenize
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from docutils import nodes
from equations import CITATION, add_target, anchor, cite, find_targets
from source_pages import line_name, line_url, source_files
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms import SphinxTransform
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.docutils import SphinxDirective
from sphinx.util.nodes import make_refnode

CHECK = re.compile(r"""\bcheck\(\s*["'](4\.\d+)["']""")
COLUMN_WIDTHS = {"Number": 11, "Name": 38, "Kind": 16, "Check": 9, "Code": 26}
MAY_BREAK = {"html": "<wbr>", "latex": r"\allowbreak{}"}


def equation_names(app: Sphinx) -> dict[str, str]:
    table = Path(app.srcdir, "chapters", "equations.csv").read_text(encoding="utf-8")
    return {row["number"]: row["name"] for row in csv.DictReader(table.splitlines())}


def check_place(number: str, env: BuildEnvironment) -> tuple[str, str] | None:
    """The page and id of an equation's check, preferring the page that derives it."""
    home = [page for page, _ in find_targets(anchor(number), env)]
    checks = find_targets(anchor(number, "check"), env)
    return min(checks, key=lambda place: place[0] not in home, default=None)


@cache
def computing_lines() -> dict[str, list[tuple[Path, int]]]:
    """For each equation, the lines of code that end in a comment with its number."""
    lines = defaultdict(list)
    for path in source_files():
        with path.open("rb") as file:
            for token in tokenize.tokenize(file.readline):
                row, column = token.start
                if token.type == tokenize.COMMENT and token.line[:column].strip():
                    for number in CITATION.findall(token.string):
                        lines[number].append((path, row))
    return lines


def chapter_part(equation: dict[str, str]) -> str:
    section = equation["section"]
    if section.startswith("Ex"):
        return "Exercises"
    return "Opening" if section == "4" else f"Section {section[:3]}"


def table_row(*cells: Sequence[nodes.Node]) -> nodes.row:
    return nodes.row("", *(nodes.entry("", nodes.paragraph("", "", *cell)) for cell in cells))


class PendingTable(nodes.General, nodes.Element):
    """Stands for a table of equations until every page has been read."""


class EquationIndex(SphinxDirective):
    required_arguments = 1  # the list of equations, as CSV

    def run(self) -> list[nodes.Node]:
        self.env.note_reread()  # any page, or the package, may have changed it
        _, path = self.env.relfn2path(self.arguments[0])
        with open(path, encoding="utf-8", newline="") as file:
            equations = list(csv.DictReader(file))
        sections: list[nodes.Node] = []
        for part, members in groupby(equations, chapter_part):
            title, table = nodes.title(text=part), PendingTable(equations=list(members))
            sections.append(nodes.section("", title, table, ids=[nodes.make_id(part)]))
        return sections


class AnchorChecks(SphinxTransform):
    """Put an anchor before the first cell of a page that checks each equation."""

    default_priority = 800

    def apply(self, **kwargs: Any) -> None:
        cells: dict[str, nodes.Element] = {}
        for block in self.document.findall(nodes.literal_block):
            if block.parent.get("nb_element") == "cell_code_source":
                for number in CHECK.findall(block.astext()):
                    cells.setdefault(number, block.parent.parent)
        for number, cell in cells.items():
            add_target(cell, anchor(number, "check"), self.env)


class FillTables(SphinxPostTransform):
    default_priority = 20

    def run(self, **kwargs: Any) -> None:
        tables = list(self.document.findall(PendingTable))
        lines = computing_lines() if tables else {}
        for table in tables:
            rows = [self.row(e, lines.get(e["number"], [])) for e in table["equations"]]
            columns = [nodes.colspec(colwidth=width) for width in COLUMN_WIDTHS.values()]
            head = nodes.thead("", table_row(*([nodes.Text(name)] for name in COLUMN_WIDTHS)))
            group = nodes.tgroup("", *columns, head, nodes.tbody("", *rows), cols=len(columns))
            classes = ["equation-index", "colwidths-given", "longtable"]
            table.replace_self(nodes.table("", group, classes=classes))

    def row(self, equation: dict[str, str], lines: list[tuple[Path, int]]) -> nodes.row:
        number = equation["number"]
        return table_row(
            [cite(number, self.app)],
            [nodes.Text(equation["name"])],
            [nodes.Text(equation["kind"])],
            self.check_link(number),
            [node for line in lines for node in (self.code_link(*line), nodes.Text(" "))],
        )

    def check_link(self, number: str) -> list[nodes.Node]:
        place = check_place(number, self.env)
        if not place:
            return []
        return [make_refnode(self.app.builder, self.env.docname, *place, nodes.Text("check"))]

    def code_link(self, path: Path, line: int) -> nodes.Node:
        """A path that may wrap after each slash, and on the site leads to the line."""
        medium = self.app.builder.format
        text: list[nodes.Node] = []
        for part in re.split("(?<=/)", line_name(path, line)):
            text += [nodes.Text(part), nodes.raw("", MAY_BREAK.get(medium, ""), format=medium)]
        if medium != "html":
            return nodes.inline("", "", *text)
        to_root = "../" * self.env.docname.count("/")
        return nodes.reference("", "", *text, refuri=to_root + line_url(path, line), internal=True)


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_directive("equation-index", EquationIndex)
    app.add_transform(AnchorChecks)
    app.add_post_transform(FillTables)
    return {"parallel_read_safe": True}
