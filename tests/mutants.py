"""Break each line that ends in an equation's number, and list the breaks that no test notices.

Run ``make mutants``. A break is a flipped sign, or a value times 1.5. It is made in a copy.
To break only some files, name them: ``python tests/mutants.py prml4/core/laplace.py``.
"""

import ast
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TAGGED = re.compile(r"\S.*  # \(4\.\d+\)")
PYTEST = "-B -m pytest -x -q --tb=line -p no:cacheprovider"
# The tests of the mathematics come first, since they fail soonest.
FIRST = "activations objectives discriminants generative laplace bayesian optimize discriminative"
# These scale a vector of which only the direction is used, so they change no result.
HARMLESS = {
    "J, W = linalg.eigh(S_B, S_W); W = 1.5 * W",
    "w = (1.5 * (W[classes.index(pair[1])] - W[classes.index(pair[0])]))",
}


def scaled_values(statement):
    """The statement with one of the numbers that it gives made half as large again."""
    text, value = ast.unparse(statement), statement.value
    callee = ast.unparse(value.func) if isinstance(value, ast.Call) else ""
    targets = getattr(statement, "targets", [None])[0]
    if isinstance(value, ast.Tuple):
        parts = value.elts
    elif isinstance(targets, ast.Tuple):
        return [f"{text}; {name.id} = 1.5 * {name.id}" for name in targets.elts]
    elif isinstance(statement, ast.Expr) or callee[:1].isupper():  # it stores or builds an object
        parts = value.args
    else:
        parts = [value]
    return [with_node(statement, part, f"1.5 * ({ast.unparse(part)})") for part in parts]


def flipped_signs(statement):
    for node in ast.walk(statement.value):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            other = ast.Sub() if isinstance(node.op, ast.Add) else ast.Add()
            yield with_node(statement, node, ast.unparse(ast.BinOp(node.left, other, node.right)))
        elif isinstance(node, ast.UnaryOp) and not isinstance(node.operand, ast.Constant):
            yield with_node(statement, node, ast.unparse(node.operand))


def with_node(statement, node, replacement):
    before, after = node.col_offset, node.end_col_offset
    text = ast.unparse(statement)
    return f"{text[:before]}({replacement}){text[after:]}"


def mutants(line):
    code = line.strip()
    statement = ast.parse(ast.unparse(ast.parse(code))).body[0]  # offsets now refer to ast.unparse
    indent = line[: line.index(code)]
    breaks = *scaled_values(statement), *flipped_signs(statement)
    return [indent + text for text in breaks if text not in HARMLESS]


def first_failure(folder):
    order = {f"test_{name}": place for place, name in enumerate(FIRST.split())}
    tests = sorted(folder.glob("tests/test_*.py"), key=lambda path: order.get(path.stem, 99))
    command = [sys.executable, *PYTEST.split(), *tests]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return re.search(r"(?m)^(?:FAILED|ERROR) (.*)", run.stdout)[1] if run.returncode else None


def main(folder, files):
    for name in "prml4", "tests":
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", folder)
    if failure := first_failure(folder):
        sys.exit(f"The tests fail with nothing broken: {failure}")
    n_lines, failures = 0, []
    for path in [folder / name for name in files] or sorted((folder / "prml4").rglob("*.py")):
        lines = path.read_text(encoding="utf-8").split("\n")
        for n in (n for n, line in enumerate(lines) if TAGGED.search(line)):
            n_lines += 1
            for mutant in mutants(lines[n]):
                path.write_text("\n".join([*lines[:n], mutant, *lines[n + 1 :]]), encoding="utf-8")
                failures.append(first_failure(folder))
                print(f"{path.name}:{n + 1} {mutant.strip()}\n    {failures[-1] or 'UNNOTICED'}")
        path.write_text("\n".join(lines), encoding="utf-8")
    print(f"{n_lines} lines, {len(failures)} breaks, {failures.count(None)} unnoticed")
    return None in failures


if __name__ == "__main__":
    chosen = [Path(name).resolve().relative_to(ROOT) for name in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch), chosen))
