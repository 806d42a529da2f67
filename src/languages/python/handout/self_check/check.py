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
import subprocess
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
RUN = HERE / ".check-run"
NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
# These match a first or a last byte with its two neighbours, where those continue its word or its number.
JOINS_BEFORE = re.compile(rb".[-\d]\d|\d[.,]\d| \.\d|.[A-Z][A-Z]|.[A-Za-z][a-z]|.([!-/:-@[-`{-~])\1", re.S)
JOINS_AFTER = re.compile(rb"\d\d.|\d[.,]\d|\d[eE][^A-Za-z]|[A-Za-z][A-Za-z\d].|([!-/:-@[-`{-~])\1.", re.S)


def read_list(data: bytes) -> list[bytes]:
    """Each item is written as its size, a colon, its bytes and a zero byte."""
    items, at = [], 0
    while at < len(data):
        size = data[at : at + 20].partition(b":")[0]
        start = at + len(size) + 1
        if not size.isdigit() or not data.startswith(b"\0", start + int(size)):
            raise OSError("check.data is damaged; get the handout again")
        items.append(data[start : start + int(size)])
        at = start + int(size) + 1
    return items


class Table:
    """A part of check.data, which is a list of keys and values in turn."""

    def __init__(self, data: bytes) -> None:
        items = read_list(data)
        self.entries = dict(zip([key.decode() for key in items[::2]], items[1::2]))

    def __getitem__(self, key: str) -> bytes:
        return self.entries.get(key, b"")

    def texts(self, key: str) -> list[str]:
        return [item.decode() for item in read_list(self[key])]

    def write_files(self, key: str) -> None:
        for name, content in Table(self[key]).entries.items():
            write(name, content)


def write(name: str, content: bytes) -> None:
    (RUN / name).parent.mkdir(parents=True, exist_ok=True)
    (RUN / name).write_bytes(content)


def is_close(rule: Table, expected: bytes, got: bytes) -> bool:
    wanted, given = (float(text) if NUMBER.fullmatch(text) else float("nan") for text in (expected, got))
    bound = max(float(rule["absolute"] or 0), float(rule["relative"] or 0) * abs(wanted))
    error, rounding = abs(wanted - given), max(abs(wanted), abs(given)) * sys.float_info.epsilon
    return error < float("inf") and (error <= bound or bound > 0 and error - rounding <= bound * (1 + 1e-12))


def same_tokens(rule: Table, expected: bytes, got: bytes) -> bool:
    token = rb"\S+|\s+" if rule["exact_spaces"] else rb"\S+"
    wanted, given = (re.findall(token, text.lower() if rule["ignores_case"] else text) for text in (expected, got))
    return len(wanted) == len(given) and all(
        a == b or rule["has_tolerance"] and is_close(rule, a, b) for a, b in zip(wanted, given)
    )


def contains(expected: bytes, got: bytes) -> bool:
    text, at = b"  " + got + b"  ", 2
    for line in filter(None, expected.split(b"\n")):
        while True:
            start = text.find(line, at, -2)
            if start < 0:
                return False
            end, at = start + len(line), start + 1
            if not JOINS_BEFORE.match(text, start - 2) and not JOINS_AFTER.match(text, end - 1):
                break
        at = end
    return True


def split_items(value: bytes) -> list[bytes]:
    items, start, depth = [], 1, 0
    for sign in re.finditer(rb'"[^"]*"|[][<>,]', value):
        depth += (sign[0] in b"[<") - (sign[0] in b"]>")
        if depth == 0 or depth == 1 and sign[0] == b",":
            items.append(value[start : sign.start()])
            start = sign.end()
    return items if len(value) > 2 else []


