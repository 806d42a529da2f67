from collections import Counter


class DiamondGame:
    def maximumDiamond(self, diamondsBoard):
        left, empty = set(), set()
        for i, row in enumerate(diamondsBoard):
            for j, ch in enumerate(row):
                (left if ch == "*" else empty).add((i, j))

        # Every group adds its size to each empty cell that it touches, once.
        score = Counter()
        answer = 0
        while left:
            stack, size, touched = [left.pop()], 0, set()
            while stack:
                i, j = stack.pop()
                size += 1
                for near in [(i + 1, j), (i - 1, j), (i, j + 1), (i, j - 1)]:
                    if near in left:
                        left.remove(near)
                        stack.append(near)
                    elif near in empty:
                        touched.add(near)
            answer = max(answer, size)
            for cell in touched:
                score[cell] += size
        return max([answer, *score.values()])
