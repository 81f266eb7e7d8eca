// The tags of a cache with several ways.
//
// One object of the replacement policy serves all sets. Before it chooses a victim, it is told
// again when each of the set's lines came and when it was last used.
//
// In a sampled run a set starts full of stand-ins, whose ages are drawn. A line that the run has
// not met yet is in the set if its own age is below that of the oldest of those, and then takes the
// place of one.
#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "dram_cache/tags.h"
#include "kernel/chosen.h"

namespace xpsim {

class SetTags final : public Tags {
 public:
  SetTags(CacheShape shape, const PolicyChoice& policy, const Geometry& geometry, Seed seed);

  void assume(const Habits& habits) override;
  Outcome use(const Request& request, bool prefetch, Time now) override;
  [[nodiscard]] std::uint64_t forgotten() const override { return sets_.forgotten(); }

 private:
  struct Way {
    Tag tag = kEmpty;
    Time came_at = 0;
    Time used_at = 0;
  };

  struct Set {
    std::vector<Way> ways;
    std::vector<double> ages;  ///< Of the stand-ins, in the order of their ways.
    std::vector<Tag> evicted;  ///< While there are stand-ins, which these cannot be among.
  };

  Set& set_of(const Request& request);
  void fill_with_stand_ins(Set& set, const Request& request);
  /// The way of the stand-in that turns out to be the request's line, or -1.
  int reveal(Set& set, const Request& request) const;
  int victim(const std::vector<Way>& ways, std::uint64_t set, Time now);
  /// Tries the policy on sets in which the line that came first was used last.
  Retention find_retention();

  Chosen<Replacement> policy_;
  Random random_;
  Retention retention_ = Retention::kLastUse;
  PageMap<Set> sets_;

  // What the policy is shown.
  std::vector<BufferEntry> entries_;
  std::vector<int> all_ways_;
  std::vector<int> no_ways_;
  std::vector<std::tuple<Time, bool, int>> story_;  ///< When, whether a use, and of which way.
};

}  // namespace xpsim
