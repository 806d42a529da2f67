# Mistake: every call of surrounded flood-fills the group afresh. Right, but too slow
# when one huge group is asked about again and again.

STEPS = ((-1, 0), (1, 0), (0, -1), (0, 1))


class Stone:
    def __init__(self, kind):
        self.kind = kind
        self.parent = self


def root(stone):
    while stone.parent is not stone:
        stone.parent = stone.parent.parent
        stone = stone.parent
    return stone


class BoardGame:
    def __init__(self, h, w):
        self.h, self.w = h, w
        self.stones = {}
        self.regions = 0

    def putStone(self, x, y, stoneType):
        for i in range(len(x)):
            self.put(x[i], y[i], stoneType)

    def surrounded(self, x, y):
        kind = self.getStoneType(x, y)
        seen = {(x, y)}
        pending = [(x, y)]
        while pending:
            row, column = pending.pop()
            for dx, dy in STEPS:
                cell = (row + dx, column + dy)
                neighbour = self.at(*cell)
                if neighbour is None:
                    return False
                if neighbour.kind == kind and cell not in seen:
                    seen.add(cell)
                    pending.append(cell)
        return True

    def getStoneType(self, x, y):
        return self.stones[self.key(x, y)].kind

    def countConnectedRegions(self):
        return self.regions

    def put(self, x, y, kind):
        stone = self.stones[self.key(x, y)] = Stone(kind)
        self.regions += 1
        for dx, dy in STEPS:
            self.touch(stone, self.at(x + dx, y + dy))

    def touch(self, stone, neighbour):
        if neighbour is None:
            return
        mine, theirs = root(stone), root(neighbour)
        if neighbour.kind == stone.kind and mine is not theirs:
            mine.parent = theirs
            self.regions -= 1

    def key(self, x, y):
        return x * self.w + y

    def on_board(self, x, y):
        return 0 <= x < self.h and 0 <= y < self.w

    def at(self, x, y):
        return self.stones.get(self.key(x, y)) if self.on_board(x, y) else None
