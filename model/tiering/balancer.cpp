#include "tiering/balancer.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

namespace xpsim {

Balancer::Balancer(const TieringParameters& parameters, Seed seed, double weight)
    : policy_(parameters.policy, {}, seed.of("policy")),
      scan_(policy_.ask(&TieringPolicy::scan)),
      random_(seed.of("victims").stream()),
      weight_(weight),
      drawn_(parameters.candidates),
      candidates_(parameters.candidates) {
  if (scans() && scan_.period <= 0) policy_.reject("scans with a period that is not positive");
}

Balancer::Index Balancer::add(std::uint64_t number, Frame frame) {
  std::vector<Index>& tier = frame.slow ? in_slow_ : in_dram_;
  pages_.push_back({number, frame, tier.size()});
  return tier.emplace_back(pages_.size() - 1);
}

// Linux unmaps a period's pages at once. Here they are spread evenly over the period.
double Balancer::interval() const {
  const double wanted = double(scan_.bytes) / kPageBytes / weight_;
  return double(scan_.period) / std::min(wanted, double(in_slow_.size()));
}

const std::vector<Balancer::Index>& Balancer::scan_until(Time now) {
  unmapped_.clear();
  const Time since = std::exchange(scanned_until_, now);
  if (in_slow_.empty()) return unmapped_;
  const double step = interval();
  const double before = progress_;
  double due = 0;
  progress_ = std::modf(before + double(now - since) / step, &due);
  // After one pass without an access, there is nothing left to unmap.
  const auto turns = static_cast<std::size_t>(std::min(due, double(in_slow_.size())));
  for (std::size_t turn = 1; turn <= turns; ++turn) {
    const Index index = in_slow_[cursor_];
    if (++cursor_ == in_slow_.size()) {
      cursor_ = 0;
      ++passes_;
    }
    if (pages_[index].unmapped_at != kNever) continue;
    const auto later = static_cast<Time>((double(turn) - before) * step);
    pages_[index].unmapped_at = std::min(now, since + later);
    unmapped_.push_back(index);
  }
  return unmapped_;
}

std::optional<Balancer::Index> Balancer::fault(Index index, Time now,
                                               const std::function<Time(Index)>& idle) {
  Page& page = pages_[index];
  const HintFault fault{page.number, now - std::exchange(page.unmapped_at, kNever), now, weight_};
  if (in_dram_.empty() || !policy_.ask(&TieringPolicy::promotes, fault)) return std::nullopt;

  for (std::size_t place = 0; place < drawn_.size(); ++place) {
    drawn_[place] = in_dram_[random_.below(in_dram_.size())];
    candidates_[place] = {pages_[drawn_[place]].number, idle(drawn_[place])};
  }
  const std::size_t chosen = policy_.ask(&TieringPolicy::victim, candidates_);
  if (chosen >= drawn_.size()) {
    policy_.reject("chose the victim " + std::to_string(chosen) + " of only " +
                   std::to_string(drawn_.size()) + " candidates");
  }
  Page& victim = pages_[drawn_[chosen]];
  std::swap(in_slow_[page.slot], in_dram_[victim.slot]);
  std::swap(page.slot, victim.slot);
  std::swap(page.frame, victim.frame);
  return drawn_[chosen];
}

}  // namespace xpsim
