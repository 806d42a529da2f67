"""Gives every student the same random values.

The tests draw from a generator of their own, which starts anew with each test. So neither what a student's code draws
nor where an earlier test stopped changes their values. Once the tests seed `random` themselves, they share it with the
student's code as usual, since they may count on that.
"""

from __future__ import annotations

import builtins
import functools
import random
import sys

from .imports import DRAW, after_import

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

shared: Any = getattr(random.random, "__self__", None)
stream = random.Random(0)
is_seeded_by_tests = False


def start_stream(test: str) -> None:
    stream.seed(test)


def seeded(function: Any, *arguments: Any, **options: Any) -> Any:
    """Calls a function that takes a seed, with one from the stream if it was given none."""
    if all(value is None for value in (*arguments, *options.values())):
        return function(stream.getrandbits(32))
    return function(*arguments, **options)


def for_tests(function: Any) -> Any:
    """Returns what the staff's code calls in place of a function that has the name of one in `random`."""
    global is_seeded_by_tests
    if getattr(function, "__self__", None) is shared:
        name = function.__name__
        is_seeded_by_tests = is_seeded_by_tests or name in ("seed", "getstate", "setstate")
        if name == "seed":
            return functools.partial(seeded, function)
        return function if is_seeded_by_tests else getattr(stream, name)
    numpy = sys.modules.get("numpy.random")
    seeders = [getattr(numpy, name, None) for name in ("seed", "default_rng", "RandomState")]
    if any(function is seeder for seeder in (random.Random, *seeders)):
        return functools.partial(seeded, function)
    return function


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


def fix_seeds() -> None:
    random.seed(0)
    setattr(builtins, DRAW, for_tests)
    after_import("numpy.random", lambda module: module.seed(0))
    after_import("hypothesis", fix_hypothesis)
