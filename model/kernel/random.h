// Seeded random numbers (SplitMix64). The standard library's distributions differ between
// implementations, and a seed must give the same result everywhere.
#pragma once

#include <cstdint>

namespace xpsim {

constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;

/// Spreads every bit of the value over the result.
constexpr std::uint64_t scramble(std::uint64_t value) {
  value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9;
  value = (value ^ (value >> 27)) * 0x94D049BB133111EB;
  return value ^ (value >> 31);
}

/// Maps evenly spread 64-bit values onto [0, bound) without a division.
inline std::uint64_t scale(std::uint64_t value, std::uint64_t bound) {
  return static_cast<std::uint64_t>((static_cast<__uint128_t>(value) * bound) >> 64);
}

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(scramble(seed)) {}

  std::uint64_t next() { return scramble(state_ += kGoldenRatio); }
  std::uint64_t below(std::uint64_t bound) { return scale(next(), bound); }
  /// In [0, 1).
  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }

 private:
  std::uint64_t state_;
};

}  // namespace xpsim
