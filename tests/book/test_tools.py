"""The scripts behind `make homework`, `make figures` and `make install-cells`."""

import dataclasses
import importlib.util
import os
import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from contents import CHAPTERS, ROOT, cells
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from PIL import Image

from tools import figures, homework, install_cell, questions


@pytest.fixture
def notebook():
    result = new_output("execute_result", {"text/plain": "2"}, execution_count=2)
    return new_notebook(
        cells=[
            new_markdown_cell("# Title"),
            new_code_cell("x = 1", execution_count=1),
            new_code_cell("x + 1", execution_count=2, outputs=[result]),
        ]
    )


def test_the_install_cell_goes_below_the_title_and_the_counts_follow(notebook):
    stamped = install_cell.stamped(notebook, "")
    nbformat.validate(stamped)
    assert [cell.get("execution_count") for cell in stamped.cells] == [None, 1, 2, 3]
    assert stamped.cells[1].id == "install"
    assert stamped.cells[3].outputs[0].execution_count == 3


def test_stamping_again_changes_only_the_address(notebook):
    first, second = (install_cell.stamped(notebook, source) for source in ("one", "two"))
    assert install_cell.stamped(first, "one") == first != second
    assert install_cell.stamped(first, "two") == second


def test_check_names_a_stale_notebook_and_leaves_it_alone(notebook, tmp_path):
    nbformat.write(notebook, tmp_path / "page.ipynb")
    assert "page.ipynb" in install_cell.main(["--check", str(tmp_path)])
    assert nbformat.read(tmp_path / "page.ipynb", 4) == notebook
    assert install_cell.main([str(tmp_path)]) is None
    assert install_cell.main(["--check", str(tmp_path)]) is None


@pytest.mark.parametrize(
    ("setting", "published", "source"),
    [
        ("", False, ""),
        ("", True, "https://github.com/a/fork/archive/main.zip"),
        ("https://github.com/owner/name/", True, "https://github.com/owner/name/archive/main.zip"),
        ("https://example.org/name.git", False, "git+https://example.org/name@main"),
    ],
)
def test_the_address_follows_the_repository(tmp_path, monkeypatch, setting, published, source):
    monkeypatch.setenv("GITHUB_REPOSITORY", "a/fork")
    config = tmp_path / "_config.yml"
    config.write_text(f'repository: {{url: "{setting}", branch: main}}')
    assert install_cell.package_source(published=published, config=config) == source


@pytest.fixture
def run_cell(monkeypatch):
    """Run the install cell beside a stand-in for pip, and return what pip was asked."""

    def run(source, *, missing, pip_error=b"", code=""):
        asked = []

        def pip(command, **options):
            asked.append(command[1:])
            return subprocess.CompletedProcess(command, bool(pip_error), stderr=pip_error)

        with monkeypatch.context() as patch:
            patch.setattr(subprocess, "run", pip)
            if missing:
                patch.setattr(importlib.util, "find_spec", lambda name: None)
            exec(install_cell.install_code(source, [new_code_cell(code)]), {})
        return asked

    return run


def test_the_cell_installs_only_a_missing_package_and_prints_nothing(run_cell, capsys):
    assert run_cell("book.zip", missing=False) == []
    assert run_cell("book.zip", missing=True) == [["-m", "pip", "install", "book.zip"]]
    assert capsys.readouterr() == ("", "")


def test_the_cell_installs_the_libraries_that_its_notebook_imports(run_cell):
    code = "import pandas as pd\nfrom sklearn.impute import SimpleImputer"
    asked = run_cell("book.zip", missing=True, code=code)
    assert [command[-1] for command in asked] == ["book.zip", "pandas", "scikit-learn"]
    assert run_cell("book.zip", missing=False, code=code) == []


def test_the_cell_says_what_to_do_when_it_cannot_install(run_cell):
    with pytest.raises(ModuleNotFoundError, match="not on PyPI.*set SOURCE"):
        run_cell("", missing=True)
    with pytest.raises(RuntimeError, match="from book.zip:\nno such file"):
        run_cell("book.zip", missing=True, pip_error=b"no such file")


@pytest.fixture(scope="module")
def handouts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("homework")
    homework.main([str(folder)])
    return folder


def text_of(folder, name="*"):
    return "\n".join(cell.source for path in folder.rglob(f"{name}.ipynb") for cell in cells(path))


