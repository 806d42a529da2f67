"""validator [TIER] reads an input, and exits with 0 only if it is valid."""

import sys

most, lowest = (10, 1) if sys.argv[1:] == ["1"] else (1000, -(10**6))
count, *numbers = map(int, sys.stdin.read().split())
if not 1 <= count == len(numbers) <= most:
    sys.exit(f"the count must be that of the numbers, from 1 to {most}")
if not all(lowest <= number <= 10**6 for number in numbers):
    sys.exit(f"each number must be from {lowest} to a million")
