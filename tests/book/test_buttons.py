"""In a book of one page: links follow the repository, and a bad formula fails the build."""

import re
import subprocess

import pytest
from contents import ROOT
from nbformat.v4 import new_code_cell, new_markdown_cell
from small_book import build_book


@pytest.fixture
def build(tmp_path, monkeypatch):
    """Build with the book's own configuration, and return the notebook's links to other hosts."""

    def links(*, environment="", setting="", text=""):
        monkeypatch.setenv("GITHUB_REPOSITORY", environment)
        never_run = new_code_cell("raise RuntimeError('the notebook was executed')")
        build_book(tmp_path, [new_markdown_cell(f"# Page\n\n{text}"), never_run], setting)
        page = (tmp_path / "_build/html/chapters/page.html").read_text(encoding="utf-8")
        return set(re.findall(r'<a href="(https?://[^"]*)"', page))

    return links


@pytest.mark.parametrize(
    ("where", "colab_branch"),
    [
        ({"environment": "owner/name"}, "colab"),
        ({"environment": "a/fork", "setting": "https://github.com/owner/name"}, "main"),
    ],
    ids=["environment", "setting"],
)
def test_buttons_lead_to_the_notebook_in_the_repository(build, where, colab_branch):
    assert build(**where) >= {
        f"https://colab.research.google.com/github/owner/name/blob/{colab_branch}/chapters/page.ipynb",
        "https://mybinder.org/v2/gh/owner/name/main?urlpath=lab/tree/chapters/page.ipynb",
        "https://github.com/owner/name/blob/main/chapters/page.ipynb?plain=1",
        "https://github.com/owner/name",
    }


def test_without_a_repository_there_are_no_buttons(build):
    assert build(text="Clone or download the repository.") == set()


def test_the_landing_page_links_to_a_known_repository(build, tmp_path):
    words = re.search(
        r"(?i)clone\s+or\s+download\s+\S+\s+\w+", (ROOT / "index.md").read_text("utf-8")
    )[0]
    build(environment="owner/name", text=words)
    page = (tmp_path / "_build/html/chapters/page.html").read_text(encoding="utf-8")
    assert f'<a href="https://github.com/owner/name">{words}</a>' in page


def test_a_formula_that_cannot_be_set_fails_the_build(build, capfd):
    with pytest.raises(subprocess.CalledProcessError):
        build(text=r"The weights $\bm{w}$.")
    assert r"Undefined control sequence \bm" in capfd.readouterr().err
