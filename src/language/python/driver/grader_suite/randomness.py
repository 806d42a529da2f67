"""Gives every student the same random values.

The tests draw from generators of their own, which start anew with each test. So neither what a student's code draws
nor where an earlier test stopped changes their values. Once the tests seed a library's generator themselves, they share
it with the student's code as usual, since they may count on that.
"""

from __future__ import annotations

import builtins
import functools
import random
import sys
from types import BuiltinMethodType, MethodType

from .files import ROOT, Files, relative
from .imports import DRAW, after_import

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SEEDING = ("seed", "getstate", "setstate", "get_state", "set_state")
stream = random.Random(0)
# For the id of each library's global generator, the tests' own. It is removed once the tests seed the global one.
replacements: dict[int, Any] = {id(getattr(random.random, "__self__", None)): stream}
# Callables that take a seed from the operating system where they are given none.
seed_takers: list[object] = [random.Random, random.seed]
# The generators that the running test has not drawn from yet, and that test.
unstarted: list[Any] = []
running = ""


def start_stream(test: str) -> None:
    global running
    running, unstarted[:] = test, [stream, *(own for own in replacements.values() if own is not stream)]


def started(generator: Any) -> Any:
    """Seeds a generator at its first use in a test, since most tests use none."""
    if generator in unstarted:
        unstarted.remove(generator)
        generator.seed(random.Random(running).getrandbits(32))
    return generator


def with_seed(function: Any, *arguments: Any, **options: Any) -> Any:
    if all(value is None for value in (*arguments, *options.values())):
        return function(started(stream).getrandbits(32))
    return function(*arguments, **options)


def serves_student(files: Files) -> bool:
    """Returns whether the student's code has called the staff's, as it may call a module that the course gives."""
    frame: Any = sys._getframe(2)
    while frame and frame.f_code.co_filename.startswith(ROOT):
        if relative(frame.f_code.co_filename) in files.own:
            return True
        frame = frame.f_back
    return False


def for_tests(files: Files, function: Any) -> Any:
    """Returns what the staff's code calls in place of a function that may draw random values."""
    is_method = type(function) in (MethodType, BuiltinMethodType)
    owner = id(getattr(function, "__self__", None)) if is_method else 0
    takes_seed = any(function is taker for taker in seed_takers)
    if owner not in replacements and not takes_seed or serves_student(files):
        return function
    if function.__name__ in SEEDING:
        # numpy's `seed` is a plain function, unlike those that draw.
        replacements.pop(owner if is_pythons(function) else numpys_generator(), None)
    if takes_seed:
        return functools.partial(with_seed, function)
    return getattr(started(replacements[owner]), function.__name__) if owner in replacements else function


def is_pythons(method: Any) -> bool:
    return isinstance(getattr(method, "__self__", None), random.Random)


def numpys_generator() -> int:
    return id(sys.modules["numpy.random"].rand.__self__)


def fix_numpy(module: Any) -> None:
    module.seed(0)
    generator = module.RandomState(0)
    replacements[numpys_generator()] = generator
    unstarted.append(generator)
    seed_takers.extend([module.seed, module.default_rng, module.RandomState])


def fix_hypothesis(hypothesis: Any) -> None:
    hypothesis.core.global_force_seed = 0
    # Its own clock counts the wait for a core, and the problem's time limit holds anyway.
    slow = [hypothesis.HealthCheck.too_slow]
    hypothesis.settings.register_profile("default", deadline=None, database=None, suppress_health_check=slow)
    hypothesis.settings.load_profile("default")
    # It would also try the constants in the student's source, which differ from student to student.
    providers: Any = sys.modules.get("hypothesis.internal.conjecture.providers")
    if providers:
        providers.is_local_module_file = lambda path: False


def fix_seeds(files: Files) -> None:
    random.seed(0)
    setattr(builtins, DRAW, functools.partial(for_tests, files))
    after_import("numpy.random", fix_numpy)
    after_import("hypothesis", fix_hypothesis)
