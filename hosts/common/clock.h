// Converts between a host's ticks and the model's picoseconds.
#pragma once

#include <cstdint>
#include <limits>
#include <numeric>

#include "xpsim.h"

namespace xpsim::hosts {

/// A time in the host's own unit.
using Tick = std::uint64_t;
constexpr Tick kNoTick = std::numeric_limits<Tick>::max();

/// An exact ratio, so that a period such as 1/3 ns does not drift.
class Clock {
 public:
  /// A clock on which `ticks` ticks take `picoseconds`.
  Clock(std::uint64_t picoseconds, std::uint64_t ticks) {
    if (picoseconds == 0 || ticks == 0) {
      throw Error("the host's clock period must be above zero");
    }
    const std::uint64_t common = std::gcd(picoseconds, ticks);
    picoseconds_ = picoseconds / common;
    ticks_ = ticks / common;
  }

  static Clock of_frequency(std::uint64_t ticks_per_second) {
    return {1'000'000'000'000, ticks_per_second};
  }

  /// The last whole picosecond that has passed at `tick`.
  [[nodiscard]] Time time_at(Tick tick) const {
    return static_cast<Time>(tick / ticks_ * picoseconds_ + tick % ticks_ * picoseconds_ / ticks_);
  }

  /// The first tick that is not before `time`.
  [[nodiscard]] Tick tick_at(Time time) const {
    if (time == kNever) {
      return kNoTick;
    }
    const auto whole = static_cast<std::uint64_t>(time) / picoseconds_;
    const auto rest = static_cast<std::uint64_t>(time) % picoseconds_;
    return whole * ticks_ + (rest * ticks_ + picoseconds_ - 1) / picoseconds_;
  }

 private:
  std::uint64_t picoseconds_ = 1;
  std::uint64_t ticks_ = 1;
};

}  // namespace xpsim::hosts
