"""Runs one of a suite's samples: `sample_test.py FOLDERS FILE TEST...`.

FOLDERS, with colons between, are where the student's modules lie. The last test is the sample. The
others run before it, as they do when it is graded, since it may rest on them.
"""

from __future__ import annotations

import doctest
import importlib
import os
import random
import shutil
import sys
import traceback
import unittest


def point_gradescope_here() -> None:
    """Makes `check_submitted_files` look among the student's files, where gradescope-utils is installed."""
    try:
        files = importlib.import_module("gradescope_utils.autograder_utils.files")
    except ImportError:
        return
    files.check_submitted_files.__defaults__ = (os.getcwd(),)


def unittest_failure(path: str, names: list[str]) -> str:
    sys.path.insert(0, os.path.abspath(os.path.dirname(path)))
    module = importlib.import_module(os.path.basename(path)[: -len(".py")])
    pending, tests = list(unittest.defaultTestLoader.loadTestsFromModule(module)), {}
    for part in pending:
        if isinstance(part, unittest.TestSuite):
            pending.extend(part)
        else:
            tests[part.id().partition(".")[2]] = part
    outcome = ["it did not run"]

    class Result(unittest.TestResult):
        def addSuccess(self, test: unittest.TestCase) -> None:
            if test is tests[names[-1]]:
                outcome[0] = ""

    result = unittest.TestSuite([tests[name] for name in names]).run(Result())
    told = [(test.id(), words) for test, words in result.errors + result.failures + result.skipped]
    own = [words for test, words in told if test.split()[0].endswith(names[-1]) or test.startswith("setUp")]
    return outcome[0] and (own + outcome)[0]


def doctest_failure(path: str) -> str:
    with open(path, encoding="utf-8-sig") as file:
        test = doctest.DocTestParser().get_doctest(file.read(), {"__name__": "__main__"}, path, path, 0)
    told: list[str] = []
    doctest.DocTestRunner(verbose=False).run(test, out=told.append)
    return told[0].lstrip("*\n") if told else ""


def main() -> None:
    folders, path, *names = sys.argv[1:]
    replies = os.path.abspath("../replies")
    shutil.copytree("../build", ".", dirs_exist_ok=True)
    random.seed(0)
    sys.path[:1] = [os.path.abspath(folder) for folder in folders.split(":")]
    point_gradescope_here()
    sys.argv = ["unittest"]
    # A student's module may have the name of one that is loaded.
    for name in [name for folder in folders.split(":") for name in os.listdir(folder) if name.endswith(".py")]:
        sys.modules.pop(name[: -len(".py")], None)
    try:
        failure = unittest_failure(path, names) if path.endswith(".py") else doctest_failure(path)
    except BaseException:
        failure = traceback.format_exc()
        if "No module named 'gradescope_utils'" in failure:
            failure = "this test needs a package; install it with: python3 -m pip install gradescope-utils"
    print(failure.replace(os.getcwd() + os.sep, ""), file=sys.stderr, flush=True)
    with open(replies, "wb") as file:
        file.write(b"fail\n" if failure else b"pass\n")
    os._exit(0)


if __name__ == "__main__":
    main()
