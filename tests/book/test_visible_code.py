"""What a reader sees runs from what they have seen: it owes nothing to a folded cell."""

import ast
import builtins

import pytest
from contents import NOTEBOOKS, cells
from names import changed_in_place, imported, read_when_called, uses, with_callees

GIVEN = {*dir(builtins), "display", "get_ipython"}


def hidden_debts(code_cells):
    """Each visible use of a name that is undefined without the folds, or last set in one."""
    seen, functions, folded_in, debts = set(GIVEN), {}, {}, {}
    trees = [(n, folded, ast.parse(source).body) for n, folded, source in code_cells]
    modules = imported([statement for *_, body in trees for statement in body])
    for n, folded, statement in ((n, folded, s) for n, folded, body in trees for s in body):
        for action, name in uses(statement):
            if action == "bind" and folded:
                folded_in[name] = n
            elif action == "bind":
                seen.add(name)
                folded_in.pop(name, None)
                functions[name] = read_when_called(statement)
            elif not folded:
                for needed in sorted(with_callees(name, functions)):
                    if needed not in seen:
                        debts[f"[{n}] uses {needed}, which no visible cell has defined"] = None
                    elif needed in folded_in:
                        debts[f"[{n}] uses {needed}, which folded [{folded_in[needed]}] set"] = None
        if folded:
            folded_in |= dict.fromkeys(changed_in_place(statement) - modules, n)
    for function, names in functions.items():  # also those that only folded cells call
        for name in sorted(names - seen):
            debts[f"{function}() uses {name}, which no visible cell defines"] = None
    return list(debts)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_visible_code_runs_from_visible_code(path):
    debts = hidden_debts(
        (n, "hide-input" in cell.metadata.get("tags", []), cell.source)
        for n, cell in enumerate(cells(path))
        if cell.cell_type == "code"
    )
    assert not debts, "\n".join(["Cells count from 0.", *debts])


@pytest.mark.parametrize(
    ("first", "folded", "last", "is_in_debt"),
    [
        ("", "import math", "math.pi", True),
        ("x = 1", "x = 2", "x + 1", True),
        ("x = 1", "for x in 1, 2: pass", "x = x + 1", True),
        ("x = [1]", "x[0] = 2", "[x for _ in 'ab']", True),
        ("x = [1]", "x.append(2)", "x", True),
        ("x = 1\ndef f(): return x", "x = 2", "f()", True),
        ("def f(): return x", "x = 2; f()", "", True),
        ("x = 1", "x = 2", "x = 3; x", False),
        ("x = 1", "y = [x for x in 'ab']\ndef f(x): x = 2", "x", False),
        ("import math", "math.sqrt(2)", "math.pi", False),
    ],
)
def test_a_debt_to_a_folded_cell_is_found(first, folded, last, is_in_debt):
    debts = hidden_debts([(0, False, first), (1, True, folded), (2, False, last)])
    assert bool(debts) == is_in_debt
