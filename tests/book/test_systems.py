"""The README's commands need nothing from the shell, and nothing that Windows lacks."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import nbformat
import yaml
from contents import ROOT

IMPORT_WITHOUT_FORK = """
import importlib, multiprocessing.context, os, pkgutil, sys

sys.modules["resource"] = None
vars(os).pop("fork", None)
multiprocessing.context._concrete_contexts.pop("fork", None)

import mutation

for module in pkgutil.iter_modules(mutation.__path__, "mutation."):
    importlib.import_module(module.name)
    print(module.name)
"""

SHOW_THE_ENVIRONMENT = """
import os

print("Settings:", os.environ["PRML4_PROGRESS"], os.environ["MPLBACKEND"])
"""


def test_pytest_can_import_the_mutation_tools_without_fork():
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "tests")])}
    command = [sys.executable, "-c", IMPORT_WITHOUT_FORK]
    imported = subprocess.check_output(command, env=environment, text=True)
    assert "mutation.forks" in imported.split()


def test_the_build_sets_up_its_own_kernels(tmp_path):
    config = yaml.safe_load((ROOT / "_config.yml").read_text(encoding="utf-8"))
    config["sphinx"]["local_extensions"] = {"equations": str(ROOT / "_ext")}
    (tmp_path / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: chapters/page\n", encoding="utf-8")
    (tmp_path / "chapters").mkdir()
    shutil.copy(ROOT / "chapters/equations.csv", tmp_path / "chapters")
    title = nbformat.v4.new_markdown_cell("# Page")
    cell = nbformat.v4.new_code_cell(SHOW_THE_ENVIRONMENT)
    notebook = nbformat.v4.new_notebook(cells=[title, cell])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "chapters/page.ipynb")

    program = Path(sysconfig.get_path("scripts"), "jupyter-book")
    shell = os.environ | {"PRML4_PROGRESS": "1", "MPLBACKEND": "Agg"}
    subprocess.run([program, "build", ".", "-q"], cwd=tmp_path, env=shell, check=True)
    page = (tmp_path / "_build/html/chapters/page.html").read_text(encoding="utf-8")
    assert "Settings: 0 module://matplotlib_inline" in page
