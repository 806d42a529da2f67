#include <algorithm>
#include <map>
#include <numeric>
#include <string>
#include <vector>

class SensorLog {
    std::vector<std::string> names;
    std::vector<long long> times;
    std::map<std::string, std::vector<double>> readings;

public:
    SensorLog(const std::vector<std::string> &names) : names(names) {}

    void add(const std::vector<long long> &newTimes, const std::vector<std::vector<double>> &rows) {
        times.insert(times.end(), newTimes.begin(), newTimes.end());
        for (const auto &row : rows) {
            for (size_t j = 0; j < row.size(); j++) readings[names[j]].push_back(row[j]);
        }
    }

    // Summed backwards, so the last digits differ from the reference's.
    double mean(const std::string &name) {
        return std::accumulate(readings[name].rbegin(), readings[name].rend(), 0.0) / times.size();
    }

    long long peakTime(const std::string &name) {
        const auto &own = readings[name];
        return times[std::max_element(own.begin(), own.end()) - own.begin()];
    }

    std::vector<std::vector<double>> ranges() {
        std::vector<std::vector<double>> all;
        for (const auto &name : names) {
            auto [lowest, peak] = std::minmax_element(readings[name].begin(), readings[name].end());
            all.push_back({*lowest, *peak});
        }
        return all;
    }

    std::string highest() {
        auto isLower = [&](const auto &a, const auto &b) { return readings[a].back() < readings[b].back(); };
        return *std::max_element(names.begin(), names.end(), isLower);
    }
};
