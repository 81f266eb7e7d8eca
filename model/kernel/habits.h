// How a workload that has run for ever uses its lines. A large cache and a flash drive would take
// far longer than a sample to reach their steady state, so they work it out from this.
//
// Ages and rates are in a unit of time of the workload's own, and can only be compared.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "xpsim.h"

namespace xpsim {

/// What decides how long a replacement policy keeps a line.
enum class Retention : std::uint8_t { kLastUse, kArrival, kChance };

class Habits {
 public:
  static constexpr double kNeverUsed = std::numeric_limits<double>::infinity();

  /// A line of a cache. It shares its set with those a multiple of `period` away.
  struct Line {
    Request request;  ///< That asks for it, with the line's first address.
    std::uint64_t bytes;
    std::uint64_t period;
    Retention retention;
    int met = 0;  ///< Other lines of its set that the run has used so far.
  };

  struct Rival {
    double age;
    std::int64_t distance;  ///< In periods.
    bool dirty;
  };

  /// Lines that are written again and again.
  struct Rewriting {
    double bytes;
    double rate;    ///< Of each line.
    bool in_order;  ///< Otherwise each comes at any time.
  };

  virtual ~Habits() = default;

  /// Draws the age that the line had when the run began. A set holds its youngest lines.
  [[nodiscard]] virtual double age(const Line& line) const = 0;
  /// Draws the set's other lines, and returns at most `ways` of the youngest, in order.
  [[nodiscard]] virtual std::vector<Rival> rivals(const Line& line, int ways) const = 0;
  /// What is written to that memory, in lines of that size.
  [[nodiscard]] virtual std::vector<Rewriting> rewritings(Memory memory, int home,
                                                          std::uint64_t line_bytes) const = 0;
};

}  // namespace xpsim
