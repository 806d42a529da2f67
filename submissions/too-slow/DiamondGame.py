class DiamondGame:
    def maximumDiamond(self, diamondsBoard):
        n, m = len(diamondsBoard), len(diamondsBoard[0])
        # each diamond points at the list of all diamonds in its group
        group = {}
        for i in range(n):
            for j in range(m):
                if diamondsBoard[i][j] != "*":
                    continue
                group[i, j] = [(i, j)]
                for before in [(i - 1, j), (i, j - 1)]:
                    if before in group and group[before] is not group[i, j]:
                        mine, theirs = group[i, j], group[before]
                        theirs.extend(mine)
                        for cell in mine:
                            group[cell] = theirs

        best = 0
        for i in range(n):
            for j in range(m):
                sizes = {}
                for cell in [(i, j), (i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)]:
                    if cell in group:
                        sizes[group[cell][0]] = len(group[cell])
                best = max(best, sum(sizes.values()))
        return best
