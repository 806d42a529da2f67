"""Runs a notebook's cells, and its tests between them.

The grader sends the steps with the plan, so no test lies in a file. judge/kind/suite/notebook/ has their form.
"""

from __future__ import annotations

import ast
import json
import os
import re
import sys
import traceback
from typing import Any
from urllib.error import URLError

from . import shell
from .files import ROOT
from .imports import instrument
from .reports import describe, outcome_of
from .session import Session

# The errors of code that may well work on the student's own machine.
LACKS = (ImportError, FileNotFoundError, ConnectionError, URLError)


def names_bound_from(code: str, statement: int) -> set[str]:
    """Returns the names that a cell would have set from this top-level statement on. `*` stands for unknown ones."""
    try:
        rest = ast.parse(code).body[statement:]
    except SyntaxError:
        return {"*"}
    names = set()
    for node in (node for top in rest for node in ast.walk(top)):
        if isinstance(node, ast.alias):
            names.add((node.asname or node.name).partition(".")[0])
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            names.add(node.name)
        elif isinstance(node, (ast.Name, ast.Subscript, ast.Attribute)) and isinstance(node.ctx, ast.Store):
            names.update(part.id for part in ast.walk(node) if isinstance(part, ast.Name))
    return names


def partial_credit(result: str | None) -> float | None:
    """Returns the points that a test cell's last value gives under nbgrader, if it is a number and not negative."""
    try:
        points = float(result or "")
    except ValueError:
        return None
    return points if points >= 0 else None


class Notebook:
    def __init__(self, session: Session) -> None:
        self.session, self.reports = session, session.reports
        self.plan = json.loads(self.reports.steps)
        self.path = os.path.join(ROOT, self.plan["file"])
        self.shell = shell.start()
        self.stdout, self.stderr = shell.Stream(1), shell.Stream(2)
        self.statements_run = 0
        self.otter: Any = None
        if self.plan["is_otter"]:
            from .with_otter import Otter

            self.otter = Otter(self.plan["settings"], self.shell.user_ns)
        session.controls.claims["builtins.assert"] = lambda _: not self.execute("assert False")

    def execute(self, code: str) -> BaseException | None:
        """Runs one cell, and returns its error."""
        self.stdout.text = self.stderr.text = ""
        result = self.shell.run_cell(code, store_history=False)
        error: BaseException | None = result.error_before_exec or result.error_in_exec
        return error

    def run_cell(self, index: int, step: dict[str, Any]) -> None:
        """Reports each top-level statement, which so has a time limit of its own. After a hang or a crash, the grader
        asks for only the statements before that one."""
        code: str = step["code"]

        def may_go_on() -> bool:
            if self.statements_run == step["statements"]:
                return False
            self.reports.say("enter", f"{index} {self.statements_run}")
            self.statements_run += 1
            return True

        self.reports.say("enter", f"{index} 0")
        if self.otter:
            self.otter.seed(code)
        # IPython drops the blank lines at the top.
        blank = len(code.split("\n")) - len(re.sub(r"\A\s*\n", "", code).split("\n"))
        self.shell.compile.place = (self.path, step["line"] + blank) if step["line"] else None
        self.shell.may_go_on, self.statements_run = may_go_on, 0
        error = self.execute(code)
        self.shell.compile.place, self.shell.may_go_on = None, lambda: True
        if error:
            is_lack = isinstance(error, LACKS) and self.is_missed(index, self.shell.transform_cell(code))
            self.reports.broken(f"{index} lack" if is_lack else str(index), error)

    def is_missed(self, index: int, code: str) -> bool:
        """Returns whether a later step uses a name that the rest of this failed cell would have set."""
        names = names_bound_from(code, max(self.statements_run - 1, 0))
        later = json.dumps(self.plan["steps"][index + 1 :]).replace("\\n", " ")
        return "*" in names or not names.isdisjoint(re.findall(r"\w+", later))

    def run_test_cell(self, step: dict[str, Any]) -> tuple[str, str, float | None]:
        """Returns the outcome, the message and the partial credit of nbgrader's test cell."""
        hook, compiler = self.shell.displayhook, self.shell.compile
        hook.is_wanted, hook.text = True, None
        compiler.instrument = lambda tree: instrument(tree, step["test"], is_all_checks=True)
        error = self.execute(step["code"])
        hook.is_wanted, compiler.instrument = False, None
        if error:
            return outcome_of(error).replace("skip", "error"), describe(error) + failed_line(error), None
        if self.stderr.text:
            return "fail", f"it wrote to standard error, which fails a test under nbgrader:\n{self.stderr.text}", None
        return "pass", "", partial_credit(hook.text)

    def run_test(self, step: dict[str, Any]) -> None:
        test, controls = step["test"], self.session.controls
        controls.places_seen.clear()
        self.stdout.text = self.stderr.text = ""
        self.reports.say("begin", test, test)
        outcome, message, points = (*self.otter.run(step), None) if self.otter else self.run_test_cell(step)
        os.write(1, self.stdout.text.encode(errors="replace"))
        if outcome == "pass":
            for name in re.findall(r"\bassert\w+", json.dumps(step).replace("\\n", " ")):
                controls.check_owner(self.shell.user_ns.get(name), name)
            controls.check_pass(None, None)
        self.reports.say("end", test, outcome, message, points)


def failed_line(error: BaseException) -> str:
    """Returns the line of the test cell at which it failed, to go after the error's message."""
    lines = [frame.line for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
    return f"\nin the test: {lines[0]}" if lines and lines[0] else ""


def run(session: Session) -> None:
    notebook = Notebook(session)
    sys.stdout, sys.stderr = notebook.stdout, notebook.stderr
    # As in a kernel, modules are also found in whatever folder a cell changes to.
    sys.path.append("")
    for index, step in enumerate(notebook.plan["steps"]):
        session.peeking.is_outside_tests = "test" not in step
        if "test" in step:
            notebook.run_test(step)
        else:
            notebook.run_cell(index, step)
