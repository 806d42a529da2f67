class DiamondGame:
    def maximumDiamond(self, diamondsBoard):
        n, m = len(diamondsBoard), len(diamondsBoard[0])
        name = {}
        size = {}

        def visit(i, j, group):
            if i < 0 or i >= n or j < 0 or j >= m:
                return
            if diamondsBoard[i][j] != "*" or (i, j) in name:
                return
            name[i, j] = group
            size[group] = size.get(group, 0) + 1
            visit(i - 1, j, group)
            visit(i + 1, j, group)
            visit(i, j - 1, group)
            visit(i, j + 1, group)

        for i in range(n):
            for j in range(m):
                # name each group after its first cell: row 2, column 3 is 23
                visit(i, j, i * 10 + j)

        best = 0
        for i in range(n):
            for j in range(m):
                cells = [(i, j), (i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)]
                groups = {name[cell] for cell in cells if cell in name}
                best = max(best, sum(size[group] for group in groups))
        return best
