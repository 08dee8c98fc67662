"""What the book should hold, and what its notebooks do hold."""

import csv
import re
from functools import cache
from pathlib import Path

import nbformat

ROOT = Path(__file__).parents[2]
CHAPTERS = ROOT / "chapters"
NOTEBOOKS = sorted([*CHAPTERS.glob("*.ipynb"), *CHAPTERS.glob("[!.]*/*.ipynb")])
SECTIONS = sorted(CHAPTERS.glob("4_*.ipynb"))
PRACTICE = sorted(CHAPTERS.glob("practice/4_*.ipynb"))

with (CHAPTERS / "equations.csv").open(encoding="utf-8", newline="") as file:
    EQUATIONS = {row["number"]: row for row in csv.DictReader(file)}
NEED_A_CHECK = {number for number, row in EQUATIONS.items() if row["kind"] != "definition"}


@cache
def cells(path):
    return nbformat.read(path, as_version=4).cells


def sources(path, cell_type):
    return [cell.source for cell in cells(path) if cell.cell_type == cell_type]


def outputs(path):
    return [output for cell in cells(path) for output in cell.get("outputs", [])]


def listings(path):
    """The source that each call of `show_source` displayed, by its name."""
    shown = (output.get("data", {}).get("text/markdown", "") for output in outputs(path))
    return dict(re.findall(r"(?s)````python\n# (\S+)\n(.*?)````", "\n".join(shown)))


def cells_before(path, heading):
    """The cells above a second-level heading, the last cut short at it. All, if it is absent."""
    found = []
    for cell in cells(path):
        match = re.search(f"(?m)^## {heading}$", cell.source)
        if match and cell.cell_type == "markdown":
            return [*found, nbformat.v4.new_markdown_cell(cell.source[: match.start()])]
        found.append(cell)
    return found


def count_words(markdown):
    """The words that a reader meets, without folds, formulas or the addresses of links."""
    for unread in r"<details.*?</details>", r"\$\$.*?\$\$", r"\$.*?\$", r"(?<=\])\(.*?\)":
        markdown = re.sub(unread, " ", markdown, flags=re.DOTALL)
    return sum(bool(re.search("[A-Za-z]", token)) for token in markdown.split())


def subsections(path):
    """For each second-level heading, the text below it, and whether any code is there too."""
    heading, texts, with_code = None, {}, set()
    for cell in cells(path):
        if cell.cell_type == "code":
            with_code.add(heading)
            continue
        for piece in re.split(r"(?m)^(?=## )", cell.source):
            if piece.startswith("## "):
                heading = piece.splitlines()[0]
            texts[heading] = texts.get(heading, "") + piece
    return [(heading, text, heading in with_code) for heading, text in texts.items() if heading]
