"""Runs a suite and reports each test: `suite.py FRAMEWORK FOLDERS MODULES KIND=FILE...`.

FOLDERS are where modules are looked for, and MODULES are those that students hand in, each with
colons between. grader_suite/files.py has the kinds of file.
"""

from __future__ import annotations

import faulthandler
import gc
import importlib
import os
import sys

from grader_suite import preloading

SIGQUIT = 3


def preload(framework: str, *libraries: str) -> None:
    """A fork server calls this once, before it forks any run."""
    preloading.preload(framework, list(libraries))


def main() -> None:
    framework, folders, modules, *listed = sys.argv[1:]
    paths = [os.path.abspath(folder) for folder in folders.split(":")]
    if preloading.hides_a_module(paths):
        os.execv(sys.executable, [sys.executable, "-s", "-B", *sys.argv])
    # These note the working folder as they are imported, and a fork server has none.
    from grader_suite import gradescope, randomness
    from grader_suite.examples import StaffExamples
    from grader_suite.files import ROOT, Files
    from grader_suite.imports import instrument_staff_code
    from grader_suite.reports import Reports, describe
    from grader_suite.session import Session

    reports, files = Reports(), Files(listed)
    # The framework comes from the system or from lib/, and never from the hand-in.
    sys.path[:1] = [path for path in paths if not path.startswith(ROOT)]
    # Importing makes little garbage, and looking for it would take a tenth of a short run.
    gc.disable()
    adapter = "notebook" if framework in preloading.NOTEBOOK_TOOLS else framework
    runner = importlib.import_module(f"grader_suite.with_{adapter}")
    gc.freeze()
    gc.enable()
    session = Session(reports, files, StaffExamples(reports, files))
    randomness.fix_seeds(files)
    gradescope.point_at_hand_in(files)
    instrument_staff_code(files, session.controls.watch)
    sys.path[:0] = [path for path in paths if path.startswith(ROOT)]
    # The harness has loaded `ast`, which is also a likely name for a course's module.
    has_ast = any(name.split("/")[0] in ("ast", "ast.py") for name in files.own | files.staff)
    for name in modules.split(":") + ["ast"] * has_ast:
        sys.modules.pop(name, None)
    sys.argv = [framework]
    # The grader asks so where a run is, once its time is over.
    faulthandler.register(SIGQUIT, 2, all_threads=False)
    reports.say("ready")
    try:
        runner.run(session)
    except BaseException as error:
        os.write(2, f"\n[crash]\n{describe(error)}\n".encode(errors="replace"))
        os._exit(1)
    session.finish()


if __name__ == "__main__":
    main()
