// What a workload touches, and so how much warming its steady state needs.
#pragma once

#include <algorithm>
#include <cstdint>

#include "drivers/sampled/workload.h"

namespace xpsim {

struct Footprint {
  Footprint(const Workload& workload, const Machine& machine);

  /// Lines to pass through the caches. 0 if almost nothing hits and nothing dirty is evicted.
  std::uint64_t cache_lines = 0;
  /// Accesses to pass through the AIT caches. 0 if they hit either at once or almost never.
  std::uint64_t ait_accesses = 0;
  /// Lines in which every thread goes through its slowest cycle once, such as stores then flushes.
  std::uint64_t cycle_lines = 0;
};

}  // namespace xpsim
