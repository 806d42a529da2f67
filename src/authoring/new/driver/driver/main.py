"""Starts every hand-in: it reads the case, uses the student's code, and prints what is to be compared."""

import sys

from shapes import Box

boxes = [Box(*map(int, line.split())) for line in sys.stdin]
for box in sorted(boxes):
    print(box)
