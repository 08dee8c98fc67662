"""nbgrader itself marks the homework. Run by `make homework-test`, in an environment apart."""

import csv
import shutil
import subprocess
import sys

import nbformat
import pytest

from tools.homework import TASK_POINTS, write_homework

SECTIONS = [f"section_4_{n}" for n in range(1, 6)]
TASKS = dict(zip(SECTIONS, [2, 2, 2, 1, 2], strict=True))


def hand_in(course, student, section, answer):
    """Submit a student's copy, with `answer(stub, the teacher's cell)` in each task's cell."""
    folder = shutil.copytree(course / "student" / section, course / "submitted" / student / section)
    (path,) = folder.glob("*_tasks.ipynb")
    notebook, source = (
        nbformat.read(p, 4) for p in (path, course / "source" / section / path.name)
    )
    for cell, solved in zip(notebook.cells, source.cells, strict=True):
        cell.source = answer(cell.source, solved.source)
    nbformat.write(notebook, path)


def tamper(stub, solved):
    return "" if "task_marker" in stub else stub


def slip(stub, solved):
    return solved.replace("m1 - m2", "m2 - m1")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = tmp_path_factory.mktemp("course")

    def nbgrader(*arguments):
        subprocess.run([sys.executable, "-m", "nbgrader", *arguments], cwd=course, check=True)

    write_homework(course)
    for section in SECTIONS:
        hand_in(course, "right", section, lambda stub, solved: solved)
        hand_in(course, "blank", section, lambda stub, solved: stub)
    hand_in(course, "one_slip", SECTIONS[0], slip)
    hand_in(course, "no_tests", SECTIONS[0], tamper)
    for section in SECTIONS:
        nbgrader("generate_assignment", section)
        nbgrader("autograde", section)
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


def test_emptying_the_marking_cells_earns_nothing(marks):
    assert marks["no_tests", SECTIONS[0]] == 0


def test_nbgraders_own_release_reads_as_the_students_copy_does(course):
    copies = sorted((course / "student").rglob("*.ipynb"))
    assert len(copies) == 2 * len(SECTIONS)
    for path in copies:
        released = nbformat.read(course / "release" / path.relative_to(course / "student"), 4)
        stub = "# YOUR CODE HERE\n    raise NotImplementedError()"
        assert [
            cell.source.replace(stub, "raise NotImplementedError") for cell in released.cells
        ] == [cell.source for cell in nbformat.read(path, 4).cells]
