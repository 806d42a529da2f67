"""Prints the licences of the crates in the binary for a target, each text once. For .ci/release."""

import json
import subprocess
import sys
from pathlib import Path

NOTICES = ("licen", "copying", "copyright", "notice", "unlicense")


def cargo(*words: str) -> str:
    return subprocess.run(["cargo", *words, "--locked"], check=True, stdout=subprocess.PIPE, text=True).stdout


def main(target: str) -> None:
    tree = cargo("tree", "--target", target, "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    holders: dict[str, list[str]] = {}
    print("Beside Rust's standard library (MIT OR Apache-2.0), grader holds these crates:\n")
    for crate in json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", target))["packages"]:
        name = crate["name"]
        if crate["source"] is None or (name, "v" + crate["version"]) not in linked:
            continue
        if not crate["license"]:
            sys.exit(f"{name} names no licence; find out whether it may be passed on")
        print(f"{name} {crate['version']}: {crate['license']}", *crate["authors"], sep="; ")
        # At any depth, since a crate may hold another project's code.
        folder = Path(crate["manifest_path"]).parent
        for file in sorted(folder.rglob("*")):
            is_notice = any(part.lower().startswith(NOTICES) for part in file.relative_to(folder).parts)
            if is_notice and file.is_file() and file.suffix != ".rs":
                holders.setdefault(file.read_text("utf-8", "replace").strip(), []).append(name)
    for text, names in holders.items():
        print(f"\n{'=' * 80}\n{', '.join(sorted(set(names)))}\n\n{text}")


if __name__ == "__main__":
    main(sys.argv[1])
