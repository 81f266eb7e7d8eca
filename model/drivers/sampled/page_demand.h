// Tells a tiered memory how often a workload uses each of its pages, so that it can find where they
// settle.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "drivers/sampled/scattered_ranks.h"
#include "drivers/sampled/steady_history.h"
#include "tiering/miniature.h"

namespace xpsim {

class PageDemand {
 public:
  /// Of the tiered memory of the socket `home`. `shows_ranks` is that of the walks' Stretch.
  PageDemand(const Workload& workload, const SteadyHistory& history, int home, bool shows_ranks);

  [[nodiscard]] bool empty() const { return pages_.empty(); }
  /// `speeds` has, for each group, the bytes that one of its threads accesses in a second. The
  /// demand refers to this object.
  [[nodiscard]] Demand at(const std::vector<double>& speeds) const;
  /// Where that demand is not the workload's.
  [[nodiscard]] std::vector<std::string> caveats() const;

 private:
  void draw_pages();
  [[nodiscard]] Heat heat_of(std::uint64_t page, const std::vector<double>& speeds) const;

  const Workload* workload_;
  std::vector<SteadyHistory::Use> uses_;
  std::vector<std::optional<ScatteredRanks>> scattered_;  ///< For each use.
  std::vector<std::uint64_t> pages_;
  double weight_ = 1;
};

}  // namespace xpsim
