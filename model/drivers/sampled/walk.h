// One thread's way through a Range.
//
// A sample is too short to walk a long range from end to end. So a walk in order cuts its range
// into stretches, and takes them in an order in which the first few already spread over all of it.
// Each line is still used once in a pass, and so caches see what they would see.
#pragma once

#include <cstdint>
#include <optional>

#include "cpu/program.h"
#include "drivers/sampled/scatter.h"
#include "drivers/sampled/workload.h"
#include "xpsim_policy.h"

namespace xpsim {

struct Stretch {
  std::uint64_t bytes;  ///< How much a walk accesses before it leaps.
  // A leap keeps the walk's turn among the DIMMs, which take blocks of addresses in turn.
  std::uint64_t block;
  std::uint64_t ways;
  /// A cache has to know the rank of each slot of a scattered Zipf order.
  bool shows_ranks = false;

  [[nodiscard]] std::uint64_t stripe() const { return block * ways; }
  /// If so, a stretch stands for its whole block, and each leap leads to the next DIMM.
  [[nodiscard]] bool within_block() const { return bytes < block; }
};

class Walk {
 public:
  Walk(const Range& range, std::uint64_t access_size, std::uint64_t thread, Stretch stretch,
       Random& random);

  /// Where the next access starts.
  Address next(Random& random);

  /// Leaves out up to a hundredth of a pass, so that threads do not keep their distances for ever.
  /// With more, lines would be used again too soon.
  void move_on(Random& random);

  /// `address + offset`, wrapped so that an access of that size stays within the range.
  [[nodiscard]] Address near(Address address, std::int64_t offset, std::uint64_t size) const;

  // For Zipf's order, in which each slot has a rank, and rank 0 is the hottest.
  [[nodiscard]] std::uint64_t slots() const { return slots_; }
  [[nodiscard]] Address address_of_rank(std::uint64_t rank) const {
    return address_of_slot(slot_of_rank(rank));
  }
  /// The share of the accesses that go to lower ranks.
  [[nodiscard]] double share_below(std::uint64_t rank) const;

 private:
  [[nodiscard]] Address address_of_slot(std::uint64_t slot) const;
  [[nodiscard]] std::uint64_t slot_of_rank(std::uint64_t rank) const {
    if (scatter_) return scatter_->slot_of(rank);
    return range_.zipf_shift ? (rank * kGoldenRatio + hottest_) % slots_ : rank;
  }
  std::uint64_t next_slot(Random& random);
  void cut_into_stretches(std::uint64_t access_size, Stretch stretch);
  void find_stretch();
  [[nodiscard]] std::uint64_t zipf(double uniform) const;
  [[nodiscard]] std::uint64_t shuffle(std::uint64_t slot) const;

  const Range& range_;
  Address start_;
  std::uint64_t first_page_;
  std::uint64_t stride_;
  std::uint64_t slots_;
  std::uint64_t window_;  ///< In slots.
  std::uint64_t cursor_;
  std::uint64_t key_;
  std::uint64_t hottest_ = 0;       ///< The slot of the first rank, if ranks are scattered.
  std::optional<Scatter> scatter_;  ///< Scatters them instead, if their slots must show them.
  std::uint64_t unit_ = 1;          ///< Leaps are multiples of this many slots.
  std::uint64_t stretch_ = 1;       ///< In slots.
  std::uint64_t stretches_ = 0;     ///< The slots after these stay in their order.
  std::uint64_t leap_ = 1;          ///< In stretches.
  std::uint64_t stretch_end_ = 0;   ///< The cursor at which the next stretch starts.
  std::uint64_t shift_ = 0;         ///< From the cursor to its slot, within this stretch.
};

}  // namespace xpsim
