"""nbgrader itself marks the homework. Run by `make homework-test`, in an environment apart."""

import csv
import shutil
import subprocess
import sys

import nbformat
import pytest

from tools.homework import TASK_POINTS, choose, main, write_assignment
from tools.questions import STUB, Task

SECTIONS = [f"section_4_{n}" for n in range(1, 6)]
PAPERS = ["paper_1", "paper_2"]  # each is one notebook, as it has no tasks
TASKS = dict(zip(SECTIONS, [2, 2, 2, 1, 2], strict=True))
# Right answers that come by an unusual road, or that make a noise on the way.
UNUSUAL = {
    "fisher_direction": """
def fisher_direction(X1, X2):
    gap = X1.mean(axis=0) - X2.mean(axis=0)
    S_W = sum(len(X) * np.cov(X.T, bias=True) for X in (X1, X2))
    values, vectors = np.linalg.eig(np.linalg.solve(S_W, np.outer(gap, gap)))
    w = vectors[:, values.real.argmax()].astype(complex)
    return w * np.sign((w @ gap).real)
""",
    "log_posteriors": """
import logging, warnings
logging.basicConfig()

def log_posteriors(a):
    warnings.warn("a warning")
    logging.warning("a line of a log")
    a -= a.max(axis=1, keepdims=True)
    return a - np.log(np.exp(a).sum(axis=1, keepdims=True))
""",
    "next_weights": """
def next_weights(Phi, t, w):
    y = sigmoid(Phi @ w)
    w -= np.linalg.solve(Phi.T * y * (1 - y) @ Phi, (y - t) @ Phi)
    return list(w)
""",
}
OWN_TASK = Task(
    name="double",
    text="## Task: double a number",
    imports="",
    starter=f"def double(x):\n{STUB}",
    marker="from prml4.marking import Marker\n"
    'verdict = Marker(lambda secret: secret + secret, {"three": (3,)}).verdict(double)',
    solution="    return 2 * x",
)


def hand_in(course, student, section, answer):
    """Submit a student's copy, with `answer(stub, the teacher's cell)` in each task's cell."""
    folder = shutil.copytree(course / "student" / section, course / "submitted" / student / section)
    (path,) = folder.glob("*_tasks.ipynb")
    notebook, source = (
        nbformat.read(p, 4) for p in (path, course / "source" / section / path.name)
    )
    for cell, solved in zip(notebook.cells, source.cells, strict=True):
        cell.source = answer(cell.source, solved.source if STUB in cell.source else cell.source)
    nbformat.write(notebook, path)


def tamper(stub, solved):
    return "" if "task_marker" in stub else stub


def slip(stub, solved):
    return solved.replace("m1 - m2", "m2 - m1")


def unusual(stub, solved):
    return UNUSUAL.get(stub.removeprefix("def ").split("(")[0], solved)


def crash(stub, solved):
    return solved.replace("a.max(", "a.maximum(").replace("2 * x", "3 * x")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = tmp_path_factory.mktemp("course")

    def nbgrader(*arguments):
        subprocess.run([sys.executable, "-m", "nbgrader", *arguments], cwd=course, check=True)

    main([str(course)])
    write_assignment(course, "chosen", [*choose(["4.1A", *UNUSUAL]), OWN_TASK])
    for section in SECTIONS:
        hand_in(course, "right", section, lambda stub, solved: solved)
        hand_in(course, "blank", section, lambda stub, solved: stub)
    hand_in(course, "one_slip", SECTIONS[0], slip)
    hand_in(course, "no_tests", SECTIONS[0], tamper)
    hand_in(course, "unusual", "chosen", unusual)
    hand_in(course, "two_wrong", "chosen", crash)
    for section in [*SECTIONS, "chosen"]:
        nbgrader("generate_assignment", section)
        nbgrader("autograde", section)
    for paper in PAPERS:
        nbgrader("generate_assignment", paper)
    nbgrader("export")
    return course


@pytest.fixture(scope="module")
def marks(course):
    with (course / "grades.csv").open(newline="") as file:
        rows = csv.DictReader(file)
        return {(row["student_id"], row["assignment"]): float(row["score"]) for row in rows}


@pytest.mark.parametrize("section", SECTIONS)
def test_right_code_gets_every_point_for_the_tasks_and_a_blank_gets_none(marks, section):
    assert marks["right", section] == TASK_POINTS * TASKS[section]
    assert marks["blank", section] == 0


def test_a_slip_costs_its_own_task_only(marks):
    assert marks["one_slip", SECTIONS[0]] == TASK_POINTS


def test_unusual_right_answers_and_a_teachers_own_task_get_every_point(marks):
    assert marks["unusual", "chosen"] == 4 * TASK_POINTS


def test_an_error_or_a_wrong_answer_to_a_teachers_task_costs_that_task_only(marks):
    assert marks["two_wrong", "chosen"] == 2 * TASK_POINTS


def test_emptying_the_marking_cells_earns_nothing(marks):
    assert marks["no_tests", SECTIONS[0]] == 0


def test_nbgraders_own_release_reads_as_the_students_copy_does(course):
    copies = sorted((course / "student").rglob("*.ipynb"))
    assert len(copies) == 2 * (len(SECTIONS) + 1) + len(PAPERS)
    for path in copies:
        released = nbformat.read(course / "release" / path.relative_to(course / "student"), 4)
        assert "secret" not in nbformat.writes(released)
        stub = "# YOUR CODE HERE\n    raise NotImplementedError()"
        assert [
            cell.source.replace(stub, "raise NotImplementedError") for cell in released.cells
        ] == [cell.source for cell in nbformat.read(path, 4).cells]
