// The driver that a TA would write for boardgame alone.
#define main students_main
#include "BoardGame.cpp"
#undef main

#include <cstdio>
#include <cstring>

static std::vector<int> numbers() {
    std::vector<int> all;
    char separator;
    for (int number; std::scanf(" %c", &separator) == 1 && separator != ']' && std::scanf("%d", &number) == 1;) all.push_back(number);
    return all;
}

int main() {
    BoardGame *game = nullptr;
    char method[32], stone;
    for (int x, y; std::scanf("%31s", method) == 1;) {
        if (!std::strcmp(method, "putStone")) {
            std::vector<int> xs = numbers(), ys = numbers();
            if (std::scanf(" \"%c\"", &stone) == 1) game->putStone(xs, ys, stone);
        } else if (!std::strcmp(method, "countConnectedRegions")) {
            std::printf("%d\n", game->countConnectedRegions());
        } else if (std::scanf("%d %d", &x, &y) == 2 && !std::strcmp(method, "new")) {
            game = new BoardGame(x, y);
        } else {
            std::puts(game->surrounded(x, y) ? "true" : "false");
        }
    }
}
