"""Does a break fail the book's check of that very equation?

Only the statements that the check depends on are run, so almost nothing is drawn.
"""

import ast
import warnings
from functools import cache

import matplotlib
from book.contents import NOTEBOOKS, sources
from book.names import changed_in_place, imported, read_when_called, uses, with_callees

import prml4.book

from .breaks import REACHED, swap_in, watch
from .forks import in_a_copy

CPU_SECONDS = 30
real_check = prml4.book.check


class Disagrees(BaseException):
    """Not an Exception, so that no handler in a notebook can swallow it."""


@cache
def statements(path):
    return [node for source in sources(path, "code") for node in ast.parse(source).body]


@cache
def checks_in(path):
    """For each claim, the places among `statements` of its checks."""
    found = {}
    for n, statement in enumerate(statements(path)):
        for node in ast.walk(statement):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "check":
                found.setdefault(getattr(node.args[0], "value", None), set()).add(n)
    return found


@cache
def home(equation):
    """The notebook that checks the equation, preferring the one that displays it. Or None."""
    tag = rf"\tag{{{equation}}}"
    paths = [path for path in NOTEBOOKS if equation in checks_in(path)]
    return min(paths, key=lambda path: tag not in "".join(sources(path, "markdown")), default=None)


@cache
def dependencies(path):
    """For each statement, the earlier ones that made or changed what it reads."""
    modules = imported(statements(path))
    makers, functions, generators, needs = {}, {}, set(), []
    for n, statement in enumerate(statements(path)):
        events = list(uses(statement))
        read, bound = set(), set()
        for action, name in events:
            if action == "bind":
                bound.add(name)
            elif name not in bound:
                read |= with_callees(name, functions)
        needs.append({makers[name] for name in read if name in makers})
        functions |= dict.fromkeys(bound, read_when_called(statement))
        if "default_rng" in ast.unparse(statement) and isinstance(statement, ast.Assign):
            generators |= bound
        changed = (changed_in_place(statement) - modules) | (read & generators)
        makers |= dict.fromkeys(bound | changed, n)
    return needs


def program(equation):
    """The equation's checks and all that they depend on, compiled without assertions."""
    path = home(equation)
    wanted = set(checks_in(path)[equation])
    for n in range(max(wanted), -1, -1):
        if n in wanted:
            wanted |= dependencies(path)[n]
    chosen = [statements(path)[n] for n in sorted(wanted)]
    return [compile(ast.Module([node], []), path.name, "exec", optimize=1) for node in chosen]


def prepare(equations):
    """Do once what every copy of the process would repeat."""
    matplotlib.use("agg")
    prml4.book.show = prml4.book.slider = prml4.book.show_source = lambda *_, **__: None
    for path in {home(equation) for equation in equations}:
        dependencies(path)
        for node in statements(path):
            if isinstance(node, ast.Import | ast.ImportFrom):
                exec(ast.unparse(node), {})


def verdicts(line, equation):
    """For each break, why the check fails, or None if it passes. None if the line is not run."""
    return in_a_copy(_verdicts, line, equation)


def _verdicts(line, equation):
    def check(claim, *sides, **options):
        if claim == equation:
            try:
                real_check(claim, *sides, **options)
            except AssertionError as error:
                raise Disagrees(error) from None

    def first_to_reach_the_line():
        """This is also the control: it raises if the check fails with nothing broken."""
        watch([line])
        reached = []
        for step in steps:
            exec(step, namespace)
            reached.append(bool(REACHED))
        return reached.index(True) if REACHED else None

    def run_broken(text):
        swap_in(line.path, {line.row: text})
        try:
            for step in steps[start:]:
                exec(step, namespace)
        except Disagrees:
            return "disagrees"
        except Exception as error:
            return f"stops with {type(error).__name__}"
        return None

    def verdict(text):
        try:
            return in_a_copy(run_broken, text, cpu_seconds=CPU_SECONDS)
        except TimeoutError:
            return "never ends"

    warnings.simplefilter("ignore")
    prml4.book.check = check
    steps, namespace = program(equation), {"__name__": "__main__", "display": print}
    if (start := in_a_copy(first_to_reach_the_line)) is None:
        return None
    for step in steps[:start]:
        exec(step, namespace)
    return [verdict(broken.text) for broken in line.breaks]
