"""validator [TIER] reads an input, and exits with 0 only if it is valid."""

import json
import sys

for line, call in enumerate(sys.stdin, 1):
    numbers = json.loads(call.partition(" ")[2])
    if numbers is None or None in numbers or len(numbers) > 100:
        sys.exit(f"line {line}: at most 100 numbers, and no null")
