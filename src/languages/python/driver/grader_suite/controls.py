"""Checks that a pass means something, since the student's code shares a process with the framework.

A finding is a doubt for the staff, and changes no verdict. The grader drops those that the reference has too.
"""

from __future__ import annotations

import sys
from itertools import islice
from types import FunctionType
from weakref import getweakrefcount

from .files import ROOT, Files, file_of
from .reports import Reports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# Each of unittest's assertions, with arguments that make it fail.
FALSE_ASSERTIONS: dict[str, tuple[object, ...]] = {
    "assertEqual": (1, 2),
    "assertNotEqual": (1, 1),
    "assertAlmostEqual": (1, 2),
    "assertTrue": (False,),
    "assertFalse": (True,),
    "assertIs": (1, None),
    "assertIsNone": (1,),
    "assertIsNotNone": (None,),
    "assertIsInstance": (1, str),
    "assertIn": (1, ()),
    "assertNotIn": (1, (1,)),
    "assertLess": (2, 1),
    "assertLessEqual": (2, 1),
    "assertGreater": (1, 2),
    "assertGreaterEqual": (1, 2),
    "assertRegex": ("a", "b"),
    "assertRaises": (KeyError, int),
    "assertCountEqual": ((1,), ()),
    # The wrong type fails these before they spend time on a diff.
    "assertListEqual": (1, 2),
    "assertTupleEqual": (1, 2),
    "assertSetEqual": (1, 2),
    "assertDictEqual": (1, 2),
    "assertMultiLineEqual": (1, 2),
    "fail": (),
}


def failing_test() -> None:
    raise AssertionError


def failing_test_passes(unittest: Any) -> bool:
    result = unittest.TestResult()
    result._exc_info_to_string = lambda *_: ""
    unittest.FunctionTestCase(failing_test).run(result)
    return not result.failures


def nothing_raised_passes(pytest: Any) -> bool:
    with pytest.raises(KeyError):
        pass
    return True


# Other false claims, by the module that makes them. Each must raise or be false.
FALSE_CLAIMS: dict[str, Callable[[Any], object]] = {
    "unittest.TestCase.run": failing_test_passes,
    "pytest.raises": nothing_raised_passes,
    "pytest.approx": lambda pytest: 1 == pytest.approx(2),
    "pytest.fail": lambda pytest: pytest.fail() is None,
    "doctest.OutputChecker": lambda doctest: doctest.OutputChecker().check_output("1\n", "2\n", 0),
    "math.isclose": lambda math: math.isclose(1, 2),
    "numpy.allclose": lambda numpy: numpy.allclose(1, 2),
    "numpy.isclose": lambda numpy: numpy.isclose(1, 2),
    "numpy.array_equal": lambda numpy: numpy.array_equal(1, 2),
}
FRAMEWORKS = {"unittest", "doctest", "pytest", "_pytest", "pluggy", "gradescope_utils", "grader_suite"}
# No honest value equals both of a pair.
UNEQUAL_PAIRS = [(object(), object()), (982451653, -715827883), ("qzx", "wvkj"), ([7919], [104729, 3])]
PLAIN_TYPES = {int, float, str, bool, bytes, type(None)}
# These bound what watching costs a test that compares many or large values.
MOST_LOOKS, MOST_ITEMS, MOST_DEPTH = 10, 10, 3


def holds(claim: Callable[..., object], *arguments: object) -> bool:
    """Returns whether a call is true. pytest's failures are no `Exception`."""
    try:
        return bool(claim(*arguments))
    except BaseException:
        return False


class Comparison:
    """What one place in the running test has compared: how often, and one value of each type."""

    def __init__(self) -> None:
        self.count = 0
        self.values: dict[type, object] = {}


class Controls:
    def __init__(self, reports: Reports, files: Files) -> None:
        self.reports, self.files = reports, files
        self.doubts: set[str] = set()
        self.places_seen: dict[str, Comparison] = {}
        self.claims = dict(FALSE_CLAIMS)
        self.has_passed = False

    def doubt(self, text: str) -> None:
        if text not in self.doubts:
            self.doubts.add(text)
            self.reports.say("tampering", text)

    def check_owner(self, function: object, role: str) -> None:
        if file_of(function) in self.files.own:
            self.doubt(f"a function of the hand-in serves as {role}")

    def check_pass(self, function: object, case: object) -> None:
        """Makes claims that are false, right after a test has passed. Each must fail."""
        self.check_owner(getattr(function, "__wrapped__", function), "a test")
        for place, comparison in list(self.places_seen.items()):
            for value in list(comparison.values.values()):
                self.check_value(value, place)
        # The staff's own assertions may keep a count, so those are not called.
        if case is None or any(file_of(getattr(case, name, None)) in self.files.staff for name in FALSE_ASSERTIONS):
            case = getattr(sys.modules.get("unittest"), "TestCase", object)()
        for name, arguments in FALSE_ASSERTIONS.items():
            if holds(lambda name, arguments: [getattr(case, name)(*arguments)], name, arguments):
                self.doubt(f"{name} passes where it must fail")
        for name, claim in self.claims.items():
            module = sys.modules.get(name.partition(".")[0])
            if module and holds(claim, module):
                self.doubt(f"{name} passes where it must fail")
        if not self.has_passed:
            self.has_passed = True
            self.check_framework()

    def check_framework(self) -> None:
        """Looks for the student's functions inside the framework, where one could pass chosen tests only."""
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] in FRAMEWORKS and module and not self.files.has_own_module(name):
                values = list(vars(module).values())
                classes = [value for value in values if issubclass(type(value), type)]
                classes = [own for own in classes if vars(own).get("__module__") == name]
                for value in values + [member for own in classes for member in vars(own).values()]:
                    if type(value) is FunctionType and value.__code__.co_filename.startswith(ROOT):
                        self.check_owner(value, f"a part of {name}")

    def watch(self, value: object, place: str) -> object:
        """Returns a value that a test is about to compare, and keeps it for a look once the test has passed."""
        if type(value) not in PLAIN_TYPES:
            comparison = self.places_seen.get(place) or self.places_seen.setdefault(place, Comparison())
            comparison.count += 1
            if comparison.count <= MOST_LOOKS:
                holds(self.keep, value, place, MOST_DEPTH)
        return value

    def keep(self, value: Any, place: str, depth: int) -> None:
        kind: Any = type(value)
        if kind in PLAIN_TYPES:
            return
        if kind in (list, tuple, set, frozenset, dict):
            for item in islice(value.values() if kind is dict else value, MOST_ITEMS if depth else 0):
                self.keep(item, place, depth - 1)
        # Compiled classes are no student's, and the staff's own classes and mocks may count their comparisons.
        elif type(kind.__eq__) is not type(object.__eq__) and file_of(kind.__eq__) not in self.files.staff:
            if hasattr(kind, "__del__") or getweakrefcount(value):
                # The test may be about when it is freed.
                self.check_value(value, place)
            elif not hasattr(kind, "mock_calls"):
                self.places_seen[place].values[kind] = value

    def check_value(self, value: object, place: str) -> None:
        if any(all(holds(lambda other: (value == other) is True, one) for one in pair) for pair in UNEQUAL_PAIRS):
            self.doubt(f"{place} equals everything")
