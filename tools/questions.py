"""Read the questions of an exercise notebook or a paper, each as it must stand outside the book."""

import ast
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import nbformat
from nbformat import NotebookNode as Node

from .layout import CHAPTERS, notebooks

STUB = "    raise NotImplementedError"
ANSWER = re.compile(
    r"<details[^>]*>\s*<summary>(?:Solution|Answer|Marking scheme)</summary>(.*?)</details>", re.S
)
MARKS = re.compile(r"(?m)^\*(\d+) marks?\.\*")
LINK_TO_THE_BOOK = re.compile(r"\[([^][]*)\]\((?:#|[\w./]+\.(?:ipynb|md))[^)]*\)")
TAG = re.compile(r"\\tag\{(4\.\d+)\}")
CITATION = re.compile(r"\((4\.\d+)\)")


@dataclass(frozen=True)
class Written:
    kind: str  # "Exercise", "Problem" or "Question"
    name: str  # its number, such as "4.13", "4.1A" or "P1.3"
    text: str
    answer: str
    marks: int | None  # if the question states them


@dataclass(frozen=True)
class Task:
    name: str  # of the function to write
    text: str
    imports: str
    starter: str
    marker: str
    solution: str  # the body of the function


Question = Written | Task


def read_questions(path: Path) -> list[Question]:
    opening, *groups = split_at_headings(nbformat.read(path, as_version=4).cells)
    visible = [c.source for c in opening if c.cell_type == "code" and "hide-input" not in tags(c)]
    imports = "\n\n".join(visible)
    return [
        task(group, imports) if group[0].source.startswith("## Task") else written(group)
        for group in groups
    ]


def tags(cell: Node) -> list[str]:
    return cell.metadata.get("tags", [])


def split_at_headings(cells: list[Node]) -> list[list[Node]]:
    """The opening cells, and then the cells of each question."""
    groups: list[list[Node]] = [[]]
    for cell in cells:
        if cell.cell_type == "markdown" and cell.source.startswith("## "):
            groups.append([])
        groups[-1].append(cell)
    return groups


def written(group: list[Node]) -> Written:
    text = "\n\n".join(cell.source for cell in group if cell.cell_type == "markdown")
    heading = text.splitlines()[0]
    if not (answers := ANSWER.findall(text)):
        raise ValueError(f"{heading!r} has no fold called Solution, Answer or Marking scheme.")
    kind, _, name = heading.removeprefix("## ").split(":")[0].strip().rpartition(" ")
    stated = MARKS.search(text)
    marks = int(stated[1]) if stated else None
    return Written(kind, name, statement(text), without_links("".join(answers)), marks)


def task(group: list[Node], imports: str) -> Task:
    heading = group[0].source.splitlines()[0]
    code = {tag: cell.source for cell in group if cell.cell_type == "code" for tag in tags(cell)}
    if missing := {"starter", "marker", "solution"} - code.keys():
        raise ValueError(
            f"{heading!r} needs a code cell tagged {' and one '.join(sorted(missing))}."
        )
    starter = re.search(r"(?m)^def (\w+)(\(.*\)):$", code["starter"])
    if not starter or STUB not in code["starter"]:
        raise ValueError(f"The starter of {heading!r} must be a function with `{STUB.strip()}`.")
    name, parameters = starter.groups()
    body = solution_body(code["solution"], parameters, heading)
    return Task(name, statement(group[0].source), imports, code["starter"], code["marker"], body)


def solution_body(source: str, parameters: str, heading: str) -> str:
    lines = source.splitlines()
    for node in ast.parse(source).body:
        if lines[node.lineno - 1] == f"def solution{parameters}:":
            return "\n".join(lines[node.lineno : node.end_lineno])
    raise ValueError(f"The solution of {heading!r} must start with `def solution{parameters}:`.")


def without_links(markdown: str) -> str:
    return LINK_TO_THE_BOOK.sub(r"\1", markdown).strip()


def statement(markdown: str) -> str:
    """A question without its answer, and with the equations that it cites."""
    text = re.sub(r"\n{3,}", "\n\n", without_links(ANSWER.sub("", markdown)))
    cited = set(CITATION.findall(text)) - set(TAG.findall(text))
    # One display may hold two numbers.
    shown = dict.fromkeys(display for number, display in displays().items() if number in cited)
    return "\n\n".join([text, "**The equations cited**", *shown]) if shown else text


@cache
def displays() -> dict[str, str]:
    """The display of each numbered equation of the book, in the order of the numbers."""
    found = {
        number: f"$$\n{formula.strip()}\n$$"
        for path in notebooks([CHAPTERS])
        for cell in nbformat.read(path, as_version=4).cells
        if cell.cell_type == "markdown"
        for formula in re.sub(r"(?m)^> ?", "", cell.source).split("$$")[1::2]
        for number in TAG.findall(formula)
    }
    return {number: found[number] for number in sorted(found, key=lambda n: int(n[2:]))}
