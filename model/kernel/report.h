// Parts count in plain fields that only grow. A Report is a snapshot of them with names and units,
// and the statistics of a period are the difference of two snapshots.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "xpsim.h"

namespace xpsim {

/// How many entries of a queue are in use, and the integral of that over time.
class Level {
 public:
  void raise(Time now) {
    ++value_;
    area_ -= now;
  }
  void lower(Time now) {
    --value_;
    area_ += now;
  }
  [[nodiscard]] int value() const { return value_; }
  [[nodiscard]] Time integral(Time now) const { return static_cast<Time>(area_ + value_ * now); }

 private:
  int value_ = 0;
  std::uint64_t area_ = 0;  // Wraps while entries are in use.
};

class Report {
 public:
  explicit Report(Time now = 0) : now_(now) {}
  [[nodiscard]] Time now() const { return now_; }

  /// A count. Parts that report the same name are summed.
  void total(std::string name, const char* unit, const char* meaning, std::uint64_t count);

  /// An integral over time, shown as its average over the period and over the parts that report the
  /// same name and were in use.
  void average(std::string name, const char* unit, const char* meaning, Time integral);

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  /// Reports the entries from that one on a second time, with a prefix to their names.
  void repeat_from(std::size_t first, const char* prefix);

  /// `earlier` is a report of the same parts, or an empty one for time zero.
  [[nodiscard]] std::vector<Statistic> since(const Report& earlier) const;

 private:
  struct Entry {
    std::string name;
    const char* unit;
    const char* meaning;
    double value;
    bool averaged;
  };

  Time now_;
  std::vector<Entry> entries_;
};

}  // namespace xpsim
