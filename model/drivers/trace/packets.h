// gem5's packet trace: "gem5", then protobuf messages, each after its length as a varint. The
// first message is a header, and each later one is a packet.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "drivers/trace/record.h"

namespace xpsim::trace {

class PacketDecoder {
 public:
  static constexpr std::string_view kMagic = "gem5";
  static constexpr std::uint64_t kMaxMessageBytes = std::uint64_t{1} << 20U;

  /// Takes whole messages off `bytes` until there is a batch. Throws Error without the place.
  void decode(std::string_view& bytes, std::vector<Record>& batch);

  /// The message that is next, or at fault. The header is 0.
  [[nodiscard]] std::uint64_t message() const { return message_; }
  /// Packets that move no data to or from a memory.
  [[nodiscard]] std::uint64_t skipped() const { return skipped_; }

 private:
  void decode_message(std::string_view bytes, std::vector<Record>& batch);

  double tick_ = 1;  ///< In picoseconds.
  std::uint64_t message_ = 0;
  std::uint64_t skipped_ = 0;
};

}  // namespace xpsim::trace
