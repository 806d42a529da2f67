"""Has otter or nbgrader work out an assignment's tests: `prepare_notebook.py TOOL NOTEBOOK...`.

TOOL is nbgrader, otter or otter-master. This runs once for each problem, among the staff's files alone. It writes
`prepared.json`, whose form build/suite/notebooks.rs has, and files for students under `released/`.
"""

from __future__ import annotations

import ast
import json
import shutil
import sys
from pathlib import Path
from typing import Any

RELEASED = Path("released")
# The variables of a file of test functions that are no values of a test.
SETTINGS = ("OK_FORMAT", "name", "points", "all_or_nothing")
# These settings of otter's change the score in ways that are no part of the tests.
REFUSED = {
    "points_possible": "state the points in problem.toml instead, as a [[tier]]",
    "score_threshold": "a problem has no such threshold",
    "grade_from_log": "notebooks are always run",
    "plugins": "plugins are not run",
}


class Refusal(Exception):
    pass


def assign(master: str) -> dict[str, Any]:
    """Runs `otter assign` into dist/, and returns the settings of the autograder, without making its zip."""
    import otter.assign

    settings: dict[str, Any] = {}

    def keep_settings(assignment: Any, *_: object, **__: object) -> None:
        settings.update(assignment.generate.get_user_config())

    vars(otter.assign)["run_generate_autograder"] = keep_settings
    otter.assign.main(master, "dist", no_pdfs=True, no_run_tests=True)
    return settings


def without_hidden_functions(module: str, hidden: list[int]) -> str | None:
    """Returns a file of test functions without those at these lines. It is None if the rest could give them away."""
    lines, kept = module.split("\n"), []
    for node in ast.parse(module).body:
        decorators = getattr(node, "decorator_list", [])
        first = min([node.lineno, *(decorator.lineno for decorator in decorators)])
        is_setting = isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) in SETTINGS
        if hidden and not (decorators or is_setting or isinstance(node, (ast.Import, ast.ImportFrom))):
            return None
        if hidden and is_setting and ast.unparse(node).startswith("points"):
            continue
        if first not in hidden:
            kept.append("\n".join(lines[first - 1 : node.end_lineno]))
    return "\n\n".join(kept) + "\n"


def read_question(question: str, test: Any) -> tuple[list[dict[str, Any]], Any]:
    """Returns the tests of one question, and its form for students. `test` is a dictionary, or a module's text."""
    from otter.test_files.exception_test import ExceptionTestFile
    from otter.test_files.ok_test import OKTestFile

    file: Any = OKTestFile.from_spec(test) if isinstance(test, dict) else ExceptionTestFile.from_string(test)
    visible = [case for case in file.test_cases if not case.hidden]
    released: Any
    if isinstance(test, dict):
        cases = [{"code": case.body, "hidden": False, "points": case.points} for case in visible]
        for written, case in zip(cases, visible):
            written.update(failure_message=case.failure_message, success_message=case.success_message)
        released = {"name": file.name, "points": None, "suites": [{"type": "doctest", "cases": cases}]}
    else:
        hidden = [case.body.test_func.__code__.co_firstlineno for case in file.test_cases if case.hidden]
        released = without_hidden_functions(test, hidden)

    def form(case: Any, module: Any, among: list[Any]) -> dict[str, Any]:
        if isinstance(test, dict):
            return {"doctest": case.body, "advice": case.failure_message}
        index = [other is case for other in among].index(True)
        return {"module": module, "index": index, "advice": case.failure_message}

    tests = []
    for group in [file.test_cases] if file.all_or_nothing else [[case] for case in file.test_cases]:
        is_open = not any(case.hidden for case in group)
        tests.append(
            {
                "name": file.name if file.all_or_nothing else group[0].name,
                "place": question,
                "points": sum(case.points for case in group),
                "is_open": is_open,
                "whole": [form(case, test, file.test_cases) for case in group],
                "alone": [form(case, released, visible) for case in group] if is_open and released else None,
            }
        )
    return tests, released


