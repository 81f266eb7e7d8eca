// Counts writes to PMem by address range, at the controllers and at the media. Ranges start at
// 4 KiB and double, up to 2 MiB, whenever there are too many, so memory use is bounded.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "cpu/program.h"
#include "drivers/trace/address_map.h"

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
    pending_[pending_count_++] = {address, write_bytes, media_bytes};
    if (pending_count_ == pending_.size()) count_pending();
  }

  /// The ranges whose media bytes most exceed their written bytes, in the trace's addresses.
  [[nodiscard]] std::vector<HotRange> worst(std::size_t limit, const AddressMap& map);

 private:
  static constexpr std::uint64_t kUnused = ~std::uint64_t{0};
  static constexpr unsigned kSlotBits = 13;

  struct Count {
    std::uint64_t range = kUnused;
    std::uint64_t write_bytes = 0;
    std::uint64_t media_bytes = 0;
  };

  struct Write {
    Address address;
    std::uint64_t write_bytes;
    std::uint64_t media_bytes;
  };

  void count_pending();
  void count(const Write& write);

  /// At the largest size, every range has a place of its own.
  Count& frame(Address address) {
    std::vector<Count>& frames = frames_[address >> kOffsetBits];
    const std::uint64_t index = offset_of(address) >> kHugePageBits;
    if (index >= frames.size()) frames.resize(index + 1);
    return frames[index];
  }

  /// Until then, ranges are hashed.
  Count& find(Address address);

  /// Counting many at once lets their cache misses overlap.
  std::array<Write, 256> pending_{};
  std::size_t pending_count_ = 0;
  unsigned range_bits_ = kPageBits;
  std::size_t used_ = 0;
  std::vector<Count> counts_ = std::vector<Count>(std::size_t{1} << kSlotBits);
  std::array<std::vector<Count>, 6> frames_;  ///< By memory and socket.
};

}  // namespace xpsim::trace
