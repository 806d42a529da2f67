"""validator [TIER] reads an input, and exits with 0 only if it is valid."""

import json
import sys

most, lowest = (10, 1) if sys.argv[1:] == ["1"] else (1000, -(10**6))
numbers: "list[int]" = []
for line, call in enumerate(sys.stdin, 1):
    method, _, arguments = call.strip().partition(" ")
    if method == "new":
        numbers = []
    elif method == "add":
        numbers += json.loads(arguments)
    elif not numbers:
        sys.exit(f"line {line}: there is no number yet")
    if len(numbers) > most or not all(lowest <= number <= 10**6 for number in numbers):
        sys.exit(f"line {line}: at most {most} numbers, each from {lowest} to a million")
