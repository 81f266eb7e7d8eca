// One set of a 16-way cache, most recently used first. It fills one line of the host's cache, and
// is searched and shifted four ways at a time, without branches.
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
    Quad found = {};
    for (int way = 0; way < kWays; way += 4) {
      found |= ((quad(way) & ~kDirty) == tag) & (Quad{1, 2, 3, 4} + way);
    }
    return static_cast<int>(found[0] | found[1] | found[2] | found[3]) - 1;
  }

  /// Drops that way's tag, which it returns, and puts `tag` first.
  std::uint32_t replace(int way, std::uint32_t tag) {
    const std::uint32_t dropped = tags_[way];
    for (int first = kWays - 4; first >= 0; first -= 4) {
      const Quad shifted = first > 0 ? quad(first - 1) : Quad{tag, tags_[0], tags_[1], tags_[2]};
      const Quad stays = Ways{0, 1, 2, 3} + first > way;
      const Quad mixed = (quad(first) & stays) | (shifted & ~stays);
      std::memcpy(&tags_[first], &mixed, sizeof(mixed));
    }
    return dropped;
  }

  void erase(int way) {
    for (; way < kWays - 1 && tags_[way] != kEmpty; ++way) tags_[way] = tags_[way + 1];
    tags_.back() = kEmpty;
  }

  std::uint32_t& operator[](int way) { return tags_[way]; }
  std::uint32_t operator[](int way) const { return tags_[way]; }

 private:
  using Quad = std::uint32_t __attribute__((vector_size(16)));
  using Ways = std::int32_t __attribute__((vector_size(16)));

  [[nodiscard]] Quad quad(int first) const {
    Quad tags;
    std::memcpy(&tags, &tags_[first], sizeof(tags));
    return tags;
  }

  std::array<std::uint32_t, kWays> tags_{};
};

}  // namespace xpsim
