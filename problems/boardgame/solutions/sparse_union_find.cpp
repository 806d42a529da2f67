// A union-find over the stones alone that counts each group's open sides.

#include <cstddef>
#include <map>
#include <utility>
#include <vector>

class BoardGame {
public:
    // The size is not needed: a side on the border just stays open for ever.
    BoardGame(int, int) {}

    void putStone(const std::vector<int>& x, const std::vector<int>& y, char stoneType) {
        for (std::size_t i = 0; i < x.size(); i++) put(x[i], y[i], stoneType);
    }

    bool surrounded(int x, int y) { return root(&stones.at({x, y}))->openSides == 0; }

    char getStoneType(int x, int y) { return stones.at({x, y}).type; }

    int countConnectedRegions() { return regions; }

private:
    using Cell = std::pair<int, int>;

    struct Stone {
        char type;
        Stone* parent;
        int openSides;
    };

    std::map<Cell, Stone> stones;
    int regions = 0;

    void put(int x, int y, char type) {
        Stone* stone = &stones[{x, y}];
        *stone = {type, stone, 4};
        regions++;
        for (Cell cell : {Cell{x - 1, y}, Cell{x + 1, y}, Cell{x, y - 1}, Cell{x, y + 1}}) {
            auto neighbour = stones.find(cell);
            if (neighbour == stones.end()) continue;
            Stone* mine = root(stone);
            Stone* theirs = root(&neighbour->second);
            mine->openSides--;
            theirs->openSides--;
            if (theirs->type == type && mine != theirs) {
                mine->parent = theirs;
                theirs->openSides += mine->openSides;
                regions--;
            }
        }
    }

    static Stone* root(Stone* stone) {
        while (stone->parent != stone) {
            stone->parent = stone->parent->parent;
            stone = stone->parent;
        }
        return stone;
    }
};
