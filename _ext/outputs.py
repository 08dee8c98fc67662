"""Arrange the notebooks' cells for readers: folded answers, plain code, framed pictures."""

import base64
import hashlib
import io
import re
from pathlib import Path

from docutils import nodes
from PIL import Image
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.osutil import relative_uri

PICTURE = re.compile(r"data:image/webp;base64,([\w+/=]+)")
STILL = re.compile(rf'<img\b([^>]*? width="(\d+)"[^>]*? src="{PICTURE.pattern}"[^>]*>)')
READABLE = 0.8  # of the width that a picture was drawn for, where a tick label is 13 pixels
WIDEST = 960  # pixels
# A fold, so that it works with no script and Back finds it as it was left.
ENLARGE = (
    '<details class="enlarge"><summary>'
    "<span>Enlarge the figure</span><span>Fit to the screen</span></summary></details>"
)
COLAB_TITLE = re.compile(r"\A# @title\b.*\n*")


def html(markup: str) -> nodes.raw:
    return nodes.raw("", markup, format="html")


def needing_room(name: str, ems: float) -> str:
    """Open a box that book.css can rearrange when it is narrower than this, with no script."""
    return f'<div class="needs-room {name}" style="--room:{ems:.1f}rem">'


def frame(width: int, size: tuple[int, int]) -> tuple[str, str]:
    """What goes before and after a picture. With its shape known, a late one moves no text."""
    box = needing_room("picture", READABLE * min(width, WIDEST) / 16)
    style = f"--width:{width}px;--shape:{size[0]}/{size[1]}"
    return f'{box}<div class="figure-frame" style="{style}">', f"</div>{ENLARGE}</div>"


class FoldAnswers(SphinxTransform):
    """A cell tagged `hide-cell` that follows a fold joins it, so that one click shows both."""

    default_priority = 700  # before anything puts an anchor beside a cell

    def apply(self, **kwargs: object) -> None:
        for cell in list(self.document.findall(nodes.container)):
            if cell.get("hide_mode") == "all":
                before = cell.previous_sibling()
                if isinstance(before, nodes.raw) and before.astext().strip() == "</details>":
                    del cell["hide_mode"]
                    if self.env.docname.startswith("chapters/practice/"):
                        cell["hide_mode"] = "input"  # these answers are by hand, and need no code
                    cell.parent.remove(before)
                    cell.parent.insert(cell.parent.index(cell) + 1, before)


class DropColabTitles(SphinxTransform):
    """A first line `# @title` names a folded cell on Colab, and means nothing elsewhere."""

    default_priority = 700

    def apply(self, **kwargs: object) -> None:
        for block in self.document.findall(nodes.literal_block):
            if block.parent.get("nb_element") == "cell_code_source":
                block.rawsource = COLAB_TITLE.sub("", block.astext())
                block[:] = [nodes.Text(block.rawsource)]


class DetachPictures(SphinxPostTransform):
    """Pictures are most of a page's bytes. As files, they do not hold up its text."""

    default_priority = 200
    formats = ("html",)

    def run(self, **kwargs: object) -> None:
        for raw in list(self.document.findall(nodes.raw)):
            markup = STILL.sub(self.framed, raw.astext())
            raw[:] = [nodes.Text(PICTURE.sub(self.save, markup))]
        for image in list(self.document.findall(nodes.image)):
            with Image.open(Path(self.app.srcdir, image["uri"])) as picture:
                before, after = frame(picture.width, picture.size)
            line = image.parent  # Markdown gives it a paragraph, which may not hold a frame
            line.replace_self([html(before), *line.children, html(after)])

    def framed(self, still: re.Match[str]) -> str:
        size = Image.open(io.BytesIO(base64.b64decode(still[3]))).size
        before, after = frame(int(still[2]), size)
        return f'{before}<img loading="lazy"{still[1]}{after}'

    def save(self, picture: re.Match[str]) -> str:
        data = base64.b64decode(picture[1])
        name = f"_images/{hashlib.sha256(data).hexdigest()[:16]}.webp"
        path = Path(self.app.outdir, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return relative_uri(self.app.builder.get_target_uri(self.env.docname), name)


def setup(app: Sphinx) -> dict[str, bool]:
    app.setup_extension("printed")
    app.add_transform(FoldAnswers)
    app.add_transform(DropColabTitles)
    app.add_post_transform(DetachPictures)
    return {"parallel_read_safe": True}
