"""Labels each group once, then adds up the distinct groups round each empty cell."""

from __future__ import annotations


def neighbours(cell: tuple[int, int]) -> list[tuple[int, int]]:
    row, column = cell
    return [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]


class DiamondGame:
    def maximumDiamond(self, diamondsBoard: list[str]) -> int:
        symbols = {
            (row, column): symbol
            for row, text in enumerate(diamondsBoard)
            for column, symbol in enumerate(text)
        }
        group_of: dict[tuple[int, int], int] = {}
        sizes: list[int] = []
        for start, symbol in symbols.items():
            if symbol == "*" and start not in group_of:
                group_of[start] = len(sizes)
                members = [start]
                for cell in members:
                    for other in neighbours(cell):
                        if symbols.get(other) == "*" and other not in group_of:
                            group_of[other] = len(sizes)
                            members.append(other)
                sizes.append(len(members))

        best = max(sizes, default=0)
        for cell in symbols.keys() - group_of.keys():
            groups = {group_of[near] for near in neighbours(cell) if near in group_of}
            best = max(best, sum(sizes[group] for group in groups))
        return best
