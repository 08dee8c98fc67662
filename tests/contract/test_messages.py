"""docs/errors.md quotes the messages as the code gives them."""

import ast
import re
from pathlib import Path

import pytest
from test_bad_input import REFUSED

import prml4

PAGE = (Path(__file__).parents[2] / "docs" / "errors.md").read_text(encoding="utf-8")
QUOTES = [h for h in re.findall(r"(?m)^###+ (.*)", PAGE) if not h.startswith("In the ")]
NODES = [
    node
    for path in Path(prml4.__file__).parent.rglob("*.py")
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
]


def template(node):
    """The text that an expression builds, with … for the parts that vary."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    if isinstance(node, ast.JoinedStr):
        return "".join(map(template, node.values))
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return template(node.left) + template(node.right)
    return "…"


def fixed_parts(quote):
    return [part.strip() for part in quote.split("…")]


def is_quoted(message):
    return any(re.search(".*".join(map(re.escape, fixed_parts(q))), message) for q in QUOTES)


def test_every_heading_is_in_the_words_of_the_code():
    with pytest.raises(TypeError) as pythons_own:
        prml4.LogisticRegression(C=1.0)
    source = "\n".join([*map(template, NODES), str(pythons_own.value)])
    assert len(QUOTES) > 50
    assert [q for q in QUOTES if not all(part in source for part in fixed_parts(q))] == []


def test_every_warning_has_a_heading():
    calls = [node for node in NODES if isinstance(node, ast.Call) and node.args]
    given = [
        template(c.args[0]) for c in calls if re.search("^warn$|Warning$", ast.unparse(c.func))
    ]
    written = [message for message in given if len(message) > 20]  # the rest pass one on
    assert len(written) > 10
    assert [message for message in written if not is_quoted(message)] == []


@pytest.mark.parametrize("case", REFUSED)
def test_every_refusal_of_bad_data_has_a_heading(case):
    with pytest.raises(ValueError) as caught:
        prml4.LogisticRegression().fit(*REFUSED[case][:2])
    assert is_quoted(str(caught.value))
