// The L2s and the L3 of a socket as one write-back cache. A line's place in its page chooses a
// group of sets, and hashes choose the set and the slice. Replacement is only roughly least
// recently used, so the lines of an XPLine are seldom evicted together.
#pragma once

#include <cstdint>
#include <vector>

#include "cpu/program.h"
#include "kernel/divisor.h"
#include "kernel/lru_set.h"
#include "kernel/seed.h"
#include "machine/parameters.h"

namespace xpsim {

/// An Address without the offset in its line.
using Line = std::uint64_t;
constexpr Line kNoLine = ~Line{0};

class Cache {
 public:
  enum class State : std::uint8_t { kAbsent, kClean, kDirty };

  struct Lookup {
    bool hit;
    Line victim;  ///< A dirty line that had to go, or kNoLine.
  };

  Cache(const CacheParameters& parameters, Seed seed);

  /// Uses the line, and makes room for it if it is absent.
  [[gnu::always_inline]] Lookup use(Line line, bool write) {
    used_ = true;
    const auto [index, tag] = place_of(line);
    LruSet& set = sets_[index];
    const std::uint32_t dirty = write ? LruSet::kDirty : 0;
    if (const int way = set.find(tag); way != LruSet::kAbsent) {
      set.replace(way, set[way] | dirty);
      return {true, kNoLine};
    }
    const std::uint32_t evicted = set.replace(victim_way(set), tag | dirty);
    return {false, (evicted & LruSet::kDirty) != 0 ? line_of(index, evicted) : kNoLine};
  }

  /// Leaves the line clean or absent, and tells how it was.
  State flush(Line line, bool keep);
  [[nodiscard]] bool is_dirty(Line line) const;

  /// Only speeds up the simulator: the computer that runs it starts to load the line's set.
  /// GCC drops the calls of a function that only prefetches, unless it has inlined it first.
  [[gnu::always_inline]] void expect(Line line) const {
    __builtin_prefetch(&sets_[place_of(line).set]);
  }
  /// Whether any line has ever entered it.
  [[nodiscard]] bool used() const { return used_; }

  [[nodiscard]] std::uint64_t lines() const { return sets_.size() * LruSet::kWays; }
  /// Tags suffice for memories up to this size.
  [[nodiscard]] std::uint64_t reach() const {
    return (sets_.size() * kLineBytes) << (31 - kMemoryBits);
  }
  void list_dirty(std::vector<Address>& into) const;

 private:
  // Memory is cut into blocks with as many lines as a slice has sets, and the blocks take the
  // slices in turn. A line's set and slice thus tell part of its address, and its tag holds the
  // rest:
  //
  //   tag = (block / slices) * 8 + (its memory and socket, in three bits) + 1
  //
  // The 1 keeps a tag apart from an empty way, which is 0.
  static constexpr int kMemoryBits = 3;
  static constexpr int kLineBits = kOffsetBits - log2_of(kLineBytes);

  struct Place {
    std::size_t set;
    std::uint32_t tag;
  };

  /// The hash that is added to a line's slice, as real caches hash addresses over their slices.
  /// Four neighbouring sets get the same, so the lines of an XPLine stay in one slice.
  [[nodiscard]] std::uint32_t rotation(std::uint32_t tag, std::size_t set) const {
    return scale(scramble((std::uint64_t{tag} << 32) | (set / 4)), slices_.value());
  }

  /// The hash that is added to a line's set, in steps of a page. Without it, with 2, 4 or 8 DIMMs,
  /// an evicted line would always belong to the same DIMM as the line that replaces it.
  static std::size_t shift(std::uint32_t tag) {
    return ((tag * kGoldenRatio) >> 48) * (kPageBytes / kLineBytes);
  }

  [[nodiscard]] std::size_t in_slice(std::uint64_t number) const {
    return number & ((1U << set_bits_) - 1);
  }

  [[nodiscard, gnu::always_inline]] Place place_of(Line line) const {
    const Line block = (line & ((Line{1} << kLineBits) - 1)) >> set_bits_;
    const auto tag =
        static_cast<std::uint32_t>((block / slices_ << kMemoryBits) + (line >> kLineBits) + 1);
    const std::size_t set = in_slice(line + shift(tag));
    std::size_t slice = block % slices_ + rotation(tag, set);
    slice -= slice >= slices_.value() ? slices_.value() : 0;
    return {(slice << set_bits_) | set, tag};
  }

  [[nodiscard]] Line line_of(std::size_t set, std::uint32_t tag) const;

  int victim_way(const LruSet& set) {
    constexpr int kLast = LruSet::kWays - 1;
    if (set[kLast] == LruSet::kEmpty) return kLast;
    const std::uint64_t draw = random_.next();
    return static_cast<int>((draw >> 32) < disorder_ ? draw % LruSet::kWays : kLast);
  }

  Random random_;
  int set_bits_;
  Divisor slices_;
  std::uint64_t disorder_;  ///< Out of 2^32.
  std::vector<LruSet> sets_;
  bool used_ = false;
};

}  // namespace xpsim
