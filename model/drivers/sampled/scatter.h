// Spreads the ranks of a Zipf order over its slots as a hash would, but so that a slot tells its
// rank again.
#pragma once

#include <cstdint>

#include "kernel/ring.h"
#include "kernel/sizes.h"
#include "xpsim_policy.h"

namespace xpsim {

/// A permutation of the next power of two, applied until the result is a slot.
class Scatter {
 public:
  Scatter(std::uint64_t slots, std::uint64_t key)
      : slots_(slots),
        key_(key),
        mask_(power_of_two_above(slots - 1) - 1),
        shift_(log2_of(mask_ + 1) / 2 + 1) {}

  [[nodiscard]] std::uint64_t slot_of(std::uint64_t rank) const {
    do {
      for (int round = 0; round < kRounds; ++round) rank = fold((rank + key_ + 1) * kGoldenRatio);
    } while (rank >= slots_);
    return rank;
  }

  [[nodiscard]] std::uint64_t rank_of(std::uint64_t slot) const {
    do {
      for (int round = 0; round < kRounds; ++round) slot = fold(slot) * kInverse - key_ - 1;
    } while ((slot &= mask_) >= slots_);
    return slot;
  }

 private:
  static constexpr int kRounds = 3;
  static constexpr std::uint64_t kInverse = 0xF1DE83E19937733D;
  static_assert(kGoldenRatio * kInverse == 1);

  /// It is its own inverse.
  [[nodiscard]] std::uint64_t fold(std::uint64_t value) const {
    return (value & mask_) ^ ((value & mask_) >> shift_);
  }

  std::uint64_t slots_;
  std::uint64_t key_;
  std::uint64_t mask_;
  int shift_;
};

}  // namespace xpsim
