// How hot each page of a Zipf range is, if its ranks are scattered. An address does not tell its
// rank, so the hottest ranks are placed one by one, and the others are spread evenly.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "drivers/sampled/walk.h"
#include "kernel/sizes.h"

namespace xpsim {

class ScatteredRanks {
 public:
  /// `shows_ranks` is that of the walks' Stretch.
  ScatteredRanks(const Range& range, const Group& group, std::uint64_t access, bool shows_ranks) {
    const bool alike = range.zipf_shift == 0 && range.spacing == 0 && range.page_step == 1;
    const std::uint64_t threads = alike ? 1 : group.count;
    const std::uint64_t pages = (access + kPageBytes - 1) / kPageBytes;
    const double all = double(extent(range, group)) / kPageBytes / double(threads * pages);
    Random unused(0);
    for (std::uint64_t thread = 0; thread < threads; ++thread) {
      const Walk walk(range, access, thread, {kPageBytes, kPageBytes, 1, shows_ranks}, unused);
      const std::uint64_t ranks = std::min(walk.slots(), kMostEntries / threads / pages);
      // Many ranks in one page average out, so the unplaced ones matter only if they are large.
      complete_ =
          ranks == walk.slots() || ranks * threads * pages * kPageBytes > extent(range, group);
      double below = 0;
      for (std::uint64_t rank = 0; rank < ranks; ++rank) {
        const double before = std::exchange(below, walk.share_below(rank + 1));
        const std::uint64_t first = offset_of(walk.address_of_rank(rank)) / kPageBytes;
        for (std::uint64_t page = first; page < first + pages; ++page) {
          entries_.emplace_back(page, (below - before) * all);
        }
      }
      rest_ = 1 - below;
    }
    std::sort(entries_.begin(), entries_.end());
  }

  /// As a multiple of the range's mean.
  [[nodiscard]] double heat_of(std::uint64_t page) const {
    double heat = rest_;
    auto entry = std::lower_bound(entries_.begin(), entries_.end(), std::pair{page, 0.0});
    for (; entry != entries_.end() && entry->first == page; ++entry) heat += entry->second;
    return heat;
  }

  /// Whether the ranks that were placed are enough to tell all pages apart.
  [[nodiscard]] bool complete() const { return complete_; }

 private:
  static constexpr std::uint64_t kMostEntries = 1 << 20;

  std::vector<std::pair<std::uint64_t, double>> entries_;
  double rest_ = 1;
  bool complete_ = false;
};

}  // namespace xpsim
