"""`limit.py CASE...` prints the seconds that boardgame's calls take once they have been read, then their answers."""

import gc
import json
import sys
import time

from BoardGame import BoardGame

calls = []
for path in sys.argv[1:]:
    with open(path) as case:
        calls += [(method, [json.loads(word) for word in words]) for method, *words in map(str.split, case)]
gc.freeze()
answers, games = [], []
started = time.perf_counter()
for method, arguments in calls:
    if method == "new":
        game = BoardGame(*arguments)
        # As in a process for each case, the old boards are neither freed nor searched for garbage.
        games.append(game)
        gc.freeze()
    else:
        answers.append(getattr(game, method)(*arguments))
print(time.perf_counter() - started)
print("\n".join(json.dumps(answer) for answer in answers if answer is not None))
