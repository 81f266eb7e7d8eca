// Parts count in plain fields that only grow. A Report is a snapshot of them with names and units,
// and the report of a period is the difference of two snapshots.
#pragma once

#include <algorithm>
#include <cmath>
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
  /// What a queue or buffer holds, and how much has ever entered it. While it keeps part of what
  /// enters, it is still filling, and the run seems faster than it can stay.
  struct Backlog {
    const char* name;
    double held;
    double entered;
  };

  explicit Report(Time now = 0) : now_(now) {}
  [[nodiscard]] Time now() const { return now_; }

  /// A count. Parts that report the same name are summed.
  void total(std::string name, const char* unit, const char* meaning, std::uint64_t count);

  /// An integral over time, shown as its average over the period and over the parts that report the
  /// same name and were in use.
  void average(std::string name, const char* unit, const char* meaning, Time integral);

  /// Parts that report the same name are summed. It is for the sampler, and no statistic.
  void backlog(const char* name, std::int64_t held, std::uint64_t entered);
  [[nodiscard]] const std::vector<Backlog>& backlogs() const { return backlogs_; }

  /// Stalls that are so rare that a sample may meet none: how many were due, and their length.
  void rare_stalls(double due, Time length) {
    stalls_due_ += due;
    longest_stall_ = std::max(longest_stall_, length);
  }
  /// The standard deviation of the time that those take, as far as the scatter cannot show it.
  [[nodiscard]] double stall_luck() const {
    return std::sqrt(std::clamp(stalls_due_, 0.0, 1.0)) * static_cast<double>(longest_stall_);
  }

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  /// Reports the entries from that one on a second time, with a prefix to their names.
  void repeat_from(std::size_t first, const char* prefix);

  /// Takes in the report of other parts at the same time.
  void append(const Report& other);
  /// Both are reports of the same parts, or one of them is empty.
  Report& operator+=(const Report& other) { return add(other, 1); }
  [[nodiscard]] Report since(const Report& earlier) const { return Report(*this).add(earlier, -1); }

  /// Of the time from zero to now().
  [[nodiscard]] std::vector<Statistic> statistics() const;
  /// The same for the averages alone, with one for each part that reports a name.
  [[nodiscard]] std::vector<Statistic> each_average() const;

 private:
  struct Entry {
    std::string name;
    const char* unit;
    const char* meaning;
    double value;
    bool averaged;
  };

  Report& add(const Report& other, int sign);
  void add(const Backlog& backlog, int sign);

  Time now_;
  std::vector<Entry> entries_;
  std::vector<Backlog> backlogs_;
  double stalls_due_ = 0;
  Time longest_stall_ = 0;
};

}  // namespace xpsim
