"""The files in the working folder, and whose each is."""

from __future__ import annotations

import os
import sys

ROOT = os.getcwd()


def relative(path: object) -> str:
    """Returns a path's name under the working folder, or "" for any other path."""
    whole = os.path.normpath(os.path.join(ROOT, str(path)))
    return whole[len(ROOT) + 1 :] if whole.startswith(ROOT + "/") else ""


def file_of(function: object) -> str:
    """Returns the name of the file under the working folder that has a function's code, or ""."""
    code = getattr(getattr(function, "__func__", function), "__code__", None)
    name = getattr(code, "co_filename", "")
    return relative(name) if isinstance(name, str) and name.startswith(ROOT) else ""


def import_root(path: str) -> str:
    """Returns the nearest folder above a file that is no package."""
    folder = os.path.dirname(path)
    while folder and os.path.exists(os.path.join(folder, "__init__.py")):
        folder = os.path.dirname(folder)
    return folder


def importable_name(path: str) -> str:
    """Returns a file's name as a module, and puts the folder that this name starts from on the path."""
    folder = import_root(path)
    if os.path.abspath(folder) not in sys.path:
        sys.path.insert(0, os.path.abspath(folder))
    return os.path.splitext(path[len(folder) :].lstrip("/"))[0].replace("/", ".").replace(".__init__", "")


class Files:
    """The command line names files of three kinds.

    `own` is a file of the hand-in. `tests` is a staff file whose text looks like tests, and `program` is one that may
    be a test runner. The framework decides what is collected; the last two only tell what it has left out.
    """

    def __init__(self, listed: list[str]) -> None:
        pairs = [word.split("=", 1) for word in listed if os.path.exists(word.split("=", 1)[1])]
        self.own = {name for kind, name in pairs if kind == "own"}
        self.tests = [name for kind, name in pairs if kind == "tests"]
        self.programs = [name for kind, name in pairs if kind == "program"]
        found = (relative(os.path.join(folder, name)) for folder, _, names in os.walk(ROOT) for name in names)
        self.staff = {name for name in found if name not in self.own and not name.startswith(".examples/")}

    def has_own_module(self, name: object) -> bool:
        return relative(getattr(sys.modules.get(str(name)), "__file__", "/")) in self.own

    def named_on_the_command_line(self) -> list[str]:
        """Returns the files that a TA would name where the framework finds none by itself."""
        modules = [name for name in self.tests if name.endswith(".py")]
        return [name for name in modules if "test" in os.path.basename(name).lower()] or modules
