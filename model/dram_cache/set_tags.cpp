#include "dram_cache/set_tags.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <string>
#include <utility>

#include "kernel/sizes.h"

namespace xpsim {

SetTags::SetTags(CacheShape shape, const PolicyChoice& policy, const Geometry& geometry, Seed seed)
    : Tags(std::move(shape)),
      policy_(policy, geometry, seed.of("replacement")),
      random_(seed.of("stand-ins").stream()),
      entries_(geometry.entries),
      all_ways_(geometry.entries) {
  std::iota(all_ways_.begin(), all_ways_.end(), 0);
}

void SetTags::assume(const Habits& habits) {
  Tags::assume(habits);
  retention_ = find_retention();
}

Retention SetTags::find_retention() {
  constexpr int kTrials = 32;
  const int count = shape().ways;
  int first_came = 0;
  int least_used = 0;
  std::vector<Way> ways(count);
  for (int trial = 0; trial < kTrials; ++trial) {
    const auto first = static_cast<int>(random_.below(count));
    for (int turn = 0; turn < count; ++turn) ways[(first + turn) % count] = {1, turn, turn};
    ways[first].used_at = count;
    const int chosen = victim(ways, 0, count);
    first_came += chosen == first ? 1 : 0;
    least_used += chosen == (first + 1) % count ? 1 : 0;
  }
  if (least_used == kTrials) return Retention::kLastUse;
  return first_came == kTrials ? Retention::kArrival : Retention::kChance;
}

Tags::Outcome SetTags::use(const Request& request, bool prefetch, Time now) {
  Set& set = set_of(request);
  const auto way_with = [&](Tag tag) {
    const auto found = std::find_if(set.ways.begin(), set.ways.end(),
                                    [&](const Way& way) { return holds(way.tag, tag); });
    return found == set.ways.end() ? -1 : static_cast<int>(found - set.ways.begin());
  };
  int number = way_with(tag_of(request.address));
  if (number < 0) number = reveal(set, request);
  if (number < 0) {
    number = way_with(kEmpty);
    if (number < 0) number = victim(set.ways, request.address % shape().period / shape().line, now);
    Way& way = set.ways[number];
    if ((way.tag & kStandIn) != 0) {
      set.ages.pop_back();
    } else if (!set.ages.empty()) {
      set.evicted.push_back(way.tag % kStandIn);
    }
    way.came_at = way.used_at = now;
  } else if (!prefetch) {
    set.ways[number].used_at = now;
  }
  return enter(set.ways[number].tag, number, request, prefetch);
}

SetTags::Set& SetTags::set_of(const Request& request) {
  const std::uint64_t number = request.address % shape().period / shape().line;
  if (Set* set = sets_.find(number)) return *set;
  Set& set = sets_[number];
  set.ways.resize(shape().ways);
  if (habits() != nullptr) {
    fill_with_stand_ins(set, request);
  } else if (met_before(number)) {
    // The simulator has dropped this set's tags to save memory. It guesses the lowest addresses.
    count_guess();
    for (int way = 0; way < shape().ways; ++way) set.ways[way].tag = way + 1;
  }
  return set;
}

void SetTags::fill_with_stand_ins(Set& set, const Request& request) {
  const int count = shape().ways;
  std::vector<Habits::Rival> rivals = habits()->rivals(line_of(request, retention_), count);
  // If the set has room for all its lines, each of them is in it, however old.
  if (static_cast<int>(rivals.size()) < count) {
    rivals.assign(count, {std::numeric_limits<double>::max(), 0, false});
  }
  set.ages.reserve(count);
  for (int way = 0; way < count; ++way) {
    const auto before_any_use = static_cast<Time>(count + 1 + random_.below(kKiB));
    set.ways[way] = {stand_in(rivals[way], request.address), -before_any_use, -1 - way};
    set.ages.push_back(rivals[way].age);
  }
}

int SetTags::reveal(Set& set, const Request& request) const {
  const Tag tag = tag_of(request.address);
  if (set.ages.empty() || std::count(set.evicted.begin(), set.evicted.end(), tag) > 0) return -1;
  Habits::Line line = line_of(request, retention_);
  line.met = static_cast<int>(set.ways.size() - set.ages.size() + set.evicted.size());
  const double age = habits()->age(line);
  const auto older = std::upper_bound(set.ages.begin(), set.ages.end(), age);
  if (older == set.ages.end()) return -1;
  auto younger = older - set.ages.begin();
  set.ages.erase(older);
  int number = 0;
  while ((set.ways[number].tag & kStandIn) == 0 || younger-- > 0) ++number;
  set.ways[number].tag = tag | (set.ways[number].tag & kDirty);
  return number;
}

int SetTags::victim(const std::vector<Way>& ways, std::uint64_t set, Time now) {
  const std::uint64_t sets = shape().period / shape().line;
  story_.clear();
  for (const int number : all_ways_) {
    const Way& way = ways[number];
    entries_[number] = {(way.tag % kStandIn - 1) * sets + set, ~std::uint64_t{0}, way.came_at,
                        way.used_at};
    story_.emplace_back(way.came_at, false, number);
    if (way.used_at > way.came_at) story_.emplace_back(way.used_at, true, number);
  }
  std::sort(story_.begin(), story_.end());
  for (const auto& [time, used, number] : story_) {
    policy_.ask(used ? &Replacement::touch : &Replacement::insert, number);
  }
  const int chosen = policy_.ask(&Replacement::victim, Buffer{entries_, all_ways_, no_ways_, now});
  if (chosen < 0 || chosen >= shape().ways) {
    policy_.reject("chose entry " + std::to_string(chosen) + " of " + std::to_string(shape().ways) +
                   "; expected one of buffer.candidates");
  }
  return chosen;
}

}  // namespace xpsim
