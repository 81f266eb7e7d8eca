// Parts count in plain fields that only grow. A Report is a snapshot of them with names and units,
// and the report of a period is the difference of two snapshots.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "kernel/wearing.h"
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

  // What a design costs. A result gathers these by the endings that they add to `part`.

  /// The nanojoules that the part has spent on its work.
  void energy(const std::string& part, const char* meaning, double nanojoules);
  /// Starts the parts of another memory or link. Their idle power and their buffers count only in a
  /// period in which `use` grows, so a run is not charged for memory that it leaves alone.
  void start_memory(std::uint64_t use) { use_ = static_cast<double>(use); }
  void idle_power(const std::string& part, const char* meaning, double watts);
  void buffer(const std::string& part, const char* meaning, std::uint64_t bytes);
  /// Of the parts that report the same name, the one with the shortest life is shown.
  void wear(std::string part, Wearing wearing);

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
  void append(Report other);
  /// Both are reports of the same parts, or one of them is empty.
  Report& operator+=(const Report& other) { return add(other, 1); }
  [[nodiscard]] Report since(const Report& earlier) const& { return Report(*this).since(earlier); }
  [[nodiscard]] Report since(const Report& earlier) && { return std::move(add(earlier, -1)); }

  /// Of the time from zero to now().
  [[nodiscard]] std::vector<Statistic> statistics() const;
  /// The same for the averages alone, with one for each part that reports a name.
  [[nodiscard]] std::vector<Statistic> each_average() const;

 private:
  /// The last two are fixed amounts. Their `value` only tells whether their memory was in use.
  enum class Kind : std::uint8_t { kTotal, kAverage, kPower, kSize };

  struct Entry {
    std::string name;
    const char* unit;
    const char* meaning;
    double value;
    Kind kind;
    double amount = 0;
  };

  Report& add(const Report& other, int sign);
  void add(const Backlog& backlog, int sign);
  /// What the entry adds to its statistic.
  [[nodiscard]] double share_of(const Entry& entry) const;
  void add_lifetimes(std::vector<Statistic>& statistics) const;

  Time now_;
  std::vector<Entry> entries_;
  std::vector<Backlog> backlogs_;
  std::vector<std::pair<std::string, Wearing>> wearings_;
  double use_ = 0;
  double stalls_due_ = 0;
  Time longest_stall_ = 0;
};

}  // namespace xpsim
