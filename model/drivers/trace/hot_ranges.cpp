#include "drivers/trace/hot_ranges.h"

#include <algorithm>
#include <utility>

namespace xpsim::trace {

void HotRanges::count_pending() {
  for (std::size_t i = 0; i < pending_count_; ++i) count(pending_[i]);
  pending_count_ = 0;
}

void HotRanges::count(const Write& write) {
  Count& sum = range_bits_ == kHugePageBits ? frame(write.address) : find(write.address);
  sum.range = write.address >> range_bits_;
  sum.write_bytes += write.write_bytes;
  sum.media_bytes += write.media_bytes;
}

HotRanges::Count& HotRanges::find(Address address) {
  constexpr std::size_t kSlots = std::size_t{1} << kSlotBits;
  const std::uint64_t range = address >> range_bits_;
  std::size_t slot = (range * 0x9E3779B97F4A7C15U) >> (64 - kSlotBits);
  for (; counts_[slot].range != kUnused; slot = (slot + 1) % kSlots) {
    if (counts_[slot].range == range) return counts_[slot];
  }
  if (++used_ <= kSlots / 2) return counts_[slot];

  const unsigned old_bits = range_bits_++;
  used_ = 0;
  for (const Count& old : std::exchange(counts_, std::vector<Count>(kSlots))) {
    if (old.range != kUnused) count({old.range << old_bits, old.write_bytes, old.media_bytes});
  }
  return range_bits_ == kHugePageBits ? frame(address) : find(address);
}

std::vector<HotRange> HotRanges::worst(std::size_t limit, const AddressMap& map) {
  count_pending();
  const std::uint64_t size = std::uint64_t{1} << range_bits_;
  std::vector<HotRange> ranges;
  const auto consider = [&](const Count& count) {
    if (count.media_bytes <= count.write_bytes) return;
    const AddressMap::Piece piece = map.original(count.range << range_bits_);
    // Neighbouring small pages are unrelated in the trace, so they make no range of it. With an
    // interleave below the size of an XPLine, an XPLine can even start where the trace has no page.
    if (piece.size >= size) {
      ranges.push_back({piece.address, size, count.write_bytes, count.media_bytes});
    }
  };
  std::for_each(counts_.begin(), counts_.end(), consider);
  for (const auto& frames : frames_) std::for_each(frames.begin(), frames.end(), consider);
  const auto end = ranges.begin() + static_cast<std::ptrdiff_t>(std::min(limit, ranges.size()));
  std::partial_sort(ranges.begin(), end, ranges.end(), [](const HotRange& a, const HotRange& b) {
    return std::pair(a.media_bytes - a.write_bytes, b.start) >
           std::pair(b.media_bytes - b.write_bytes, a.start);
  });
  return {ranges.begin(), end};
}

}  // namespace xpsim::trace
