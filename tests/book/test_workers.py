"""How many notebooks the build runs side by side."""

from collections import defaultdict
from runpy import run_path
from types import SimpleNamespace

import pytest
from contents import ROOT
from sphinx.errors import ConfigError

read_in_parallel = run_path(str(ROOT / "_ext" / "website.py"))["read_in_parallel"]


def workers(monkeypatch, cores, setting="", sphinx=1):
    monkeypatch.setattr("os.cpu_count", lambda: cores)
    monkeypatch.setenv("PRML4_JOBS", setting)
    app = SimpleNamespace(parallel=sphinx, extensions=defaultdict(SimpleNamespace))
    pages = list("abcdefg")
    read_in_parallel(app, None, pages)
    assert sorted(pages) == list("abcdefg")
    return app.parallel


def test_the_default_is_capped_and_gives_way_to_the_user_and_to_sphinx(monkeypatch):
    assert [workers(monkeypatch, cores) for cores in (None, 2, 64)] == [1, 2, 4]
    assert [workers(monkeypatch, 64, setting) for setting in ("1", "9")] == [1, 9]
    assert workers(monkeypatch, 64, "9", sphinx=6) == 6


@pytest.mark.parametrize("setting", ["0", "-1", "many"])
def test_a_bad_setting_is_named(monkeypatch, setting):
    with pytest.raises(ConfigError, match="PRML4_JOBS"):
        workers(monkeypatch, 2, setting)
