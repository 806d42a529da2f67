# Mistake: only the flat index is checked, so a row's end touches the next row's start.

STEPS = ((-1, 0), (1, 0), (0, -1), (0, 1))


class Stone:
    def __init__(self, kind):
        self.kind = kind
        self.parent = self
        self.open_sides = 4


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
        return root(self.stones[self.key(x, y)]).open_sides == 0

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
        mine.open_sides -= 1
        theirs.open_sides -= 1
        if neighbour.kind == stone.kind and mine is not theirs:
            mine.parent = theirs
            theirs.open_sides += mine.open_sides
            self.regions -= 1

    def key(self, x, y):
        return x * self.w + y

    def on_board(self, x, y):
        return 0 <= self.key(x, y) < self.h * self.w

    def at(self, x, y):
        return self.stones.get(self.key(x, y)) if self.on_board(x, y) else None
