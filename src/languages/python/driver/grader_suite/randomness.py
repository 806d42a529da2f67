"""Gives every student the same random values.

The tests draw from generators of their own, which start anew with each test. So neither what a student's code draws
nor where an earlier test stopped changes their values. Once any code gives a library's generator a seed, or saves or
restores its state, the tests share it with the student's code as usual, since they may count on that.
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
# For the id of each library's global generator, the tests' own. It is removed once the global one is seeded.
replacements: dict[int, Any] = {}
# Callables that take a seed from the operating system where they are given none.
seed_takers: list[object] = [random.Random]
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
    if takes_seed:
        return functools.partial(with_seed, function)
    return function if function.__name__ in SEEDING else getattr(started(replacements[owner]), function.__name__)


def sharing(function: Any, generator: object) -> MethodType:
    """Returns a function of SEEDING that also ends the tests' use of a replacement for this global generator."""

    @functools.wraps(function)
    def share_and_call(_: object, *arguments: Any, **options: Any) -> Any:
        # No test can count on the values after a `seed()` without a seed.
        is_unseeded = function.__name__ == "seed" and all(value is None for value in (*arguments, *options.values()))
        # Hypothesis seeds the generators for each example, and puts their states back afterwards.
        caller = str(sys._getframe(1).f_globals.get("__name__"))
        if not is_unseeded and not caller.startswith("hypothesis."):
            replacements.pop(id(generator), None)
        return function(*arguments, **options)

    return MethodType(share_and_call, generator)


def fix_library(module: Any, replacement: Any) -> None:
    generator = module.random.__self__
    module.seed(0)
    replacements[id(generator)] = replacement
    for name in SEEDING:
        if hasattr(module, name):
            setattr(module, name, sharing(getattr(module, name), generator))
    seed_takers.append(module.seed)


def fix_numpy(module: Any) -> None:
    replacement = module.RandomState(0)
    fix_library(module, replacement)
    unstarted.append(replacement)
    seed_takers.extend([module.default_rng, module.RandomState])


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
    fix_library(random, stream)
    setattr(builtins, DRAW, functools.partial(for_tests, files))
    after_import("numpy.random", fix_numpy)
    after_import("hypothesis", fix_hypothesis)
