// One set of a 16-way cache, most recently used first. It fills one line of the host's cache, and
// its loops have a fixed length, so that compilers turn them into a few vector instructions.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

namespace xpsim {

class alignas(64) LruSet {
 public:
  static constexpr int kWays = 16;
  static constexpr int kAbsent = -1;
  static constexpr std::uint32_t kEmpty = 0;
  /// Is kept with a tag, and ignored when tags are compared.
  static constexpr std::uint32_t kDirty = 1U << 31;

  [[nodiscard]] int find(std::uint32_t tag) const {
    int found = 0;
#pragma GCC unroll 1  // Unrolled first, the loop is not vectorised.
    for (int way = 0; way < kWays; ++way) found |= (tags_[way] & ~kDirty) == tag ? way + 1 : 0;
    return found - 1;
  }

  /// Drops that way's tag, which it returns, and puts `tag` first.
  std::uint32_t replace(int way, std::uint32_t tag) {
    const std::uint32_t dropped = tags_[way];
    std::memmove(&tags_[1], tags_.data(), way * sizeof(tag));
    tags_[0] = tag;
    return dropped;
  }

  void erase(int way) {
    for (; way < kWays - 1; ++way) tags_[way] = tags_[way + 1];
    tags_.back() = kEmpty;
  }

  std::uint32_t& operator[](int way) { return tags_[way]; }
  std::uint32_t operator[](int way) const { return tags_[way]; }

 private:
  std::array<std::uint32_t, kWays> tags_{};
};

}  // namespace xpsim
