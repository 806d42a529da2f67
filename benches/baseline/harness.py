"""The driver that a TA would write for boardgame alone."""

import json
import sys

from BoardGame import BoardGame

answers = []
for line in sys.stdin:
    method, *words = line.split()
    arguments = [json.loads(word) for word in words]
    if method == "new":
        game = BoardGame(*arguments)
    elif method == "putStone":
        game.putStone(*arguments)
    else:
        answers.append(json.dumps(getattr(game, method)(*arguments)))
print("\n".join(answers))
