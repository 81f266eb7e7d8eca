// Gives every byte of a program one address in its trace, which also says what the byte belongs to.
// Byte b of the n-th mapped file is at n TiB + b, in every process. Other memory keeps its virtual
// address, below the number of its process and its kind.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "drivers/profile/events.h"

namespace xpsim::profile {

constexpr unsigned kFileBits = 40;
constexpr unsigned kProcessBits = 47;
constexpr unsigned kKindBits = 60;

/// The areas are the heap, the static data, the stacks, and then each file.
constexpr std::size_t kFirstFile = 3;

constexpr std::size_t area_of(std::uint64_t address) {
  return address >> kKindBits != 0 ? (address >> kKindBits) - 1
                                   : kFirstFile + (address >> kFileBits);
}

/// The start and size of an area's addresses.
constexpr std::pair<std::uint64_t, std::uint64_t> range_of(std::uint64_t area) {
  if (area < kFirstFile) return {(area + 1) << kKindBits, std::uint64_t{1} << kKindBits};
  return {(area - kFirstFile) << kFileBits, std::uint64_t{1} << kFileBits};
}

/// The mapped files of all processes.
class Files {
 public:
  /// Throws Error if there are too many.
  std::uint64_t number(const TracerMapping& mapping, std::string_view name);
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::size_t> numbers_;
  std::vector<std::string> names_;
};

/// That of one process.
class AddressSpace {
 public:
  /// All of it is heap until map() says otherwise.
  explicit AddressSpace(std::uint64_t process);
  /// That of a child, which shares only files and shared memory.
  AddressSpace(const AddressSpace& parent, std::uint64_t process);

  void map(std::uint64_t start, const TracerMapping& mapping, std::string_view name, Files& files);

  std::uint64_t translate(std::uint64_t address) {
    Recent& recent = recent_[(address >> kRecentBits) % recent_.size()];
    if (recent.page != address >> kRecentBits) {
      recent = {address >> kRecentBits, region_at(address).shift};
    }
    return address + recent.shift;
  }

 private:
  static constexpr unsigned kRecentBits = 12;

  /// It ends where the next begins.
  struct Region {
    TracerArea area;
    std::uint64_t shift;  ///< What to add to its addresses.
  };

  struct Recent {
    std::uint64_t page = ~std::uint64_t{0};
    std::uint64_t shift = 0;
  };

  [[nodiscard]] Region own(TracerArea area) const;
  [[nodiscard]] const Region& region_at(std::uint64_t address) const;

  std::uint64_t process_;
  std::map<std::uint64_t, Region> regions_;
  std::vector<Recent> recent_ = std::vector<Recent>(256);
};

}  // namespace xpsim::profile
