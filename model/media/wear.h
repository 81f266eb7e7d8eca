// Wear levelling. A 4 KiB block that is written very often is moved, which stalls the whole DIMM.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "kernel/divisor.h"
#include "kernel/part.h"
#include "kernel/seed.h"
#include "machine/parameters.h"

namespace xpsim {

class Wear final : public Part {
 public:
  Wear(const WearParameters& parameters, Seed seed)
      : parameters_(parameters),
        tracked_(parameters.tracked_blocks),
        count_(tracked_.size()),
        random_(seed.stream()) {}

  /// After a long run, a hot block is anywhere on its way to the threshold.
  void assume_long_run() {
    for (Tracked& tracked : tracked_) tracked.has_past = parameters_.threshold > kHot;
  }

  void count_write(std::uint64_t block, Time now) {
    Tracked& tracked = tracked_[block % count_];
    if (tracked.block != block) tracked = {block, 0, false, tracked.has_past};
    tracked.hot |= tracked.writes == kHot;
    if (tracked.writes == kHot && std::exchange(tracked.has_past, false)) {
      tracked.writes = static_cast<int>(random_.below(parameters_.threshold));
    }
    hot_writes_ += tracked.hot ? 1 : 0;
    if (++tracked.writes < parameters_.threshold) return;
    tracked.writes = 0;
    ++stalls_;
    stalled_until_ = std::max(now, stalled_until_) + parameters_.stall;
  }

  [[nodiscard]] Time stalled_until() const { return stalled_until_; }
  [[nodiscard]] std::uint64_t moves() const { return stalls_; }
  [[nodiscard]] int threshold() const { return parameters_.threshold; }

  void report(Report& report) const override {
    report.total("wear.stalls", "count", "Blocks moved for wear levelling", stalls_);
    report.average("wear.utilisation", "ratio", "Share of time in which a DIMM moves blocks",
                   static_cast<Time>(stalls_) * parameters_.stall);
    report.rare_stalls(static_cast<double>(hot_writes_) / parameters_.threshold, parameters_.stall);
  }

 private:
  struct Tracked {
    std::uint64_t block = 0;
    int writes = 0;
    bool hot = false;
    bool has_past = false;
  };

  /// More writes than a block gets from a walk that only passes through it.
  static constexpr int kHot = 200;

  WearParameters parameters_;
  std::vector<Tracked> tracked_;
  Divisor count_;
  Random random_;
  Time stalled_until_ = 0;
  std::uint64_t stalls_ = 0;
  std::uint64_t hot_writes_ = 0;
};

}  // namespace xpsim
