"""generator SEED COUNT LOW HIGH prints one input: a call a line, with its arguments in JSON."""

import json
import random
import sys

seed, left, low, high = map(int, sys.argv[1:])
draw = random.Random(seed)
while left > 0:
    numbers = [draw.randint(low, high) for _ in range(draw.randint(1, min(left, 5)))]
    left -= len(numbers)
    print("add", json.dumps(numbers))
    print("largest")
