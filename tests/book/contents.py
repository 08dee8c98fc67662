"""What the book should hold, and what its notebooks do hold."""

import csv
from functools import cache
from pathlib import Path

import nbformat

ROOT = Path(__file__).parents[2]
CHAPTERS = ROOT / "chapters"
NOTEBOOKS = sorted([*CHAPTERS.glob("*.ipynb"), *CHAPTERS.glob("[!.]*/*.ipynb")])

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
