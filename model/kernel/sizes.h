// Sizes that many parts need.
#pragma once

#include <cstdint>

namespace xpsim {

constexpr std::uint64_t kKiB = 1024;
constexpr std::uint64_t kMiB = 1024 * kKiB;
constexpr std::uint64_t kGiB = 1024 * kMiB;
constexpr std::uint64_t kPageBytes = 4 * kKiB;

/// The exponent of a power of two.
constexpr int log2_of(std::uint64_t power) { return __builtin_ctzll(power); }

}  // namespace xpsim
