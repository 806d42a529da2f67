import sys
from pathlib import Path

source, target = map(Path, sys.argv[1:])
if not source.exists():
    print("no such file")
    sys.exit(1)
lines = sorted(source.read_text().splitlines())
target.write_text("".join(line + "\n" for line in lines))
print(len(lines))
