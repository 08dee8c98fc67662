"""Turn the exercise notebooks into homework: copies for students, and a source set for nbgrader.

Each section gives two notebooks: the tasks, which nbgrader marks, and the written questions.
"""

import argparse
import ast
import re
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode as Node

from .install_cell import package_source, stamped
from .layout import CHAPTERS, ROOT, notebooks

TASK_POINTS, WRITTEN_POINTS = 10, 5
STUB = "    raise NotImplementedError"
ANSWER = re.compile(r"<details>\s*<summary>(?:Solution|Answer)</summary>(.*?)</details>", re.S)
LINK_TO_THE_BOOK = re.compile(r"\[([^][]*)\]\(\.\./[^)]*\)")
INTRODUCTIONS = {
    "tasks": "Run the two cells below. For each task, write your code in place of the `raise` "
    "line, then run that cell and the next, which marks it. Before you hand in, restart the kernel "
    "and run every cell.",
    "written": "Write each answer in the cell below its question. Put mathematics between dollar "
    "signs.",
}


def tags(cell: Node) -> list[str]:
    return cell.metadata.get("tags", [])


def new_cell(kind: str, source: str, name: str, *, answer: bool = False, points: int = 0) -> Node:
    """A cell with nbgrader's metadata. All but the answers are read-only."""
    grading = {
        "schema_version": 3,
        "grade_id": name,
        "grade": bool(points),
        "solution": answer,
        "locked": not answer,
        "task": False,
    } | ({"points": points} if points else {})
    make = nbformat.v4.new_code_cell if kind == "code" else nbformat.v4.new_markdown_cell
    metadata = {"nbgrader": grading, "deletable": False, "editable": answer}
    return make(source, id=name, metadata=nbformat.from_dict(metadata))


def statement(markdown: str) -> str:
    """A question without its answer, and without links that lead nowhere outside the book."""
    return LINK_TO_THE_BOOK.sub(r"\1", ANSWER.sub("", markdown)).strip()


def split_at_headings(cells: list[Node]) -> list[list[Node]]:
    """The opening cells, and then the cells of each exercise, problem and task."""
    groups: list[list[Node]] = [[]]
    for cell in cells:
        if cell.cell_type == "markdown" and cell.source.startswith("## "):
            groups.append([])
        groups[-1].append(cell)
    return groups


def written_cells(group: list[Node], *, solved: bool) -> Iterator[Node]:
    text = "\n\n".join(cell.source for cell in group if cell.cell_type == "markdown")
    heading = text.splitlines()[0]
    if not (answers := ANSWER.findall(text)):
        raise ValueError(f"{heading!r} has no fold called Solution or Answer.")
    name = "_".join(re.findall(r"[a-z0-9]+", heading.split(":")[0].lower()))
    answer = statement("".join(answers)) if solved else "YOUR ANSWER HERE"
    yield new_cell("markdown", statement(text), f"{name}_question")
    yield new_cell("markdown", answer, name, answer=True, points=WRITTEN_POINTS)


def task_cells(group: list[Node], *, solved: bool) -> Iterator[Node]:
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
    filled = f"    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION" if solved else STUB
    test = f'{code["marker"]}\nassert verdict.startswith("✓"), "See the verdict above."'
    yield new_cell("markdown", statement(group[0].source), f"{name}_question")
    yield new_cell("code", code["starter"].replace(STUB, filled), name, answer=True)
    yield new_cell("code", test, f"{name}_test", points=TASK_POINTS)


def solution_body(source: str, parameters: str, heading: str) -> str:
    lines = source.splitlines()
    for node in ast.parse(source).body:
        if lines[node.lineno - 1] == f"def solution{parameters}:":
            return "\n".join(lines[node.lineno : node.end_lineno])
    raise ValueError(f"The solution of {heading!r} must start with `def solution{parameters}:`.")


def assignments(book: Node, section: str, *, solved: bool) -> dict[str, Node]:
    """The notebooks of one section. Only what is named here is copied, so no answer slips in."""
    opening, *groups = split_at_headings(book.cells)
    parts = {
        part: [new_cell("markdown", f"# Homework for {section}: {part}\n\n{text}", "title")]
        for part, text in INTRODUCTIONS.items()
    }
    imports = [c.source for c in opening if c.cell_type == "code" and "hide-input" not in tags(c)]
    parts["tasks"].append(nbformat.v4.new_code_cell("\n\n".join(imports), id="imports"))
    for group in groups:
        if group[0].source.startswith("## Task"):
            parts["tasks"] += task_cells(group, solved=solved)
        else:
            parts["written"] += written_cells(group, solved=solved)
    tasks, written = (
        nbformat.v4.new_notebook(cells=cells, metadata=book.metadata) for cells in parts.values()
    )
    return {"tasks": stamped(tasks, package_source(published=True)), "written": written}


def write_homework(folder: Path) -> None:
    for path in notebooks([CHAPTERS / "exercises"]):
        book, section = nbformat.read(path, as_version=4), path.stem.removesuffix("_exercises")
        for audience, solved in ("student", False), ("source", True):
            assignment = folder / audience / f"section_{section}"
            assignment.mkdir(parents=True, exist_ok=True)
            for part, notebook in assignments(
                book, section.replace("_", "."), solved=solved
            ).items():
                nbformat.write(notebook, assignment / f"{section}_{part}.ipynb")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "_build" / "homework")
    folder = parser.parse_args().folder
    write_homework(folder)
    print(f"Hand out {folder / 'student'}. Keep {folder / 'source'}, which has the solutions.")
