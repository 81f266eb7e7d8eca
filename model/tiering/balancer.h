// The operating system's side of tiering, after Linux's NUMA balancing. A scan unmaps the pages of
// the slow tier in turn. The next access to such a page faults, and the policy then decides whether
// it changes places with a page in DRAM.
//
// Both the pager that follows every page and the miniature of a long run are built on it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "kernel/chosen.h"
#include "machine/parameters.h"
#include "tiering/deal.h"

namespace xpsim {

constexpr double kSecond = 1e9 * kNanosecond;

class Balancer {
 public:
  /// Pages are known by the order in which they were added.
  using Index = std::size_t;

  struct Page {
    std::uint64_t number;
    Frame frame;
    std::size_t slot;  ///< Among the pages of its tier.
    Time unmapped_at = kNever;
  };

  /// Each page stands for `weight` pages of the program.
  Balancer(const TieringParameters& parameters, Seed seed, double weight = 1);

  /// Whether the policy ever looks at a page.
  [[nodiscard]] bool scans() const { return scan_.bytes > 0; }
  Index add(std::uint64_t number, Frame frame);

  /// Catches up with the time, and returns the pages that were unmapped meanwhile.
  const std::vector<Index>& scan_until(Time now);

  /// Maps an unmapped page again. If it is promoted, returns the page that has taken its frame.
  /// `idle` tells for how long a page has not been used.
  std::optional<Index> fault(Index index, Time now, const std::function<Time(Index)>& idle);

  [[nodiscard]] const Page& operator[](Index index) const { return pages_[index]; }
  [[nodiscard]] const std::vector<Index>& in_dram() const { return in_dram_; }
  [[nodiscard]] std::size_t slow_pages() const { return in_slow_.size(); }
  /// The picoseconds between two pages of the scan. There must be a slow page.
  [[nodiscard]] double interval() const;
  [[nodiscard]] std::uint64_t passes() const { return passes_; }

 private:
  Chosen<TieringPolicy> policy_;
  PageScan scan_;
  Random random_;
  double weight_;

  std::vector<Page> pages_;
  std::vector<Index> in_dram_;
  std::vector<Index> in_slow_;
  std::vector<Index> unmapped_;
  std::vector<Index> drawn_;
  std::vector<ResidentPage> candidates_;

  std::size_t cursor_ = 0;
  Time scanned_until_ = 0;
  double progress_ = 0;  ///< The share of an interval that has passed.
  std::uint64_t passes_ = 0;
};

}  // namespace xpsim
