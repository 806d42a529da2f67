class Group:
    def __init__(self, color, cell):
        self.color = color
        self.cells = [cell]
        # Cells off the board go in here too. Nobody can ever fill them.
        self.liberties = set()


class BoardGame:
    def __init__(self, h, w):
        self.group_at = {}
        self.count = 0

    def putStone(self, x, y, stoneType):
        for i, row in enumerate(x):
            self.place(row, y[i], stoneType)

    def place(self, x, y, color):
        self.group_at[x, y] = Group(color, (x, y))
        self.count += 1
        for near in [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]:
            mine, other = self.group_at[x, y], self.group_at.get(near)
            if other is None:
                mine.liberties.add(near)
                continue
            other.liberties.discard((x, y))
            if other.color == color and other is not mine:
                self.merge(mine, other)

    def merge(self, a, b):
        # Always move the smaller group, or long chains take forever.
        if len(a.cells) < len(b.cells):
            a, b = b, a
        for cell in b.cells:
            self.group_at[cell] = a
        a.cells += b.cells
        a.liberties |= b.liberties
        self.count -= 1

    def surrounded(self, x, y):
        return not self.group_at[x, y].liberties

    def getStoneType(self, x, y):
        return self.group_at[x, y].color

    def countConnectedRegions(self):
        return self.count


if __name__ == "__main__":
    game = BoardGame(3, 3)
    game.putStone([1], [1], "O")
    game.putStone([0, 1, 1, 2], [1, 0, 2, 1], "X")
    print(game.surrounded(1, 1), game.countConnectedRegions())
