"""Checks that a pass means something, since the student's code shares a process with the framework.

A finding is a doubt for the staff, and changes no verdict. The grader drops those that the reference has too.
"""

from __future__ import annotations

import sys
from itertools import islice
from types import FunctionType

from .files import Files, file_of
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


def failing_test_passes(unittest: Any) -> bool:
    def fail() -> None:
        raise AssertionError

    result = unittest.TestResult()
    result._exc_info_to_string = lambda *_: ""
    unittest.FunctionTestCase(fail).run(result)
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


class Controls:
    def __init__(self, reports: Reports, files: Files) -> None:
        self.reports, self.files = reports, files
        self.doubts: set[str] = set()
        self.places_seen: dict[str, int] = {}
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
        # The staff's own assertions may keep a count, so those are not called.
        if case is None or any(file_of(getattr(case, name, None)) in self.files.staff for name in FALSE_ASSERTIONS):
            case = getattr(sys.modules.get("unittest"), "TestCase", object)()
        for name, arguments in FALSE_ASSERTIONS.items():
            if holds(lambda name, arguments: [getattr(case, name)(*arguments)], name, arguments):
                self.doubt(f"{name} passes where it must fail")
        for name, claim in FALSE_CLAIMS.items():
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
                classes = [value for value in values if type(value) is type and value.__module__ == name]
                for value in values + [member for own in classes for member in vars(own).values()]:
                    if type(value) is FunctionType:
                        self.check_owner(value, f"a part of {name}")

    def watch(self, value: object, place: str) -> object:
        """Returns a value that a test is about to compare, after a look at whether it equals everything."""
        if type(value) not in PLAIN_TYPES and self.places_seen.get(place, 0) < MOST_LOOKS:
            self.places_seen[place] = self.places_seen.get(place, 0) + 1
            if holds(self.equals_everything, value, MOST_DEPTH):
                self.doubt(f"{place} equals everything")
        return value

    def equals_everything(self, value: Any, depth: int) -> bool:
        kind: Any = type(value)
        if kind in PLAIN_TYPES:
            return False
        if kind in (list, tuple, set, frozenset, dict):
            items = islice(value.values() if kind is dict else value, MOST_ITEMS)
            return depth > 0 and any(self.equals_everything(item, depth - 1) for item in items)
        # The staff's own classes and mocks may count their comparisons, and compiled classes are no student's.
        if file_of(kind.__eq__) in self.files.staff or hasattr(kind, "mock_calls"):
            return False
        if type(kind.__eq__) is type(object.__eq__):
            return False
        return any(all(holds(lambda other: (value == other) is True, one) for one in pair) for pair in UNEQUAL_PAIRS)
