"""Runs a Python submission: `driver.py MODE FILE`.

The modes are "check" (syntax only), "stdio" and "calls" (one case of a class problem; see
problem/wire.rs). Only built-in modules are imported: they cost no time, and a student's file
cannot shadow them.
"""

import os
import sys
from _struct import unpack_from

SIDE_CHANNEL = 3
MOST_FRAMES = 6
DEEPEST_RECURSION = 1_100_000
ESCAPES = {code: f"\\u{code:04x}" for code in [*range(32), ord('"'), ord("\\")]}
NON_FINITE = {"nan": '"NaN"', "inf": '"Infinity"', "-inf": '"-Infinity"'}
SCALAR_FORMATS = {"int": "q", "long": "q", "double": "d"}


class Misfit(Exception):
    """The class lacks something that the interface declares."""


class Input:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at = 0

    def word(self) -> int:
        word: int = unpack_from("<q", self.data, self.at)[0]
        self.at += 8
        return word

    def text(self) -> str:
        size = self.word()
        self.at += size
        return self.data[self.at - size : self.at].decode()

    def numbers(self, kind: str, count: int) -> "list[object]":
        self.at += 8 * count
        return list(unpack_from(f"<{count}{SCALAR_FORMATS[kind]}", self.data, self.at - 8 * count))

    def value(self, kind: str) -> object:
        if kind == "String":
            return self.text()
        if kind == "double":
            return self.numbers(kind, 1)[0]
        word = self.word()
        if kind[:-2] in SCALAR_FORMATS:
            return self.numbers(kind[:-2], word)
        if kind.endswith("[]"):
            return [self.value(kind[:-2]) for _ in range(word)]
        if kind == "char":
            return chr(word)
        return bool(word) if kind == "boolean" else word


def show(value: object, kind: str) -> str:
    """JSON for a result. What Python calls equal to the answer is right, such as 1 for True."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, (int, float)):
        if kind == "boolean" and value in (0, 1):
            return "true" if value else "false"
        if isinstance(value, int) or (kind != "double" and value.is_integer()):
            return str(int(value))
        return NON_FINITE.get(repr(float(value)), repr(float(value)))
    if isinstance(value, (list, tuple)):
        return "[" + ",".join([show(item, kind[:-2]) for item in value]) + "]"
    if value is None:
        return "null"
    text = value if isinstance(value, str) else f"<{type(value).__name__} object>"
    return '"' + text.translate(ESCAPES) + '"'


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
    names["__file__"] = path
    with open(path, "rb") as file:
        source = file.read()
    exec(compile(source, path, "exec"), names)


def load_class(path: str, name: str) -> object:
    names = new_module("submission")
    try:
        execute(path, names)
    except BaseException as error:
        # Code below a finished class is the student's own main, which must do no harm.
        if name not in names or isinstance(error, MemoryError):
            raise
        note = describe(error, os.path.dirname(path))
        os.write(2, f"[the code outside the class failed; grading went on]\n{note}\n".encode(errors="replace"))
    if name not in names:
        raise Misfit(f"missing class: {os.path.basename(path)} defines no {name}")
    return names[name]


def make_calls(path: str, case: Input) -> None:
    class_name, *lines = case.text().split("\n")
    methods = [line.split("\t") for line in lines]
    parameters = [kinds.split(",") if kinds else [] for _, _, kinds, _ in methods]
    flush_every, count = case.word(), case.word()
    submission = load_class(path, class_name)
    instance: object = None
    answers: list[str] = []
    for call in range(1, count + 1):
        index = case.word()
        name, returns, _, signature = methods[index]
        arguments = [case.value(kind) for kind in parameters[index]]
        if index == 0:
            # The old object must not count against the new one's memory.
            instance = None
        target = getattr(instance, name, None) if index else submission
        if not callable(target):
            raise Misfit(f"missing method: {class_name} has no {signature}")
        result = target(*arguments)
        if index == 0:
            instance = result
        answers.append("\n" if returns == "void" else show(result, returns) + "\n")
        del result
        if call % flush_every == 0 or call == count:
            os.write(SIDE_CHANNEL, "".join(answers).encode(errors="replace"))
            answers.clear()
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


def main() -> None:
    mode, path, *arguments = sys.argv[1:]
    if mode == "check":
        check_syntax(path)
        return
    folder = os.path.dirname(path)
    sys.path[0] = folder
    sys.argv = [path, *arguments]
    sys.setrecursionlimit(DEEPEST_RECURSION)
    case = Input(sys.stdin.buffer.read()) if mode == "calls" else None
    # Up to here none of the student's code has run, so a failure is the grader's own.
    os.write(SIDE_CHANNEL, b"ready\n")
    try:
        if case:
            make_calls(path, case)
        else:
            os.close(SIDE_CHANNEL)
            execute(path, new_module("__main__"))
    except BaseException as error:
        if isinstance(error, SystemExit) and not case:
            raise
        finish(1, f"\n[crash]\n{describe(error, folder)}\n")


if __name__ == "__main__":
    main()
