"""Runs a Python submission: `driver.py MODE FILE`.

The modes are "check" (syntax only), "stdio" and "calls" (one case of a class problem; see
problem/wire.rs). Only built-in modules are imported: they cost no time, and a student's file
cannot shadow them.

A handout's self-check puts `--self-check` before the mode. It cannot pass a descriptor on every
system, so the driver then reports to a file.
"""

import builtins
import faulthandler
import os
import sys
from _struct import Struct, unpack_from
from itertools import chain, islice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
    from types import CodeType
    from typing import Any, TypeVar

    Item = TypeVar("Item")

SIDE_CHANNEL = 3
SIGQUIT = 3
MOST_FRAMES = 6
DEEPEST_RECURSION = 1_100_000
OWN_FRAMES = 12
ESCAPES = {code: f"\\u{code:04x}" for code in [*range(32), ord('"'), ord("\\")]}
NON_FINITE = {"nan": '"NaN"', "inf": '"Infinity"', "-inf": '"-Infinity"'}
SCALAR_FORMATS = {"i": "q", "l": "q", "d": "d"}
WORD = Struct("<q").unpack_from
ITEMS_AT_ONCE = 1000
FEW = 16
FEW_WORDS = [Struct(f"<8x{count}q").unpack_from for count in range(FEW)]
INNER_KINDS = {"[": 1, "L": 1, "S": 1, "?": 1, "M": 2}
MOST_RETRIES = 100
DEEPEST_VALUE = 1000
MODULE = "submission"
# The compiler's flag for `from __future__ import annotations`.
FUTURE_ANNOTATIONS = 0x1000000
# What a starter's empty method says.
UNWRITTEN = "is not written yet"
PRINT_MARK = b"\1\2\1"


class Misfit(Exception):
    """The code lacks something that the interface declares."""


class TooDeep(Exception):
    pass


class Kind:
    """The type that a code starts with."""

    def __init__(self, code: str) -> None:
        self.tag, self.rest, self.name = code[0], code[1:], ""
        self.inner: list[Kind] = []
        if self.tag == "R":
            self.name, self.rest = self.rest.split(";", 1)
        for _ in range(INNER_KINDS.get(self.tag, 0)):
            self.inner.append(Kind(self.rest))
            self.rest = self.inner[-1].rest
        self.holds_integers = self.tag in "[L" and self.inner[0].tag in "il"


UNKNOWN = Kind("v")


def squashed(name: str) -> str:
    return name.replace("_", "").lower()


def was_refused(error: TypeError) -> bool:
    """Whether a call failed before any of its code ran."""
    return error.__traceback__ is not None and error.__traceback__.tb_next is None


def spelled(name: str, thing: object) -> str:
    code = getattr(getattr(thing, "__init__", None) if isinstance(thing, type) else thing, "__code__", None)
    parameters = f"({', '.join(code.co_varnames[: code.co_argcount])})" if code else ""
    return f"{'class' if isinstance(thing, type) else 'def'} {name}{parameters}"


