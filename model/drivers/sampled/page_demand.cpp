#include "drivers/sampled/page_demand.h"

#include <algorithm>
#include <utility>

#include "kernel/sizes.h"

namespace xpsim {
namespace {

constexpr double kDrawnPages = 4096;
/// A range of which fewer pages are drawn is hardly seen.
constexpr double kFewestDrawn = 8;

/// An address of the page at which to ask how the range uses it.
std::uint64_t probe_of(std::uint64_t page, const SteadyHistory::Use& use) {
  const std::uint64_t middle = page * kPageBytes + kPageBytes / 2;
  const std::uint64_t within = std::clamp(middle, use.range->base, use.end - 1);
  return within / kPageBytes == page ? within : middle;
}

}  // namespace

PageDemand::PageDemand(const Workload& workload, const SteadyHistory& history, int home,
                       bool shows_ranks)
    : workload_(&workload) {
  for (const SteadyHistory::Use& use : history.uses()) {
    const Range& range = *use.range;
    if (range.memory != Memory::kTiered || range.socket != home) continue;
    uses_.push_back(use);
    auto& ranks = scattered_.emplace_back();
    if (range.order == Order::kZipf && range.zipf_shift)
      ranks.emplace(range, *use.group, use.access, shows_ranks);
  }
  draw_pages();
}

// One page from each of many equal parts of all the ranges.
void PageDemand::draw_pages() {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> spans;
  for (const SteadyHistory::Use& use : uses_) {
    const Range& range = *use.range;
    const bool apart = range.spacing > range.size;
    for (std::uint64_t start = range.base; start < use.end;
         start = apart ? start + range.spacing : use.end) {
      const std::uint64_t end = apart ? start + range.size : use.end;
      spans.emplace_back(start / kPageBytes, (end - 1) / kPageBytes + 1);
    }
  }
  std::sort(spans.begin(), spans.end());
  std::uint64_t covered = 0;
  double total = 0;
  for (auto& [first, end] : spans) {
    first = std::max(first, covered);
    covered = end = std::max(end, covered);
    total += double(end - first);
  }
  weight_ = std::max(1.0, total / kDrawnPages);
  double next = weight_ / 2;
  for (const auto& [first, end] : spans) {
    const auto size = static_cast<double>(end - first);
    for (; next < size; next += weight_) pages_.push_back(first + static_cast<std::uint64_t>(next));
    next -= size;
  }
}

Demand PageDemand::at(const std::vector<double>& speeds) const {
  return {[this, speeds](std::uint64_t page) { return heat_of(page, speeds); }, pages_, weight_};
}

Heat PageDemand::heat_of(std::uint64_t page, const std::vector<double>& speeds) const {
  Heat heat{0, true};
  for (const SteadyHistory::Use& use : uses_) {
    const std::uint64_t address = probe_of(page, use);
    if (!use.covers(address)) continue;
    // A walk in order makes all its accesses to a page in one visit.
    const bool walks = in_sequence(use.range->order);
    const double in_page = double(kPageBytes) / double(std::max(use.range->stride, use.access));
    const double visit = double(use.access) * (walks ? std::max(1.0, in_page) : 1);
    const double visits = std::max(1.0, kPageBytes / visit);
    const std::optional<ScatteredRanks>& ranks = scattered_[&use - uses_.data()];
    heat.visits_per_second += (ranks ? ranks->heat_of(page) : 1) * visits *
                              speeds[use.group - workload_->data()] / use.period_at(address);
    heat.regular &= walks && visits == 1;
  }
  // A group may be so slow that it was not seen to move at all.
  heat.visits_per_second = std::max(heat.visits_per_second, 1e-9);
  return heat;
}

std::vector<std::string> PageDemand::caveats() const {
  std::vector<std::string> caveats;
  if (std::any_of(scattered_.begin(), scattered_.end(),
                  [](const auto& ranks) { return ranks && !ranks->complete(); })) {
    caveats.emplace_back(
        "A Zipf range has so many pages that the sample tells only its hottest ones apart, so "
        "moving pages may gain more than it shows.");
  }
  if (weight_ > 1 && std::any_of(uses_.begin(), uses_.end(), [&](const auto& use) {
        return double(use.end - use.range->base) < kFewestDrawn * weight_ * kPageBytes;
      })) {
    caveats.emplace_back(
        "One range of the tiered memory is so much smaller than the others that the sample cannot "
        "tell in which tier its pages settle.");
  }
  return caveats;
}

}  // namespace xpsim
