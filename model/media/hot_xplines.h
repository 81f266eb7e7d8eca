// Finds the XPLines that a DIMM writes most often. It only observes, and is no part of the
// hardware.
//
// XPLines are hashed to a few places, and each place holds a majority vote. So an XPLine that takes
// more than about 0.4% of the writes keeps its place, and no count is ever too high.
#pragma once

#include <array>
#include <cstdint>

#include "xpsim_policy.h"

namespace xpsim {

class HotXpLines {
 public:
  struct Count {
    std::uint64_t xpline = 0;
    std::uint64_t writes = 0;  ///< Since it took its place.
    std::uint64_t lead = 0;    ///< Over the other XPLines of that place.
  };
  using Counts = std::array<Count, 256>;

  void count_write(std::uint64_t xpline) {
    Count& count = counts_[scale(xpline * kGoldenRatio, counts_.size())];
    if (count.xpline == xpline) {
      ++count.writes;
      ++count.lead;
    } else if (count.lead > 0) {
      --count.lead;
    } else {
      count = {xpline, 1, 1};
    }
  }

  [[nodiscard]] const Counts& counts() const { return counts_; }

 private:
  Counts counts_{};
};

}  // namespace xpsim
