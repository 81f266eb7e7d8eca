#include "kernel/report.h"

#include <algorithm>
#include <iterator>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace xpsim {

void Report::total(std::string name, const char* unit, const char* meaning, std::uint64_t count) {
  entries_.push_back({std::move(name), unit, meaning, static_cast<double>(count), Kind::kTotal});
}

void Report::average(std::string name, const char* unit, const char* meaning, Time integral) {
  entries_.push_back(
      {std::move(name), unit, meaning, static_cast<double>(integral), Kind::kAverage});
}

void Report::energy(const std::string& part, const char* meaning, double nanojoules) {
  entries_.push_back({part + ".energy_nj", "nJ", meaning, nanojoules, Kind::kTotal});
}

void Report::idle_power(const std::string& part, const char* meaning, double watts) {
  entries_.push_back({part + ".idle.energy_nj", "nJ", meaning, use_, Kind::kPower, watts});
}

void Report::buffer(const std::string& part, const char* meaning, std::uint64_t bytes) {
  entries_.push_back(
      {part + ".buffer_bytes", "B", meaning, use_, Kind::kSize, static_cast<double>(bytes)});
}

void Report::wear(std::string part, Wearing wearing) {
  wearings_.emplace_back(std::move(part), std::move(wearing));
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

void Report::append(Report other) {
  std::move(other.entries_.begin(), other.entries_.end(), std::back_inserter(entries_));
  wearings_.insert(wearings_.end(), other.wearings_.begin(), other.wearings_.end());
  for (const Backlog& backlog : other.backlogs_) add(backlog, 1);
}

Report& Report::add(const Report& other, int sign) {
  if (entries_.empty()) return *this = other;
  now_ += sign * other.now_;
  stalls_due_ += sign * other.stalls_due_;
  for (std::size_t index = 0; index < other.size(); ++index) {
    entries_[index].value += sign * other.entries_[index].value;
  }
  for (std::size_t index = 0; index < other.wearings_.size(); ++index) {
    wearings_[index].second.add(other.wearings_[index].second, sign);
  }
  for (const Backlog& backlog : other.backlogs_) add(backlog, sign);
  return *this;
}

double Report::share_of(const Entry& entry) const {
  if (entry.kind == Kind::kTotal || entry.kind == Kind::kAverage) return entry.value;
  if (entry.value <= 0) return 0;
  if (entry.kind == Kind::kSize) return entry.amount;
  return entry.amount * static_cast<double>(now_) / kNanosecond;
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
    const bool averaged = entry.kind == Kind::kAverage;
    if (averaged && (now_ == 0 || entry.value <= 0)) continue;
    statistics[place->second].value += share_of(entry);
    if (averaged) divisors[place->second] += static_cast<double>(now_);
  }
  for (std::size_t index = 0; index < statistics.size(); ++index) {
    if (divisors[index] == 0) continue;
    Statistic& average = statistics[index];
    average.value /= divisors[index];
    // Work that is booked ahead blurs a period's ends: see Resource::busy().
    if (average.unit == "ratio") average.value = std::min(average.value, 1.0);
  }
  add_lifetimes(statistics);
  return statistics;
}

void Report::add_lifetimes(std::vector<Statistic>& statistics) const {
  std::vector<std::pair<std::string, const Wearing*>> worst;
  for (const auto& each : wearings_) {
    const auto known = std::find_if(worst.begin(), worst.end(),
                                    [&](const auto& other) { return other.first == each.first; });
    if (known == worst.end()) {
      worst.emplace_back(each.first, &each.second);
    } else if (each.second.mean > 0 &&
               (known->second->mean <= 0 || each.second.years(now_) < known->second->years(now_))) {
      known->second = &each.second;
    }
  }
  for (const auto& [part, wearing] : worst) {
    const auto [address, wear] = wearing->hottest();
    statistics.push_back({part + ".lifetime_years", "years",
                          "Time until it wears out at this rate; 0 if it is not written",
                          wearing->years(now_)});
    statistics.push_back(
        {part + ".hot_block", "address", "Its most written block", static_cast<double>(address)});
    statistics.push_back({part + ".hot_block_years", "years",
                          "That block's life without wear levelling; 0 if no block stands out",
                          Wearing::years_at(wear, now_)});
  }
}

std::vector<Statistic> Report::each_average() const {
  std::vector<Statistic> averages;
  for (const Entry& entry : entries_) {
    if (entry.kind != Kind::kAverage) continue;
    const double value = entry.value > 0 ? entry.value / static_cast<double>(now_) : 0;
    const bool share = std::string_view(entry.unit) == "ratio";
    averages.push_back(
        {entry.name, entry.unit, entry.meaning, share ? std::min(value, 1.0) : value});
  }
  return averages;
}

}  // namespace xpsim
