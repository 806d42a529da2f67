"""IPython as a notebook's kernel has it, but inside this process, with no sockets and no front end.

A fork server makes the shell before any run, so nothing here may depend on the working folder.
"""

from __future__ import annotations

import ast
import contextlib
import functools
import io
import linecache
import os
import re
import subprocess
import sys
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

MOST_CHARACTERS = 20_000
# There is no network, and an installer would keep trying for longer than the time limit.
INSTALLS = re.compile(r"\b(pip3?|conda|mamba|apt|apt-get|uv)\b.*\b(install|update|add)\b")


class Stream(io.TextIOBase):
    """Keeps the start of what the running cell prints. A cell may print without end."""

    encoding = "utf-8"

    def __init__(self, descriptor: int) -> None:
        self.descriptor, self.text = descriptor, ""

    def write(self, text: str) -> int:
        if len(self.text) < MOST_CHARACTERS:
            self.text += text[:MOST_CHARACTERS]
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self.descriptor


class Compiler(CachingCompiler):
    """Compiles a student's cell as lines of the notebook's script, so that stack traces name the right place."""

    # The script's path, and how many of its lines lie before the cell. The staff's cells have none.
    place: tuple[str, int] | None = None
    instrument: Callable[[ast.AST], None] | None = None

    def cache(self, transformed_code: str, number: int = 0, raw_code: str | None = None) -> Any:
        if not self.place:
            return super().cache(transformed_code, number, raw_code)
        path, before = self.place
        lines = linecache.getlines(path) if path in linecache.cache else []
        own = [line + "\n" for line in transformed_code.rstrip("\n").split("\n")]
        lines += ["\n"] * (before + len(own) - len(lines))
        lines[before : before + len(own)] = own
        linecache.cache[path] = (0, None, lines, path)
        return path

    def ast_parse(self, source: str, filename: str = "<unknown>", symbol: str = "exec") -> Any:
        before = self.place[1] if self.place and filename == self.place[0] else 0
        parse: Any = super().ast_parse
        tree = parse("\n" * before + source, filename, symbol)
        if self.instrument:
            self.instrument(tree)
        return tree


class Results(DisplayHook):
    """Keeps the text of a cell's last value where that is wanted. Writing a table out takes longer than most cells."""

    is_wanted = False
    text: str | None = None

    def compute_format_data(self, result: object) -> Any:
        compute: Any = super().compute_format_data
        return compute(result) if self.is_wanted else ({}, {})

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.text = format_dict.get("text/plain")


class ZMQInteractiveShell(InteractiveShell):
    """It has the name and the `kernel` by which libraries tell that they are in a notebook."""

    kernel = None
    displayhook_class: Any = Results
    compiler_class: Any = Compiler
    # It is called before each top-level statement, and the rest of the cell is left out if it returns false.
    may_go_on: Callable[[], bool] = bool

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> Any:
        run: Any = super().run_code
        return not self.may_go_on() or await run(code_obj, result, async_=async_)

    def system(self, cmd: str) -> None:
        expand: Any = self.var_expand
        command = expand(cmd, depth=1)
        if not INSTALLS.search(command):
            ended = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
            sys.stdout.write(ended.stdout.decode(errors="replace"))
            self.user_ns["_exit_code"] = ended.returncode

    def showtraceback(self, *_: Any, **__: Any) -> None:
        pass

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        pass

    def showindentationerror(self) -> None:
        pass

    def enable_gui(self, gui: object = None) -> None:
        pass

    def enable_matplotlib(self, gui: object = None) -> Any:
        enable: Any = super().enable_matplotlib
        # The other back ends need a window or a browser.
        return enable("inline")

    def ask_exit(self) -> None:
        pass


@functools.lru_cache
def start() -> Any:
    """Returns the one shell of this process."""
    if find_spec("matplotlib_inline"):
        os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    config = Config({"HistoryManager": {"enabled": False}, "IPKernelApp": {}})
    shell: Any = ZMQInteractiveShell.instance(config=config)
    shell.display_formatter.active_types = ["text/plain", "image/png"]
    shell.may_go_on = lambda: True
    for installer in ("pip", "conda", "mamba", "micromamba", "uv"):
        shell.register_magic_function(lambda line: None, "line", installer)
    # The first cell loads what all later ones use.
    with contextlib.redirect_stdout(io.StringIO()):
        shell.run_cell("pass")
    return shell
