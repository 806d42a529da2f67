from collections import deque


class BoardGame:
    def __init__(self, h, w):
        self.board = {}

    def putStone(self, x, y, stoneType):
        for i in range(len(x)):
            self.board[x[i], y[i]] = stoneType

    def explore(self, start):
        """Yields everything in or next to the group, nearest first."""
        seen = {start}
        queue = deque([start])
        while queue:
            cell = queue.popleft()
            yield cell
            if self.board.get(cell) == self.board[start]:
                r, c = cell
                for near in [(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)]:
                    if near not in seen:
                        seen.add(near)
                        queue.append(near)

    def surrounded(self, x, y):
        return all(cell in self.board for cell in self.explore((x, y)))

    def getStoneType(self, x, y):
        return self.board[x, y]

    def countConnectedRegions(self):
        done = set()
        count = 0
        for start, color in self.board.items():
            if start not in done:
                count += 1
                done.update(
                    c for c in self.explore(start) if self.board.get(c) == color
                )
        return count
