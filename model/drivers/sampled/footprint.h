// What a workload touches, and so what a sample needs in order to stand for a whole run of it.
#pragma once

#include <cstdint>

#include "drivers/sampled/walk.h"
#include "drivers/sampled/workload.h"

namespace xpsim {

struct Footprint {
  Footprint(const Workload& workload, const Machine& machine, double precision);

  /// Lines that have to enter the caches. 0 if almost nothing hits and nothing dirty is evicted.
  std::uint64_t cache_lines = 0;
  /// How often at most a short timed run counts the prefetches that are wasted, so that the caches
  /// can be filled again with those. 0 if there are none, or the caches are not filled.
  int lessons = 0;
  /// The caches' size to simulate. If they only delay evictions, smaller ones change the rate by
  /// about 1%, and are filled far sooner. A low precision makes that trade.
  std::uint64_t cache_size = 0;
  /// Accesses to pass through the AIT caches. 0 if they hit either at once or almost never.
  std::uint64_t ait_accesses = 0;
  /// Whether it would take too long to fill them.
  bool ait_stays_cold = false;
  /// Lines in which every thread goes through its slowest cycle once, such as stores then flushes.
  std::uint64_t cycle_lines = 0;
  /// Lines in which every thread takes one turn round the DIMMs.
  std::uint64_t turn_lines = 0;
  /// Lines that the threads may have begun without having ended them.
  std::uint64_t window_lines = 0;
  /// How far walks go before they leap.
  Stretch stretch{};
  /// Whether threads are faster in some long parts of their walks than in others.
  bool uneven = false;
  /// Whether the places at which the threads started matter for longer than a sample lasts.
  bool remembers_places = false;
  /// Whether threads go round the DIMMs in order, and so may bunch up behind each other.
  bool convoys = false;
  /// Whether some state matures only over many replications, as the wear of hot blocks does.
  bool matures = false;
  /// Whether a CXL device's cache holds pages of the tiered memory.
  bool caches_tier = false;
};

}  // namespace xpsim
