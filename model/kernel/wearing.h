// How much of a medium's life has been used up, and how long it lasts if that goes on.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include "xpsim.h"

namespace xpsim {

/// Wear is in shares of what a cell endures.
struct Wearing {
  /// What each cell would have had if the writes were spread over all of them.
  double mean = 0;
  /// What one cell can take before wear levelling moves its data; 1 without levelling.
  double before_move = 0;
  /// What the most written cells of a few blocks would have had without levelling, by address.
  std::map<std::uint64_t, double> hot_blocks = {};

  void add(const Wearing& other, int sign) {
    mean += sign * other.mean;
    for (const auto& [address, wear] : other.hot_blocks) hot_blocks[address] += sign * wear;
  }

  /// The address of the hottest block and its wear, or two zeros if none stands out.
  [[nodiscard]] std::pair<std::uint64_t, double> hottest() const {
    std::pair<std::uint64_t, double> most{0, 0};
    for (const auto& block : hot_blocks) {
      if (block.second > std::max(most.second, mean)) most = block;
    }
    return most;
  }

  /// Until the first cell fails, if each `period` adds this wear. Levelling keeps all cells equal,
  /// until they have less left than the hottest takes before it is moved.
  [[nodiscard]] double years(Time period) const {
    return (1 - before_move) * years_at(mean, period) +
           before_move * years_at(std::max(mean, hottest().second), period);
  }

  /// How long a cell lasts that gets this wear in each period. A statistic is always finite, so 0
  /// stands for no end.
  static double years_at(double wear, Time period) {
    constexpr double kYear = 365.25 * 24 * 3600 * 1e9 * kNanosecond;
    return wear > 0 ? static_cast<double>(period) / kYear / wear : 0;
  }
};

}  // namespace xpsim
