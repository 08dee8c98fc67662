"""What a cell prints: in one piece, with its rows of columns whole and fitted to the screen."""

import html
import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform

PRINTED = re.compile(
    r'(<div class="output (?:stream|text_plain|stderr)\b.*?)<pre>(.*?)</pre>', re.S
)
MARKUP = re.compile("<[^>]*>")
EXPONENTIAL = re.compile(r"\d[\d.]*e[-+]\d+")  # a browser would break 1e-09 at its sign
UNBROKEN = '<span class="unbroken">{}</span>'
PHONE_COLUMNS = 60  # the longest line that book.css can fit to 390 pixels


class JoinPrints(SphinxTransform):
    """A kernel sends text in pieces that may end anywhere, even within a row.

    MyST-NB's own `nb_merge_streams` would end each piece with a new line.
    """

    default_priority = 700

    def apply(self, **kwargs: object) -> None:
        for output in list(self.document.findall(nodes.container)):
            blocks = (child for child in output if isinstance(child, nodes.literal_block))
            pieces = [block for block in blocks if "stream" in block["classes"]]
            if pieces:
                first, *others = pieces
                first.rawsource = "".join(piece.astext() for piece in pieces)
                first[:] = [nodes.Text(first.rawsource)]
                for piece in others:
                    output.remove(piece)


def shown(line: str) -> str:
    return html.unescape(MARKUP.sub("", line))


def has_columns(line: str) -> bool:
    return "  " in shown(line)


def fitted(output: re.Match[str]) -> str:
    """A sentence may wrap, but not a number, a row of columns, or a short line among such rows."""
    lines = [line.rstrip() for line in output[2].split("\n")]
    is_table = any(map(has_columns, lines))
    marked, longest = [], 1
    for line in lines:
        length = len(shown(line))
        if has_columns(line) or (is_table and 0 < length <= PHONE_COLUMNS):
            marked.append(UNBROKEN.format(line))
            longest = max(longest, length)
        else:
            marked.append(EXPONENTIAL.sub(UNBROKEN.format(r"\g<0>"), line))
    text = "\n".join(marked)
    return f'{output[1]}<pre style="--columns:{longest}">{text}</pre>'


def keep_columns(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: nodes.document | None
) -> None:
    context["body"] = PRINTED.sub(fitted, context.get("body", ""))


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_transform(JoinPrints)
    app.connect("html-page-context", keep_columns)
    return {"parallel_read_safe": True}
