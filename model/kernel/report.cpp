#include "kernel/report.h"

#include <string_view>
#include <unordered_map>
#include <utility>

namespace xpsim {

void Report::total(std::string name, const char* unit, const char* meaning, std::uint64_t count) {
  entries_.push_back({std::move(name), unit, meaning, static_cast<double>(count), false});
}

void Report::average(std::string name, const char* unit, const char* meaning, Time integral) {
  entries_.push_back({std::move(name), unit, meaning, static_cast<double>(integral), true});
}

void Report::repeat_from(std::size_t first, const char* prefix) {
  for (const std::size_t end = size(); first < end; ++first) {
    Entry copy = entries_[first];
    copy.name.insert(0, prefix);
    entries_.push_back(std::move(copy));
  }
}

std::vector<Statistic> Report::since(const Report& earlier) const {
  std::vector<Statistic> statistics;
  std::vector<double> divisors;
  std::unordered_map<std::string_view, std::size_t> places;
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    const Entry& entry = entries_[index];
    const auto [place, first] = places.try_emplace(entry.name, statistics.size());
    if (first) {
      statistics.push_back({entry.name, entry.unit, entry.meaning, 0});
      divisors.push_back(0);
    }
    const double before = earlier.entries_.empty() ? 0 : earlier.entries_[index].value;
    const double change = entry.value - before;
    if (entry.averaged && now_ == earlier.now_) continue;
    statistics[place->second].value += change;
    if (entry.averaged && change > 0) {
      divisors[place->second] += static_cast<double>(now_ - earlier.now_);
    }
  }
  for (std::size_t index = 0; index < statistics.size(); ++index) {
    if (divisors[index] > 0) statistics[index].value /= divisors[index];
  }
  return statistics;
}

}  // namespace xpsim
