// The slots of CXL.mem's flits, and what each may hold (CXL 3.x specification, 4.2 and 4.3).
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace xpsim {

/// The first two go to a device, and the others come back.
enum class Message : std::uint8_t { kRequest, kWrite, kReadData, kCompletion };
constexpr std::size_t kMessages = 4;

constexpr bool carries_line(Message message) {
  return message == Message::kWrite || message == Message::kReadData;
}

struct FlitFormat {
  static constexpr int kLineSlots = 4;
  /// A slot is counted in sixths, since it holds one, two or three headers.
  static constexpr int kSlotRoom = 6;
  /// The room that a header takes, by how many of its kind fill a slot.
  static constexpr std::array<int, 4> kHeaderRoom{0, kSlotRoom, kSlotRoom / 2, kSlotRoom / 3};
  using PerMessage = std::array<int, kMessages>;

  struct Slot {
    PerMessage headers;  ///< How many of one kind fill it.
    bool takes_data;
  };

  /// The limits on headers hold for a 68 B flit, and for each half of a 256 B flit.
  std::vector<std::vector<Slot>> sections;
  PerMessage most_headers;
  /// Data that fills a whole flit may take the first slot too.
  bool all_data;
  /// Each section has its own checksum, so the receiver does not wait for the flit's end.
  bool checked_by_section;

  static FlitFormat of_68_bytes() {
    const Slot first{{1, 1, 2, 2}, false};
    const Slot other{{1, 1, 3, 2}, true};
    return {{{first, other, other, other}}, {2, 1, 3, 2}, true, true};
  }

  static FlitFormat of_256_bytes(bool latency_optimised) {
    const Slot brief{{1, 1, 2, 2}, false};
    const Slot full{{1, 1, 3, 3}, true};
    FlitFormat format{{std::vector(8, full), std::vector(7, full)}, {4, 2, 3, 6}, false, false};
    format.sections[0][0] = brief;
    if (latency_optimised) {
      format.sections[1][0] = brief;
      format.checked_by_section = true;
    }
    return format;
  }
};

}  // namespace xpsim
