"""Imports go one way, and importing the package disturbs nothing."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import prml4

PACKAGE = Path(prml4.__file__).parent
LAYERS = [
    {"core", "_exceptions", "_display", "_legacy"},
    {"_validation"},
    {"_estimator"},
    {"_pipelines"},
    {"_fitting"},
    {"basis", "metrics", "datasets"},
    {"models"},
    {"_grid"},
    {"plot"},
    {"book", "marking"},
    {"__init__"},
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names}


def run(code):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout


@pytest.mark.parametrize("path", sorted(PACKAGE.rglob("*.py")), ids=lambda path: path.name)
def test_a_module_imports_only_from_its_own_part_and_those_below(path):
    parts = path.relative_to(PACKAGE).with_suffix("").parts
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            name = resolve_name(
                "." * node.level + (node.module or ""), ".".join(["prml4", *parts[:-1]])
            )
            for alias in node.names:
                part = f"{name}.{alias.name}".split(".")[1]
                assert part == parts[0] or HEIGHT[part] < HEIGHT[parts[0]]


def test_fitting_loads_no_optional_library():
    loaded = run(
        "import sys, prml4\n"
        "prml4.LogisticRegression(alpha=1).fit([[0], [1]], [0, 1]).summary()\n"
        "print(*sys.modules)"
    ).split()
    assert "prml4" in loaded
    assert not {"sklearn", "pandas", "statsmodels", "matplotlib", "IPython"} & set(loaded)


def test_importing_changes_no_setting_and_loads_no_pyplot():
    before, after = run(
        "import sys, warnings, matplotlib, numpy, scipy.linalg, scipy.special\n"
        "def state():\n"
        "    print(hash(repr([numpy.geterr(), numpy.get_printoptions(), warnings.filters,\n"
        "        dict.items(matplotlib.rcParams), numpy.random.get_state()])),\n"
        "        'matplotlib.pyplot' in sys.modules)\n"
        "state()\n"
        "from prml4 import book, datasets, marking, metrics, plot\n"
        "state()"
    ).splitlines()
    assert before == after
