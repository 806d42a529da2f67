"""validator [TIER] reads an input, and exits with 0 only if it is valid."""

import json
import sys


def require(condition: object, rule: str) -> None:
    if not condition:
        sys.exit(rule)


is_first_tier = sys.argv[1:] == ["1"]
first, *calls = [line.strip().partition(" ") for line in sys.stdin]
names = json.loads(first[2])
require(1 <= len(set(names)) == len(names) <= 5 and all(names), "there are 1 to 5 names, all different, none empty")
times: "list[int]" = []
for method, _, arguments in calls:
    require(method != "new", "there is only one log")
    if method == "add":
        new_times, rows = map(json.loads, arguments.split(" "))
        times += new_times
        require(len(rows) == len(new_times), "each time has a row")
        require(all(len(row) == len(names) for row in rows), "each row has a reading for each sensor")
        readings = [float(reading) for row in rows for reading in row]
        require(all(-50 <= reading <= 50 for reading in readings), "readings are from -50 to 50")
        require(not is_first_tier or all(reading > 0 for reading in readings), "tier 1 is above 0")
    else:
        require(times, "no question comes before the first row")
        require(not arguments or json.loads(arguments) in names, "a question names a sensor")
require(times == sorted(set(times)) and all(0 <= time <= 2**62 for time in times), "times grow from 0 to 2^62")
require(len(times) <= (10 if is_first_tier else 100), "there are too many rows")
