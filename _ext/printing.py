"""Fit the notebooks to paper: LaTeX drops HTML, which holds their figures, folds and notes."""

import base64
import hashlib
import html
import io
import re
from pathlib import Path
from typing import Any

from docutils import nodes
from PIL import Image
from places import is_answer
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform

FIGURE = re.compile(r'<img class="prml4-figure".*? width="(\d+)".*? src="data:[^,]*,([^"]*)"', re.S)
SLIDER_SETTING = re.compile(r"<span>([^<]*)<output>([^<]*)</output>")
SUMMARY = re.compile(r"<summary>(.*?)</summary>", re.S)
PAPER_QUESTION = re.compile(r"Question P\d")
COLUMN_PIXELS = 800
CONTENTS_DEPTH = r"\addtocontents{toc}{\protect\setcounter{tocdepth}{%d}}"


def latex(source: str) -> nodes.raw:
    return nodes.raw("", source, format="latex")


def plain_text(markup: str) -> str:
    return html.unescape(re.sub("<[^>]*>", "", markup))


class PrepareForPrint(SphinxPostTransform):
    default_priority = 3  # before MyST-NB picks one format for each output
    formats = ("latex",)

    def run(self, **kwargs: Any) -> None:
        for container in list(self.document.findall(nodes.container)):
            if container.get("hide_mode") == "input" and "tag_solution" not in container["classes"]:
                container.pop(0)
        self.postpone_marking_schemes()
        self.flatten_landing_page()
        self.unlist_glossary_terms()
        for raw in list(self.document.findall(nodes.raw)):
            markup = raw.astext()
            if figure := FIGURE.search(markup):
                bundle = raw.parent.parent
                bundle.replace_self(self.picture(figure, SLIDER_SETTING.search(markup)))
            elif summary := SUMMARY.search(markup):
                heading = nodes.paragraph("", "", nodes.strong(text=plain_text(summary[1])))
                raw.replace_self([heading, latex(r"\nopagebreak")])
            elif markup.startswith('<span class="marks"'):
                raw.replace_self(latex(r"\nobreak\hspace*{\fill}"))
            elif markup.startswith('<div class="alert'):
                raw.replace_self(latex(r"\begin{quote}"))
            elif markup.strip() == "</div>":
                raw.replace_self(latex(r"\end{quote}"))

    def flatten_landing_page(self) -> None:
        """LaTeX would make a chapter of each of its short sections."""
        page = next(self.document.findall(nodes.section))
        for section in [child for child in page if isinstance(child, nodes.section)]:
            section.replace_self([nodes.rubric(text=section[0].astext()), *section[1:]])

    def unlist_glossary_terms(self) -> None:
        """They would fill two pages of the contents."""
        for page in self.document.findall(addnodes.start_of_file):
            if page["docname"] == "reference/glossary":
                page.insert(0, latex(CONTENTS_DEPTH % 0))
                page.append(latex(CONTENTS_DEPTH % 1))

    def postpone_marking_schemes(self) -> None:
        """They follow an exam paper's last question, on a new page, so that it can be sat."""
        for paper in list(self.document.findall(nodes.section)):
            schemes: list[nodes.Node] = []
            for question in paper:
                if isinstance(question, nodes.section) and PAPER_QUESTION.match(question.astext()):
                    schemes.append(nodes.rubric(text=question[0].astext()))
                    for part in list(filter(is_answer, question.children)):
                        question.remove(part)
                        schemes.append(part)
            if schemes:
                paper += [latex(r"\clearpage"), *schemes]

    def picture(self, figure: re.Match[str], setting: re.Match[str] | None) -> list[nodes.Node]:
        """A figure, or a slider's still with its setting, kept on the page of its caption."""
        pixels, data = int(figure[1]), base64.b64decode(figure[2])
        name = f"{hashlib.sha256(data).hexdigest()[:16]}.jpg"  # XeLaTeX cannot read WebP
        Image.open(io.BytesIO(data)).convert("RGB").save(Path(self.app.outdir, name), quality=92)
        width = min(pixels / COLUMN_PIXELS, 1)
        note = f"Shown for {plain_text(setting[0])}" if setting else ""
        return [
            latex(r"\par\medskip\noindent\begin{minipage}{\linewidth}\centering"),
            latex(rf"\sphinxincludegraphics[width={width:.2f}\linewidth]{{{name}}}\par"),
            nodes.paragraph("", "", nodes.emphasis(text=note)),
            latex(r"\end{minipage}\par\nopagebreak"),
        ]


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_post_transform(PrepareForPrint)
    return {"parallel_read_safe": True}
