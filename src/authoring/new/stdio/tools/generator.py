"""generator SEED COUNT LOW HIGH prints one input."""

import random
import sys

seed, count, low, high = map(int, sys.argv[1:])
draw = random.Random(seed)
print(count)
print(*(draw.randint(low, high) for _ in range(count)))
