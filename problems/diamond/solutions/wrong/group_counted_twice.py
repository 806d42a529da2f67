# Mistake: a group that touches the empty cell from several sides is added once for
# each.

STEPS = ((-1, 0), (1, 0), (0, -1), (0, 1))


class DiamondGame:
    def maximumDiamond(self, diamondsBoard):
        rows, columns = len(diamondsBoard), len(diamondsBoard[0])
        cells = [(row, column) for row in range(rows) for column in range(columns)]
        diamonds = {(r, c) for r, c in cells if diamondsBoard[r][c] == "*"}

        def diamonds_beside(cell):
            around = [(cell[0] + down, cell[1] + right) for down, right in STEPS]
            return [other for other in around if other in diamonds]

        group_of, sizes = {}, {}
        for start in cells:
            if start in diamonds and start not in group_of:
                group = group_of[start] = len(sizes)
                members = [start]
                for cell in members:
                    for other in diamonds_beside(cell):
                        if other not in group_of:
                            group_of[other] = group
                            members.append(other)
                sizes[group] = len(members)

        best = max(sizes.values(), default=0)
        for cell in cells:
            if cell not in diamonds:
                groups = [group_of[other] for other in diamonds_beside(cell)]
                best = max(best, sum(sizes[group] for group in groups))
        return best