class Record:
    def __init__(self, fields: "list[str]", names: "dict[str, object]") -> None:
        self.name = fields[0]
        self.parts = [(name, Kind(code)) for name, code in zip(fields[1::2], fields[2::2])]
        self.names = names
        self.maker: object = None
        # For each argument of its constructor, the part that it is. The other parts are set afterwards.
        self.passed: list[int] = []
        self.readers: dict[tuple[type, str], str] = {}

    def find_class(self) -> object:
        """The student's, or that of a file beside theirs."""
        if self.name in self.names:
            return self.names[self.name]
        folder = os.path.dirname(str(self.names["__file__"]))
        for file_name in sorted(name for name in os.listdir(folder) if name.endswith(".py")):
            with open(os.path.join(folder, file_name), "rb") as file:
                source = file.read()
            if any(sign.encode() in source for sign in (f"class {self.name}", f"\n{self.name} =")):
                found = getattr(__import__(file_name[:-3]), self.name, None)
                if found:
                    return found
        raise Misfit(f"missing class: there is no {self.name}({', '.join(name for name, _ in self.parts)})")

    def order_of_arguments(self) -> "list[int]":
        """By their names, as far as those are the parts'; else in order."""
        code = getattr(getattr(self.maker, "__init__", None), "__code__", None)
        own = code.co_varnames[1 : code.co_argcount] if code else getattr(self.maker, "_fields", ())
        places = {squashed(name): index for index, (name, _) in enumerate(self.parts)}
        named = [places[squashed(name)] for name in own if squashed(name) in places]
        is_whole = len(named) == len(own) > 0 or len(named) == len(places)
        return named if is_whole else list(range(len(self.parts)))

    def make(self, values: "list[object]") -> object:
        if self.maker is None:
            self.maker = self.find_class()
            self.passed = self.order_of_arguments()
        while callable(self.maker):
            try:
                made = self.maker(*[values[index] for index in self.passed])
            except TypeError as error:
                if not was_refused(error):
                    raise
                if not self.passed:
                    break
                self.passed.pop()
                continue
            # In `Node(value, parent=None)`, the second argument is not the part `left`.
            given = [self.parts[index][0] for index in self.passed if values[index] is not None]
            if any(getattr(made, name, 0) is None for name in given):
                self.passed.pop()
                continue
            for index, (name, _) in enumerate(self.parts):
                if index not in self.passed:
                    setattr(made, name, values[index])
            return made
        wanted = ", ".join(name for name, _ in self.parts)
        raise Misfit(f"missing class: there is no {self.name}({wanted}); the code has {spelled(self.name, self.maker)}")

    def part(self, value: object, name: str) -> object:
        key = (type(value), name)
        if key not in self.readers:
            spellings = [prefix + squashed(name) for prefix in ("", "get", "is")]
            fitting = [own for own in dir(value) if squashed(own) in spellings and not own.startswith("__")]
            if not fitting:
                raise Misfit(f"missing method: {type(value).__name__} has no field or getter {name}, for {self.name}")
            self.readers[key] = min(fitting, key=lambda own: (own != name, own.startswith("_")))
        found = getattr(value, self.readers[key])
        return found() if hasattr(found, "__self__") else found


def hashable(value: object) -> object:
    if isinstance(value, list):
        return tuple(map(hashable, value))
    return frozenset(value) if isinstance(value, set) else value


def plain_number(value: "Any", kind: Kind) -> "float | None":
    """The int or float for a number of another class, such as a Fraction. It is rounded only where a double is due."""
    if isinstance(value, complex):
        return None if value.imag else value.real
    if not hasattr(type(value), "as_integer_ratio"):
        return None
    try:
        if kind.tag == "d":
            return float(value)
        return int(value) if int(value) == value else None
    except (ArithmeticError, TypeError, ValueError):
        return None


def in_parts(items: "Iterable[Item]") -> "Iterable[Iterable[Item]]":
    """A string for each item of a long answer at once would take more of the student's memory than the answer does."""
    if (type(items) is list or type(items) is tuple) and len(items) <= ITEMS_AT_ONCE:
        return (items,)
    # Nothing is taken ahead or past the end: a generator may change what it has given, and an iterator may start again.
    rest = chain(items)
    return (chain((first,), islice(rest, ITEMS_AT_ONCE)) for first in rest)