def test_students_get_every_question_and_no_line_of_an_answer(handouts):
    book = text_of(CHAPTERS / "exercises") + "\n" + text_of(CHAPTERS / "practice", "paper_*")
    student = text_of(handouts / "student")
    assert sorted(re.findall("(?m)^## .*", student)) == sorted(re.findall("(?m)^## .*", book))
    folds = re.findall(r"(?s)<summary>(?!Hint)[\w ]+</summary>(.*?)</details>", book)
    functions = re.findall(r"(?s)def solution.*?:\n(.*?)\n\n\n", book)
    equations = "\n".join(questions.displays().values())
    assert len(folds) > 40 and len(functions) == 9
    for line in "\n".join(folds + functions).splitlines():
        assert len(line) < 20 or line not in student or line in equations
    assert not re.search(r"check\(|\.ipynb|SOLUTION", student)


def test_a_papers_question_is_worth_its_marks_and_an_exercise_five_points():
    written = homework.assignment("mixed", homework.choose(["p1.3", "4.1A", "P2.5"]), solved=True)
    answers = [cell for cell in written["written"].cells if cell.metadata.nbgrader.solution]
    assert [cell.metadata.nbgrader.points for cell in answers] == [18, 5, 8]
    assert "$w_0 = 0.2$ and $w_1 = 0.3$" in answers[0].source


@pytest.mark.parametrize("paper", ["paper_1", "paper_2"])
def test_each_paper_is_an_assignment_of_75_points(handouts, paper):
    found = cells(handouts / "source" / paper / f"{paper}_written.ipynb")
    assert sum(cell.metadata.nbgrader.get("points", 0) for cell in found) == 75


def test_a_question_comes_with_each_equation_that_it_cites(handouts):
    for path in (handouts / "student").rglob("*.ipynb"):
        for cell in cells(path):
            cited = set(re.findall(r"\((4\.\d+)\)", cell.source))
            assert cited <= set(re.findall(r"tag\{(4\.\d+)", cell.source))


@pytest.mark.parametrize(("audience", "start"), [("source", "✓"), ("student", "Not written")])
def test_every_task_gets_its_verdict_in_one_run_from_the_top(handouts, audience, start):
    verdicts = []
    for path in (handouts / audience).rglob("*_tasks.ipynb"):
        names = {}
        for cell in (cell for cell in cells(path) if cell.cell_type == "code"):
            exec(cell.source, names)
            if cell.metadata.get("nbgrader", {}).get("grade"):
                verdicts.append(names.pop("verdict"))
    assert [verdict.startswith(start) for verdict in verdicts] == [True] * 9


def test_the_teacher_can_edit_every_cell_and_a_student_only_the_answers(handouts):
    for path in (handouts / "source").rglob("*.ipynb"):
        assert not any({"editable", "deletable"} & set(cell.metadata) for cell in cells(path))
    for path in (handouts / "student").rglob("*.ipynb"):
        for cell in (cell for cell in cells(path) if "nbgrader" in cell.metadata):
            assert cell.metadata.editable == cell.metadata.nbgrader.solution


def test_an_assignment_holds_the_chosen_questions_and_none_from_an_earlier_choice(tmp_path):
    def headings(chosen):
        homework.main([str(tmp_path), "--assignment", "week_1", "--questions", chosen])
        return {
            path.name: re.findall("## ([^:\\\\]+)", path.read_text(encoding="utf-8"))
            for path in (tmp_path / "student" / "week_1").iterdir()
        }

    assert headings("4.2b, 4.1 fit_lda 4.2B") == {
        "week_1_written.ipynb": ["Problem 4.2B", "Exercise 4.1"],
        "week_1_tasks.ipynb": ["Task"],
    }
    assert headings("4.10") == {"week_1_written.ipynb": ["Exercise 4.10"]}


@pytest.mark.parametrize(
    ("name", "chosen", "message"),
    [
        ("week_1", "4.1A 4.1Z", "no question 4.1Z. Choose from: 4.1 4.2"),
        ("", "4.1A", "ASSIGNMENT=week_1"),
        ("week/1", "4.1A", "ASSIGNMENT=week_1"),
        ("week_1", "", "QUESTIONS="),
    ],
)
def test_a_bad_choice_is_named_and_writes_nothing(tmp_path, capsys, name, chosen, message):
    with pytest.raises(SystemExit):
        homework.main([str(tmp_path), "--assignment", name, "--questions", chosen])
    assert message in capsys.readouterr().err
    assert not any(tmp_path.iterdir())


