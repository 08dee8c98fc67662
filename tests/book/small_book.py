"""A book of one notebook, built from its stored outputs with the real book's configuration."""

import shutil
import subprocess
import sysconfig
from pathlib import Path

import nbformat
import yaml
from contents import ROOT


def build_book(folder, cells, repository="", builder="html"):
    config = yaml.safe_load((ROOT / "_config.yml").read_text(encoding="utf-8"))
    config["repository"].update(url=repository, branch="main")
    config["execute"]["execute_notebooks"] = "off"
    (folder / "_config.yml").write_text(yaml.safe_dump(config))
    (folder / "_toc.yml").write_text("format: jb-book\nroot: chapters/page\n")
    shutil.copytree(ROOT / "_ext", folder / "_ext")
    notebook = nbformat.v4.new_notebook(cells=cells)
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    notebook.metadata.language_info = {"name": "python"}
    (folder / "chapters").mkdir()
    shutil.copy(ROOT / "chapters/equations.csv", folder / "chapters")
    nbformat.write(notebook, folder / "chapters/page.ipynb")
    program = Path(sysconfig.get_path("scripts"), "jupyter-book")
    command = [program, "build", ".", "-W", "-q", "--builder", builder]
    subprocess.run(command, cwd=folder, check=True)
