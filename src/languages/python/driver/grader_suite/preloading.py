"""Loads a framework and the staff's libraries once in a fork server, so that each run starts with them.

Only installed modules are loaded, since the server has no working folder. Nothing here may depend on that folder.
"""

from __future__ import annotations

import contextlib
import importlib
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# What each framework and its adapter import in every run.
FRAMEWORKS = {
    "pytest": ["pytest", "pdb", "readline"],
    "unittest": ["unittest"],
    "doctest": ["doctest"],
    "nbgrader": ["json", "urllib.error"],
    "otter": ["json", "urllib.error", "doctest", "otter"],
}
NOTEBOOK_TOOLS = ("nbgrader", "otter")
# The top-level names of the modules that were loaded ahead.
loaded: set[str] = set()


def load(name: str) -> None:
    """Imports a module if it can. If not, a run that needs it meets the same error and reports it."""
    with contextlib.suppress(Exception):
        importlib.import_module(name)


def load_pytest_plugins() -> None:
    """Loads pytest's own plugins and the installed ones, and remembers which distributions have any."""
    from importlib import metadata

    from _pytest.config import default_plugins

    for name in default_plugins:
        load(f"_pytest.{name}")
    # pytest reads these lists twice at each start, for every distribution on the machine.
    found = [(own, list(own.entry_points)) for own in metadata.distributions()]
    with_plugins = []
    for distribution, points in found:
        plugins = [point for point in points if point.group == "pytest11"]
        for point in plugins:
            load(point.value.partition(":")[0].strip())
        if plugins:
            lists = {"entry_points": points, "files": None, "metadata": distribution.metadata}
            distribution.__class__ = type("Remembered", (type(distribution),), lists)
            with_plugins.append(distribution)
    installed, search = list(sys.path), metadata.distributions

    def distributions(**options: Any) -> object:
        if options or sys._getframe(1).f_globals["__name__"].partition(".")[0] not in ("pluggy", "_pytest"):
            return search(**options)
        return [*search(path=[folder for folder in sys.path if folder not in installed]), *with_plugins]

    vars(metadata)["distributions"] = distributions


def preload(framework: str, libraries: list[str]) -> None:
    before = set(sys.modules)
    if framework in NOTEBOOK_TOOLS:
        # Libraries choose their defaults by whether they are imported in a notebook.
        importlib.import_module("grader_suite.shell").start()
    for name in ["ast", "faulthandler", "random", "weakref", *FRAMEWORKS[framework], *libraries]:
        load(name)
    if framework == "pytest":
        load_pytest_plugins()
    loaded.update(name.partition(".")[0] for name in sys.modules.keys() - before)


def hides_a_module(folders: list[str]) -> bool:
    """Returns whether a module that was loaded ahead has the name of one in these folders or below them."""
    for top in folders if loaded else ():
        for folder, _, names in os.walk(top):
            modules = {name.partition(".")[0] for name in names if name.endswith((".py", ".so"))}
            if not loaded.isdisjoint(modules | {os.path.basename(folder)} if modules and folder != top else modules):
                return True
    return False