def test_each_route_of_the_teaching_page_sets_questions_that_exist():
    page = (ROOT / "docs/teaching.md").read_text(encoding="utf-8")
    routes = re.findall(r"`(4\.\d[A-Z] [^`]+)`", page)
    assert len(routes) == 6
    for names in map(str.split, routes):
        assert [question.name for question in homework.choose(names)] == names


def test_a_teachers_own_marker_stays_out_of_the_students_copy():
    (task,) = homework.choose(["gamma_laplace"])
    own = dataclasses.replace(task, marker="verdict = Marker(SECRET, cases).verdict(f)")
    student, source = (homework.assignment("own", [own], solved=s)["tasks"] for s in (False, True))
    assert "SECRET" not in nbformat.writes(student)
    assert re.search("BEGIN HIDDEN TESTS.*SECRET.*END HIDDEN TESTS", nbformat.writes(source), re.S)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def solution(k, b)", "def solution(a, b)", r"must start with `def solution\(k, b\):`"),
        ("raise NotImplementedError", "pass", "starter of '## Task: Laplace"),
        ('"marker"', '"mark"', "needs a code cell tagged marker"),
        ("<summary>Solution", "<summary>Proof", "'## Exercise 4.22' has no fold"),
    ],
)
def test_a_question_out_of_pattern_stops_the_homework(tmp_path, old, new, message):
    text = (CHAPTERS / "exercises/4_4_exercises.ipynb").read_text(encoding="utf-8")
    (tmp_path / "edited.ipynb").write_text(text.replace(old, new), encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        questions.read_questions(tmp_path / "edited.ipynb")


def test_figures_are_named_by_number_or_by_heading(tmp_path):
    start = """
from matplotlib.pyplot import figure
from prml4.book import show, slider

def draw(inches):
    fig = figure(figsize=(2, 1))
    fig.add_axes((0, 0, inches / 2, 1), xticks=[], yticks=[])
    return fig
"""
    stored = new_output("display_data", {"text/html": "<img>"})
    page = [
        new_markdown_cell("# Page\n\n## 4.1.4 Fisher's line"),
        new_code_cell(f"{start}\nshow(draw(1), alt='one')", outputs=[stored]),
        new_markdown_cell("**Figure 4.6.** Bishop's."),
        new_code_cell("show(draw(1), alt='two')"),
        new_code_cell("slider(draw, [0.5, 1.5, 1], label='x', alt='three', start=1)"),
    ]
    nbformat.write(new_notebook(cells=page), tmp_path / "page.ipynb")
    assert figures.export(tmp_path / "page.ipynb", tmp_path) == 3
    for name, inches in ("figure_4_6", 1), ("4_1_4_fishers_line", 1), ("4_1_4_fishers_line_2", 1.5):
        assert (tmp_path / "page" / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        with Image.open(tmp_path / "page" / f"{name}.png") as picture:
            assert inches < picture.width / 200 < inches + 0.45


def requirements(name):
    lines = (ROOT / name).read_text(encoding="utf-8").splitlines()
    return [text for line in lines if (text := line.split("#")[0].strip())]


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14", "3.15"])
@pytest.mark.parametrize("system", ["linux x86_64", "win32 AMD64", "darwin arm64", "darwin x86_64"])
def test_every_requirement_has_one_pin_that_meets_it(python, system):
    environment = {"python_version": python, "python_full_version": f"{python}.0"}
    environment["sys_platform"], environment["platform_machine"] = system.split()
    pins = {}
    for pin in map(Requirement, requirements("constraints.txt")):  # an index's address would fail
        (version,) = pin.specifier
        assert version.operator == "=="
        if not pin.marker or pin.marker.evaluate(environment):
            assert pins.setdefault(pin.name, version.version) == version.version
    lines = requirements("requirements.txt") + requirements("requirements-dev.txt")
    for needed in (Requirement(line) for line in lines if not line.startswith("-")):
        if needed.marker and not needed.marker.evaluate(environment):
            continue
        pinned = pins.get(canonicalize_name(needed.name))
        assert pinned and pinned in needed.specifier, f"Run `make constraints` for {needed}."


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_refuses_an_old_python_before_it_makes_an_environment(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.version_info = (3, 10, 0)")
    settings = [f"PYTHON={sys.executable}", f"VENV={tmp_path / 'venv'}"]
    environment = {"PATH": os.environ["PATH"], "PYTHONPATH": str(tmp_path)}
    run = subprocess.run(
        ["make", "install", *settings], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    assert run.returncode
    assert "needs Python 3.11 or later" in run.stderr
    assert not (tmp_path / "venv").exists()
