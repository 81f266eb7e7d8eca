#include "trace/hot_ranges.h"

#include <algorithm>
#include <utility>

namespace xpsim::trace {

void HotRanges::make_room() {
  const unsigned old_bits = range_bits_;
  ++(range_bits_ < kHugePageBits ? range_bits_ : slot_bits_);
  const auto old = std::exchange(slots_, std::vector<Count>(std::size_t{1} << slot_bits_));
  used_ = 0;
  for (const Count& count : old) {
    if (count.range != kUnused) add(count.range << old_bits, count.write_bytes, count.media_bytes);
  }
}

std::vector<HotRange> HotRanges::worst(std::size_t limit, const AddressMap& map) const {
  const std::uint64_t size = std::uint64_t{1} << range_bits_;
  std::vector<HotRange> ranges;
  for (const Count& count : slots_) {
    if (count.media_bytes <= count.write_bytes) continue;
    const AddressMap::Piece piece = map.original(count.range << range_bits_);
    // Neighbouring small pages are unrelated in the trace, so they make no range of it.
    if (piece.size >= size) {
      ranges.push_back({piece.address, size, count.write_bytes, count.media_bytes});
    }
  }
  const auto end = ranges.begin() + static_cast<std::ptrdiff_t>(std::min(limit, ranges.size()));
  std::partial_sort(ranges.begin(), end, ranges.end(), [](const HotRange& a, const HotRange& b) {
    return std::pair(a.media_bytes - a.write_bytes, b.start) >
           std::pair(b.media_bytes - b.write_bytes, a.start);
  });
  return {ranges.begin(), end};
}

}  // namespace xpsim::trace
