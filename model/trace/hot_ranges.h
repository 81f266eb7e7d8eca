// Counts writes to PMem by address range, at the controllers and at the media. Ranges start at
// 4 KiB and double, up to 2 MiB, whenever there are too many, so memory use is bounded.
#pragma once

#include <cstdint>
#include <vector>

#include "core/program.h"
#include "trace/address_map.h"

namespace xpsim::trace {

struct HotRange {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  std::uint64_t write_bytes = 0;
  std::uint64_t media_bytes = 0;
};

class HotRanges {
 public:
  void add(Address address, std::uint64_t write_bytes, std::uint64_t media_bytes) {
    Count& count = find(address);
    count.write_bytes += write_bytes;
    count.media_bytes += media_bytes;
  }

  /// The ranges whose media bytes most exceed their written bytes, in the trace's addresses.
  [[nodiscard]] std::vector<HotRange> worst(std::size_t limit, const AddressMap& map) const;

 private:
  static constexpr std::uint64_t kUnused = ~std::uint64_t{0};
  static constexpr unsigned kFirstSlotBits = 13;

  struct Count {
    std::uint64_t range = kUnused;
    std::uint64_t write_bytes = 0;
    std::uint64_t media_bytes = 0;
  };

  Count& find(Address address) {
    const std::uint64_t range = address >> range_bits_;
    Count& count = slot(range);
    if (count.range == range) return count;
    if (2 * used_ >= slots_.size()) {
      make_room();
      return find(address);
    }
    ++used_;
    count.range = range;
    return count;
  }

  /// The range's slot, or the unused one where it belongs.
  Count& slot(std::uint64_t range) {
    std::size_t i = (range * 0x9E3779B97F4A7C15U) >> (64 - slot_bits_);
    while (slots_[i].range != range && slots_[i].range != kUnused)
      i = (i + 1) & (slots_.size() - 1);
    return slots_[i];
  }

  void make_room();

  unsigned range_bits_ = kPageBits;
  unsigned slot_bits_ = kFirstSlotBits;
  std::size_t used_ = 0;
  std::vector<Count> slots_ = std::vector<Count>(std::size_t{1} << kFirstSlotBits);
};

}  // namespace xpsim::trace
