"""Every example of the API page runs as a reader copies it, with nothing defined beforehand."""

import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import pytest

import prml4

PAGE = (Path(__file__).parents[1] / "docs" / "api.md").read_text(encoding="utf-8")
MODULES = [importlib.import_module(m.name) for m in pkgutil.walk_packages(prml4.__path__, "prml4.")]
EXAMPLES = {
    test.name: test.docstring
    for module in MODULES
    for test in doctest.DocTestFinder().find(module)
    if test.examples
} | {f"api.md {n}": text for n, text in enumerate(re.findall(r"(?s)```python\n(.*?)```", PAGE))}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_brings_its_own_imports(name):
    test = doctest.DocTestParser().get_doctest(EXAMPLES[name], {}, name, None, 0)
    assert doctest.DocTestRunner().run(test).failed == 0
