"""The examples in the docstrings of a module that students hand in.

They come from the staff's version of that module, whichever framework asks for them. Otherwise a student could pass by
editing them.
"""

from __future__ import annotations

import ast
import os
import sys
from types import ModuleType

from .files import Files, relative
from .imports import after_import
from .reports import Reports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The grader puts the staff's versions here.
FOLDER = ".examples"
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def docstrings(holder: Any, name: str = "") -> dict[str, str]:
    """Returns each docstring under its name within the module, such as ".Stack.push"."""
    found = {name: ast.get_docstring(holder) or ""}
    if isinstance(holder, (ast.Module, ast.ClassDef)):
        for part in holder.body:
            if isinstance(part, DEFINITIONS):
                found.update(docstrings(part, f"{name}.{part.name}"))
    return found


def doctest_calls(tree: ast.Module) -> ast.Module:
    """Returns the statements with which a module runs its own examples, since they may give flags."""
    flat = [inner for part in tree.body for inner in (part.body if isinstance(part, ast.If) else [part])]
    names = ("'doctest'", "'testmod'", "'run_docstring_examples'")
    kept = [part for part in flat if not isinstance(part, DEFINITIONS) and any(n in ast.dump(part) for n in names)]
    return ast.Module(kept, [])


def short_name(path: str) -> str:
    return os.path.basename(os.path.splitext(path.replace("/__init__.py", ""))[0])


class StaffExamples:
    def __init__(self, reports: Reports, files: Files) -> None:
        self.reports, self.files = reports, files
        # A test that looks at docstrings while it runs means the student's own, so only collecting is changed.
        self.is_collecting = True
        self.calls: dict[str, ast.Module] = {}
        self.docstrings: dict[str, dict[str, str]] = {}
        # Starter code may have blanks to fill in. That matters only to a suite that takes its examples.
        self.unreadable: dict[str, str] = {}
        for path in sorted(os.path.join(folder, name) for folder, _, names in os.walk(FOLDER) for name in names):
            with open(path, "rb") as file:
                source = file.read()
            # It may hold a solution, which the student's code must not find.
            os.remove(path)
            try:
                tree = ast.parse(source)
            except SyntaxError as error:
                self.unreadable[path[len(FOLDER) + 1 :]] = f"has a syntax error in line {error.lineno}; mend it"
                continue
            self.calls[path[len(FOLDER) + 1 :]] = doctest_calls(tree)
            self.docstrings[short_name(path)] = docstrings(tree)
        after_import("doctest", self.replace_finder)

    def replace_finder(self, doctest: Any) -> None:
        plain = doctest.DocTestFinder.find

        def find(
            finder: Any, obj: Any, name: Any = None, module: Any = None, globs: Any = None, extraglobs: Any = None
        ) -> Any:
            is_module = isinstance(obj, ModuleType)
            home = obj if is_module else sys.modules.get(getattr(obj, "__module__", ""))
            path = relative(getattr(home, "__file__", "/"))
            if not self.is_collecting or not home or path not in self.files.own:
                return plain(finder, obj, name, module, globs, extraglobs)
            if short_name(path) not in self.docstrings:
                for starter, cause in self.unreadable.items():
                    if short_name(starter) == short_name(path):
                        self.reports.unusable(starter, cause)
                if self.reports.is_listing and any(test.examples for test in plain(finder, obj, name)):
                    cause = "is handed in, so students could change the examples that the suite takes from it"
                    self.reports.unusable(path, f"{cause}; put a copy with your docstrings into suite/")
                return []
            names = {**(vars(home) if globs is None else globs), **(extraglobs or {})}
            parse = doctest.DocTestParser().get_doctest
            return sorted(
                parse(text, names, home.__name__ + inner, path, None)
                for inner, text in self.docstrings[short_name(path)].items()
                if is_module or inner == f".{getattr(obj, '__qualname__', '')}"
            )

        doctest.DocTestFinder.find = find
