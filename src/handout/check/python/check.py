"""Tries your code on the samples: `python3 check.py`. Write nothing here; README.md says where."""

# ruff: noqa: E402
from __future__ import annotations

import sys

# A file beside this one must not take the place of a standard module.
del sys.path[0]

import io
import os
import re
import shutil
import struct
import subprocess
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
RUN = HERE / ".check-run"
DAMAGED = "check.data is damaged; get the handout again"
TEXT, BYTE, ALL, FIRST, MANY, NOT, NUMBER, ANY_ORDER = range(8)
OUTPUT, FILE, REPLY, PRINTED = range(4)
DROP_CR, TRIM, OR_NEWLINE, IS_TEXT, LOCATE, SHOW = 1, 2, 4, 8, 16, 32
DIGITS = re.compile(rb"[-+.0-9eE]*")


class Plan:
    """Reads check.data."""

    def __init__(self, data: bytes) -> None:
        self.data = io.BytesIO(data)
        if self.take(16) != b"self-check 1\r\n\0\n" or self.word() != len(data):
            raise OSError(DAMAGED)

    def take(self, size: int) -> bytes:
        taken = self.data.read(size)
        if len(taken) != size:
            raise OSError(DAMAGED)
        return taken

    def word(self) -> int:
        return int.from_bytes(self.take(8), "little", signed=True)

    def raw(self) -> bytes:
        return self.take(self.word())

    def text(self) -> str:
        return self.raw().decode()

    def texts(self) -> list[str]:
        return [self.text() for _ in range(self.word())]

    def pairs(self) -> list[tuple[str, bytes]]:
        return [(self.text(), self.raw()) for _ in range(self.word())]


class Matcher:
    """Holds one text against the patterns that the grader made of the answers."""

    def __init__(self, nodes: list[tuple[int, list[int], bytes]], text: bytes) -> None:
        self.nodes, self.text, self.furthest, self.complaint = nodes, text, 0, ""

    def fits(self, pattern: int) -> bool:
        return self.match(pattern, 0) == len(self.text)

    def match(self, pattern: int, at: int) -> int:
        """Where the match ends, or -1."""
        kind, words, letters = self.nodes[pattern]
        text = self.text
        self.furthest = max(self.furthest, at)
        if kind == TEXT:
            return at + len(letters) if text.startswith(letters, at) else -1
        if kind == BYTE:
            place = at + words[0]
            return at + words[1] if letters[text[place] if 0 <= place < len(text) else 256] else -1
        if kind == ALL:
            for part in words:
                at = self.match(part, at)
                if at < 0:
                    break
            return at
        if kind == FIRST:
            return next((end for end in (self.match(part, at) for part in words) if end >= 0), -1)
        if kind == MANY:
            while (end := self.match(words[0], at)) > at:
                at = end
            return at
        if kind == NOT:
            if self.match(words[0], at) < 0:
                return at
            self.complaint = letters.decode() or self.complaint
            return -1
        if kind == NUMBER:
            return self.number(letters, at)
        return self.any_order(list(words), at) if kind == ANY_ORDER else self.graph(words, at)

    def number(self, bounds: bytes, at: int) -> int:
        low, high = struct.unpack("<2d", bounds)
        digits = DIGITS.match(self.text, at)
        try:
            return digits.end() if digits and low <= float(digits.group()) <= high else -1
        except ValueError:
            return -1

    def any_order(self, left: list[int], at: int) -> int:
        while left:
            for index, part in enumerate(left):
                if (end := self.match(part, at)) >= 0:
                    at = end
                    del left[index]
                    break
            else:
                return -1
        return at

    def graph(self, states: list[int], at: int) -> int:
        pending, seen = [(0, at)], set()
        while pending:
            state, at = pending.pop()
            if (state, at) == (1, len(self.text)):
                return at
            edges = self.nodes[states[state]][1]
            for part, target in zip(edges[::2], edges[1::2]):
                step = (target, self.match(part, at))
                if step[1] >= 0 and step not in seen:
                    seen.add(step)
                    pending.append(step)
        return -1


def write(files: list[tuple[str, bytes]]) -> None:
    for name, content in files:
        (RUN / name).parent.mkdir(parents=True, exist_ok=True)
        (RUN / name).write_bytes(content)


def show(title: str, text: bytes, line: int = 0, column: int = 0) -> str:
    lines = text.split(b"\n")[line:]
    if lines and column > 100:
        lines[0] = b"..." + lines[0][column - 60 :]
    shown = [line[:200].decode(errors="replace") + "..." * (len(line) > 200) for line in lines[:12]]
    shown = shown if text and lines else ["(nothing)"]
    return f"\n  {title}:" + "".join(f"\n    {line}" for line in shown + ["..."] * (len(lines) > 12))


def fetch(source: int, index: int, column: int, name: str, flags: int) -> bytes | None:
    path = RUN / "work" / name if source == FILE else RUN / ("replies" if source == REPLY else "output")
    if not path.is_file():
        return None
    text = path.read_bytes()
    if os.name == "nt" and flags & IS_TEXT:
        text = text.replace(b"\r\n", b"\n")
    if source in (OUTPUT, FILE):
        return text
    pieces = text.split(b"\n" if source == REPLY else b"\1\2\1", index + 1)
    if index + 1 >= len(pieces):
        return None
    return b"".join(pieces[index].split(b"\t")[column : column + 1]) if source == REPLY else pieces[index]


