// How the ages of lines are spread, where a cache's set holds the youngest of its lines.
//
// Under LRU a line's age is the time since its last use. A policy that evicts by chance acts as if
// that time were divided by an exponential draw. So does FIFO, except on a sweep, where lines
// arrive in the order of their use.
#pragma once

#include <cstdint>
#include <vector>

#include "drivers/sampled/traffic.h"
#include "kernel/habits.h"

namespace xpsim {

/// Of lines that all have one rate.
struct EvenAges {
  double rate;
  bool sweeps;
  Retention retention;

  /// The age that this share of the lines is below.
  [[nodiscard]] double quantile(double share) const;
  /// The share of the lines that are used again before they reach that age.
  [[nodiscard]] double reused(double age) const;
  /// The chance that a line which leaves at that age was written since it came.
  [[nodiscard]] double dirty(double age, double write_share) const;
};

/// Of the lines of a Zipf range with scattered ranks, each of which has slots of any ranks.
class ScatteredAges {
 public:
  ScatteredAges(const Traffic& traffic, std::uint64_t line_bytes, Retention retention);

  [[nodiscard]] double quantile(double share) const;
  [[nodiscard]] double dirty(double age) const;

 private:
  struct Row {
    double age;
    double share;  ///< Of the lines that are younger.
    double dirty;
  };

  std::vector<Row> rows_;
};

}  // namespace xpsim
