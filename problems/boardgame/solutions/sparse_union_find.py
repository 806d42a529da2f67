"""A union-find in plain Python, keyed by cell, that counts each group's open sides."""

from __future__ import annotations


class BoardGame:
    def __init__(self, h: int, w: int) -> None:
        # The size is not needed: a side on the border just stays open for ever.
        self.types: dict[tuple[int, int], str] = {}
        self.parent: dict[tuple[int, int], tuple[int, int]] = {}
        self.open_sides: dict[tuple[int, int], int] = {}  # Holds the roots alone.

    def putStone(self, x: list[int], y: list[int], stoneType: str) -> None:
        for i in range(len(x)):
            self.put_one(x[i], y[i], stoneType)

    def surrounded(self, x: int, y: int) -> bool:
        return self.open_sides[self.root((x, y))] == 0

    def getStoneType(self, x: int, y: int) -> str:
        return self.types[x, y]

    def countConnectedRegions(self) -> int:
        return len(self.open_sides)

    def put_one(self, x: int, y: int, stone_type: str) -> None:
        mine = (x, y)
        self.types[mine] = stone_type
        self.parent[mine] = mine
        self.open_sides[mine] = 4
        for neighbour in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
            if neighbour not in self.types:
                continue
            theirs = self.root(neighbour)
            self.open_sides[mine] -= 1
            self.open_sides[theirs] -= 1
            if self.types[neighbour] == stone_type and mine != theirs:
                self.parent[mine] = theirs
                self.open_sides[theirs] += self.open_sides.pop(mine)
                mine = theirs

    def root(self, cell: tuple[int, int]) -> tuple[int, int]:
        parent = self.parent
        while parent[cell] != cell:
            parent[cell] = parent[parent[cell]]
            cell = parent[cell]
        return cell