def same_value(rule: Table, expected: bytes, got: bytes) -> bool:
    """In `expected`, `<>` holds items in any order, `~` marks a double, and `=` marks one without a tolerance."""
    mark = expected[:1]
    if mark in b"~=":
        return is_close(rule if mark == b"~" else Table(b""), expected[1:], got)
    if mark == b"{":
        return got.startswith(b'{"":') and same_value(rule, expected[4:-1], got[4:-1])
    if mark not in b"[<" or not got.startswith(b"[") or expected == got:
        return expected == got
    left = split_items(got)
    for item in split_items(expected):
        for index, candidate in enumerate(left if mark == b"<" else left[:1]):
            if same_value(rule, item, candidate):
                del left[index]
                break
        else:
            return False
    return not left


def throws(names: bytes, got: bytes) -> bool:
    """A reply lists the classes of what was thrown. A class also goes by the last parts of its name."""
    classes = b" " + re.sub(rb"[$:]", b".", got[1:]) + b" "
    wanted = re.sub(rb"[$:]", b".", names).split()
    is_named = any(before + name + b" " in classes for name in wanted + [b"*"] for before in (b" ", b"."))
    return got.startswith(b"!") and (is_named or not wanted)


def accepts(rule: Table, expected: bytes, got: bytes) -> bool:
    name = rule["rule"].decode()
    if name == "tokens":
        return same_tokens(rule, expected, got)
    if name == "unordered":
        return sorted(expected.split(b"\n")) == sorted(got.split(b"\n"))
    if name == "contains":
        return contains(expected, got)
    if name == "regex":
        text = got.decode(errors="replace")
        return text.encode() == got and any(re.fullmatch(expected.decode(), text + end) for end in ("", "\n"))
    if name == "value":
        return same_value(rule, expected, got)
    if name == "throws":
        return throws(expected, got)
    return name == "any" or expected == got


def fetch(rule: Table) -> bytes | None:
    """Returns the text that an expectation is about, or None if the run did not get that far."""
    path, name = RUN / rule["file"].decode(), rule["rule"]
    if not path.is_file():
        return None
    text = path.read_bytes()
    if os.name == "nt" and name != b"bytes":
        text = text.replace(b"\r\n", b"\n")
    if rule["terminator"]:
        pieces = text.split(rule["terminator"])[int(rule["piece"]) : -1]
        if not pieces:
            return None
        text = pieces[0]
    if rule["column"]:
        text = b"".join(text.split(b"\t")[int(rule["column"]) :][:1])
    if name == b"lines":
        text = text.replace(b"\r", b"")
    return b"\n".join(line.rstrip(b" \t\r") for line in text.split(b"\n")).rstrip(b"\n") if rule["trims"] else text


def show(title: str, lines: list[bytes], column: int = 0) -> str:
    if column > 100:
        lines = [b"..." + lines[0][column - 60 :], *lines[1:]]
    shown = [line[:200].decode(errors="replace") + "..." * (len(line) > 200) for line in lines[:12]]
    shown = ["(nothing)"] if lines in ([], [b""]) else shown + ["..."] * (len(lines) > 12)
    return f"\n  {title}:" + "".join(f"\n    {line}" for line in shown)


def difference(rule: Table, got: bytes) -> str:
    """Shows both texts from the first line in which they differ."""
    expected, line = rule["shown"], 0
    if rule["rule"] in (b"lines", b"exact", b"tokens"):
        for wanted, given in zip(expected.split(b"\n"), got.split(b"\n")):
            if not accepts(rule, wanted, given):
                break
            line += 1
    for old, new in Table(rule["replacements"]).entries.items():
        expected, got = expected.replace(old.encode(), new), got.replace(old.encode(), new)
    first, second = expected.split(b"\n")[line:], got.split(b"\n")[line:]
    column = len(os.path.commonprefix([first[0], second[0]])) if first and second else 0
    return f" from line {line + 1} on" * (line > 0) + show("expected", first, column) + show("got", second, column)


def first_failure(sample: Table, trouble: str) -> str:
    """`trouble` is what went wrong with the run as a whole. It is told with the call that it interrupted, if any."""
    for rule in map(Table, read_list(sample["expectations"])):
        if trouble and not rule["terminator"]:
            break
        place, got = rule["place"].decode(), fetch(rule)
        if got is None:
            return f"{place}: {trouble or ('the program ended here' if rule['terminator'] else 'it was not written')}"
        if not accepts(rule, rule["expected"], got):
            return place + rule["complaint"].decode() + (difference(rule, got) if rule["shows"] else "")
    return trouble


