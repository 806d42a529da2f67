// Mistake: a record is filled in for every cell of the board. Right, but at 24 bytes a cell the
// largest board needs 2289 MiB.

#include <cstddef>
#include <vector>

class BoardGame {
public:
    BoardGame(int h, int w) : h(h), w(w), cells(h * w) {}

    void putStone(const std::vector<int>& x, const std::vector<int>& y, char stoneType) {
        for (std::size_t i = 0; i < x.size(); i++) {
            Cell* cell = &cells[x[i] * w + y[i]];
            cell->type = stoneType;
            cell->parent = cell;
            regions++;
            if (x[i] > 0) touch(cell, cell - w);
            if (x[i] < h - 1) touch(cell, cell + w);
            if (y[i] > 0) touch(cell, cell - 1);
            if (y[i] < w - 1) touch(cell, cell + 1);
        }
    }

    bool surrounded(int x, int y) { return root(&cells[x * w + y])->openSides == 0; }

    char getStoneType(int x, int y) { return cells[x * w + y].type; }

    int countConnectedRegions() { return regions; }

private:
    struct Cell {
        char type = '.';
        Cell* parent = nullptr;
        int openSides = 4;
    };

    int h, w;
    std::vector<Cell> cells;
    int regions = 0;

    void touch(Cell* cell, Cell* neighbour) {
        if (neighbour->type == '.') return;
        Cell* mine = root(cell);
        Cell* theirs = root(neighbour);
        mine->openSides--;
        theirs->openSides--;
        if (neighbour->type == cell->type && mine != theirs) {
            mine->parent = theirs;
            theirs->openSides += mine->openSides;
            regions--;
        }
    }

    static Cell* root(Cell* cell) {
        while (cell->parent != cell) {
            cell->parent = cell->parent->parent;
            cell = cell->parent;
        }
        return cell;
    }
};
