"""The places that a reader looks up: sections, equations, figures, questions and API entries."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from docutils import nodes
from equations import TAG, add_target, anchor
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms import SphinxTransform

HEADING = re.compile(r"(?:(Exercise|Problem|Drill|Question) )?(P?\d+(?:\.\d+)+[A-Za-z]?)\b")
# Every fold under such a heading gives something away. Elsewhere most folds are derivations.
ASKING = re.compile(r"(Exercise|Problem|Drill|Question|Task) ")
ANSWER_FOLD = re.compile(r"<summary>\s*(Answer|Hint|Solution)")
MARKS = re.compile(r" ?\[\d+\]$", re.M)  # at the end of a paragraph of an exam paper
CAPTION = re.compile(r"Figure(?: (4\.\d+))?\.")
ALT_TEXT = re.compile(r'<img\b[^>]*?\balt="([^"]*)"')
MATH = re.compile(r"\\\((.*?)\\\)", re.S)
SILENT = (nodes.math_block, nodes.raw, nodes.Invisible, nodes.title, addnodes.desc_signature)
CODE = (nodes.literal_block, nodes.doctest_block)


class Place(NamedTuple):
    kind: str
    number: str  # such as 4.97, 4.1a or P1.3, where it has one
    title: str
    anchor: str
    text: str  # a paragraph to a line, with formulas as `MATH` matches them
    code: str = ""
    under: str = ""  # the anchor of the section that holds it


def book_places(env: BuildEnvironment) -> Iterator[tuple[str, list[Place]]]:
    """Each page with its places, in the order of the book."""
    for page in env.collect_relations():
        yield page, env.metadata[page].get("places", [])


def own_parts(node: nodes.Element) -> list[nodes.Node]:
    """A node's children, less the places within it, the answers, the outputs and folded code."""
    if node.get("hide_mode") or node.get("nb_element") == "cell_code_output":
        return []
    inner = (nodes.section, addnodes.desc, *SILENT)
    parts = (child for child in node.children if not isinstance(child, inner))
    return [part for part in parts if not is_answer(part)]


def mark_answers(section: nodes.section) -> None:
    """Flag what lies in the folds of answers. A fold's tags are siblings of what it holds."""
    is_asking = ASKING.match(section[0].astext())
    depth = 0
    for child in section.findall(nodes.Element, include_self=False):
        markup = child.astext() if isinstance(child, nodes.raw) else ""
        if depth or is_asking or ANSWER_FOLD.search(markup):
            depth += markup.count("<details") - markup.count("</details>")
        if depth:
            child["answer"] = True


def is_answer(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Element) and "answer" in node


def wording(node: nodes.Node) -> str:
    if isinstance(node, nodes.math):
        return rf"\({' '.join(node.astext().split())}\)"
    if not isinstance(node, nodes.Element):
        return node.astext().replace("\n", " ")
    text = "".join(wording(part) for part in own_parts(node) if not isinstance(part, CODE))
    return (
        f"{text}\n" if isinstance(node, nodes.paragraph | nodes.term | nodes.field_name) else text
    )


def code(node: nodes.Node) -> str:
    if isinstance(node, CODE):
        return f"{node.astext()}\n"
    return "".join(map(code, own_parts(node))) if isinstance(node, nodes.Element) else ""


def heading(node: nodes.Element) -> str:
    """The heading under which a node stands."""
    return wording(node[0]) if isinstance(node, nodes.section) else heading(node.parent)


class CollectPlaces(SphinxTransform):
    default_priority = 790  # while formulas are still as they were written

    def apply(self, **kwargs: object) -> None:
        for section in self.document.findall(nodes.section):
            mark_answers(section)
        places = [*self.sections(), *self.equations(), *self.figures(), *self.definitions()]
        self.env.metadata[self.env.docname]["places"] = places

    def sections(self) -> Iterator[Place]:
        for section in self.document.findall(nodes.section):
            title = heading(section)
            kind, number = match.groups() if (match := HEADING.match(title)) else ("", "")
            kind = (kind or "section").lower()
            under = section.parent["ids"][0] if isinstance(section.parent, nodes.section) else ""
            name = section["ids"][0]
            text = MARKS.sub("", wording(section))
            yield Place(kind, number, title, name, text, code(section), under)

    def equations(self) -> Iterator[Place]:
        for block in self.document.findall(nodes.math_block):
            for number in TAG.findall(block.astext()):
                yield Place("equation", number, heading(block), anchor(number), "")

    def figures(self) -> Iterator[Place]:
        """A figure is the last picture before a caption. It is given an anchor here."""
        picture, unnumbered = None, 0
        for node in list(self.document.findall(nodes.Element)):
            if isinstance(node, nodes.raw) and (alt := ALT_TEXT.search(node.astext())):
                picture = node.parent.parent, html.unescape(alt[1])
            caption = isinstance(node, nodes.strong) and CAPTION.fullmatch(node.astext())
            if picture and caption and not is_answer(node):
                output, description = picture
                picture, number = None, caption[1] or ""
                unnumbered += not number
                name = anchor(number, "figure") if number else f"picture-{unnumbered}"
                add_target(output, name, self.env)
                text = f"{description}\n{wording(node.parent)}"
                yield Place("figure", number, heading(node), name, text)

    def definitions(self) -> Iterator[Place]:
        for entry in self.document.findall(addnodes.desc):
            signature = next(entry.findall(addnodes.desc_signature))
            for name in signature["ids"][:1]:
                title = name.removeprefix("prml4.")
                yield Place(entry["objtype"], "", title, name, wording(entry), code(entry))


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_transform(CollectPlaces)
    return {"parallel_read_safe": True}
