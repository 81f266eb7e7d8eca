// Integers at seven bits a byte, lowest first, as protobuf writes them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace xpsim::trace {

constexpr std::size_t kMaxVarintBytes = 10;

/// Takes one off the front. Empty, with `bytes` unchanged, if it is cut off or beyond 64 bits.
inline std::optional<std::uint64_t> take_varint(std::string_view& bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const std::uint64_t byte = static_cast<unsigned char>(bytes[i]);
    if (i == kMaxVarintBytes - 1 && byte > 1) break;
    value |= (byte & 0x7FU) << (7 * i);
    if (byte < 0x80) {
      bytes.remove_prefix(i + 1);
      return value;
    }
  }
  return std::nullopt;
}

inline void put_varint(std::string& bytes, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7U) bytes.push_back(static_cast<char>(value | 0x80U));
  bytes.push_back(static_cast<char>(value));
}

}  // namespace xpsim::trace
