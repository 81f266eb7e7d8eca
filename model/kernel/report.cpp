#include "kernel/report.h"

#include <algorithm>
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

void Report::backlog(const char* name, std::int64_t held, std::uint64_t entered) {
  add({name, static_cast<double>(held), static_cast<double>(entered)}, 1);
}

void Report::add(const Backlog& backlog, int sign) {
  auto sum = std::find_if(backlogs_.begin(), backlogs_.end(), [&](const Backlog& other) {
    return std::string_view(other.name) == backlog.name;
  });
  if (sum == backlogs_.end()) sum = backlogs_.insert(sum, {backlog.name, 0, 0});
  sum->held += sign * backlog.held;
  sum->entered += sign * backlog.entered;
}

void Report::append(const Report& other) {
  entries_.insert(entries_.end(), other.entries_.begin(), other.entries_.end());
  for (const Backlog& backlog : other.backlogs_) add(backlog, 1);
}

Report& Report::add(const Report& other, int sign) {
  if (entries_.empty()) return *this = other;
  now_ += sign * other.now_;
  stalls_due_ += sign * other.stalls_due_;
  for (std::size_t index = 0; index < other.size(); ++index) {
    entries_[index].value += sign * other.entries_[index].value;
  }
  for (const Backlog& backlog : other.backlogs_) add(backlog, sign);
  return *this;
}

std::vector<Statistic> Report::statistics() const {
  std::vector<Statistic> statistics;
  std::vector<double> divisors;
  std::unordered_map<std::string_view, std::size_t> places;
  for (const Entry& entry : entries_) {
    const auto [place, first] = places.try_emplace(entry.name, statistics.size());
    if (first) {
      statistics.push_back({entry.name, entry.unit, entry.meaning, 0});
      divisors.push_back(0);
    }
    // Work that is booked far ahead can make a short period's integral negative.
    if (entry.averaged && (now_ == 0 || entry.value <= 0)) continue;
    statistics[place->second].value += entry.value;
    if (entry.averaged) divisors[place->second] += static_cast<double>(now_);
  }
  for (std::size_t index = 0; index < statistics.size(); ++index) {
    if (divisors[index] == 0) continue;
    Statistic& average = statistics[index];
    average.value /= divisors[index];
    // Work that is booked ahead blurs a period's ends: see Resource::busy().
    if (average.unit == "ratio") average.value = std::min(average.value, 1.0);
  }
  return statistics;
}

std::vector<Statistic> Report::each_average() const {
  std::vector<Statistic> averages;
  for (const Entry& entry : entries_) {
    if (!entry.averaged) continue;
    const double value = entry.value > 0 ? entry.value / static_cast<double>(now_) : 0;
    const bool share = std::string_view(entry.unit) == "ratio";
    averages.push_back(
        {entry.name, entry.unit, entry.meaning, share ? std::min(value, 1.0) : value});
  }
  return averages;
}

}  // namespace xpsim