def run(data: Table, sample: Table) -> str:
    """Returns what went wrong with the run, if anything."""
    arguments = [word.replace("{run}", str(RUN)) for word in data.texts("arguments")]
    command = [sys.executable, "-B", *arguments, *sample.texts("arguments")]
    environment = {**os.environ, **{name: value.decode() for name, value in Table(data["environment"]).entries.items()}}
    with open(RUN / "input", "rb") as given, open(RUN / "output", "wb") as out, open(RUN / "log", "wb") as log:
        child = subprocess.Popen(command, stdin=given, stdout=out, stderr=log, cwd=RUN / "work", env=environment)
    deadline, status = time.monotonic() + int(data["seconds"]), None
    try:
        while status is None:
            time.sleep(0.005)
            status = child.poll()
            if max((RUN / name).stat().st_size for name in ("output", "log")) > int(data["output_limit"]):
                return "it printed too much"
            if status is None and time.monotonic() > deadline:
                return f"it did not end, and was stopped after {int(data['seconds'])} s"
    finally:
        child.kill()
        child.wait()
    # Windows has 32 bits for a status, where the grader has 8.
    status = status % 256 if status > 0xFFFF0000 or 0 < status < 0x10000 else status
    said = (RUN / "log").read_bytes()
    if status and (not 0 < status < 256 or any(sign in said for sign in read_list(data["crash_signs"]))):
        return "it crashed"
    is_right = int(sample["lowest_status"]) <= status <= int(sample["highest_status"])
    return "" if is_right else f"the exit status, {status}, is wrong"


def passes(data: Table, sample: Table) -> bool:
    shutil.rmtree(RUN / "work", ignore_errors=True)
    (RUN / "work").mkdir(exist_ok=True)
    data.write_files("data_files")
    sample.write_files("files")
    name, failure = sample["name"].decode(), first_failure(sample, run(data, sample))
    said = (RUN / "log").read_bytes().replace(b"\r", b"").replace(b"[crash]\n", b"").strip()
    log = show("standard error", said.split(b"\n")[-12:]) if said else ""
    print(f"FAIL {name}: {failure}{log}\n  {sample['about'].decode()}" if failure else f"ok   {name}", flush=True)
    return not failure


def prepare(data: Table) -> None:
    """Copies the student's code to where it runs, and gives it the deep stack that it has in the grader."""
    for name in data.texts("required"):
        if not (HERE / name).is_file():
            raise OSError(f"{name} is not here; your code belongs in it")
        for path in filter(Path.is_file, (HERE / name).parent.glob("*.py")):
            write(f"build/{path.relative_to(HERE)}", path.read_bytes())
    data.write_files("files")
    if sys.platform == "linux":
        import resource

        wanted, most = 256 << 20, resource.getrlimit(resource.RLIMIT_STACK)[1]
        resource.setrlimit(resource.RLIMIT_STACK, (wanted if most < 0 else min(wanted, most), most))


def main() -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    sys.setrecursionlimit(10_000)
    shutil.rmtree(RUN, ignore_errors=True)
    try:
        data = Table(Table((HERE / "check.data").read_bytes())["self-check 2"])
        if not data["samples"]:
            raise OSError("check.data is damaged; get the handout again")
        prepare(data)
        results = [passes(data, Table(sample)) for sample in read_list(data["samples"])]
        print(f"\nSamples passed: {sum(results)} of {len(results)}.\n{data['not_checked'].decode()}")
        return 0 if all(results) else 1
    except (BrokenPipeError, KeyboardInterrupt):
        return 1
    except OSError as error:
        print(f"Cannot check: {error}")
        return 1
    finally:
        shutil.rmtree(RUN, ignore_errors=True)


if __name__ == "__main__":
    sys.exit(main())
