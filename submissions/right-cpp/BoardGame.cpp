#include <unordered_map>
#include <vector>
using namespace std;

class BoardGame {
    int height, width, regions = 0;
    unordered_map<int, int> id;
    vector<int> parent, freeSides;
    vector<char> color;

    int find(int a) { return parent[a] == a ? a : parent[a] = find(parent[a]); }

public:
    BoardGame(int h, int w) : height(h), width(w) {}

    void putStone(vector<int> x, vector<int> y, char stoneType) {
        const int dx[] = {1, -1, 0, 0}, dy[] = {0, 0, 1, -1};
        for (size_t i = 0; i < x.size(); i++) {
            // The new stone becomes the root of everything that it joins.
            int me = parent.size();
            id[x[i] * width + y[i]] = me;
            parent.push_back(me);
            freeSides.push_back(4);
            color.push_back(stoneType);
            regions++;
            for (int d = 0; d < 4; d++) {
                int nx = x[i] + dx[d], ny = y[i] + dy[d];
                if (nx < 0 || nx >= height || ny < 0 || ny >= width) continue;
                auto it = id.find(nx * width + ny);
                if (it == id.end()) continue;
                int other = find(it->second);
                freeSides[me]--;
                freeSides[other]--;
                if (other != me && color[other] == stoneType) {
                    parent[other] = me;
                    freeSides[me] += freeSides[other];
                    regions--;
                }
            }
        }
    }

    bool surrounded(int x, int y) { return freeSides[find(id[x * width + y])] == 0; }

    char getStoneType(int x, int y) { return color[id[x * width + y]]; }

    int countConnectedRegions() { return regions; }
};
