// Finds where the pages are once a workload has run for long.
//
// That takes minutes, and a sample lasts microseconds. So the policy first runs without timing on a
// few thousand of the workload's pages, and the scan is slowed down to match. Only faults are
// simulated: when a page is next used, and when it was last used, are drawn from how hot it is.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "kernel/seed.h"
#include "machine/parameters.h"

namespace xpsim {

/// How a page is used. A visit is one access, or the accesses of a walk that passes through it.
struct Heat {
  double visits_per_second = 0;
  bool regular = false;  ///< Visits come at even intervals, and not at random.

  /// Pages of one grade are about equally hot.
  [[nodiscard]] int grade() const;
};

/// What a workload asks of the pages of one tiered memory.
struct Demand {
  std::function<Heat(std::uint64_t page)> heat_of;
  std::vector<std::uint64_t> pages;  ///< An even sample of those that it uses.
  double weight = 1;                 ///< The pages that each of them stands for.
};

struct Settlement {
  /// By grade, the share of pages that are in DRAM: of those dealt to it, and of the others.
  std::array<std::map<int, double>, 2> in_dram;
  double faults_per_second = 0;
  double promoted_share = 0;  ///< Of the faults.
  /// Until nine tenths of the change had happened; 0 if DRAM's pages are no hotter than at first.
  double seconds = 0;
  bool settled = true;  ///< Otherwise the pages were still changing when the miniature ended.
};

Settlement settlement_of(const TieringParameters& parameters, const Demand& demand, Seed seed);

}  // namespace xpsim
