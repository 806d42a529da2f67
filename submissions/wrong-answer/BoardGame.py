class BoardGame:
    def __init__(self, h, w):
        self.color = {}
        self.parent = {}
        self.free = {}
        self.regions = 0

    def find(self, p):
        while self.parent[p] != p:
            self.parent[p] = self.parent[self.parent[p]]
            p = self.parent[p]
        return p

    def putStone(self, x, y, stoneType):
        for i in range(len(x)):
            r, c = p = (x[i], y[i])
            self.color[p] = stoneType
            self.parent[p] = p
            self.free[p] = 4
            self.regions += 1
            for q in [(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)]:
                if q not in self.color:
                    continue
                a, b = self.find(p), self.find(q)
                if self.color[q] != stoneType:
                    self.free[a] -= 1
                    self.free[b] -= 1
                elif a != b:
                    # both groups lose the side where they meet
                    self.parent[a] = b
                    self.free[b] += self.free[a] - 2
                    self.regions -= 1

    def surrounded(self, x, y):
        return self.free[self.find((x, y))] == 0

    def getStoneType(self, x, y):
        return self.color[x, y]

    def countConnectedRegions(self):
        return self.regions
