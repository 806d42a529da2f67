// `limit CASE...` prints the seconds that boardgame's calls take once they have been read, then their answers.
#define main students_main
#include "BoardGame.cpp"
#undef main

#include <chrono>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>

struct Call {
    char method, stone;
    std::vector<int> x, y;
    int answer;
};

static std::vector<int> integers_in(const std::string &word) {
    std::vector<int> all;
    std::istringstream text(word.substr(word[0] == '['));
    for (int number; text >> number; text.ignore()) all.push_back(number);
    return all;
}

int main(int count, char **paths) {
    std::vector<Call> calls;
    for (int path = 1; path < count; path++) {
        std::ifstream file(paths[path]);
        for (std::string line; std::getline(file, line);) {
            std::string method, x, y, stone = "  ";
            std::istringstream(line) >> method >> x >> y >> stone;
            calls.push_back({method[0], stone[1], integers_in(x), integers_in(y), 0});
        }
    }
    BoardGame *game = nullptr;
    auto started = std::chrono::steady_clock::now();
    for (Call &call : calls) {
        if (call.method == 'n') game = new BoardGame(call.x[0], call.y[0]);
        if (call.method == 'p') game->putStone(std::move(call.x), std::move(call.y), call.stone);
        if (call.method == 's') call.answer = game->surrounded(call.x[0], call.y[0]);
        if (call.method == 'c') call.answer = game->countConnectedRegions();
    }
    std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count() << "\n";
    for (const Call &call : calls) {
        if (call.method == 's') std::cout << (call.answer ? "true\n" : "false\n");
        if (call.method == 'c') std::cout << call.answer << "\n";
    }
}
