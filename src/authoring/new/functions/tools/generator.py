"""generator SEED COUNT prints one input: a call a line, with its arguments in JSON."""

import random
import sys

seed, count = map(int, sys.argv[1:])
draw = random.Random(seed)
for function in ["largest", "sortAll"]:
    for highest in [100, -1]:
        print(function, [draw.randint(-100, highest) for _ in range(count)])
