// The tags of a direct-mapped cache.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "dram_cache/tags.h"

namespace xpsim {

class DirectTags final : public Tags {
 public:
  using Tags::Tags;

  Outcome use(const Request& request, bool prefetch, Time /*now*/) override {
    return enter(set_of(request), 0, request, prefetch);
  }
  [[nodiscard]] std::uint64_t forgotten() const override { return groups_.forgotten(); }

 private:
  static constexpr std::size_t kSetsInGroup = 64;
  static constexpr Tag kForgotten = kDirty;

  Tag& set_of(const Request& request) {
    const std::uint64_t place = request.address % shape().period;
    const std::uint64_t number = place / shape().line;
    const bool steady = history() != nullptr || habits() != nullptr;
    auto* group = groups_.find(number / kSetsInGroup);
    if (group == nullptr) {
      group = &groups_[number / kSetsInGroup];
      if (!steady && met_before(number / kSetsInGroup)) group->fill(kForgotten);
    }
    Tag& set = (*group)[number % kSetsInGroup];
    if (set == kEmpty && steady) {
      set = resident(request);
    } else if (set == kForgotten) {
      // The simulator has dropped this set's tag to save memory. It guesses the lowest address that
      // maps here, which is right for a line that was used before, if the workload fits the cache.
      count_guess();
      set = tag_of(place);
    }
    return set;
  }

  [[nodiscard]] Tag resident(const Request& request) const {
    if (history() != nullptr) {
      const History::Resident last = history()->resident(request, shape().period);
      return tag_of(last.address) | (last.dirty ? kDirty : 0);
    }
    const Habits::Line line = line_of(request, Retention::kLastUse);
    const std::vector<Habits::Rival> rivals = habits()->rivals(line, 1);
    const double age = habits()->age(line);
    if (rivals.empty()) return age < Habits::kNeverUsed ? tag_of(request.address) : kEmpty;
    const Tag rival = stand_in(rivals[0], request.address);
    return age < rivals[0].age ? tag_of(request.address) | (rival & kDirty) : rival;
  }

  PageMap<std::array<Tag, kSetsInGroup>> groups_;
};

}  // namespace xpsim