class Values:
    """Reads a case's arguments, and writes results as JSON."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.view = memoryview(data)
        self.at = 0
        self.records: dict[str, Record] = {}

    def word(self) -> int:
        word: int = WORD(self.data, self.at)[0]
        self.at += 8
        return word

    def text(self, size: int) -> str:
        self.at += size
        return self.data[self.at - size : self.at].decode()

    def numbers(self, tag: str, count: int) -> "list[object]":
        self.at += 8 * count
        return list(unpack_from(f"<{count}{SCALAR_FORMATS[tag]}", self.data, self.at - 8 * count))

    def items(self, kind: Kind, count: int) -> "list[object]":
        if kind.tag in SCALAR_FORMATS:
            return self.numbers(kind.tag, count)
        if kind.tag == "?" and kind.inner[0].tag in SCALAR_FORMATS and self.at + 16 * count <= len(self.data):
            words = self.numbers(kind.inner[0].tag, 2 * count)
            if not any(words[::2]):
                return words[1::2]
            self.at -= 16 * count
        return [self.read(kind) for _ in range(count)]

    def read(self, kind: Kind) -> object:
        tag, at = kind.tag, self.at + 8
        word: int = WORD(self.data, at - 8)[0]
        if kind.holds_integers and word >= 0:
            self.at = end = at + 8 * word
            return self.view[at:end].cast("q").tolist()
        if tag == "d":
            return self.numbers(tag, 1)[0]
        self.at = at
        if tag in "ilbc":
            return chr(word) if tag == "c" else bool(word) if tag == "b" else word
        if word < 0:
            return None
        if tag in "[L":
            return self.items(kind.inner[0], word)
        if tag == "s":
            return self.text(word)
        if tag == "S":
            return set(map(hashable, self.items(kind.inner[0], word)))
        if tag == "M":
            return dict([(hashable(self.read(kind.inner[0])), self.read(kind.inner[1])) for _ in range(word)])
        if tag == "R":
            record = self.records[kind.name]
            return record.make([self.read(part) for _, part in record.parts])
        return self.read(kind.inner[0])

    def arguments(self, kinds: "list[Kind]", at: int) -> "list[object]":
        """Short arrays and letters are read in place, since a call of `read` takes longer than they do."""
        values: list[object] = []
        for kind in kinds:
            (word,) = WORD(self.data, at)
            if kind.holds_integers and 0 <= word < FEW:
                values.append([*FEW_WORDS[word](self.data, at)])
                at += 8 + 8 * word
            elif kind.tag == "c":
                values.append(chr(word))
                at += 8
            else:
                self.at = at
                values.append(self.read(kind))
                at = self.at
        self.at = at
        return values

    def show(self, value: object, kind: Kind, depth: int) -> str:
        """What Python calls equal to the answer is right, such as 1 for True."""
        if kind.tag == "?":
            kind = kind.inner[0]
        if hasattr(value, "tolist"):
            value = value.tolist()
        if isinstance(value, (int, float)):
            if kind.tag == "b" and value in (0, 1):
                return "true" if value else "false"
            if isinstance(value, int) or (kind.tag != "d" and value.is_integer()):
                return str(int(value))
            return NON_FINITE.get(repr(float(value)), repr(float(value)))
        if value is None:
            return "null"
        if isinstance(value, str):
            return '"' + value.translate(ESCAPES) + '"'
        if depth == DEEPEST_VALUE:
            raise TooDeep
        inner, depth = [*kind.inner, UNKNOWN], depth + 1
        if kind.tag == "R" and not isinstance(value, dict) and type(value) not in (list, tuple):
            record = self.records[kind.name]
            shown = [self.show(record.part(value, name), part, depth) for name, part in record.parts]
        elif kind.tag == "R" and isinstance(value, (list, tuple)) and len(value) == len(self.records[kind.name].parts):
            shown = [self.show(item, part, depth) for item, (_, part) in zip(value, self.records[kind.name].parts)]
        elif kind.tag == "M" and hasattr(value, "items"):
            shown = []
            for entries in in_parts(value.items()):
                pairs = [(self.show(key, inner[0], depth), self.show(item, inner[1], depth)) for key, item in entries]
                shown.append(",".join([f"[{key},{item}]" for key, item in pairs]))
            return f'{{"":[{",".join(shown)}]}}'
        elif isinstance(value, (list, tuple)) or (
            kind.tag in "[LS" and hasattr(value, "__iter__") and not isinstance(value, dict)
        ):
            shown, is_whole = [], inner[0].tag in "il"
            for items in in_parts(value):
                texts = [
                    str(item) if is_whole and type(item) is int else self.show(item, inner[0], depth) for item in items
                ]
                shown.append(",".join(texts))
        else:
            number = plain_number(value, kind)
            return self.show(f"<{type(value).__name__} object>" if number is None else number, kind, depth)
        return f"[{','.join(shown)}]"

    def answer(self, value: object, kind: Kind) -> str:
        try:
            return self.show(value, kind, 0)
        except TooDeep:
            return '"<a value with a cycle in it, or over 1000 deep>"'


class Method:
    def __init__(self, fields: "list[str]", is_constructor: bool) -> None:
        self.spellings, self.signature = fields[0].split(), fields[1]
        self.spellings += ["__str__"] if squashed(self.spellings[0]) == "tostring" else []
        self.returns = None if fields[2] == "v" else Kind(fields[2])
        self.parameters = [Kind(code.lstrip("&")) for code in fields[3:]]
        formats = [SCALAR_FORMATS.get(kind.tag, "") for kind in self.parameters]
        # Reads a whole call at once, where its arguments are plain numbers.
        self.numbers = Struct("<8x" + "".join(formats)).unpack_from if all(formats) else None
        self.size = 8 + 8 * len(formats)
        self.changed = [index for index, code in enumerate(fields[3:]) if code.startswith("&")]
        self.name, self.is_constructor = self.spellings[0], is_constructor
        self.is_silent = fields[2] == "v" and not self.changed
        self.is_test = fields[2] == "b" and not self.changed

    def misfit(self, class_name: str, members: "dict[str, object]") -> Misfit:
        """What was looked for, and what is there in its place."""
        own = {name: thing for name, thing in members.items() if getattr(thing, "__module__", "") == MODULE}
        alike = [name for name in own if squashed(name) == squashed(self.spellings[0])]
        has = ", ".join([spelled(name, own[name]) for name in alike or own if callable(own[name])][:8])
        lack = f"missing method: {class_name} has no" if class_name else "missing function: there is no"
        return Misfit(f"{lack} {self.signature}; the code has {has or 'none at all'}")


def describe(error: BaseException, folder: str) -> str:
    """The exception, then the student's own frames, innermost first."""
    if isinstance(error, Misfit):
        return str(error)
    steps = []
    step = error.__traceback__
    while step:
        steps.append(step)
        step = step.tb_next
    frames: list[str] = []
    # Endless recursion leaves a million steps, and reading them all would turn it into a timeout.
    for step in reversed(steps[-1000:]):
        code = step.tb_frame.f_code
        if code.co_filename.startswith(folder):
            frame = f"at {code.co_name} ({code.co_filename[len(folder) + 1 :]}:{step.tb_lineno})"
            if frames[-1:] != [frame]:
                frames.append(frame)
    return "\n".join([f"{type(error).__name__}: {error}".rstrip(": "), *frames[:MOST_FRAMES]])


