// Turns a trace's addresses, which may be virtual, into addresses of the machine's memories.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "cpu/program.h"
#include "drivers/trace/record.h"
#include "kernel/memories.h"

namespace xpsim::trace {

constexpr unsigned kPageBits = 12;
constexpr unsigned kHugePageBits = 21;

/// Gives pages their place in one memory when they are first touched, as an operating system does.
/// A page keeps its own address if that is free, so physical traces are left as they are. Pages are
/// 2 MiB, as under DAX, and 4 KiB once those run short, which only a very sparse trace causes.
class PageTable {
 public:
  static constexpr std::uint64_t kMaxSmallPages = std::uint64_t{1} << 21U;

  explicit PageTable(std::uint64_t capacity);

  struct Translation {
    std::uint64_t offset;
    unsigned page_bits;
  };

  /// Empty if the memory is full.
  std::optional<Translation> translate(std::uint64_t address) {
    const std::uint64_t page = address >> kHugePageBits;
    const std::uint64_t frame = page < owners_.size() ? page : page % owners_.size();
    if (owners_[frame] != page) return look_up(address, frame);
    return Translation{within(frame, address, kHugePageBits), kHugePageBits};
  }

  /// The address that was translated to this offset, and the size of its page, if there is one.
  [[nodiscard]] std::optional<Translation> original(std::uint64_t offset) const;
  [[nodiscard]] std::uint64_t moved_pages() const { return moved_ + small_.size(); }
  [[nodiscard]] std::uint64_t small_pages() const { return small_.size(); }

 private:
  static constexpr std::uint64_t kFree = ~std::uint64_t{0};
  static constexpr std::uint64_t kSplit = std::uint64_t{1} << 63U;

  static std::uint64_t within(std::uint64_t page, std::uint64_t address, unsigned bits) {
    return (page << bits) | (address & ((std::uint64_t{1} << bits) - 1));
  }
  std::optional<Translation> look_up(std::uint64_t address, std::uint64_t preferred);
  std::optional<Translation> small_page(std::uint64_t address);
  std::uint64_t free_frame();

  /// For each 2 MiB frame: its page, kFree, or kSplit and its first index into small_owners_.
  std::vector<std::uint64_t> owners_;
  std::vector<std::uint64_t> small_owners_;
  std::unordered_map<std::uint64_t, std::uint32_t> displaced_;
  std::unordered_map<std::uint64_t, std::uint32_t> small_;
  std::uint64_t free_;
  std::uint64_t cursor_ = 0;
  std::uint64_t split_frame_ = 0;
  std::uint64_t moved_ = 0;
};

struct Layout {
  Memory memory = Memory::kPmem;  ///< Of addresses that no placement covers.
  std::uint8_t socket = 0;
  std::vector<Placement> placements;
  bool wrap = false;  ///< Takes addresses modulo the memory's size instead of mapping pages.
};

class AddressMap {
 public:
  /// Throws Error if placements overlap.
  AddressMap(Layout layout, const MemorySystem& memory);

  /// The start of a range of the trace, and how far the range may go on without a break.
  struct Piece {
    Address address;
    std::uint64_t size;
  };

  /// Throws Error if the machine lacks the memory, or if the memory is full.
  Piece translate(std::uint64_t address) {
    if (address < region_.start || address > region_.last) enter(address);
    const auto page = region_.pages != nullptr ? region_.pages->translate(address) : wrap(address);
    if (!page) throw full(address);
    const std::uint64_t page_last = address | ((std::uint64_t{1} << page->page_bits) - 1);
    return {region_.base | page->offset, std::min(page_last, region_.last) - address + 1};
  }

  /// The inverse of translate(). The piece is empty if no page of the trace lies there.
  [[nodiscard]] Piece original(Address address) const;
  [[nodiscard]] std::uint64_t moved_pages() const;
  [[nodiscard]] std::uint64_t small_pages() const;
  [[nodiscard]] bool wrapped() const { return wrapped_; }

 private:
  /// A placement, or the gap between two.
  struct Region {
    std::uint64_t start = 1;  // Holds no address until the first one comes.
    std::uint64_t last = 0;
    Address base = 0;
    PageTable* pages = nullptr;
  };

  void enter(std::uint64_t address);
  std::optional<PageTable::Translation> wrap(std::uint64_t address);
  [[nodiscard]] Error full(std::uint64_t address) const;

  Layout layout_;
  const MemorySystem& memory_;
  std::array<std::optional<PageTable>, 2 * kMemories.size()> tables_;  ///< By memory and socket.
  Region region_;                                                      ///< Of the latest address.
  bool wrapped_ = false;
};

}  // namespace xpsim::trace
