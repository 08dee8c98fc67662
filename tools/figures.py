"""Run notebooks, and save each of their figures as PDF and PNG. The notebooks are not changed."""

import argparse
import base64
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from .layout import CHAPTERS, ROOT, notebooks

FORMATS = {"pdf": "application/pdf", "png": "image/png"}
# With this variable set, prml4.book also hands each figure to IPython's own display.
PRELUDE = """\
%env PRML4_FIGURES=1
%matplotlib inline
import matplotlib_inline
matplotlib_inline.backend_inline.set_matplotlib_formats("pdf", "png", dpi=200, facecolor="white")"""


def named_figures(cells: list[nbformat.NotebookNode]) -> Iterator[tuple[str, dict[str, str]]]:
    """Name a figure by Bishop's number or else by its heading, as neither changes with edits."""
    heading, seen = "figure", Counter[str]()
    for cell, below in zip(cells, [*(cell.source for cell in cells[1:]), ""], strict=True):
        if cell.cell_type == "markdown":
            prose = re.sub(r"(?ms)^```.*?^```", "", cell.source)
            heading = [heading, *re.findall(r"(?m)^#+ (.*)", prose)][-1]
        caption = re.match(r"\*\*(Figure 4\.\d+)", below)
        words = (caption[1] if caption else heading).lower().replace("'", "")
        name = "_".join(re.findall("[a-z0-9]+", words))
        for output in cell.get("outputs", []):
            if FORMATS["pdf"] in output.get("data", {}):
                seen[name] += 1
                yield f"{name}_{seen[name]}" if seen[name] > 1 else name, output.data


def export(path: Path, folder: Path) -> int:
    """Save the figures of one notebook in a folder of its name, and return their number."""
    notebook = nbformat.read(path, as_version=4)
    if not any("<img" in str(cell.get("outputs")) for cell in notebook.cells):
        return 0
    notebook.cells.insert(0, nbformat.v4.new_code_cell(PRELUDE))
    NotebookClient(notebook).execute(cwd=path.parent)
    figures = dict(named_figures(notebook.cells))
    (folder / path.stem).mkdir(parents=True, exist_ok=True)
    for name, data in figures.items():
        for suffix, kind in FORMATS.items():
            (folder / path.stem / f"{name}.{suffix}").write_bytes(base64.b64decode(data[kind]))
    return len(figures)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[CHAPTERS], help="files or folders")
    parser.add_argument("--into", type=Path, default=ROOT / "_build" / "figures")
    options = parser.parse_args()
    for path in notebooks(options.paths):
        if count := export(path, options.into):
            print(f"{count:3} in {options.into / path.stem}")
