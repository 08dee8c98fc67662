"""Which global names a notebook's statements read and bind, found without running them."""

import ast
import dis
from types import CodeType


def uses(statement):
    """("read", name) and ("bind", name) in order of execution. A def only binds its name."""
    code = compile(ast.Module([statement], []), "<cell>", "exec")
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
            yield "read", step.argval
        elif step.opname in ("STORE_NAME", "STORE_GLOBAL"):
            yield "bind", step.argval
        elif isinstance(step.argval, CodeType) and not is_definition(statement):
            yield from (("read", name) for name in globals_of(step.argval))


def is_definition(statement):
    return isinstance(statement, ast.FunctionDef | ast.ClassDef)


def globals_of(code):
    steps = list(dis.get_instructions(code))
    names = {step.argval for step in steps if step.opname in ("LOAD_NAME", "LOAD_GLOBAL")}
    inner = [globals_of(constant) for constant in code.co_consts if isinstance(constant, CodeType)]
    return names.union(*inner) - {step.argval for step in steps if step.opname == "STORE_NAME"}


def read_when_called(statement):
    """The globals that a def or a class reads later, each time it is used."""
    if not is_definition(statement):
        return set()
    return globals_of(compile(ast.Module([statement], []), "<cell>", "exec"))


def changed_in_place(statement):
    """The names changed as in ``X[0] = 1``, ``model.alpha = 1`` or ``rows.append(1)``."""
    if is_definition(statement):
        return set()
    names = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            node = node.value.func
        elif not isinstance(getattr(node, "ctx", None), ast.Store):
            continue
        if isinstance(node, ast.Subscript | ast.Attribute):
            while isinstance(node, ast.Subscript | ast.Attribute):
                node = node.value
            names.add(getattr(node, "id", None))
    return names - {None}


def with_callees(name, functions):
    """The name, and all that using it reads, given `read_when_called` of each function."""
    found, waiting = set(), {name}
    while waiting:
        found |= waiting
        waiting = set().union(*(functions.get(name, ()) for name in waiting)) - found
    return found


def imported(statements):
    imports = [node for node in statements if isinstance(node, ast.Import | ast.ImportFrom)]
    return {name for node in imports for _, name in uses(node)}
