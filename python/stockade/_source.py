"""Finds the source of a function or class, so that a jail can define it afresh."""

import ast
import inspect
import types
from typing import Any

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda


def source_of(obj: Any) -> str:
    """Code that imports the modules that `obj` names, defines it, and has it as its value."""
    obj = inspect.unwrap(obj)
    if not isinstance(obj, type | types.FunctionType):
        raise TypeError(f"acquire takes a function or a class, not {type(obj).__name__}")
    node = _find(obj)
    if isinstance(node, ast.Lambda):
        definition = ast.unparse(node)
    else:
        # `acquire`, and the decorators above it, are the host's business.
        for index, decorator in reversed(list(enumerate(node.decorator_list))):
            if ast.unparse(decorator).endswith("acquire"):
                del node.decorator_list[: index + 1]
                break
        definition = f"{ast.unparse(node)}\n{node.name}"
    return "\n".join(["from __future__ import annotations", *_imports(obj, node), definition])


def _find(obj: type | types.FunctionType) -> _Definition:
    try:
        lines, index = inspect.findsource(obj)
    except (OSError, TypeError):
        raise TypeError(
            f"the source of {obj.__name__} is in no file; pass it to execute() as text"
        ) from None
    line = index + 1 if isinstance(obj, type) else obj.__code__.co_firstlineno
    found = [
        node
        for node in ast.walk(ast.parse("".join(lines)))
        if isinstance(node, _Definition)
        and getattr(node, "name", "<lambda>") == obj.__name__
        and line in (part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    ]
    if len(found) != 1:
        raise TypeError(f"line {line} does not hold exactly one definition of {obj.__name__}")
    return found[0]


def _imports(obj: type | types.FunctionType, node: _Definition) -> list[str]:
    """Nothing else of the host's namespace goes along, as it may hold secrets."""
    if isinstance(obj, type):
        outside = dict(vars(inspect.getmodule(obj)))
    else:
        outside = dict(obj.__globals__)
        for name, cell in zip(obj.__code__.co_freevars, obj.__closure__ or (), strict=True):
            outside[name] = None if cell == types.CellType() else cell.cell_contents
    lines = []
    for name in sorted({part.id for part in ast.walk(node) if isinstance(part, ast.Name)}):
        module = outside.get(name)
        if type(module) is types.ModuleType:
            # One that the jail lacks matters only if it is used: an annotation may name it.
            lines.append(f"try: import {module.__name__} as {name}\nexcept ImportError: pass")
    return lines
