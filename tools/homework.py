"""Turn exercises and papers into homework: copies for students, and a source set for nbgrader.

An assignment has up to two notebooks: the tasks, which nbgrader marks, and the written questions.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode as Node

from .install_cell import package_source, stamped
from .layout import CHAPTERS, ROOT, notebooks
from .questions import STUB, Question, Task, Written, read_questions

TASK_POINTS, WRITTEN_POINTS = 10, 5
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
INTRODUCTIONS = {
    "tasks": "Run the cells in order. For each task, write your code in place of the `raise` line, "
    "and run that cell and the next. Before you hand in, restart the kernel and run every cell.",
    "written": "Write each answer in the cell below its question. Put mathematics between dollar "
    "signs.",
}
# The only marking cell that students may read, as its reference is not in it.
BOOKS_MARKER = """\
from prml4.marking import task_marker

verdict = task_marker("{name}").verdict({name})
print(verdict)"""
AWARD = """\
from IPython.display import clear_output

clear_output()  # nbgrader would give no points to a right answer that printed a warning
print(verdict)
assert verdict.startswith("✓"), "See the verdict above.\""""


def new_cell(kind: str, source: str, name: str, *, answer: bool = False, points: int = 0) -> Node:
    """A cell with nbgrader's metadata."""
    grading = {
        "schema_version": 3,
        "grade_id": name,
        "grade": bool(points),
        "solution": answer,
        "locked": not answer,
        "task": False,
    } | ({"points": points} if points else {})
    make = nbformat.v4.new_code_cell if kind == "code" else nbformat.v4.new_markdown_cell
    return make(source, id=name, metadata=nbformat.from_dict({"nbgrader": grading}))


def written_cells(question: Written, *, solved: bool) -> Iterator[Node]:
    name = re.sub(r"\W", "_", f"{question.kind} {question.name}".lower())
    answer = question.answer if solved else "YOUR ANSWER HERE"
    yield new_cell("markdown", question.text, f"{name}_question")
    yield new_cell("markdown", answer, name, answer=True, points=question.marks or WRITTEN_POINTS)


def marking_code(task: Task, *, solved: bool) -> str:
    """What students see of the marking, and in the teacher's copy what they must not."""
    if task.marker == BOOKS_MARKER.format(name=task.name):
        shown, hidden = task.marker, AWARD
    else:
        shown, hidden = "# This task is marked after you hand in.", f"{task.marker}\n{AWARD}"
    return f"{shown}\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS" if solved else shown


def task_cells(task: Task, *, solved: bool) -> Iterator[Node]:
    body = f"    ### BEGIN SOLUTION\n{task.solution}\n    ### END SOLUTION" if solved else STUB
    marking = marking_code(task, solved=solved)
    test = new_cell("code", marking, f"{task.name}_test", points=TASK_POINTS)
    test.metadata.tags = ["raises-exception"]  # Run All goes on past an error in this task
    yield new_cell("markdown", task.text, f"{task.name}_question")
    yield new_cell("code", task.starter.replace(STUB, body), task.name, answer=True)
    yield test


def assignment(name: str, questions: list[Question], *, solved: bool) -> dict[str, Node]:
    """The notebooks of one assignment. Only what is named here is copied, so no answer slips in."""
    parts: dict[str, list[Node]] = {"tasks": [], "written": []}
    imports = None
    for question in questions:
        if isinstance(question, Written):
            parts["written"] += written_cells(question, solved=solved)
            continue
        if question.imports != imports:
            imports = question.imports
            parts["tasks"].append(nbformat.v4.new_code_cell(imports, id=f"{question.name}_imports"))
        parts["tasks"] += task_cells(question, solved=solved)
    heading = re.sub(r"(?<=\d)_(?=\d)", ".", name).replace("_", " ")
    return {
        part: as_notebook(f"# Homework, {heading}: {part}", part, cells, locked=not solved)
        for part, cells in parts.items()
        if cells
    }


def as_notebook(title: str, part: str, cells: list[Node], *, locked: bool) -> Node:
    cells = [new_cell("markdown", f"{title}\n\n{INTRODUCTIONS[part]}", "title"), *cells]
    for cell in cells:
        if locked and "nbgrader" in cell.metadata:
            cell.metadata.update(deletable=False, editable=cell.metadata.nbgrader.solution)
    metadata = nbformat.from_dict({"kernelspec": KERNEL, "language_info": {"name": "python"}})
    notebook = nbformat.v4.new_notebook(cells=cells, metadata=metadata)
    return stamped(notebook, package_source(published=True)) if part == "tasks" else notebook


def write_assignment(folder: Path, name: str, questions: list[Question]) -> None:
    for audience, solved in ("student", False), ("source", True):
        parts = assignment(name, questions, solved=solved)
        (folder / audience / name).mkdir(parents=True, exist_ok=True)
        for part in INTRODUCTIONS:
            path = folder / audience / name / f"{name.removeprefix('section_')}_{part}.ipynb"
            if part in parts:
                nbformat.write(parts[part], path)
            else:
                path.unlink(missing_ok=True)  # it may be left from another choice of questions


def standard_assignments() -> dict[str, list[Question]]:
    """The questions of each exercise notebook and each paper, under the name of its assignment."""
    sections = {
        f"section_{path.stem.removesuffix('_exercises')}": read_questions(path)
        for path in notebooks([CHAPTERS / "exercises"])
    }
    papers = {
        path.stem: read_questions(path) for path in sorted(CHAPTERS.glob("practice/paper_*.ipynb"))
    }
    return sections | papers


def choose(names: list[str]) -> list[Question]:
    """The questions with these names, in this order and each once."""
    known = {q.name.lower(): q for questions in standard_assignments().values() for q in questions}
    if unknown := [name for name in names if name.lower() not in known]:
        choices = " ".join(question.name for question in known.values())
        raise ValueError(f"There is no question {', '.join(unknown)}. Choose from: {choices}")
    return [known[name] for name in dict.fromkeys(name.lower() for name in names)]


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "_build" / "homework")
    parser.add_argument("--questions", default="", help='such as "4.13 4.1A P1.3 fit_lda"')
    parser.add_argument("--assignment", default="", help="the name for those questions")
    options = parser.parse_args(arguments)
    names, name = options.questions.replace(",", " ").split(), options.assignment
    if (names or name) and not (names and re.fullmatch(r"[\w-]+", name)):
        parser.exit(2, 'Give both, as in ASSIGNMENT=week_1 QUESTIONS="4.1A fit_lda".\n')
    try:
        assignments = {name: choose(names)} if names else standard_assignments()
    except ValueError as error:
        parser.exit(2, f"{error}\n")
    for title, questions in assignments.items():
        write_assignment(options.folder, title, questions)
    student, source = (options.folder / audience / name for audience in ("student", "source"))
    print(f"Hand out {student}. Keep {source}, which has the solutions.")


if __name__ == "__main__":
    main()