def tests_in_files(folder: Path) -> dict[str, Any]:
    tests = {}
    for path in sorted(folder.glob("tests/*.py")):
        text, module = path.read_text(encoding="utf-8"), dict[str, Any]()
        if "OK_FORMAT" in text:
            exec(text, module)
            tests[path.stem] = module["test"] if module["OK_FORMAT"] else text
    return tests


def write_for_students(name: str, released: dict[str, Any], is_in_files: bool) -> None:
    """Writes the visible tests beside the students' copy, or into it, as the course has them."""
    path = RELEASED / name
    if not path.exists() or None in released.values():
        shutil.rmtree(RELEASED, ignore_errors=True)
        return
    notebook = json.loads(path.read_text(encoding="utf-8"))
    metadata = notebook["metadata"].setdefault("otter", {})
    metadata["tests"] = {} if is_in_files else released
    metadata["OK_FORMAT"] = all(isinstance(test, dict) for test in released.values())
    path.write_text(json.dumps(notebook, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    for question, test in released.items() if is_in_files else ():
        (RELEASED / "tests").mkdir(exist_ok=True)
        text = f"OK_FORMAT = True\n\ntest = {test!r}\n" if isinstance(test, dict) else test
        (RELEASED / "tests" / f"{question}.py").write_text(text, encoding="utf-8")


def prepare_otter(name: str, is_master: bool) -> dict[str, Any]:
    stated = Path("otter_config.json")
    settings = json.loads(stated.read_text(encoding="utf-8")) if stated.exists() else {}
    folder = Path("dist/autograder" if is_master else ".")
    if is_master:
        settings = {**settings, **assign(name)}
        shutil.rmtree(RELEASED, ignore_errors=True)
        shutil.copytree("dist/student", RELEASED)
    for key, advice in REFUSED.items():
        if settings.get(key):
            raise Refusal(f"otter's setting `{key}` would change the scores, and {advice}; remove it")
    in_files = tests_in_files(folder)
    in_metadata = json.loads((folder / name).read_text(encoding="utf-8-sig"))["metadata"].get("otter", {}).get("tests")
    tests, released = [], {}
    for question, test in (in_files or in_metadata or {}).items():
        try:
            own, released[question] = read_question(question, test)
        except Exception as error:
            raise Refusal(f"otter cannot read the tests of {question}: {error!r}") from error
        tests += own
    if not is_master:
        write_for_students(name, released, bool(in_files))
    return {"tests": tests, "settings": {key: settings.get(key) for key in ("seed", "seed_variable")}}


def expand_autotests(name: str) -> None:
    """Replaces a notebook's AUTOTEST lines by the tests that nbgrader makes of them."""
    import nbformat
    from nbgrader.preprocessors import InstantiateTests

    notebook: Any = vars(nbformat)["read"](name, 4)
    notebook.metadata.setdefault("kernelspec", {})["name"] = "python3"
    notebook, _ = InstantiateTests().preprocess(notebook, {"metadata": {"path": "."}})
    Path(name).write_text(json.dumps(notebook), encoding="utf-8")


def main() -> None:
    tool, *names = sys.argv[1:]
    prepared: dict[str, Any] = {}
    try:
        if tool != "nbgrader":
            prepared = prepare_otter(names[0], is_master=tool == "otter-master")
        elif Path("autotests.yml").exists():
            for name in names:
                expand_autotests(name)
        else:
            raise Refusal("its AUTOTEST lines need autotests.yml; copy that from the top folder of the course")
    except Refusal as refusal:
        prepared = {"error": str(refusal)}
    except Exception as error:
        prepared = {"error": f"{tool.partition('-')[0]} fails on it: {type(error).__name__}: {error}"}
    Path("prepared.json").write_text(json.dumps(prepared), encoding="utf-8")


if __name__ == "__main__":
    main()
