"""Arrange the notebooks' cells for readers: answers within their folds, and pictures in files."""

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
STILL = re.compile(rf'<img\b(?=[^>]*? width="(\d+)"[^>]*? src="{PICTURE.pattern}")')


class FoldAnswers(SphinxTransform):
    """A cell tagged `hide-cell` that follows a fold joins it, so that one click shows both."""

    default_priority = 700  # before anything puts an anchor beside a cell

    def apply(self, **kwargs: object) -> None:
        for cell in list(self.document.findall(nodes.container)):
            if cell.get("hide_mode") == "all":
                before = cell.previous_sibling()
                if isinstance(before, nodes.raw) and before.astext().strip() == "</details>":
                    del cell["hide_mode"]
                    cell.parent.remove(before)
                    cell.parent.insert(cell.parent.index(cell) + 1, before)


class DetachPictures(SphinxPostTransform):
    """Pictures are most of a page's bytes. As files, they do not hold up its text."""

    default_priority = 200
    formats = ("html",)

    def run(self, **kwargs: object) -> None:
        for raw in list(self.document.findall(nodes.raw)):
            markup = STILL.sub(self.reserve_room, raw.astext())
            raw[:] = [nodes.Text(PICTURE.sub(self.save, markup))]

    def reserve_room(self, still: re.Match[str]) -> str:
        """With its height known, a picture that comes late does not move the text."""
        width, height = Image.open(io.BytesIO(base64.b64decode(still[2]))).size
        return f'<img loading="lazy" height="{round(int(still[1]) * height / width)}"'

    def save(self, picture: re.Match[str]) -> str:
        data = base64.b64decode(picture[1])
        name = f"_images/{hashlib.sha256(data).hexdigest()[:16]}.webp"
        path = Path(self.app.outdir, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return relative_uri(self.app.builder.get_target_uri(self.env.docname), name)


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_transform(FoldAnswers)
    app.add_post_transform(DetachPictures)
    return {"parallel_read_safe": True}