def finish(status: int, log: str = "") -> None:
    """Leaves at once, so that freeing the student's objects is off the clock."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except (OSError, ValueError, AttributeError):
        pass
    os.write(2, log.encode(errors="replace"))
    os._exit(status)


def new_module(name: str) -> "dict[str, object]":
    sys.modules[name] = type(sys)(name)
    return vars(sys.modules[name])


def execute(path: str, names: "dict[str, object]") -> None:
    names.update(__file__=path, __builtins__=builtins)
    with open(path, "rb") as file:
        source = file.read()
    exec(compile(source, path, "exec"), names)


def statements_after(error: BaseException, path: str, names: "dict[str, object]") -> "Iterator[CodeType]":
    """The file's top-level statements that follow the one which raised `error`, each compiled by itself."""
    import _ast

    step = error.__traceback__
    while step and step.tb_frame.f_globals is not names:
        step = step.tb_next
    if not step:
        return
    code, line, column = step.tb_frame.f_code, step.tb_lineno, sys.maxsize
    # Before Python 3.11, the rest of a line with several statements is lost.
    if hasattr(code, "co_positions"):
        column = next(islice(code.co_positions(), step.tb_lasti // 2, None))[2] or 0
    with open(path, "rb") as file:
        module: Any = compile(file.read(), path, "exec", _ast.PyCF_ONLY_AST)
    for statement in module.body:
        first = [*getattr(statement, "decorator_list", []), statement][0]
        # A loop that tries again after each error would ask for input without end.
        retries = isinstance(statement, _ast.While) and any(isinstance(part, _ast.Try) for part in statement.body)
        if (first.lineno, first.col_offset) > (line, column) and not retries:
            yield compile(_ast.Module([statement], []), path, "exec", code.co_flags & FUTURE_ANNOTATIONS)


def end_retry_loops() -> None:
    """Makes `input` end a loop that catches its error and asks again, which would never end once the input has."""
    real_input, failures = builtins.input, iter(range(MOST_RETRIES))

    def stop(_frame: object, event: str, _argument: object) -> "Any":
        if event == "line":
            raise EOFError("there is no more input")
        return stop

    def counting_input(*prompt: object) -> str:
        try:
            return real_input(*prompt)
        except EOFError:
            # The caller's next line is that of its handler, where nothing catches an error.
            if next(failures, None) is None:
                sys._getframe(1).f_trace = stop
                sys.settrace(lambda *_: None)
            raise

    vars(builtins)["input"] = counting_input


def load(path: str, wanted: "list[str]") -> "tuple[dict[str, object], BaseException | None]":
    """Imports the student's file, and gives its names and the first error.

    Top-level code is the student's own main, which must do no harm. So the import goes on after a statement that fails.
    """
    names = new_module(MODULE)
    end_retry_loops()
    try:
        execute(path, names)
    except BaseException as error:
        lacks_module = isinstance(error, ImportError) and not any(name in names for name in wanted)
        if lacks_module or isinstance(error, MemoryError):
            raise
        for statement in statements_after(error, path, names):
            try:
                exec(statement, names)
            except MemoryError:
                raise
            except BaseException:
                continue
        if not any(name in names for name in wanted):
            raise
        note = describe(error, os.path.dirname(path))
        os.write(2, f"[the code outside the definitions failed; grading went on]\n{note}\n".encode(errors="replace"))
        return names, error
    return names, None


def mark_printing() -> None:
    for stream in (sys.stdout, sys.__stdout__):
        if stream and not getattr(stream, "closed", False):
            stream.flush()
    os.write(1, PRINT_MARK)


def reporters() -> "Iterator[Callable[[bytes], object]]":
    """Each serves until it raises a ValueError. forks.py puts a quicker one first."""
    yield lambda lines: os.write(SIDE_CHANNEL, lines)


class Calls:
    def __init__(self, path: str, case: Values) -> None:
        self.case = case
        self.class_name, *lines = case.text(case.word()).split("\n")
        rows = [line.split("\t") for line in lines]
        self.methods = [Method(row[1:], not at) for at, row in enumerate(row for row in rows if row[0] == "M")]
        functions = [name for method in self.methods[1:] for name in method.spellings]
        self.names, self.load_error = load(path, [self.class_name] if self.class_name else functions)
        if self.class_name and self.class_name not in self.names:
            raise Misfit(f"missing class: {os.path.basename(path)} defines no {self.class_name}")
        case.records = {row[1]: Record(row[1:], self.names) for row in rows if row[0] == "R"}
        self.instance: object = None if self.class_name else sys.modules[MODULE]

    def unreached(self) -> "list[str]":
        """The names that the file might have defined, had its import not failed."""
        step = self.load_error.__traceback__ if self.load_error else None
        while step and step.tb_frame.f_globals is not self.names:
            step = step.tb_next
        return [name for name in step.tb_frame.f_code.co_names if name not in self.names] if step else []

    def misfit(self, method: Method) -> BaseException:
        owner = self.names.get(self.class_name)
        if not isinstance(owner, type):
            is_unreached = any(name in method.spellings for name in self.unreached())
            return self.load_error if self.load_error and is_unreached else method.misfit("", self.names)
        return method.misfit(self.class_name, {name: getattr(owner, name, None) for name in dir(owner)})

    def explained(self, error: Exception, method: Method) -> BaseException:
        if isinstance(error, TypeError):
            return Misfit(f"{self.misfit(method)}\n{error}") if was_refused(error) else error
        if not (self.load_error and any(f"name '{name}' " in str(error) for name in self.unreached())):
            return error
        folder = os.path.dirname(str(self.names["__file__"]))
        return Misfit(
            f"{describe(error, folder)}\nA statement had failed at import: {describe(self.load_error, folder)}"
        )

    def find(self, method: Method, must_throw: bool) -> "Callable[..., object]":
        target: object = None
        if not method.is_constructor:
            for name in method.spellings:
                target = getattr(self.instance, name, None)
                if callable(target):
                    break
                if target is not None and self.class_name:
                    lack = f"missing method: {self.class_name} has no {method.signature}"
                    raise Misfit(f"{lack}; its objects have a field or a property {name}, which hides any method")
        elif not self.class_name:
            return lambda: self.instance
        else:
            target = self.names[self.class_name]
            # The old object must not count against the new one's memory.
            self.instance = self.instance if must_throw else None
        if not callable(target):
            raise self.misfit(method)
        return target

    def line(self, method: Method, arguments: "Sequence[object]", result: object) -> bytes:
        shown = self.case.answer(result, method.returns) if method.returns else ""
        for place in reversed(method.changed):
            shown = self.case.answer(arguments[place], method.parameters[place]) + "\t" + shown
        return (shown + "\n").encode("utf-8", "replace")

    def make(self, method: Method, at: int, must_throw: bool) -> bytes:
        arguments = self.case.arguments(method.parameters, at)
        target = self.find(method, must_throw)
        try:
            result = target(*arguments)
        except (TypeError, NameError) as error:
            raise self.explained(error, method) from None
        if method.is_constructor and not must_throw:
            self.instance = result
        return self.line(method, arguments, result)

    def make_watched(self, method: Method, at: int, must_throw: bool, prints: bool) -> bytes:
        if prints:
            mark_printing()
        try:
            line = self.make(method, at, must_throw)
        except Exception as error:
            is_accident = isinstance(error, (Misfit, MemoryError, RecursionError)) or error is self.load_error
            if not must_throw or is_accident or str(error).endswith(UNWRITTEN):
                raise
            line = f"!{' '.join([kind.__name__ for kind in type(error).__mro__])}\n".encode(errors="replace")
        if prints:
            mark_printing()
        return line

    def make_all(self) -> None:
        """A case has thousands of calls, so the usual one is made in place."""
        case, methods, ways = self.case, self.methods, reporters()
        data, flush_every, count, report = case.data, case.word(), case.word(), next(ways)
        at = case.at
        lines: list[bytes] = []
        arguments: Sequence[object]
        for call in range(1, count + 1):
            (word,) = WORD(data, at)
            method = methods[word >> 2]
            if word & 3 or not word:
                line = self.make_watched(method, at + 8, word & 1 == 1, word & 2 == 2)
                at = case.at
            else:
                numbers = method.numbers
                if numbers:
                    arguments = numbers(data, at)
                    at += method.size
                else:
                    arguments = case.arguments(method.parameters, at + 8)
                    at = case.at
                target = getattr(self.instance, method.name, None)
                if not callable(target):
                    target = self.find(method, False)
                try:
                    result = target(*arguments)
                except (TypeError, NameError) as error:
                    raise self.explained(error, method) from None
                if method.is_test and (result is True or result is False):
                    line = b"true\n" if result else b"false\n"
                else:
                    line = b"\n" if method.is_silent else self.line(method, arguments, result)
                # They must not count against the next call's memory.
                del arguments, target, result
            if flush_every > 1:
                lines.append(line)
                if call % flush_every and call < count:
                    continue
                line = b"".join(lines)
                lines.clear()
            try:
                report(line)
            except ValueError:
                report = next(ways)
                report(line)
        finish(0)


def check_syntax(path: str) -> None:
    with open(path, "rb") as file:
        source = file.read()
    try:
        compile(source, path, "exec")
    except SyntaxError as error:
        line = (error.text or "").rstrip()
        finish(1, f"{os.path.basename(path)}:{error.lineno}: {type(error).__name__}: {error.msg}\n{line}\n")
    except (ValueError, RecursionError, MemoryError) as error:
        finish(1, f"{os.path.basename(path)}: {type(error).__name__}: {error}\n")


def allow_recursion(least: int) -> None:
    """A limit that the student sets is for their own frames alone. Under `least`, the driver could not do its work."""
    set_limit, asked = sys.setrecursionlimit, DEEPEST_RECURSION

    def set_own_limit(limit: int) -> None:
        nonlocal asked
        # A bad limit must raise Python's own error.
        set_limit(limit)
        set_limit(min(max(limit, least) + OWN_FRAMES, 2**31 - 1))
        asked = limit

    set_limit(asked)
    vars(sys).update(setrecursionlimit=set_own_limit, getrecursionlimit=lambda: asked)


def run_program(path: str) -> None:
    os.close(SIDE_CHANNEL)
    usual_hook = sys.excepthook
    try:
        execute(path, new_module("__main__"))
    except Exception as error:
        if sys.excepthook is not usual_hook:
            sys.excepthook(type(error), error, error.__traceback__)
        raise


def main() -> None:
    if sys.argv[1] == "--self-check":
        del sys.argv[1]
        os.dup2(os.open("../replies", os.O_WRONLY | getattr(os, "O_BINARY", 0)), SIDE_CHANNEL)
    mode, path, *arguments = sys.argv[1:]
    if mode == "check":
        check_syntax(path)
        return
    folder = os.path.dirname(path)
    sys.path[0] = folder
    sys.argv = [path, *arguments]
    allow_recursion(5 * DEEPEST_VALUE if mode == "calls" else 0)
    # The grader asks so where a run is, once its time is over.
    if sys.platform != "win32":
        faulthandler.register(SIGQUIT, 2, all_threads=False)
    case = Values(sys.stdin.buffer.read()) if mode == "calls" else None
    # Up to here none of the student's code has run, so a failure is the grader's own.
    os.write(SIDE_CHANNEL, b"ready\n")
    own_pid = os.getpid()
    try:
        if case:
            Calls(path, case).make_all()
        else:
            run_program(path)
    except BaseException as error:
        if isinstance(error, SystemExit) and (not case or os.getpid() != own_pid):
            raise
        finish(1, f"\n[crash]\n{describe(error, folder)}\n")


def offer_submission() -> None:
    """multiprocessing runs this file again in each new interpreter that it starts, which then looks for MODULE."""
    from importlib.util import spec_from_file_location

    class Finder:
        @staticmethod
        def find_spec(name: str, *_: object) -> object:
            return spec_from_file_location(name, sys.argv[0]) if name == MODULE else None

    vars(sys)["meta_path"].insert(0, Finder)


if __name__ == "__main__":
    main()
elif __name__ == "__mp_main__":
    offer_submission()
