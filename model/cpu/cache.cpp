#include "cpu/cache.h"

#include <algorithm>

#include "kernel/ring.h"

namespace xpsim {
namespace {

constexpr std::uint64_t kSetBytes = LruSet::kWays * kLineBytes;
constexpr std::uint64_t kMostSetsInSlice = 2048;
constexpr std::uint64_t kLeastSlices = 16;

int set_bits(std::uint64_t bytes) {
  return log2_of(std::min<std::uint64_t>(power_of_two_above(bytes / kSetBytes / kLeastSlices) / 2,
                                         kMostSetsInSlice));
}

}  // namespace

Cache::Cache(const CacheParameters& parameters, Seed seed)
    : random_(seed.stream()),
      set_bits_(set_bits(parameters.size)),
      slices_(parameters.size / kSetBytes >> set_bits_),
      disorder_(static_cast<std::uint64_t>(parameters.disorder * 0x1p32)),
      sets_(slices_.value() << set_bits_) {}

bool Cache::is_dirty(Line line) const {
  const auto [index, tag] = place_of(line);
  const int way = sets_[index].find(tag);
  return way != LruSet::kAbsent && (sets_[index][way] & LruSet::kDirty) != 0;
}

Cache::State Cache::flush(Line line, bool keep) {
  if (!used_) return State::kAbsent;
  const auto [index, tag] = place_of(line);
  LruSet& set = sets_[index];
  const int way = set.find(tag);
  if (way == LruSet::kAbsent) return State::kAbsent;
  const State state = set[way] == tag ? State::kClean : State::kDirty;
  set[way] = tag;
  if (!keep) set.erase(way);
  return state;
}

Line Cache::line_of(std::size_t set, std::uint32_t tag) const {
  tag &= ~LruSet::kDirty;
  const Line remainder =
      ((set >> set_bits_) + slices_.value() - rotation(tag, in_slice(set))) % slices_;
  const Line block = Line{(tag - 1) >> kMemoryBits} * slices_.value() + remainder;
  const Line memory = (tag - 1) % (1U << kMemoryBits);
  return (memory << kLineBits) | (block << set_bits_) | in_slice(set - shift(tag));
}

void Cache::list_dirty(std::vector<Address>& into) const {
  for (std::size_t set = 0; set < sets_.size(); ++set) {
    for (int way = 0; way < LruSet::kWays; ++way) {
      const std::uint32_t tag = sets_[set][way];
      if ((tag & LruSet::kDirty) != 0) into.push_back(line_of(set, tag) * kLineBytes);
    }
  }
}

}  // namespace xpsim
