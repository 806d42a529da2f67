"""interactor INPUT ANSWER FEEDBACK_DIR/ talks to the program, and exits with 42 if that is right, or else with 43."""

import sys
from pathlib import Path


def reject(words: str) -> None:
    Path(sys.argv[3], "teammessage.txt").write_text(words)
    sys.exit(43)


secret = int(Path(sys.argv[1]).read_text())
for _ in range(10):
    # The program may print anything, or end early.
    word = sys.stdin.buffer.readline(100).strip()
    if not word.isdigit():
        reject("a guess was expected")
    print("higher" if int(word) < secret else "lower" if int(word) > secret else "correct", flush=True)
    if int(word) == secret:
        sys.exit(42)
reject("ten guesses did not find the number")
