"""Hooks into importing: a callback for when a library is loaded, and two small changes to the staff's code.

The staff's code is changed, and never the student's, so that the student's runs at its own speed.
"""

from __future__ import annotations

import ast
import builtins
import random
import sys
from importlib.machinery import PathFinder, SourceFileLoader

from .files import Files, relative

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# The changed code finds its two helpers among the builtins, under names that no source can spell.
WATCH, DRAW = "@watch", "@draw"
RANDOM_FUNCTIONS = {*random.__all__, "default_rng", "RandomState", "get_state", "set_state"}
RANDOM_FUNCTIONS |= {"rand", "randn", "normal", "permutation", "random_sample", "standard_normal"}
LEAVES = {ast.Name, ast.Constant, ast.Load, ast.Store, str, type(None)}


class AfterImport:
    """A finder for one module, which calls back once that module has been run."""

    def __init__(self, name: str, callback: Callable[[Any], None]) -> None:
        self.name, self.callback = name, callback
        self.loader: Any = None

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        spec: Any = PathFinder.find_spec(name, path) if name == self.name else None
        if not spec or relative(spec.origin) or not hasattr(spec.loader, "exec_module"):
            return None
        self.loader, spec.loader = spec.loader, self
        return spec

    def create_module(self, spec: Any) -> Any:
        return self.loader.create_module(spec)

    def exec_module(self, module: Any) -> None:
        module.__spec__.loader = module.__loader__ = self.loader
        self.loader.exec_module(module)
        self.callback(module)


def after_import(name: str, callback: Callable[[Any], None]) -> None:
    """Calls back with a library once it is loaded. Most suites never load it, and so do not pay for that."""
    if name in sys.modules:
        callback(sys.modules[name])
    else:
        sys.meta_path.insert(0, AfterImport(name, callback))


def called_name(node: ast.Call) -> str:
    return str(getattr(node.func, "attr", None) or getattr(node.func, "id", ""))


def is_assertion(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return called_name(node).startswith(("assert", "fail"))
    return isinstance(node, (ast.Assert, ast.Raise))


def passed_through(helper: str, value: ast.expr, *more: str) -> ast.expr:
    name, constants = ast.Name(helper, ast.Load()), [ast.Constant(text) for text in more]
    call = ast.Call(name, [value, *constants], [])
    for node in (name, call, *constants):
        ast.copy_location(node, value)
    return call


def watched(values: list[ast.expr], place: str) -> list[ast.expr]:
    return [
        value
        if isinstance(value, (ast.Constant, ast.Starred))
        else passed_through(WATCH, value, f"value {number} of the comparison at {place}")
        for number, value in enumerate(values, 1)
    ]


def inner_nodes(tree: ast.AST) -> list[ast.AST]:
    """Lists the nodes of a tree without its names and constants. It is much quicker than `ast.walk`."""
    nodes = [tree]
    for node in nodes:
        for field in node._fields:
            value = getattr(node, field, None)
            for child in value if type(value) is list else (value,):
                if type(child) not in LEAVES and isinstance(child, ast.AST):
                    nodes.append(child)
    return nodes


def instrument(tree: ast.AST, file: str, is_all_checks: bool = False) -> None:
    """Passes each function of `random` through DRAW, and what a function with assertions compares through WATCH.

    A notebook's test is all checks, in functions or not. It shares its random values with the cells, as in Jupyter.
    """
    nodes = inner_nodes(tree)
    checks: set[ast.AST] = set(nodes if is_all_checks else ())
    for function in nodes:
        if isinstance(function, (ast.FunctionDef, ast.AsyncFunctionDef)) and function not in checks:
            inner = inner_nodes(function)
            if function.name.startswith("test") or any(map(is_assertion, inner)):
                checks.update(inner)
    for node in nodes:
        if isinstance(node, ast.Compare):
            if node in checks and any(isinstance(sign, (ast.Eq, ast.NotEq, ast.In, ast.NotIn)) for sign in node.ops):
                node.left, *node.comparators = watched([node.left, *node.comparators], f"{file}:{node.lineno}")
        elif isinstance(node, ast.Call):
            # In an assertion, pytest has put each function into a variable of its own.
            is_draw = called_name(node) in RANDOM_FUNCTIONS or called_name(node).startswith("@py_assert")
            if is_draw and not is_all_checks:
                node.func = passed_through(DRAW, node.func)
            elif called_name(node).startswith("assert"):
                node.args = watched(node.args, f"{file}:{node.lineno}")


def instrument_staff_code(files: Files, watch: Callable[[object, str], object]) -> None:
    setattr(builtins, WATCH, watch)
    plain: Any = SourceFileLoader.source_to_code

    def source_to_code(loader: Any, source: Any, path: Any, *arguments: Any, **options: Any) -> Any:
        if relative(path) in files.staff and isinstance(source, bytes):
            source = ast.parse(source, path)
            instrument(source, relative(path))
        return plain(loader, source, path, *arguments, **options)

    loader: Any = SourceFileLoader
    loader.source_to_code = source_to_code
