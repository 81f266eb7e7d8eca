// Follows every page from its first use, as traces and hosts need. A page starts where the weights
// deal it, and only pages that have been used can change places.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "tiering/balancer.h"
#include "tiering/pager.h"

namespace xpsim {

class LivePager final : public Pager {
 public:
  LivePager(const TieringParameters& parameters, Seed seed)
      : deal_(parameters.weights), balancer_(parameters, seed) {}

  /// If not, it keeps no state for any page.
  [[nodiscard]] bool moves_pages() const { return balancer_.scans() && deal_.uses_both(); }
  [[nodiscard]] const Balancer& balancer() const { return balancer_; }

  std::optional<Fault> touch(std::uint64_t page, Time now) override {
    if (!moves_pages()) return std::nullopt;
    balancer_.scan_until(now);
    const auto [known, first] = indices_.try_emplace(page);
    if (first) {
      known->second = balancer_.add(page, deal_.frame_of(page));
      used_at_.emplace_back();
    }
    const Balancer::Index index = known->second;
    used_at_[index] = now;
    if (balancer_[index].unmapped_at == kNever) return std::nullopt;
    const auto victim =
        balancer_.fault(index, now, [&](Balancer::Index other) { return now - used_at_[other]; });
    if (!victim) return Fault{};
    const Balancer::Page& demoted = balancer_[*victim];
    return Fault{Swap{demoted.number, demoted.frame, balancer_[index].frame}};
  }

  [[nodiscard]] Frame frame_of(std::uint64_t page) const override {
    const auto known = indices_.find(page);
    return known == indices_.end() ? deal_.frame_of(page) : balancer_[known->second].frame;
  }

 private:
  Deal deal_;
  Balancer balancer_;
  std::unordered_map<std::uint64_t, Balancer::Index> indices_;
  std::vector<Time> used_at_;
};

}  // namespace xpsim
