"""generator SEED ROWS LOW HIGH prints one input."""

import json
import random
import sys

seed, left, low, high = map(int, sys.argv[1:])
draw = random.Random(seed)
names = draw.sample(["attic", "cellar", "café", "north wall", "roof"], draw.randint(2, 5))
print("new", json.dumps(names))
# No double holds such a time exactly.
time = 2**60
while left > 0:
    count = draw.randint(1, min(left, 5))
    left -= count
    times = [time := time + draw.randint(1, 99) for _ in range(count)]
    rows = [[draw.randint(low * 10, high * 10) / 10 for _ in names] for _ in times]
    print("add", json.dumps(times), json.dumps(rows))
    print("mean", json.dumps(draw.choice(names)))
    print("peakTime", json.dumps(draw.choice(names)))
    print("highest")
print("ranges")