def widen_stack() -> None:
    """The grader allows deep recursion."""
    if sys.platform == "linux":
        import resource

        wanted, most = 256 << 20, resource.getrlimit(resource.RLIMIT_STACK)[1]
        resource.setrlimit(resource.RLIMIT_STACK, (wanted if most < 0 else min(wanted, most), most))


class Check:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.nodes = [(plan.word(), [plan.word() for _ in range(plan.word())], plan.raw()) for _ in range(plan.word())]
        self.note, self.seconds, self.most_output = plan.text(), plan.word(), plan.word()
        self.crash_signs, _, needed = plan.texts(), plan.texts(), plan.texts()
        for name in needed:
            if not (HERE / name).is_file():
                raise OSError(f"{name} is not here; your code belongs in it")
            own = [path for path in (HERE / name).parent.glob("*.py") if path.is_file()]
            write([(f"build/{path.relative_to(HERE)}", path.read_bytes()) for path in own])
        write(plan.pairs())
        self.beside = plan.pairs()
        self.command = [sys.executable, *[word.replace("{run}", str(RUN)) for word in plan.texts()]]
        self.environment = {**os.environ, **{name: value.decode() for name, value in plan.pairs()}}

    def run(self, arguments: list[str], lowest: int, highest: int) -> str:
        """What went wrong with the run, if anything."""
        with open(RUN / "input", "rb") as given, open(RUN / "output", "wb") as out, open(RUN / "log", "wb") as log:
            child = subprocess.Popen(
                self.command + arguments, stdin=given, stdout=out, stderr=log, cwd=RUN / "work", env=self.environment
            )
        deadline = time.monotonic() + self.seconds
        try:
            while True:
                status = child.poll()
                if max((RUN / name).stat().st_size for name in ("output", "log")) > self.most_output:
                    return "it printed too much"
                if status is not None:
                    break
                if time.monotonic() > deadline:
                    return f"it did not end, and was stopped after {self.seconds} s"
                time.sleep(0.005)
        finally:
            child.kill()
            child.wait()
        # Windows has 32 bits for a status, where the grader has 8.
        status = status % 256 if status > 0xFFFF0000 or 0 < status < 0x10000 else status
        said = (RUN / "log").read_bytes()
        if status and (not 0 < status < 256 or any(sign.encode() in said for sign in self.crash_signs)):
            return "it crashed"
        return "" if lowest <= status <= highest else f"the exit status, {status}, is wrong"

    def objection(self, trouble: str, has_failed: bool) -> str:
        """Reads one of a sample's demands. Unless the sample has failed already, it holds the run against it."""
        plan = self.plan
        source, index, column, flags, pattern = [plan.word() for _ in range(5)]
        place, complaint, expected, legible = plan.text(), plan.text(), plan.raw(), plan.pairs()
        if has_failed or trouble and source in (OUTPUT, FILE):
            return ""
        text = fetch(source, index, column, place, flags)
        if text is None:
            return f"{place}: {trouble or ('it was not written' if source == FILE else 'the program ended here')}"
        if flags & DROP_CR:
            text = text.replace(b"\r", b"")
        if flags & TRIM:
            text = b"\n".join(line.rstrip(b" \t\r") for line in text.split(b"\n")).rstrip(b"\n")
        matcher = Matcher(self.nodes, text)
        if matcher.fits(pattern) or flags & OR_NEWLINE and Matcher(self.nodes, text + b"\n").fits(pattern):
            return ""
        fitting = text[: matcher.furthest if flags & LOCATE else 0].split(b"\n")
        line, column = len(fitting) - 1, len(fitting[-1])
        message = place + (matcher.complaint or complaint) + (f" from line {line + 1} on" if line else "")
        for old, new in legible:
            text, expected = text.replace(old.encode(), new), expected.replace(old.encode(), new)
        both = show("expected", expected, line, column) + show("got", text, line, column)
        return message + (both if flags & SHOW else "")

    def passes_sample(self) -> bool:
        plan = self.plan
        name, about, arguments = plan.text(), plan.text(), plan.texts()
        shutil.rmtree(RUN / "work", ignore_errors=True)
        (RUN / "work").mkdir(exist_ok=True)
        write(self.beside + plan.pairs())
        trouble, failure = self.run(arguments, plan.word(), plan.word()), ""
        for _ in range(plan.word()):
            failure += self.objection(trouble, bool(failure))
        if not failure and not trouble:
            print(f"ok   {name}", flush=True)
            return True
        said = (RUN / "log").read_bytes().replace(b"\r", b"").replace(b"[crash]\n", b"").strip()
        shown = show("standard error", said, max(0, said.count(b"\n") - 11)) if said else ""
        print(f"FAIL {name}: {failure or trouble}{shown}\n  {about}", flush=True)
        return False


def main() -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    sys.setrecursionlimit(10_000)
    shutil.rmtree(RUN, ignore_errors=True)
    try:
        widen_stack()
        check = Check(Plan((HERE / "check.data").read_bytes()))
        passes = [check.passes_sample() for _ in range(check.plan.word())]
        print(f"\nSamples passed: {sum(passes)} of {len(passes)}.\n{check.note}")
        return 0 if all(passes) else 1
    except (BrokenPipeError, KeyboardInterrupt):
        return 1
    except OSError as error:
        print(f"Cannot check: {error}")
        return 1
    finally:
        shutil.rmtree(RUN, ignore_errors=True)


if __name__ == "__main__":
    sys.exit(main())
