# Mistake: the branches for first, last and middle lines forget that a board of one row
# or one column has no second line.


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


def lines_beside(line, lines):
    if line == 0:
        return [1]
    if line == lines - 1:
        return [line - 1]
    return [line - 1, line + 1]


class BoardGame:
    def __init__(self, h, w):
        self.h, self.w = h, w
        self.rows = [{} for _ in range(h)]
        self.columns = [{} for _ in range(w)]
        self.regions = 0

    def putStone(self, x, y, stoneType):
        for i in range(len(x)):
            self.put(x[i], y[i], stoneType)

    def surrounded(self, x, y):
        return root(self.rows[x][y]).open_sides == 0

    def getStoneType(self, x, y):
        return self.rows[x][y].kind

    def countConnectedRegions(self):
        return self.regions

    def put(self, x, y, kind):
        stone = self.rows[x][y] = self.columns[y][x] = Stone(kind)
        self.regions += 1
        for row in lines_beside(x, self.h):
            self.touch(stone, self.rows[row].get(y))
        for column in lines_beside(y, self.w):
            self.touch(stone, self.columns[column].get(x))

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
