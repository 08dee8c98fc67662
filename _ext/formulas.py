"""Set the formulas while the book is built, so that a page needs no script for them."""

import base64
import json
import re
import shutil
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import quickjs
from docutils import nodes
from equations import TAG, anchor
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.writers.html5 import HTML5Translator

MATHJAX = Path(str(files("sphinx-mathjax-offline")), "static", "mathjax")
FONTS = MATHJAX / "output" / "chtml" / "fonts" / "woff-v2"
SCALE = 1.13  # brings TeX's small letters to the height of the text's; book.css has it too
ALWAYS_FITS = 12  # ems
CHARACTER = re.compile(r"mjx-c[0-9A-F]+\b")
OPENING = re.compile(r"""[(\["']+$""")
CLOSING = re.compile(r"\S+")  # a comma, or the rest of a word such as nth

logger = logging.getLogger(__name__)


class Formula(NamedTuple):
    markup: str
    width: float  # in ems of the text around it


@cache
def mathjax() -> quickjs.Context:
    context = quickjs.Context()
    context.set_max_stack_size(2**20)  # the default of quickjs, which Intel Macs get, is too small
    context.add_callable("readPart", lambda path: (MATHJAX / path).read_text(encoding="utf-8"))
    for script in Path(__file__).with_name("mathjax.js"), MATHJAX / "startup.js":
        context.eval(script.read_text(encoding="utf-8"))
    while context.execute_pending_job():
        pass
    return context


@cache
def typeset(tex: str, *, display: bool) -> Formula:
    """HTML for the eye, and MathML for screen readers. A mistake is a warning of the build."""
    try:
        seen, spoken, width = json.loads(mathjax().get("typeset")(tex, display))
    except quickjs.JSException as error:
        logger.warning("cannot set the formula %s: %s", tex, str(error).splitlines()[0])
        return Formula("", 0)
    seen = seen.replace("<mjx-container", '<mjx-container aria-hidden="true"', 1)
    return Formula(f'{seen}<span class="spoken">{spoken}</span>', SCALE * width)


def formula_box(tex: str) -> str:
    """A displayed formula without its number, which must neither scroll nor be cut off."""
    markup, width = typeset(TAG.sub("", tex), display=True)
    return f'<div class="formula" style="--ems:{max(width, 1):.2f}">{markup}</div>'


def visit_block(writer: HTML5Translator, node: nodes.math_block) -> None:
    """The number is a link to its own equation, so it offers what a citation does."""
    writer.body += [writer.starttag(node, "div", CLASS="math"), formula_box(node.astext())]
    for number in TAG.findall(node.astext()):
        writer.body.append(f'<a class="equation-number" href="#{anchor(number)}">({number})</a>')
    writer.body.append("</div>")
    raise nodes.SkipNode


def visit_inline(writer: HTML5Translator, node: nodes.math) -> None:
    markup, width = typeset(node.astext(), display=False)
    opening = writer.starttag(
        node, "span", "", CLASS="math long" if width > ALWAYS_FITS else "math"
    )
    before, after = (writer.encode(node.get(side, "")) for side in ("before", "after"))
    writer.body.append(f"{opening}{before}{markup}{after}</span>")
    raise nodes.SkipNode


class AttachPunctuation(SphinxPostTransform):
    """A line may break on either side of a formula's box, so its punctuation goes inside."""

    default_priority = 300
    formats = ("html",)

    def run(self, **kwargs: object) -> None:
        for formula in list(self.document.findall(nodes.math)):
            line = formula.parent
            place = line.index(formula)
            for text in line[place + 1 : place + 2]:
                if isinstance(text, nodes.Text) and (mark := CLOSING.match(text)):
                    formula["after"], line[place + 1] = mark[0], nodes.Text(text[mark.end() :])
            for text in line[:place][-1:]:
                if isinstance(text, nodes.Text) and (mark := OPENING.search(text)):
                    formula["before"], line[place - 1] = mark[0], nodes.Text(text[: mark.start()])


def write_style(app: Sphinx, error: Exception | None) -> None:
    """MathJax's fonts, and its style sheet less the thousands of characters that no page has."""
    if error or app.builder.format != "html":
        return
    pages = (page.read_text(encoding="utf-8") for page in Path(app.outdir).rglob("*.html"))
    used = {character for page in pages for character in CHARACTER.findall(page)}
    rules = mathjax().get("styleSheet")().split("\n\n")
    needed = [rule for rule in rules if used.issuperset(CHARACTER.findall(rule))]
    # This empty font sets the height of a line with a formula, so it must not come late.
    strut = base64.b64encode((FONTS / "MathJax_Zero.woff").read_bytes()).decode()
    style = "\n".join(needed).replace("mathjax/MathJax_Zero.woff", f"data:font/woff;base64,{strut}")
    Path(app.outdir, "_static", "formulas.css").write_text(style, encoding="utf-8")
    shutil.copytree(FONTS, Path(app.outdir, "_static", "mathjax"), dirs_exist_ok=True)


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_html_math_renderer("formulas", (visit_inline, None), (visit_block, None))
    app.add_post_transform(AttachPunctuation)
    app.add_css_file("formulas.css")
    # A browser would decode the empty font only once it had laid out a formula without it.
    app.add_js_file(None, body='document.fonts.load("1em MJXZERO");', priority=100)
    app.connect("build-finished", write_style)
    return {"parallel_read_safe": True}
