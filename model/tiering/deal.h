// Deals pages to DRAM and to the slow tier by weight, as Linux's weighted interleave does. With the
// weights 3:1, three pages in a row go to DRAM and the fourth to the slow tier.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernel/sizes.h"
#include "machine/weights.h"

namespace xpsim {

/// The place of one page in a tier.
struct Frame {
  bool slow = false;
  std::uint64_t number = 0;

  [[nodiscard]] std::uint64_t address() const { return number * kPageBytes; }
};

class Deal {
 public:
  explicit Deal(Weights weights) : dram_(weights.first), slow_(weights.second) {}

  [[nodiscard]] Frame frame_of(std::uint64_t page) const {
    const std::uint64_t place = page % round();
    const bool slow = place >= dram_;
    return frame_near(page, slow, slow ? place - dram_ : place);
  }

  /// One of the frames that the page's round gets in that tier, which must have a weight.
  [[nodiscard]] Frame frame_near(std::uint64_t page, bool slow, std::uint64_t which) const {
    const std::uint64_t weight = slow ? slow_ : dram_;
    return {slow, page / round() * weight + which % weight};
  }

  /// The page that is dealt to that frame of the slow tier, which must have a weight.
  [[nodiscard]] std::uint64_t page_in_slow(std::uint64_t frame) const {
    return frame / slow_ * round() + dram_ + frame % slow_;
  }

  /// The bytes that can be dealt until a tier is full, or addresses run out.
  [[nodiscard]] std::uint64_t capacity(std::uint64_t dram, std::uint64_t slow) const {
    std::uint64_t rounds = kMostBytes / kPageBytes / round();
    if (dram_ > 0) rounds = std::min(rounds, dram / kPageBytes / dram_);
    if (slow_ > 0) rounds = std::min(rounds, slow / kPageBytes / slow_);
    return rounds * round() * kPageBytes;
  }

  /// The pages after which the deal repeats.
  [[nodiscard]] std::uint64_t round() const { return dram_ + slow_; }
  [[nodiscard]] double dram_share() const { return double(dram_) / double(round()); }
  [[nodiscard]] bool uses_slow() const { return slow_ > 0; }
  [[nodiscard]] bool uses_both() const { return dram_ > 0 && slow_ > 0; }

 private:
  static constexpr std::uint64_t kMostBytes = 8192 * kGiB;

  std::uint64_t dram_;
  std::uint64_t slow_;
};

}  // namespace xpsim
