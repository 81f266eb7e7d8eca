// An address range that is dealt to several ways, such as DIMMs or devices, a block at a time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernel/divisor.h"
#include "kernel/sizes.h"

namespace xpsim {

class Stripes {
 public:
  struct Place {
    std::size_t way;
    std::uint64_t address;  ///< Within that way.
  };

  /// A block's size is a power of two.
  Stripes(std::uint64_t block_bytes, int ways) : block_bits_(log2_of(block_bytes)), ways_(ways) {}

  [[nodiscard]] Place place_of(std::uint64_t address) const {
    const std::uint64_t block = address >> block_bits_;
    return {block % ways_, (block / ways_ << block_bits_) + (address - (block << block_bits_))};
  }

  [[nodiscard]] std::uint64_t address_of(Place place) const {
    const std::uint64_t stripe = stripe_of(place);
    return ((stripe * ways_.value() + place.way) << block_bits_) +
           (place.address - (stripe << block_bits_));
  }

  /// A stripe is one block of each way.
  [[nodiscard]] std::uint64_t stripe_of(Place place) const { return place.address >> block_bits_; }
  [[nodiscard]] int ways() const { return static_cast<int>(ways_.value()); }

  /// The range's size if each way has that many bytes. Only whole blocks count.
  [[nodiscard]] std::uint64_t capacity(std::uint64_t way_bytes) const {
    return ways_.value() * (way_bytes >> block_bits_ << block_bits_);
  }

 private:
  int block_bits_;
  Divisor ways_;
};

}  // namespace xpsim
